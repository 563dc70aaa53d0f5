"""Chunks of cells as events."""

import re
from functools import partial
from itertools import chain, islice

import polars as pl

from buycast.reading.absent import NO_CUSTOMER, NO_ID
from buycast.reading.ahead import ahead
from buycast.reading.ids import clean_ids
from buycast.reading.layouts import GENERIC, event_columns, layout_of
from buycast.reading.numbers import Numbers
from buycast.reading.options import ReadOptions
from buycast.reading.orders import (
    REFUNDED,
    Orders,
    holds_standings,
    repeats_order_total,
    void_causes,
    with_line_ids,
)
from buycast.reading.source import CAUSE, LINE, Chunks, Source, per_distinct, reject, trimmed
from buycast.reading.times import CLOCK, Times
from buycast.reading.vocabulary import (
    LARGEST_NUMBER,
    ORDER_TOTALS,
    event_name,
    find_named,
    name_key,
    time_limits,
)
from buycast_models.errors import DataError
from buycast_models.events.records import ID_FIELDS, KIND_NAMES, NUMBER_FIELDS

FIELDS = ("customer_id", "timestamp", "event", *ID_FIELDS, *NUMBER_FIELDS)
_CODE = r"^-?\d+$"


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
        found = dict(self.columns)
        self._cells = partial(_cells, source, found)
        self._rest = self._cells()
        self._first = list(islice(self._rest, 1))
        self._check_first(next(iter(self._first), None))
        self._unused = found.keys() - self.columns.keys()

        self.times = Times(self.columns["timestamp"], self._cells, options.timezone, options.day_first)
        for chunk in self._first:
            self._check_times(chunk["timestamp"].drop_nulls().head(1000))
        numbers = {
            field: self.columns[field] for field in (*NUMBER_FIELDS, "discount") if field in self.columns
        }
        self.numbers = Numbers(numbers, self._cells, options.decimal_mark, source.decimal_point)
        self.orders: Orders | None = None

    def chunks(self) -> Chunks:
        """Every row, with the event fields, LINE and CAUSE."""
        return (self._convert(cells.drop(self._unused)) for cells in chain(self._first, self._rest))

    def _pair(self, date: str, clock: str) -> None:
        """A date and a time of day may stand in two columns."""
        if self.columns["timestamp"] in (date, clock):
            chunk = next(self.source.chunks({"clock": self.source.header.index(clock)}), None)
            if chunk is not None and _mostly(trimmed(chunk["clock"]), CLOCK):
                self.columns |= {"timestamp": date, "time_of_day": clock}

    def _check_first(self, chunk: pl.DataFrame | None) -> None:
        """Drop the columns whose usual name turns out to mean something else."""
        if "event" not in self.columns and self.meanings:
            raise DataError('`event_names` needs an event column; name it in `columns`, as {"event": "NAME"}')
        if chunk is not None and "event" in self.columns:
            self._check_events(per_distinct(chunk["event"], self._event_names))
        vague = name_key(self.columns.get("status", "")) == "status" and "status" not in self.options.columns
        if vague and chunk is not None and holds_standings(chunk["status"]):
            del self.columns["status"]
        total = name_key(self.columns.get("amount", ""))
        if "amount" in self.options.columns or total not in ORDER_TOTALS.split():
            return
        if total.startswith(("order", "grand")) or (chunk is not None and repeats_order_total(chunk)):
            if "price" in self.columns:
                del self.columns["amount"]
            else:
                self.shares_total = "order_id" in self.columns

    def _check_events(self, names: pl.Series) -> None:
        column = self.columns["event"]
        if names.is_in(KIND_NAMES).any():
            return
        if _mostly(names, _CODE):
            codes = names.filter(names.str.contains(_CODE)).unique().sort().head(10)
            raise DataError(
                f"column {column!r} holds codes ({', '.join(codes)}) in place of event names; say what they "
                f'mean in the option `event_names`, as {{"{codes[0]}": "view"}}, or set `columns` to '
                '{"event": null} if every row is a purchase'
            )
        vague = name_key(column) in ("type", "transactiontype")
        if vague and "event" not in self.options.columns and not self.meanings:
            del self.columns["event"]

    def _check_times(self, text: pl.Series) -> None:
        if len(text) >= 5 and not self.times.read(text).count():
            raise DataError(
                f"column {self.columns['timestamp']!r} holds no times, but values like {text[0][:40]!r}; "
                'write times as 2025-01-31 14:30, name another column in `columns`, or set `kind` to "table"'
            )

    def _event_names(self, values: pl.Series) -> pl.Series:
        names = [self.meanings.get(_event_key(value)) or event_name(_whole(value)) for value in values]
        return pl.Series([None if name in NO_ID else name for name in names], dtype=pl.String)

    def _convert(self, cells: pl.DataFrame) -> pl.DataFrame:
        faults: dict[str, pl.Series] = {}
        events = cells.select(LINE, CAUSE, customer_id=clean_ids(cells["customer_id"], NO_CUSTOMER, faults))
        faults["the row has no customer, as with a guest's order"] = events["customer_id"].is_null()
        events = events.with_columns(
            *(clean_ids(cells[field], NO_ID, faults) for field in ID_FIELDS if field in cells),
            timestamp=self._timestamps(cells["timestamp"], faults),
            **{field: self._number(cells, field, faults) for field in self.numbers.names},
        )
        if "event" in cells:
            names = clean_ids(per_distinct(cells["event"], self._event_names), [], faults)
            events = events.with_columns(names)
            faults["the event is a code that `event_names` does not explain"] = names.str.contains(_CODE)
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
        numbers = self.numbers.read(cells, field, lambda plain: plain.cast(pl.Float64))
        faults[f"{field} is not a number"] = numbers.is_nan()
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
                events = with_line_ids(events, facts["repeat"])
                if "item_id" in events and void.count():  # the whole order is void, whatever items it had
                    events = events.with_columns(
                        item_id=pl.when(~_bought(events) | void.is_null()).then("item_id")
                    )
                if "quantity" in events:
                    void = void.set(void.is_null() & (events["quantity"] == 0).fill_null(False), REFUNDED)
        return events.with_columns(pl.coalesce(CAUSE, pl.when(_bought(events)).then(void)))


