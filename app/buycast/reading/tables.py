"""Chunks of cells as table rows, each value spelled one way."""

import unicodedata
from functools import partial
from itertools import chain

import polars as pl

from buycast.reading.layouts import chosen_columns, refuse_repeats
from buycast.reading.numbers import Numbers, all_plain, looks_numeric, present
from buycast.reading.options import ReadOptions
from buycast.reading.source import CAUSE, LINE, Chunks, Source, cell, per_distinct, reject, trimmed
from buycast.reading.vocabulary import customer_column, name_key

NUMBER, BOOLEAN, TEXT = "number", "boolean", "text"
LARGEST_NUMBER = 1e30  # models work in 32-bit floats
_SAMPLE_CELLS = 5_000_000
_MOST_LABELS = 50
_FAULTY_NUMBER = r"(?i)^[+-]?(?:inf|infinity|∞)$|^#(?:div/0|value|ref|num|null)!$|^#name\?$"
_TOTAL = r"(?i)^(?:(?:grand )?totals?|sum|summe|gesamt|合计|总计):?$"
_ID_ENDINGS = ("id", "code", "sku", "no", "number", "zip")


class TableReader:
    """Settles each column's type on the first rows, and then converts every chunk the same way."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        renamed = {name: field for field, name in chosen_columns(source.header, options).items()}
        self.names = {
            cell(position): renamed.get(name, name or f"column_{position + 1}")
            for position, name in enumerate(source.header)
        }
        self._chunks = _cells(source)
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
        self.slips = {name: _slips(sample[name]) for name, kind in self.types.items() if kind == TEXT}
        numeric = {name: self.names[name] for name, kind in self.types.items() if kind == NUMBER}
        self.numbers = Numbers(numeric, partial(_cells, source), options.decimal_mark, source.decimal_point)

    def chunks(self) -> Chunks:
        """Every row, with LINE, CAUSE and then the columns."""
        return map(self._convert, chain(self._sample, self._chunks))

    def _types(self, sample: pl.DataFrame) -> dict[str, str]:
        # A unit or a word among many numbers is a fault of its row, and does not make the column text.
        strays = {name: self._strays(sample[name]) for name in self.names}
        faulty = [rows for rows in strays.values() if rows is not None]
        if faulty:
            sample = sample.filter(~pl.any_horizontal(faulty))
        return {name: _type(sample[name]) for name in self.names}

    def _strays(self, text: pl.Series) -> pl.Series | None:
        name = self.names[text.name]
        if name_key(name).endswith(_ID_ENDINGS) or customer_column([name]) or all_plain(text):
            return None
        text = present(text)
        numeric = per_distinct(text, _numeric)
        strays = ~numeric.fill_null(True)
        if 0 < strays.sum() <= max(1, text.count() // 100) and text.filter(numeric).n_unique() >= 10:
            return None if _type(text.filter(numeric)) == TEXT else strays
        return None

    def _convert(self, chunk: pl.DataFrame) -> pl.DataFrame:
        faults: dict[str, pl.Series] = {}
        converted = []
        for name, kind in self.types.items():
            column, text = self.names[name], chunk[name]
            if kind == TEXT:
                converted.append(
                    text.replace(self.slips[name]).str.replace_all("\0", "").str.normalize("NFC")
                )
                continue
            if kind == BOOLEAN:
                values = present(text).str.to_lowercase()
                faults[f"column {column!r} is neither true nor false"] = ~values.is_in(["true", "false"])
            else:
                values = self.numbers.read(chunk, name, _respell)
                faults[f"column {column!r} is not a finite number"] = values == "nan"
            converted.append(values)
        faults["the row has no values"] = pl.select(pl.all_horizontal(each.is_null() for each in converted))[
            :, 0
        ]
        return reject(chunk, faults).select(LINE, CAUSE, *converted)


def _cells(source: Source) -> Chunks:
    wanted = {cell(position): position for position in range(len(source.header))}
    repeated = pl.all_horizontal(
        pl.col(name).fill_null("") == source.header[at] for name, at in wanted.items()
    )
    for chunk in source.chunks(wanted):
        chunk = chunk.with_columns(trimmed(chunk[name]) for name in wanted)
        if chunk.height:
            faults = {"the row repeats the header": chunk.select(repeated).to_series()}
            yield reject(chunk, faults | {"the row is a total": _totals(chunk.select(list(wanted)))})


def _numeric(text: pl.Series) -> pl.Series:
    return looks_numeric(text) | text.str.contains(_FAULTY_NUMBER)


def _type(text: pl.Series) -> str:
    is_plain = all_plain(text)
    values = (text if is_plain else present(text.unique())).drop_nulls()
    holds_ids = values.str.contains("^0[0-9]+$").any() or values.str.contains("^[0-9]{16,}$").all()
    if values.is_empty() or holds_ids:
        return TEXT
    if is_plain or _numeric(values).all():
        return NUMBER
    return BOOLEAN if values.str.to_lowercase().is_in(["true", "false"]).all() else TEXT


def _slips(text: pl.Series) -> dict[str, str]:
    """In a column of a few labels, rare spellings of a common one, such as `LOW` or `low.` for `low`."""
    counts = text.drop_nulls().value_counts(sort=True)
    if counts.height > _MOST_LABELS:
        return {}
    common: dict[str, tuple[str, int]] = {}
    slips = {}
    for label, count in counts.rows():
        key = unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
        usual, usual_count = common.setdefault(key, (label, count))
        if 10 * count <= usual_count:
            slips[label] = usual
    return slips


def _respell(plain: pl.Series) -> pl.Series:
    """The shortest spelling of each number. A whole one keeps all its digits."""
    number = pl.lit(plain.cast(pl.Float64, strict=False))
    digits = plain.str.strip_suffix(".0")
    whole = pl.when((number.abs() >= 1e15) & digits.str.contains("^-?[1-9][0-9]*$")).then(digits)
    shortest = pl.when(number == 0).then(pl.lit("0")).otherwise(number.cast(pl.String).str.strip_suffix(".0"))
    spelled = (
        pl.when(number.abs() >= LARGEST_NUMBER).then(pl.lit("nan")).otherwise(pl.coalesce(whole, shortest))
    )
    return pl.select(spelled).to_series()


def _totals(cells: pl.DataFrame) -> pl.Series:
    """A last row that begins with a word for a total, which no other row does, and goes on with numbers."""
    found = pl.repeat(False, cells.height, eager=True)
    filled = [(name, value) for name, value in cells.row(-1, named=True).items() if value]
    if len(filled) > 1:
        values = pl.Series([value for _, value in filled])
        label_is_alone = (cells[filled[0][0]] == values[0]).sum() == 1
        found[-1] = values[:1].str.contains(_TOTAL).all() and label_is_alone and _numeric(values[1:]).all()
    return found
