from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class SparseRows:
    """Row i has `values` in `columns` from starts[i] to ends[i], so a choice of rows copies neither."""

    starts: np.ndarray
    ends: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    width: int

    @classmethod
    def of(cls, dense: np.ndarray) -> "SparseRows":
        rows, width = dense.shape
        starts, columns = np.arange(rows) * width, np.tile(np.arange(width, dtype=np.int32), rows)
        return cls(starts, starts + width, columns, dense.astype(np.float32, copy=False).ravel(), width)

    @property
    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        return self.starts, self.ends, self.columns, self.values

    def __getitem__(self, rows: np.ndarray) -> "SparseRows":
        return SparseRows(self.starts[rows], self.ends[rows], self.columns, self.values, self.width)