def _bought(events: pl.DataFrame) -> pl.Expr:
    negative = pl.any_horizontal(False, *(pl.col(name) < 0 for name in NUMBER_FIELDS if name in events))
    bought = ~negative.fill_null(False)
    return (pl.col("event") == "purchase").fill_null(bought) if "event" in events else bought


def _cells(source: Source, columns: dict[str, str]) -> Chunks:
    wanted = {field: source.header.index(name) for field, name in columns.items()}
    for chunk in ahead(source.chunks(wanted)):
        chunk = chunk.with_columns(trimmed(chunk[field]) for field in wanted if field not in NUMBER_FIELDS)
        if "item_name" in chunk:
            chunk = chunk.with_columns(item_id=pl.coalesce("^item_id$", "item_name"))
        if "time_of_day" in chunk:
            # A workbook gives its dates a midnight and its times a day in 1899.
            date = pl.col("timestamp").str.replace("[ T]00:00:00$", "")
            clock = pl.col("time_of_day").str.replace(r"^1899-12-3\d ", "")
            chunk = chunk.with_columns(date + (" " + clock).fill_null(""))
        if chunk.height:
            yield chunk


def _mostly(text: pl.Series, pattern: str) -> bool:
    return 2 * text.str.contains(pattern).sum() > text.count()


def _whole(text: str) -> str:
    return re.sub(r"^(-?\d+)\.0+$", r"\1", text.strip())


def _event_key(text: str) -> str:
    return _whole(text).casefold()
