"""A table's labelled rows as arrays, in an order that does not depend on the file's."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from buycast_models.errors import DataError
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import sample
from buycast_models.features.tables.fields import Fields
from buycast_models.training.tables.columns import Columns

PARTS = 5
_MOST_ROWS = 500_000
_MOST_CELLS = 15_000_000


@dataclass(frozen=True)
class TableRows:
    fields: Fields
    numbers: np.ndarray
    codes: np.ndarray
    y: np.ndarray
    weight: np.ndarray
    # Rows with the same number belong to one customer.
    customer: np.ndarray

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray) -> "TableRows":
        arrays = ("numbers", "codes", "y", "weight", "customer")
        return replace(self, **{name: getattr(self, name)[rows] for name in arrays})

    def deal(self, parts: int, seed: int) -> np.ndarray:
        """A part for each row: customers stay whole, and each class is spread evenly over the parts."""
        customer = np.unique(self.customer, return_inverse=True)[1]
        positives, negatives = np.bincount(customer, self.y), np.bincount(customer, 1 - self.y)
        luck = np.random.default_rng(seed).random(len(positives))
        # Customers with both outcomes come between the others, so that either class is dealt in one run.
        kind = np.sign(positives) - np.sign(negatives)
        part = np.empty(len(luck), np.int64)
        part[np.lexsort((luck, negatives, positives, kind))] = np.arange(len(luck)) % parts
        return part[customer]


def arrange(frame: pl.DataFrame, columns: Columns, y: np.ndarray, seed: int) -> TableRows:
    """Past a size, a weighted sample that keeps the rarer class whole where it can."""
    fields = Fields(columns.fields)
    customer = _customers(frame, columns.customer)
    order = np.lexsort((customer, y, *columns.values.values()))
    limit = min(_MOST_ROWS, _MOST_CELLS // (len(fields.numbers) + 2 * len(fields.categories)))
    drawn = sample(Examples(order, y[order], np.ones(len(y))), limit, seed)
    kept = drawn.x

    def matrix(names: list[str], dtype: type) -> np.ndarray:
        out: np.ndarray = np.empty((len(kept), len(names)), dtype)
        for place, name in enumerate(names):
            out[:, place] = columns.values[name][kept]
        return out

    # A customer is numbered by their first row, so that the spelling of ids cannot change the model.
    _, first, inverse = np.unique(customer[kept], return_index=True, return_inverse=True)
    numbered = np.where(customer[kept] > 0, first[inverse], np.arange(len(kept)))
    numbers = matrix([field.name for field in fields.numbers], np.float64)
    codes = matrix([field.name for field in fields.categories], np.int64)
    rows = TableRows(fields, numbers, codes, drawn.y, drawn.weight, numbered)
    _require_both_classes(rows)
    return rows


def _customers(frame: pl.DataFrame, name: str | None) -> np.ndarray:
    """A number for each customer, or 0 where the row names none."""
    if name is None:
        return np.zeros(frame.height, np.int64)
    ids = frame[name].str.to_lowercase().str.replace(r"^(\d+)\.0+$", "$1")
    return ids.rank("dense").fill_null(0).to_numpy()


def _require_both_classes(rows: TableRows) -> None:
    for label, name in ((1, "positive"), (0, "negative")):
        customers = rows.customer[rows.y == label]
        found = len(np.unique(customers))
        if found < PARTS:
            whose = f" from {found} customers" if found < len(customers) else ""
            raise DataError(
                f"the table has {len(customers)} {name} rows{whose} among {len(rows)}, and training needs "
                f"{PARTS}{' customers with one' if whose else ''}; add rows, or check target, positive and "
                "top_share"
            )
