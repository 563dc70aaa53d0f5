"""Chunks of cells as table rows, each value spelled one way."""

from itertools import chain

import polars as pl

from buycast.reading.layouts import chosen_columns, refuse_repeats
from buycast.reading.numbers import Numbers, looks_numeric, present
from buycast.reading.options import ReadOptions
from buycast.reading.source import CAUSE, Chunks, Source, cell, per_distinct, reject, trimmed
from buycast.reading.vocabulary import customer_column, name_key
from buycast_models.errors import DataError

NUMBER, BOOLEAN, TEXT = "number", "boolean", "text"
LARGEST_NUMBER = 1e30  # models work in 32-bit floats
_SAMPLE_CELLS = 5_000_000
_FAULTY_NUMBER = r"(?i)^[+-]?(?:inf|infinity|∞)$|^#(?:div/0|value|ref|num|null)!$|^#name\?$"
_TOTAL = r"(?i)^(?:(?:grand )?totals?|sum|summe|gesamt|合计|总计):?$"
_ID_ENDINGS = ("id", "code", "sku", "no", "number", "zip")


class TableReader:
    """Settles each column's type on the first rows, and then converts every chunk the same way."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source = source
        renamed = {name: field for field, name in chosen_columns(source.header, options).items()}
        self.names = {
            cell(position): renamed.get(name, name or f"column_{position + 1}")
            for position, name in enumerate(source.header)
        }
        if not self.names:
            raise DataError("the file has no columns; it needs a header and a row for each example")
        self._chunks = self._cells()
        self._sample: list[pl.DataFrame] = []
        for chunk in self._chunks:
            self._sample.append(chunk)
            if sum(each.height for each in self._sample) * chunk.width > _SAMPLE_CELLS:
                break
        empty = pl.DataFrame(schema=dict.fromkeys([CAUSE, *self.names], pl.String))
        sample = pl.concat(self._sample or [empty]).filter(pl.col(CAUSE).is_null())
        for name, heading in zip(list(self.names), source.header, strict=True):
            if not heading and not sample[name].count():
                del self.names[name]
        refuse_repeats(list(self.names.values()), list(self.names.values()))

        self.types = self._types(sample)
        self.columns = {self.names[name]: kind for name, kind in self.types.items()}
        numeric = {name: self.names[name] for name, kind in self.types.items() if kind == NUMBER}
        self.numbers = Numbers(numeric, self._cells, options.decimal_mark, source.decimal_point)

    def chunks(self) -> Chunks:
        """Every row, with LINE, CAUSE and then the columns."""
        return map(self._convert, chain(self._sample, self._chunks))

    def _cells(self) -> Chunks:
        wanted = {cell(position): position for position in range(len(self.source.header))}
        repeated = pl.all_horizontal(
            pl.col(name).fill_null("") == self.source.header[at] for name, at in wanted.items()
        )
        for chunk in self.source.chunks(wanted):
            chunk = chunk.with_columns(trimmed(chunk[name]) for name in wanted)
            if chunk.height:
                faults = {"the row repeats the header": chunk.select(repeated)[:, 0]}
                yield reject(chunk, faults | {"the row is a total": _totals(chunk.select(list(wanted)))})

    def _types(self, sample: pl.DataFrame) -> dict[str, str]:
        # A row of units, or a word among many numbers, is a fault of its row and does not make text of a column.
        strays = {name: self._strays(sample[name]) for name in self.names}
        faulty = [rows for rows in strays.values() if rows is not None]
        if faulty:
            sample = sample.filter(~pl.any_horizontal(faulty))
        return {name: _type(present(sample[name]).unique().drop_nulls()) for name in self.names}

    def _strays(self, text: pl.Series) -> pl.Series | None:
        name = self.names[text.name]
        if name_key(name).endswith(_ID_ENDINGS) or customer_column([name]):
            return None
        text = present(text)
        numeric = per_distinct(text, _numeric)
        strays = ~numeric.fill_null(True)
        if 0 < strays.sum() <= max(1, text.count() // 100) and text.filter(numeric).n_unique() >= 10:
            return None if _type(text.filter(numeric).unique()) == TEXT else strays
        return None

    def _convert(self, chunk: pl.DataFrame) -> pl.DataFrame:
        faults: dict[str, pl.Series] = {}
        converted = []
        for name, kind in self.types.items():
            column, text = self.names[name], chunk[name]
            if kind == TEXT:
                converted.append(text.str.replace_all("\0", "", literal=True).str.normalize("NFC"))
                continue
            text = present(text)
            if kind == BOOLEAN:
                values = text.str.to_lowercase()
                faults[f"column {column!r} is neither true nor false"] = ~values.is_in(["true", "false"])
            else:
                values = per_distinct(self.numbers.plain(chunk, _without_percent(text)), _respell)
                faults[f"column {column!r} is not a finite number"] = values.is_null() & text.is_not_null()
            converted.append(values)
        return reject(chunk, faults).select(*chunk.columns[:2], *converted)


def _without_percent(text: pl.Series) -> pl.Series:
    return text.str.replace(r" ?%$", "e-2") if text.str.ends_with("%").any() else text


def _numeric(text: pl.Series) -> pl.Series:
    return looks_numeric(_without_percent(text)) | text.str.contains(_FAULTY_NUMBER)


def _type(distinct: pl.Series) -> str:
    if distinct.is_empty():
        return TEXT
    if distinct.str.to_lowercase().is_in(["true", "false"]).all():
        return BOOLEAN
    is_id = distinct.str.contains(r"^0\d+$").any() or distinct.str.contains(r"^\d{16,}$").all()
    return NUMBER if not is_id and _numeric(distinct).all() else TEXT


def _respell(plain: pl.Series) -> pl.Series:
    """The shortest spelling of each number. A whole one keeps all its digits."""
    number = pl.lit(plain.cast(pl.Float64, strict=False))
    whole = plain.str.extract(r"^(-?[1-9]\d*)(?:\.0*)?$")
    shortest = pl.when(number == 0).then(pl.lit("0")).otherwise(number.cast(pl.String).str.strip_suffix(".0"))
    return pl.select(pl.when(number.abs() < LARGEST_NUMBER).then(pl.coalesce(whole, shortest))).to_series()


def _totals(cells: pl.DataFrame) -> pl.Series:
    """A last row that begins with a word for a total, which no other row does, and goes on with numbers."""
    found = pl.repeat(False, cells.height, eager=True)
    filled = [(name, value) for name, value in cells.row(-1, named=True).items() if value]
    if len(filled) > 1:
        values = pl.Series([value for _, value in filled])
        label_is_alone = (cells[filled[0][0]] == values[0]).sum() == 1
        found[-1] = values[:1].str.contains(_TOTAL).all() and label_is_alone and _numeric(values[1:]).all()
    return found
