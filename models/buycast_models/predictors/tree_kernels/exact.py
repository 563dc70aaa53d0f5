from typing import NamedTuple

import numpy as np


class ExactTrees(NamedTuple):
    """`Trees` in order of output, with leaves counted in `unit`s and each intercept as a lone leaf."""

    feature: np.ndarray
    threshold: np.ndarray
    gap_left: np.ndarray
    children: np.ndarray
    leaves: np.ndarray
    roots: np.ndarray
    first_tree: np.ndarray  # of each output, and then the number of trees
    width: int  # the columns that a row must have
    unit: float
