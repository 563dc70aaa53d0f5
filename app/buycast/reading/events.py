"""Chunks of cells as events."""

import re

import polars as pl

from buycast.reading.layouts import GENERIC, event_columns, layout_of
from buycast.reading.numbers import MISSING, Numbers, present
from buycast.reading.options import ReadOptions
from buycast.reading.orders import REFUNDED, Orders, repeats_order_total, void_causes
from buycast.reading.source import CAUSE, LINE, Chunks, Source, per_distinct, reject, spellings, trimmed
from buycast.reading.times import CLOCK, Times
from buycast.reading.vocabulary import ORDER_TOTALS, event_name, find_named, name_key, time_limits
from buycast_models.errors import DataError
from buycast_models.events.records import ID_FIELDS, KIND_NAMES, NUMBER_FIELDS
from buycast_models.ids import MAX_ID_LENGTH

FIELDS = ("customer_id", "timestamp", "event", *ID_FIELDS, *NUMBER_FIELDS)
LARGEST_NUMBER = 1e12
_NO_ID = spellings(["N/A", "#N/A", "<NA>", "NaN", "null", "\\N", "(not set)", "undefined"])
_NO_CUSTOMER = [*MISSING, *_NO_ID, *spellings(["guest", "anonymous", "unknown"])]
_CODE = r"^-?\d+$"
_ROUNDED = r"^\d+(?:[.,]\d+)?[eE]\+\d+$"


class EventReader:
    """Settles on the first chunk what each column means, and then converts every chunk the same way."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source, self.options = source, options
        self.layout = layout_of(source.header)
        self.columns = event_columns(source.header, options)
        self.meanings = {_event_key(code): event_name(name) for code, name in options.event_names.items()}
        clock = find_named("time ordertime transactiontime eventtime timeofday", source.header)
        date = find_named("date orderdate transactiondate eventdate", source.header)
        if "time_of_day" not in options.columns and clock and date:
            self._pair(date, clock)
        self.shares_total = False
        self._check_first(next(self._cells(), None))

        self.times = Times(self.columns["timestamp"], self._cells, options.timezone, options.day_first)
        numbers = {
            field: self.columns[field] for field in (*NUMBER_FIELDS, "discount") if field in self.columns
        }
        self.numbers = Numbers(numbers, self._cells, options.decimal_mark, source.decimal_point)
        self.orders: Orders | None = None

    def chunks(self) -> Chunks:
        """Every row, with the event fields, LINE and CAUSE."""
        return map(self._convert, self._cells())

    def _cells(self) -> Chunks:
        wanted = {field: self.source.header.index(name) for field, name in self.columns.items()}
        for chunk in self.source.chunks(wanted):
            chunk = chunk.with_columns(trimmed(chunk[field]) for field in wanted)
            if "item_name" in chunk:
                chunk = chunk.with_columns(item_id=pl.coalesce("^item_id$", "item_name"))
            if "time_of_day" in chunk:
                # A workbook gives its dates a midnight and its times a day in 1899.
                date = pl.col("timestamp").str.replace("[ T]00:00:00$", "")
                clock = pl.col("time_of_day").str.replace(r"^1899-12-3\d ", "")
                chunk = chunk.with_columns(date + (" " + clock).fill_null(""))
            if chunk.height:
                yield chunk

    def _pair(self, date: str, clock: str) -> None:
        """A date and a time of day may stand in two columns."""
        if self.columns["timestamp"] in (date, clock):
            chunk = next(self.source.chunks({"clock": self.source.header.index(clock)}))
            if _mostly(trimmed(chunk["clock"]), CLOCK):
                self.columns |= {"timestamp": date, "time_of_day": clock}

    def _check_first(self, chunk: pl.DataFrame | None) -> None:
        """Drop the columns whose usual name turns out to mean something else."""
        if "event" not in self.columns and self.meanings:
            raise DataError('`event_names` needs an event column; name it in `columns`, as {"event": "NAME"}')
        if chunk is None:
            return
        if "event" in self.columns:
            self._check_events(per_distinct(chunk["event"], self._event_names))
        total = name_key(self.columns.get("amount", ""))
        if "amount" in self.options.columns or total not in ORDER_TOTALS.split() or "order_id" not in chunk:
            return
        if total.startswith(("order", "grand")) or repeats_order_total(chunk):
            if "price" in self.columns:
                del self.columns["amount"]
            else:
                self.shares_total = True

    def _check_events(self, names: pl.Series) -> None:
        column = self.columns["event"]
        if names.is_in(KIND_NAMES).any():
            return
        if _mostly(names, _CODE):
            codes = names.filter(names.str.contains(_CODE)).unique().sort().head(10)
            raise DataError(
                f"column {column!r} holds codes ({', '.join(codes)}) in place of event names; say what they mean "
                f'in the option `event_names`, as {{"{codes[0]}": "view"}}, or set `columns` to {{"event": null}} '
                "if every row is a purchase"
            )
        vague = name_key(column) in ("type", "transactiontype")
        if vague and "event" not in self.options.columns and not self.meanings:
            del self.columns["event"]

    def _event_names(self, values: pl.Series) -> pl.Series:
        names = [self.meanings.get(_event_key(value)) or event_name(_whole(value)) for value in values]
        return pl.Series([None if name in _NO_ID else name for name in names], dtype=pl.String)

    def _convert(self, cells: pl.DataFrame) -> pl.DataFrame:
        faults: dict[str, pl.Series] = {}
        events = cells.select(LINE, CAUSE, customer_id=_ids(cells["customer_id"], _NO_CUSTOMER, faults))
        faults["the row has no customer, as with a guest's order"] = events["customer_id"].is_null()
        events = events.with_columns(
            *(_ids(cells[field], _NO_ID, faults) for field in ID_FIELDS if field in cells),
            timestamp=self._timestamps(cells["timestamp"], faults),
            **{field: self._number(cells, field, faults) for field in self.numbers.names},
        )
        if "event" in cells:
            events = events.with_columns(_ids(per_distinct(cells["event"], self._event_names), [], faults))
            faults["the event is a code that `event_names` does not explain"] = events["event"].str.contains(
                _CODE
            )
        if "price" in events and "quantity" in events:
            value = pl.col("price") * pl.col("quantity")
            faults["price x quantity is absurdly large"] = events.select(value.abs() >= LARGEST_NUMBER)[:, 0]
            if "discount" in events:
                events = events.with_columns(
                    amount=pl.coalesce("^amount$", value - pl.col("discount").fill_null(0))
                )
        events = self._as_orders(cells, reject(events, faults))
        return events.select(LINE, CAUSE, *(field for field in FIELDS if field in events))

    def _timestamps(self, text: pl.Series, faults: dict[str, pl.Series]) -> pl.Series:
        times = self.times.read(text)
        earliest, latest = time_limits()
        faults["the row has no time"] = text.is_null()
        faults["the time cannot be read; write it as 2025-01-31 14:30:00"] = times.is_null()
        faults["the time is before 1980"] = times < earliest
        faults["the time is more than a day in the future"] = times > latest
        return times.cast(pl.Datetime("us", "UTC"))

    def _number(self, cells: pl.DataFrame, field: str, faults: dict[str, pl.Series]) -> pl.Series:
        text = present(cells[field])
        numbers = self.numbers.plain(cells, text).cast(pl.Float64, strict=False)
        faults[f"{field} is not a number"] = numbers.is_null() & text.is_not_null()
        faults[f"{field} is absurdly large"] = numbers.abs() >= LARGEST_NUMBER
        return numbers

    def _as_orders(self, cells: pl.DataFrame, events: pl.DataFrame) -> pl.DataFrame:
        """Reject what was never bought, and count an order's total once."""
        is_export = self.layout is not GENERIC and "order_id" in events
        if not (is_export or self.shares_total or "status" in cells):
            return events
        void = void_causes(cells, self.layout.unpaid)
        if is_export or self.shares_total:
            self.orders = self.orders or Orders.of(
                self._cells(), lambda c: void_causes(c, self.layout.unpaid)
            )
            facts = self.orders.about(cells)
            if self.shares_total:
                events = events.with_columns(pl.col("amount") / facts["lines"])
            if is_export:
                void = facts["void"].cast(pl.String)
                events = _with_line_ids(events, facts["repeat"])
                if "quantity" in events:
                    void = void.set(void.is_null() & (events["quantity"] == 0).fill_null(False), REFUNDED)
        negative = pl.any_horizontal(False, *(pl.col(name) < 0 for name in NUMBER_FIELDS if name in events))
        bought = ~negative.fill_null(False)
        if "event" in events:
            bought = (pl.col("event") == "purchase").fill_null(bought)
        return events.with_columns(pl.coalesce(CAUSE, pl.when(bought).then(void)))


