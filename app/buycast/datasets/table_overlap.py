"""Which rows of a table's file an earlier export brought. Rows have no ids, and may be equal by chance."""

from collections.abc import Iterable

import polars as pl

# By chance, two samples share no more rows than they repeat within themselves, on average.
_TIMES_CHANCE, _MARGIN = 2, 10


def new_rows(file: Iterable[pl.DataFrame], stored: Iterable[pl.DataFrame]) -> pl.Series:
    """A mask over the file's rows. Copies are counted: three less two stored is one."""
    mine, theirs = (
        pl.concat([chunk.hash_rows() for chunk in chunks]).to_frame("row") for chunks in (file, stored)
    )
    held = theirs.group_by("row").len("held")
    counts = mine.group_by("row").len("sent").join(held, on="row", how="full").fill_null(0)
    sent, had = counts["sent"], counts["held"]
    shared, repeated = ((sent > 0) & (had > 0)).sum(), int((sent > 1).sum()) + int((had > 1).sum())
    if not ((sent >= had).all() or shared > _TIMES_CHANCE * repeated + _MARGIN):
        return pl.repeat(True, mine.height, eager=True)
    copy = pl.int_range(pl.len()).over("row")
    rows = mine.join(held, on="row", how="left", maintain_order="left")
    return rows.select(copy >= pl.col("held").fill_null(0)).to_series()
