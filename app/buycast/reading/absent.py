"""The words that stand for no value, in files and in JSON alike."""

from collections.abc import Iterable


def _spellings(words: Iterable[str]) -> list[str]:
    """The usual letter cases of each word: cheaper to look for than to lower a whole column."""
    return sorted({form for word in words for form in (word, word.lower(), word.upper(), word.title())})


MISSING = _spellings(["NA", "N/A", "#N/A", "<NA>", "NaN", "null", "None", "\\N", "-", "–", "—", "?"])
NO_ID = _spellings(["N/A", "#N/A", "<NA>", "NaN", "null", "\\N", "(not set)", "undefined"])
NO_CUSTOMER = [*MISSING, *NO_ID, *_spellings(["guest", "anonymous", "unknown"])]
