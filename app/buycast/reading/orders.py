"""What a line of an order export can learn only from the other lines of its order."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import polars as pl

from buycast.reading.source import LINE, Chunks, per_distinct
from buycast.reading.vocabulary import name_key

_CANCELLED = "the order was cancelled, so it is no purchase"
_UNPAID = "the order was not paid, so it is no purchase"
REFUNDED = "the order or its line was refunded in full, so it is no purchase"
_FAILED = "the order failed, so it is no purchase"
_VOID_STATUSES = {
    **dict.fromkeys(("cancelled", "canceled", "trash"), _CANCELLED),
    **dict.fromkeys(("voided", "void"), "the order was voided, so it is no purchase"),
    **dict.fromkeys(("failed", "declined"), _FAILED),
    **dict.fromkeys(("pendingpayment", "draft", "checkoutdraft", "autodraft", "expired"), _UNPAID),
    "refunded": REFUNDED,
}
VOID_CAUSES = sorted(set(_VOID_STATUSES.values()))
# Such an order may yet be paid.
UNPAID_CAUSES = [_FAILED, _UNPAID]
# A column that holds one of these tells the state of a customer, subscription or product.
_STANDINGS = frozenset({"active", "inactive", "paused", "subscribed", "unsubscribed", "churned", "trialing"})


def holds_standings(statuses: pl.Series) -> bool:
    return not _STANDINGS.isdisjoint(map(name_key, statuses.drop_nulls().unique()))


def void_causes(chunk: pl.DataFrame, unpaid: tuple[str, ...]) -> pl.Series:
    """Why each row is no purchase, going by its own cells. Null for the others."""
    causes = _VOID_STATUSES | dict.fromkeys(unpaid, _UNPAID)

    def convert(statuses: pl.Series) -> pl.Series:
        return pl.Series(
            [causes.get(name_key(text).removeprefix("wc")) for text in statuses], dtype=pl.String
        )

    found = pl.lit(per_distinct(chunk["status"], convert)) if "status" in chunk else pl.lit(None, pl.String)
    if "cancelled_at" in chunk:
        found = pl.when(pl.col("cancelled_at").is_not_null()).then(pl.lit(_CANCELLED)).otherwise(found)
    return chunk.with_columns(void=found)["void"]


def repeats_order_total(chunk: pl.DataFrame) -> bool:
    """Whether `amount` is the same on all lines of an order, even where the items differ."""
    if "order_id" not in chunk:
        return False
    what = [name for name in ("item_id", "quantity", "price") if name in chunk]
    orders = (
        chunk.drop_nulls(["order_id", "amount"])
        .group_by("customer_id", "order_id")
        .agg(amounts=pl.col("amount").n_unique(), lines=pl.struct(what or LINE).n_unique())
        .filter(pl.col("lines") > 1)
    )
    return orders.height > 0 and bool((orders["amounts"] == 1).all())


def with_line_ids(events: pl.DataFrame, repeat: pl.Series) -> pl.DataFrame:
    """A refund changes a line between two exports. Under one id, it is still stored only once."""
    ids = [pl.col(name).fill_null("") for name in ("customer_id", "order_id", "item_id") if name in events]
    parts = [each.str.to_lowercase().str.strip_suffix(".0").str.head(160) for each in ids]
    line_id = pl.concat_str(*parts, repeat, separator="/")
    return events.with_columns(event_id=pl.coalesce("^event_id$", line_id))


@dataclass
class Orders:
    """Made in a pass of its own, because an order's lines need not be next to each other."""

    # For each line: `void`, its order's cause; `lines`, the order's size; `repeat`, its count of equal items.
    facts: pl.DataFrame

    @classmethod
    def of(cls, chunks: Chunks, void: Callable[[pl.DataFrame], pl.Series]) -> Self:
        lines = pl.concat(
            chunk.select(
                LINE,
                order=pl.when(pl.col("order_id").is_not_null())
                .then(pl.col("order_id").hash())
                .otherwise(LINE),
                customer=pl.col("customer_id").hash(),
                item=pl.col("item_id").hash() if "item_id" in chunk else 0,
                void=void(chunk).cast(pl.Enum(VOID_CAUSES)),
            )
            for chunk in chunks
        )
        facts = lines.select(
            LINE,
            pl.col("void").min().over("order", "customer"),  # two shops' exports may be joined in one file
            lines=pl.len().over("order"),
            repeat=pl.int_range(pl.len(), dtype=pl.UInt32).over("order", "item"),
        )
        return cls(facts)

    def about(self, chunk: pl.DataFrame) -> pl.DataFrame:
        return self.facts[self.facts[LINE].search_sorted(chunk[LINE])]
