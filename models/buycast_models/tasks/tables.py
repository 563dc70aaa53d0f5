"""How the yes/no tasks take a table, and what can be refused before reading it."""

from collections.abc import Sequence

from buycast_models.errors import DataError
from buycast_models.tasks.base import Route, TableSummary
from buycast_models.tasks.spec import Spec

LEAST_ROWS = 20
_COLUMNS_SHOWN = 30


def find_column(name: str, columns: Sequence[str], setting: str = "column") -> str:
    """The table's own spelling of a column's name. `setting` says where the name came from.

    >>> find_column("revenue", ["Month", "Revenue"])
    'Revenue'
    """
    if name in columns:
        return name
    for column in columns:
        if column.casefold() == name.strip().casefold():
            return column
    raise DataError(f"{setting} {name!r} is not in the table; use one of {listed(columns)}")


def listed(columns: Sequence[str]) -> str:
    more = len(columns) - _COLUMNS_SHOWN
    return ", ".join(columns[:_COLUMNS_SHOWN]) + (f" and {more} more" if more > 0 else "")


def with_columns_found(spec: Spec, columns: Sequence[str]) -> Spec:
    """The spec with `target` and `ignore` in the table's own spelling."""
    if spec.target is None:
        raise DataError(f"a table needs a label to learn from; set target to one of {listed(columns)}")
    target = find_column(spec.target, columns, "target")
    ignore = [find_column(name, columns, "ignore: column") for name in spec.ignore]
    return spec.model_copy(update={"target": target, "ignore": ignore})


def _prepare(spec: Spec, table: TableSummary) -> Spec:
    spec = with_columns_found(spec, table.columns)
    if spec.per != "customer":
        raise DataError("per applies to events, while a table is scored row by row; leave per out")
    if spec.positive is not None and spec.top_share is not None:
        raise DataError("positive and top_share both say which rows are positive; give only one of them")
    if not set(table.columns) - {spec.target, *spec.ignore}:
        raise DataError(
            f"no column is left to predict {spec.target!r} from; add columns to the table, or ignore fewer"
        )
    # Polars reads such a name as a pattern.
    if patterns := [name for name in table.columns if name.startswith("^") and name.endswith("$")]:
        raise DataError(f"the name of column {patterns[0]!r} starts with ^ and ends with $; rename it")
    if table.rows < LEAST_ROWS:
        raise DataError(f"the table has {table.rows} rows and training needs {LEAST_ROWS}; upload more")
    return spec.model_copy(update={"horizon_days": None})


ON_TABLE: Route[TableSummary] = Route(
    _prepare,
    "buycast_models.training.tables.trainer",
    dict.fromkeys(("target", "positive", "top_share", "ignore", "costs")),
)
