"""A multilingual vocabulary cut down to the scripts in use. Whole, it is most of its encoder's memory."""

import json
import unicodedata
from collections import Counter
from collections.abc import Sequence

_LEAST_SHARE = 0.01


def for_scripts_of(texts: Sequence[str], tokenizer: bytes) -> tuple[bytes, list[int] | None]:
    """A smaller tokenizer that cuts these scripts as before, and its tokens' former ids if any changed.

    It spells other scripts letter by letter. It depends on no more of the texts, so versions share it.
    """
    definition = json.loads(tokenizer)
    model, added = definition["model"], definition["added_tokens"]
    if model.get("type") != "Unigram":
        return tokenizer, None
    used, pieces = _scripts(texts), [piece for piece, _ in model["vocab"]]
    foreign = {letter for letter in set("".join(pieces)) if letter.isalpha() and _script(letter) not in used}
    special = {token["id"] for token in added}
    kept = [
        number
        for number, piece in enumerate(pieces)
        if number in special or len(piece) == 1 or foreign.isdisjoint(piece)
    ]
    model["vocab"] = [model["vocab"][number] for number in kept]
    for token in added:  # those that are named elsewhere come first, and keep their ids
        token["id"] = kept.index(token["id"])
    return json.dumps(definition, ensure_ascii=False).encode(), kept


def _scripts(texts: Sequence[str]) -> set[str]:
    counts: Counter[str] = Counter()
    for letter, count in Counter("".join(texts)).items():
        counts[_script(letter)] += count * letter.isalpha()
    return {script for script, count in counts.items() if count > _LEAST_SHARE * counts.total()}


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]
