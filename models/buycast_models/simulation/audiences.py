"""Simulated audiences, described by their target group index (TGI) in each category."""

import numpy as np
import polars as pl

from buycast_models.simulation.catalogue import CATEGORIES


def audience_tgi(rows: int, seed: int = 0) -> pl.DataFrame:
    """A TGI of 100 is the population's share of a category. The wealthiest fifth is `high`.

    >>> audience_tgi(100)["purchasing_power"].eq("high").sum()
    20
    """
    random = np.random.default_rng(seed)
    wealth, lifestyle = random.normal(size=(2, rows, 1))
    dearness = np.linspace(-1, 1, len(CATEGORIES))
    # Lifestyle moves shares too, and says nothing of wealth.
    interest = 0.35 * wealth * dearness + 0.4 * lifestyle * np.cos(np.arange(len(CATEGORIES)))
    shares = np.exp(interest + random.normal(0, 0.45, interest.shape))
    shares /= shares.sum(axis=1, keepdims=True)
    power = wealth.ravel() + random.normal(0, 0.35, rows)
    return pl.DataFrame(
        {
            "audience_id": [f"A{number:06}" for number in range(rows)],
            **dict(zip(CATEGORIES, (100 * shares / shares.mean(axis=0)).round(1).T, strict=True)),
            "purchasing_power": np.where(power > np.quantile(power, 0.8), "high", "low"),
        }
    )
