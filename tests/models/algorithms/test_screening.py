import json

import numpy as np
import pytest
from scipy.stats import ttest_ind

from buycast_models.algorithms.svm.screening import as_rows, screen

# The purchasing-power paper's Tables 9 and 10, a row for each content category in its order: the positives'
# and negatives' deviations, F and its p-value, their means, t and its p-value.
PAPER = np.array(
    [
        (2.22, 11.00, 0.04, 0.00, 125.82, 108.92, 15.79, 0.00),
        (1.77, 8.23, 0.05, 0.00, 105.97, 105.29, 0.84, 0.40),
        (0.92, 8.57, 0.01, 0.00, 99.63, 101.71, -2.77, 0.01),
        (1.84, 8.67, 0.04, 0.00, 106.59, 105.57, 1.19, 0.24),
        (2.74, 11.63, 0.06, 0.00, 101.99, 103.70, -1.44, 0.15),
        (2.56, 8.24, 0.10, 0.00, 98.43, 100.65, -2.36, 0.02),
        (4.69, 10.89, 0.19, 0.00, 90.79, 99.85, -6.11, 0.00),
        (4.53, 8.78, 0.27, 0.01, 101.06, 103.61, -1.89, 0.07),
        (1.66, 8.25, 0.04, 0.00, 100.37, 101.23, -1.08, 0.28),
        (3.13, 8.14, 0.15, 0.00, 97.23, 104.48, -7.00, 0.00),
        (1.69, 8.92, 0.04, 0.00, 92.22, 102.68, -12.25, 0.00),
        (12.80, 10.37, 1.52, 0.21, 91.30, 102.25, -3.91, 0.00),
        (2.48, 8.92, 0.08, 0.00, 101.47, 105.80, -4.47, 0.00),
        (16.35, 12.15, 1.81, 0.08, 99.39, 102.21, -0.85, 0.40),
        (1.89, 6.18, 0.09, 0.00, 111.02, 105.15, 8.40, 0.00),
        (12.65, 9.69, 1.70, 0.11, 132.97, 108.25, 9.37, 0.00),
        (1.35, 9.72, 0.02, 0.00, 108.04, 102.82, 5.96, 0.00),
        (1.94, 9.27, 0.04, 0.00, 95.96, 102.86, -7.58, 0.00),
        (16.17, 7.25, 4.98, 0.00, 111.03, 103.92, 1.74, 0.10),
        (2.08, 11.07, 0.04, 0.00, 105.04, 102.88, 2.04, 0.04),
        (2.22, 14.17, 0.02, 0.00, 137.47, 110.60, 20.59, 0.00),
        (6.30, 11.93, 0.28, 0.01, 92.40, 101.89, -5.10, 0.00),
        (2.17, 8.18, 0.07, 0.00, 106.82, 105.58, 1.42, 0.16),
        (9.69, 19.96, 0.24, 0.00, 77.85, 98.08, -6.88, 0.00),
    ]
)


def test_the_papers_tables_are_reproduced():
    deviation1, deviation0, f, f_p, mean1, mean0, t, t_p = PAPER.T
    draws = [np.random.default_rng(0).normal(size=(rows, 24)) for rows in (16, 144)]
    high, low = ((d - d.mean(axis=0)) / d.std(axis=0, ddof=1) for d in draws)
    table = screen(np.vstack([mean1 + deviation1 * high, mean0 + deviation0 * low]), np.arange(160) < 16)
    assert table["f_statistic"] == pytest.approx(f, abs=0.011)
    assert table["f_p_value"] == pytest.approx(f_p, abs=0.01)
    assert table["t_statistic"] == pytest.approx(t, abs=0.02)
    assert table["p_value"] == pytest.approx(t_p, abs=0.01)
    assert np.flatnonzero(table["test"] == "student").tolist() == [11, 13, 15]
    assert (table["kept"] == (t_p < 0.05)).all()
    assert table["kept"].sum() == 16


def test_gaps_are_left_out_and_undefined_statistics_are_none():
    y = np.arange(60) % 2
    x = np.random.default_rng(0).normal(size=(60, 4)) * (1 + 4 * y[:, None]) + 4 * y[:, None]
    x[::7, 0], x[:, 1], x[:, 2], x[:, 3] = np.nan, 0.1, np.nan, y
    gappy, constant, empty, exact = json.loads(json.dumps(as_rows(screen(x, y)), allow_nan=False))
    expected = ttest_ind(x[y == 1, 0], x[y == 0, 0], equal_var=False, nan_policy="omit")
    assert (gappy["t_statistic"], gappy["p_value"]) == pytest.approx(tuple(expected))
    assert [row["kept"] for row in (gappy, constant, empty, exact)] == [True, False, False, True]
    assert constant["t_statistic"] is empty["positive_mean"] is None
