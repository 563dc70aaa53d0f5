"""What is read of a post."""

import re
import unicodedata

MOST_CHARACTERS = 2000
_MOST_PIECES = 24
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_PIECE = re.compile(f"[{_UNSPACED}]{{1,4}}|[^ {_UNSPACED}]+")


def tidy(text: str) -> str:
    """The start of a post, with one spelling for look-alike characters and for spaces.

    >>> tidy("  so   ﬁne… ")
    'so fine...'
    """
    # A post cut in the middle of an emoji ends in half a character, which no encoding can hold.
    whole = text.strip()[:MOST_CHARACTERS].encode(errors="ignore").decode()
    return " ".join(unicodedata.normalize("NFKC", whole).split())[:MOST_CHARACTERS]


def pieces(text: str) -> list[tuple[int, int]]:
    """The spans that a reason can name: words, or phrases when the post has many.

    >>> pieces("so late 好吃")
    [(0, 2), (3, 7), (8, 10)]
    """
    words = [word.span() for word in _PIECE.finditer(text)]
    count = min(len(words), _MOST_PIECES)
    return [
        (words[piece * len(words) // count][0], words[(piece + 1) * len(words) // count - 1][1])
        for piece in range(count)
    ]
