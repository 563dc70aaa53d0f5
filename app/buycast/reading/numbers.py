"""Numbers as people and spreadsheets write them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import polars as pl

from buycast.reading.source import LINE, Chunks, per_distinct, spellings, trimmed
from buycast_models.errors import DataError

MISSING = spellings(["NA", "N/A", "#N/A", "<NA>", "NaN", "null", "None", "\\N", "-", "–", "—", "?"])

_CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|R|A|C|S)?\p{Sc}|USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|RMB|INR|SEK|NOK|DKK|PLN|CZK|HUF"
    r"|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|RUB|AED|kr\.?|zł|Kč|Ft|Rs\.?|元|円"
)
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_POINT = rf"^-?(?:(?:\d+|[1-9]\d{{0,2}}(?:,\d\d)*(?:[, '’]\d{{3}})+)(?:\.\d*)?|\.\d+){_EXPONENT}$"
_COMMA = rf"^-?(?:\d+|[1-9]\d{{0,2}}(?:[. '’]\d{{3}})+)(?:,\d+)?{_EXPONENT}$"
_EITHER = r"^-?[1-9]\d{0,2}[.,]\d{3}$"


def present(text: pl.Series) -> pl.Series:
    """Trimmed, with null for the words that stand for no value."""
    text = trimmed(text)
    missing = text.is_in(MISSING)
    return text.set(missing, None) if missing.any() else text  # type: ignore[arg-type]


def _bare(text: pl.Series) -> pl.Series:
    """Without a currency, and with a plain minus in front."""
    return (
        text.str.normalize("NFKC")
        .str.replace("^[−–]", "-")
        .str.replace(r"^\((.*)\)$", "-$1")
        .str.replace(rf"^([+-]?) ?(?:{_CURRENCY}) ?", "$1")
        .str.replace(rf" ?(?:{_CURRENCY})$", "")
        .str.replace(r"^([\d.,]+)-$", "-$1")
        .str.strip_prefix("+")
    )


def looks_numeric(text: pl.Series) -> pl.Series:
    bare = _bare(text)
    return bare.str.contains(_POINT) | bare.str.contains(_COMMA)


def _shown_mark(columns: list[pl.Series]) -> str | None:
    """The decimal mark of most of the values that can be read in only one way."""
    bare = _bare(pl.concat([trimmed(column).unique() for column in columns]))
    lead = bare.str.contains(_POINT).sum() - bare.str.contains(_COMMA).sum()
    return "." if lead > 0 else "," if lead < 0 else None


@dataclass
class Numbers:
    """Reads a file's number columns. Only a value such as 1,234 needs to know the decimal mark."""

    names: dict[str, str]  # each column's name in the chunks, and in the file
    chunks: Callable[[], Chunks]
    decimal_mark: str | None
    decimal_point: bool
    _marks: dict[str, str] = field(default_factory=dict)

    def plain(self, chunk: pl.DataFrame, text: pl.Series) -> pl.Series:
        """One of the chunk's columns with a decimal point and nothing else. Null where there is no number."""

        def convert(distinct: pl.Series) -> pl.Series:
            bare = _bare(distinct)
            either = bare.str.contains(_EITHER)
            by_point = bare.str.contains(_POINT)
            if either.any() and self._mark(chunk, text, distinct.filter(either)) == ",":
                by_point &= ~either
            return pl.select(
                pl.when(by_point)
                .then(bare.str.replace_all("[, '’]", ""))
                .when(bare.str.contains(_COMMA))
                .then(bare.str.replace_all("[. '’]", "").str.replace(",", "."))
            ).to_series()

        return per_distinct(text, convert)

    def _mark(self, chunk: pl.DataFrame, text: pl.Series, doubtful: pl.Series) -> str:
        if text.name not in self._marks:
            mark = self.decimal_mark or _shown_mark([text])
            if not mark and self.decimal_point and not doubtful.str.contains(",").any():
                mark = "."
            elsewhere = (_shown_mark([other[name] for name in self.names]) for other in self.chunks())
            mark = mark or next(filter(None, elsewhere), None)
            if not mark:
                row = text.is_in(doubtful.implode()).arg_true()[0]
                raise DataError(
                    f"{text[row]} in column {self.names[text.name]!r}, line {chunk[row, LINE]}, may have decimals "
                    'or thousands; set the option `decimal_mark` to "." or ","'
                )
            self._marks[text.name] = mark
        return self._marks[text.name]
