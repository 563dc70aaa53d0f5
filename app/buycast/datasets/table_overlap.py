"""Which rows of a table's file an earlier export brought. Rows have no ids, and may be equal by chance."""

from collections.abc import Iterable

import polars as pl

_LEAST_EVIDENCE = 20


def new_rows(file: Iterable[pl.DataFrame], stored: Iterable[pl.DataFrame]) -> pl.Series:
    """A mask over the file's rows: all, unless it is a cumulative export. Then copies are counted.

    Sharing some rows shows nothing, since real tables repeat whole runs of rows. Holding all of them
    shows nothing either if they are few or common, so most must stand once in both.
    """
    mine, theirs = (
        pl.concat([chunk.hash_rows() for chunk in chunks]).to_frame("row") for chunks in (file, stored)
    )
    held = theirs.group_by("row").len("held")
    counts = mine.group_by("row").len("sent").join(held, on="row", how="full").fill_null(0)
    sent, had = counts["sent"], counts["held"]
    once_in_both = int(((sent == 1) & (had == 1)).sum())
    if (sent < had).any() or once_in_both < max(_LEAST_EVIDENCE, held.height / 2):
        return pl.repeat(True, mine.height, eager=True)
    copy = pl.int_range(pl.len()).over("row")
    rows = mine.join(held, on="row", how="left", maintain_order="left")
    return rows.select(copy >= pl.col("held").fill_null(0)).to_series()
