import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from buycast_models.features.posts.ngrams import FIRST_RUN, Ngrams
from buycast_models.features.posts.text import MOST_CHARACTERS, pieces, tidy

ANY_TEXT = st.text(st.characters(), max_size=60)


def cells(*texts, row=0):
    x = Ngrams().read([tidy(text) for text in texts])
    span = slice(x.starts[row], x.ends[row])
    return dict(zip(x.columns[span].tolist(), x.values[span].tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("late, late again", "late , late again"),
        ("很好吃ok👍👍", "很 好 吃 ok 👍 👍"),
        ("बहुत अच्छा", "बहुत अच्छा"),
    ],
)
def test_values_are_those_of_a_plain_count(text, words):
    counters = (
        (CountVectorizer(token_pattern=r"\S+", ngram_range=(1, 2)), words, False),
        (CountVectorizer(analyzer="char", ngram_range=(1, 5)), f" {text} ", True),
    )
    for counter, given_text, runs in counters:
        expected = 1 + np.log(counter.fit_transform([given_text]).data)
        found = [value for column, value in cells(text).items() if (column >= FIRST_RUN) == runs]
        assert sorted(found) == pytest.approx(sorted(expected / (expected @ expected) ** 0.4))


def test_the_columns_that_stored_models_rely_on_never_change():
    assert sorted(cells("é好")) == [
        543013, 707215, 920713, 1115774, 1117317, 1324896, 1437070, 1755791,
        1843270, 1969289, 2005887, 2012328,
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("write to ann.lee+shop@example.com now", "write to bo@mail.example.org now"),
        ("@ann_lee thanks", "@小明 thanks"),
        ("call 555-010-1234 about 17850", "call 555 010 9999 about 13047"),
        ("see https://example.com/u/ann", "see http://example.org"),
    ],
)
def test_what_could_name_a_person_is_not_read(one, other):
    assert cells(one) == cells(other)


def test_the_words_around_an_address_are_still_read():
    assert cells("很好吃ann@example.com很快") == cells("很好吃@ann很快") != cells("很难吃@ann很快")


@given(ANY_TEXT, ANY_TEXT)
@settings(derandomize=True, deadline=None)
def test_a_row_depends_on_its_own_text_alone(text, other):
    assert cells(other, text, other, row=1) == cells(text)
    assert np.isfinite(list(cells(text).values())).all()


def test_a_character_that_expands_cannot_pass_the_limit():
    text = tidy("\ufdfa" * 10**6)
    assert len(text) == MOST_CHARACTERS
    assert len(pieces(text)) == 24
    assert " ".join(text[start:end] for start, end in pieces(text)) == text.strip()
