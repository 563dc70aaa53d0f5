"""Dates and times in their usual spellings, as microseconds since 1970 in UTC."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from buycast.reading.source import LINE, Chunks, nulled, per_distinct
from buycast_models.errors import DataError
from buycast_models.events.records import DAY, HOUR, SECOND

CLOCK = r"^\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[aApP][mM])?$|^1899-12-3\d "
_MONTHS = {name: str(number) for number, name in enumerate(
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"], 1
)}  # fmt: skip
_PARTS = r"""(?x)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s)?
    (?<first>\d{1,4}|[a-z]{3,9}) (?:st|nd|rd|th)? [-/.\s年]+
    (?<second>\d{1,2}|[a-z]{3,9}) (?:st|nd|rd|th)? [-/.,\s月]+
    (?<third>\d{1,4}) 日?
    (?: (?:t|,?\s+(?:at\s)?) (?<hour>\d{1,2})
        (?: :(?<minute>\d\d) (?: :(?<seconds>\d\d) (?:[.,](?<fraction>\d+))? )? )?
        \s? (?:(?<half>[ap])\.?m\.?)? )?
    \s? (?<utc>z|utc|gmt)? (?:(?<sign>[+-]) (?<hours>[01]?\d) (?: :?(?<minutes>[0-5]\d))? )?
    (?:\s(?:utc|gmt))?$"""
# Spellings that polars reads much faster than _PARTS takes them apart, and whether they are in UTC already.
_QUICK = {
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d": ("%Y-%m-%d %H:%M:%S", False),
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+": ("%Y-%m-%d %H:%M:%S%.f", False),
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC": ("%Y-%m-%d %H:%M:%S UTC", True),
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?": ("%Y-%m-%dT%H:%M:%S%.f", False),
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)": ("%Y-%m-%dT%H:%M:%S%.f%#z", True),
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?[+-]\d\d(:?\d\d)?": ("%Y-%m-%d %H:%M:%S%.f%#z", True),
}
_NUMBER = r"^\d+(?:\.\d*)?(?:[eE]\+?\d+)?$"
_COMPACT = r"^((?:19|20)\d\d)(\d\d)(\d\d)(?:[t ]?(\d\d)(\d\d)(\d\d))?(?:\.0+)?(z|[+-]\d{4})?$"
# By the digits before the point: microseconds in a unit of Unix time. Five digits are a spreadsheet's days.
_UNITS = {9: 1e6, 10: 1e6, 12: 1e3, 13: 1e3, 15: 1.0, 16: 1.0, 18: 1e-3, 19: 1e-3, 5: float(DAY)}
_SPREADSHEET_1970 = 25569


@dataclass
class Times:
    """Reads one column. The order of day and month, and the unit of numbers, hold for all of it."""

    name: str
    chunks: Callable[[], Chunks]  # with the column as `timestamp`
    timezone: str
    day_first: bool | None
    _unit: float | None = None

    def __post_init__(self) -> None:
        try:
            self._to_utc(pl.Series([0]))
        except pl.exceptions.PolarsError:
            raise DataError(
                f"`timezone` {self.timezone!r} is not known; use a name like Europe/London"
            ) from None

    def read(self, text: pl.Series) -> pl.Series:
        """Null where the text is no time."""
        if self._unit is None:
            digits = text.head(1000).filter(text.head(1000).str.contains(_NUMBER))
            digits = (
                digits.filter(~digits.str.contains(_COMPACT)).cast(pl.Float64, strict=False).log10().floor()
                + 1
            )
            if 2 * len(digits) > text.head(1000).count():
                self._unit = _UNITS.get(digits.mode().max())  # type: ignore[arg-type]
        times = self._from_numbers(text) if self._unit else self._quickly(text)
        rest = (times.is_null() & text.is_not_null()).arg_true()
        return times.scatter(rest, per_distinct(text.gather(rest), self._from_parts)) if len(rest) else times

    def _from_numbers(self, text: pl.Series) -> pl.Series:
        numbers = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        if self._unit == DAY:
            seconds = ((numbers.clip(0, 1e5) - _SPREADSHEET_1970) * (DAY // SECOND)).round()
            return self._to_utc(seconds.cast(pl.Int64, strict=False) * SECOND)
        if self._unit == 1e-3:
            return (text.cast(pl.Int64, strict=False) // 1000).fill_null(
                (numbers / 1e3).cast(pl.Int64, strict=False)
            )
        return (numbers * self._unit).round().cast(pl.Int64, strict=False)

    def _quickly(self, text: pl.Series) -> pl.Series:
        example = text.drop_nulls().head(1)
        for pattern, (spelling, is_utc) in _QUICK.items():
            if example.str.contains(f"^{pattern}$").any():
                times = text.str.to_datetime(spelling, time_unit="us", strict=False).dt.epoch("us")
                times = nulled(times, times < 0)  # a year of two digits
                return times if is_utc else self._to_utc(times)
        return pl.Series(dtype=pl.Int64).extend_constant(None, len(text))

    def _from_parts(self, text: pl.Series) -> pl.Series:
        parts = _parts(text)
        if (
            self.day_first is None
            and _numeric_dates(parts).select(pl.col("first") != pl.col("second"))[:, 0].any()
        ):
            self.day_first = self._settle_order()
        first, second, third = pl.col("first"), pl.col("second"), pl.col("third")
        year_first = first.str.contains(r"^\d{4}$")
        day_first = second.str.contains("[a-z]") | (~first.str.contains("[a-z]") & bool(self.day_first))
        year = pl.when(year_first).then(first).when(third.str.len_bytes() == 2).then(
            pl.when(third < "70").then("20" + third).otherwise("19" + third)
        ).otherwise(third)  # fmt: skip
        month = pl.when(year_first | day_first).then(second).otherwise(first).str.head(3).replace(_MONTHS)
        day = pl.when(year_first).then(third).when(day_first).then(first).otherwise(second)
        date = pl.concat_str(year, month, day, separator="-").str.to_date("%Y-%m-%d", strict=False)

        hour, minute, seconds, hours, minutes = (
            pl.col(name).cast(pl.Int64, strict=False).fill_null(0)
            for name in ("hour", "minute", "seconds", "hours", "minutes")
        )
        half = pl.col("half")
        hour = pl.when(half.is_null() | (hour > 12)).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
        fraction = (
            pl.col("fraction").str.pad_end(6, "0").str.head(6).cast(pl.Int64, strict=False).fill_null(0)
        )
        clock = pl.when((hour <= 24) & (minute < 60) & (seconds <= 60)).then(
            hour * HOUR + (minute * 60 + seconds) * SECOND + fraction
        )
        offset = pl.when(pl.col("sign").is_not_null() | pl.col("utc").is_not_null()).then(
            (hours * 60 + minutes) * 60 * SECOND * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
        )
        local, offsets = parts.select(local=date.cast(pl.Int64) * DAY + clock, offset=offset)
        return (local - offsets).fill_null(self._to_utc(local))

    def _settle_order(self) -> bool:
        """Look for a day past the twelfth, as far into the file as it takes."""
        example = ""
        for chunk in self.chunks():
            rows = chunk.select(LINE, "timestamp").unique("timestamp", keep="first", maintain_order=True)
            dates = _numeric_dates(rows.hstack(_parts(rows["timestamp"])))
            first, second = dates["first"], dates["second"]
            days = dates.filter(first.is_between(13, 31) & (second <= 12))
            months = dates.filter(second.is_between(13, 31) & (first <= 12))
            if days.height and months.height:
                problem = f"has the day first in {_quote(days)} and the month first in {_quote(months)}"
                break
            if days.height or months.height:
                return days.height > 0
            if (first != second).any():
                example = example or _quote(dates.filter(first != second))
        else:
            problem = f"can be read with the day first or the month first, as in {example}"
        raise DataError(f"column {self.name!r} {problem}; set the option `day_first` to true or false")

    def _to_utc(self, local: pl.Series) -> pl.Series:
        """A time that the clocks show twice is the first, and one that they skip has the offset before."""
        if self.timezone == "UTC":
            return local

        def convert(times: pl.Series) -> pl.Series:
            naive = times.cast(pl.Datetime("us"))
            return naive.dt.replace_time_zone(
                self.timezone, ambiguous="earliest", non_existent="null"
            ).dt.epoch("us")

        times = convert(local)
        return (
            times.fill_null(convert(local - DAY) + DAY) if times.null_count() > local.null_count() else times
        )


def _parts(text: pl.Series) -> pl.DataFrame:
    text = text.str.normalize("NFKC").str.to_lowercase().str.strip_chars()
    return (
        text.str.replace(_COMPACT, "$1-$2-$3 $4:$5:$6$7")
        .str.replace(" ::", "")
        .str.extract_groups(_PARTS)
        .struct.unnest()
    )


def _numeric_dates(parts: pl.DataFrame) -> pl.DataFrame:
    """Those that begin with a day and a month in figures, in either order."""
    numbers = pl.col("first", "second").cast(pl.Int64, strict=False)
    return parts.with_columns(numbers).filter((pl.col("first") < 100) & pl.col("second").is_not_null())


def _quote(rows: pl.DataFrame) -> str:
    return f"{rows[0, 'timestamp']} (line {rows[0, LINE]})"
