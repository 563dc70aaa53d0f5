"""Numbers as people and spreadsheets write them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import polars as pl

from buycast.reading.absent import MISSING
from buycast.reading.source import LINE, Chunks, nulled, per_distinct, trimmed
from buycast_models.errors import DataError

_CURRENCY = (
    r"(?:US|CA|AU|NZ|HK|R|A|C|S)?\p{Sc}|USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|RMB|INR|SEK|NOK|DKK|PLN|CZK|HUF"
    r"|BRL|MXN|ZAR|SGD|HKD|KRW|TRY|RUB|AED|kr\.?|zł|Kč|Ft|Rs\.?|元|円"
)
_EXPONENT = "(?:[eE][+-]?[0-9]+)?"
_GROUPS = "[1-9][0-9]{0,2}(?:,[0-9]{2})*(?:[, '’][0-9]{3})+"  # with India's groups of two
_POINT = rf"^-?(?:(?:[0-9]+|{_GROUPS})(?:\.[0-9]*)?|\.[0-9]+){_EXPONENT}$"
_COMMA = "^-?(?:[0-9]+|[1-9][0-9]{0,2}(?:[. '’][0-9]{3})+)(?:,[0-9]+)?" + _EXPONENT + "$"
_EITHER = "^-?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_PLAIN = r"^-?[0-9]+(?:\.[0-9]+)?$"


def present(text: pl.Series) -> pl.Series:
    """Trimmed, with null for the words that stand for no value."""
    text = trimmed(text)
    return nulled(text, text.is_in(MISSING))


def _bare(text: pl.Series) -> pl.Series:
    """Without a currency or a percent sign, and with a plain minus in front."""
    return (
        text.str.normalize("NFKC")
        .str.replace("^[−–]", "-")
        .str.replace(r"^\((.*)\)$", "-$1")
        .str.replace(rf"^([+-]?) ?(?:{_CURRENCY}) ?", "$1")
        .str.replace(rf" ?(?:{_CURRENCY})$", "")
        .str.replace(r"^([\d.,]+)-$", "-$1")
        .str.strip_prefix("+")
        .str.replace(" ?%$", "e-2")
    )


def all_plain(text: pl.Series) -> bool:
    """Whether there are only bare numbers, which most columns have and which need no cleaning."""
    return text.str.contains(_PLAIN).all()


def looks_numeric(text: pl.Series) -> pl.Series:
    bare = _bare(text)
    return bare.str.contains(_POINT) | bare.str.contains(_COMMA)


def _shown_mark(columns: list[pl.Series]) -> str | None:
    """The decimal mark of most of the values that can be read in only one way."""
    bare = _bare(pl.concat([trimmed(column).unique() for column in columns]))
    lead = int(bare.str.contains(_POINT).sum()) - int(bare.str.contains(_COMMA).sum())
    return "." if lead > 0 else "," if lead < 0 else None


@dataclass
class Numbers:
    """Reads a file's number columns. Only a value such as 1,234 needs to know the decimal mark."""

    names: dict[str, str]  # each column's name in the chunks, and in the file
    chunks: Callable[[], Chunks]
    decimal_mark: str | None
    decimal_point: bool
    _marks: dict[str, str] = field(default_factory=dict)

    def read(self, chunk: pl.DataFrame, name: str, finish: Callable[[pl.Series], pl.Series]) -> pl.Series:
        """A column as `finish` makes it from plain numbers. A gap is null, and any other text is "nan"."""

        def convert(distinct: pl.Series) -> pl.Series:
            if all_plain(distinct) and not distinct.str.contains(_EITHER).any():
                return finish(distinct)
            bare = _bare(present(distinct))
            either = bare.str.contains(_EITHER)
            by_point = bare.str.contains(_POINT)
            if either.any() and self._mark(chunk, name, distinct.filter(either)) == ",":
                by_point &= ~either
            plain = (
                pl.when(by_point)
                .then(bare.str.replace_all("[, '’]", ""))
                .when(bare.str.contains(_COMMA))
                .then(bare.str.replace_all("[. '’]", "").str.replace(",", "."))
                .when(bare.is_not_null())
                .then(pl.lit("nan"))
            )
            return finish(pl.select(plain).to_series())

        return per_distinct(chunk[name], convert)

    def _mark(self, chunk: pl.DataFrame, name: str, doubtful: pl.Series) -> str:
        """By the option, the column's other values, the format, or else the rest of the file."""
        if name not in self._marks:
            mark = self.decimal_mark or _shown_mark([chunk[name]])
            if not mark and self.decimal_point and not doubtful.str.contains(",").any():
                mark = "."
            elsewhere = (_shown_mark([other[each] for each in self.names]) for other in self.chunks())
            mark = mark or next(filter(None, elsewhere), None)
            if not mark:
                row = chunk.filter(pl.col(name).is_in(doubtful.implode()))
                raise DataError(
                    f"{row[0, name]} in column {self.names[name]!r}, line {row[0, LINE]}, may have decimals "
                    'or thousands; set the option `decimal_mark` to "." or ","'
                )
            self._marks[name] = mark
        return self._marks[name]
