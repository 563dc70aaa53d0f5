import numpy as np
import pytest

from buycast_models.algorithms.bg_nbd import fit_shape
from buycast_models.features.windows.rhythm import bg_nbd

SHAPE = np.array([0.6, 20.0, 0.8, 2.5])


def simulate(customers, days, horizon):
    """Each customer's (occasions, days since the last, days since the first), and orders in the horizon."""
    random = np.random.default_rng(0)
    rate, dropout = random.gamma(SHAPE[0], 1 / SHAPE[1], customers), random.beta(*SHAPE[2:], customers)
    times = (random.exponential(size=(customers, 150)) / rate[:, None]).cumsum(axis=1)
    times[np.arange(150) >= random.geometric(dropout)[:, None]] = np.inf
    past = times <= days
    last = np.where(past, times, 0).max(axis=1)
    buyers = np.column_stack([past.sum(axis=1) + 1, days - last, np.full(customers, days)])
    return buyers, (~past & (times <= days + horizon)).sum(axis=1)


def test_the_fit_recovers_the_parameters_and_forecasts_what_follows():
    buyers, later = simulate(20_000, days=270.0, horizon=90)
    shape = fit_shape(buyers)
    assert shape == pytest.approx(SHAPE, rel=0.12)
    _, chance, expected = np.mean(
        [bg_nbd(n - 1, last, first, 90.0, shape) for n, last, first in buyers], axis=0
    )
    assert chance == pytest.approx((later > 0).mean(), rel=0.05)
    assert expected == pytest.approx(later.mean(), rel=0.05)


@pytest.mark.parametrize(
    "buyers", [np.empty((0, 3)), [[1, 0, 0]], [[1, 50, 50]] * 500, [[300, 0, 299]] * 500]
)
def test_degenerate_shops_give_finite_forecasts(buyers):
    forecasts = bg_nbd(400.0, 3000.0, 3500.0, 90.0, fit_shape(np.array(buyers, float)))
    assert np.isfinite(forecasts).all()
