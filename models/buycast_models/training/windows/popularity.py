"""How much each brand, category or item is looked at, bought, and bought again."""

import numpy as np

from buycast_models.events.histories import Histories
from buycast_models.events.records import DAY, PURCHASE
from buycast_models.features.codes import sum_by_code
from buycast_models.features.subjects import subjects_among
from buycast_models.features.windows.vector import WindowFeatures

_MOST_COUNTERPARTS = 50_000
_ONE = 2**20  # faded counts are added in fixed point
_PRIOR_CUSTOMERS = 10


def count_counterparts(
    histories: Histories, features: WindowFeatures, cutoff: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each counterpart: customers and purchase days, plain and faded; buyers; and repeat buyers."""
    events = histories.events
    pairs, rows, index = subjects_among(histories, events["time"] <= cutoff, features.per, cutoff)
    assert pairs.counterpart is not None
    days_ago = cutoff // DAY - events["time"][rows] // DAY
    last_seen = np.full(len(pairs), np.iinfo(np.int64).max)
    np.minimum.at(last_seen, index, days_ago)
    bought, days = events["kind"][rows] == PURCHASE, days_ago.max(initial=0) + 1
    buyer, bought_ago = np.divmod(np.unique(index[bought] * days + days_ago[bought]), days)
    speeds = np.array([0, 4, 16]) / features.memory_days
    orders = [np.bincount(buyer, np.exp(-speed * bought_ago), len(pairs)) for speed in speeds]
    columns = [*np.exp(-speeds[:, None] * last_seen), *orders, orders[0] > 0, orders[0] > 1]
    return sum_by_code([(pairs.counterpart, (np.column_stack(columns) * _ONE).astype(np.int64))])


def popularity(codes: np.ndarray, sums: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
    """`Population.counterparts` and `popularity`, from the counts of a `share` of the customers."""
    kept = np.sort(np.argsort(-sums[:, 0], kind="stable")[:_MOST_COUNTERPARTS])
    counts = np.vstack([sums[kept], np.zeros(sums.shape[1])]) / _ONE
    customers, buyers, repeaters = counts[:, 0], counts[:, -2], counts[:, -1]
    rates = [_smoothed(buyers, customers), _smoothed(repeaters, buyers)]
    return codes[kept], np.column_stack([counts[:, :-2] / share, *rates])


def _smoothed(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return (part + _PRIOR_CUSTOMERS * part.sum() / max(whole.sum(), 1)) / (whole + _PRIOR_CUSTOMERS)
