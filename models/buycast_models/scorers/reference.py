"""What training saw, kept so that a score can be explained and drift can be measured."""

import numpy as np

from buycast_models.artifact import stored

_DECILES = np.linspace(0, 1, 11)[1:-1]
_SAMPLE_ROWS = 20_000


@stored("histograms")
class Histograms:
    """Each column's share of rows in its deciles, with gaps in a bin of their own."""

    edges: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray) -> "Histograms":
        present = (column[~np.isnan(column)] for column in x.T)
        edges = np.array([np.quantile(v, _DECILES) if len(v) else np.zeros(len(_DECILES)) for v in present])
        return cls(edges, _shares(x, edges))

    def drift(self, x: np.ndarray) -> np.ndarray:
        """Each column's population stability index."""
        now = _shares(x, self.edges)
        return ((now - self.shares) * np.log(now / self.shares)).sum(axis=1)


def _shares(x: np.ndarray, edges: np.ndarray) -> np.ndarray:
    gap = edges.shape[1] + 1
    bins = (
        np.where(np.isnan(column), gap, cuts.searchsorted(column))
        for column, cuts in zip(x.T, edges, strict=True)
    )
    shares = np.array([np.bincount(column, minlength=gap + 1) for column in bins]) / len(x)
    return np.maximum(shares, 1e-3)


@stored("reference")
class Reference:
    """`groups` names the columns that a person would see as one feature; each column is in exactly one."""

    groups: dict[str, list[int]]
    typical: np.ndarray
    features: Histograms
    scores: Histograms

    @classmethod
    def of(cls, groups: dict[str, list[int]], x: np.ndarray, margin: np.ndarray) -> "Reference":
        """Describe rows like those that will be scored, and their margins."""
        step = -(-len(x) // _SAMPLE_ROWS)
        x, margin = x[::step], margin[::step]
        mostly_present = np.isnan(x).mean(axis=0) < 0.5
        typical = np.full(x.shape[1], np.nan)
        typical[mostly_present] = np.nanquantile(x[:, mostly_present], 0.5, axis=0, method="lower")
        return cls(groups, typical, Histograms.of(x), Histograms.of(margin.reshape(len(x), -1)))