def _with_line_ids(events: pl.DataFrame, repeat: pl.Series) -> pl.DataFrame:
    """A refund changes a line between two exports. Under one id, it is still stored only once."""
    parts = [pl.col("customer_id").str.to_lowercase().str.head(200), pl.col("order_id").str.head(60)]
    item = [pl.col("item_id").fill_null("").str.head(200)] if "item_id" in events else []
    return events.with_columns(
        event_id=pl.coalesce("^event_id$", pl.concat_str(*parts, *item, repeat, separator="/"))
    )


def _ids(text: pl.Series, absent: list[str], faults: dict[str, pl.Series]) -> pl.Series:
    distinct = text.unique().drop_nulls()
    unusable = (distinct.str.len_chars() > MAX_ID_LENGTH) | distinct.str.contains("\0", literal=True)
    checks = {
        f"{text.name} is longer than {MAX_ID_LENGTH} characters or holds a NUL character": unusable,
        f"{text.name} has lost digits, as in 1.2E+18; export the column as text": distinct.str.contains(
            _ROUNDED
        ),
    }
    for cause, faulty in checks.items():
        if faulty.any():
            faults[cause] = text.is_in(distinct.filter(faulty).implode())
    if distinct.is_in(absent).any():
        text = text.set(text.is_in(absent), None)  # type: ignore[arg-type]
    return text if distinct.str.normalize("NFC").equals(distinct) else text.str.normalize("NFC")


def _mostly(text: pl.Series, pattern: str) -> bool:
    return 2 * text.str.contains(pattern).sum() > text.count()


def _whole(text: str) -> str:
    return re.sub(r"^(-?\d+)\.0+$", r"\1", text.strip())


def _event_key(text: str) -> str:
    return _whole(text).casefold()
