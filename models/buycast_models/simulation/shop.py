"""A simulated shop's clickstream and orders."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import polars as pl
from numpy.random import Generator

from buycast_models.events.records import (
    CART,
    DAY,
    FAVORITE,
    KIND_NAMES,
    PURCHASE,
    REFUND,
    REMOVE_FROM_CART,
    SECOND,
    VIEW,
)
from buycast_models.predictors.base import sigmoid
from buycast_models.simulation.catalogue import CATEGORIES, ITEMS_PER_CATEGORY, catalogue

END = datetime(2025, 6, 30, tzinfo=UTC)
_DAY_SECONDS = DAY // SECOND


@dataclass
class _Visits:
    """One entry for each item that is looked at in a session, in the order of the sessions."""

    customer: np.ndarray
    session: np.ndarray
    start: np.ndarray  # the session's, in seconds from the first day
    item: np.ndarray
    keenness: np.ndarray  # the log-odds of putting the item in the cart


def shop_events(
    customers: int, days: int = 365, seed: int = 0, first_customer: int = 0, activity: float = 1.0
) -> pl.DataFrame:
    """The events of the `days` before END, by customer and time.

    A year holds about 80 events a customer, times `activity`. Calls with one seed share a catalogue, so
    a large shop can be made in slices that differ in `first_customer`.

    >>> shop_events(5)["customer_id"].unique().sort().to_list()
    ['C000000', 'C000001', 'C000002', 'C000003', 'C000004']
    """
    random = np.random.default_rng([seed, first_customer])
    visits = _visits(random, customers, days, activity)
    steps = _steps(random, visits).filter(pl.col("second") <= days * _DAY_SECONDS)
    steps = steps.sort("customer", "second", "kind", "visit")
    ids = pl.Series([f"C{first_customer + number:06}" for number in range(customers)], dtype=pl.String)
    customer_id, kind = pl.col("customer_id"), pl.col("kind")
    first_moment = int(END.timestamp()) * SECOND - days * DAY
    return steps.with_columns(
        *catalogue(seed)[visits.item[steps["visit"].to_numpy()]],
        customer_id=ids.gather(steps["customer"]),
        event=pl.Series(KIND_NAMES).gather(steps["kind"]),
    ).select(
        customer_id,
        (pl.col("second") * SECOND + first_moment).cast(pl.Datetime("us", "UTC")).alias("timestamp"),
        *("event", "item_id", "category", "brand"),
        pl.when(kind >= PURCHASE).then(pl.format("{}-O{}", customer_id, "session")).alias("order_id"),
        pl.when(kind != REFUND).then(pl.format("{}-S{}", customer_id, "session")).alias("session_id"),
        "price",
        pl.when(kind >= PURCHASE).then("quantity").alias("quantity"),
    )


def _visits(random: Generator, customers: int, days: int, activity: float) -> _Visits:
    wealth, eagerness = random.normal(size=(2, customers))
    arrival = np.maximum(random.uniform(-0.6, 0.97, customers) * days, 0)
    departure = np.minimum(arrival + random.exponential(450 * np.exp(0.4 * eagerness)), days)
    daily_rate = activity * random.gamma(1.2, 0.055, customers)
    usual_categories = _position(wealth[:, None] + random.normal(0, 0.8, (customers, 3)), len(CATEGORIES))

    owner = np.repeat(np.arange(customers), 1 + random.poisson(daily_rate * (departure - arrival)))
    day = random.uniform(arrival[owner], departure[owner])
    # Sessions come in bursts, a few days apart, which is what makes recent activity a sign of intent.
    follows = (random.random(len(owner)) < 0.4) & (owner == np.roll(owner, 1))
    day[follows] = np.roll(day, 1)[follows] + random.exponential(3, follows.sum()) + 0.1
    taste = usual_categories[owner, random.integers(3, size=len(owner))]
    category = np.where(
        random.random(len(owner)) < 0.8, taste, random.integers(len(CATEGORIES), size=len(owner))
    )
    category[follows] = np.roll(category, 1)[follows]
    mood = 0.6 * eagerness[owner] + 0.8 * follows + random.normal(0, 0.7, len(owner))

    session = np.repeat(np.arange(len(owner)), 1 + random.poisson(1.8, len(owner)))
    customer = owner[session]
    rank = _position(0.8 * wealth[customer] + random.normal(0, 0.8, len(session)), ITEMS_PER_CATEGORY)
    return _Visits(
        customer=customer,
        session=session,
        start=(day * _DAY_SECONDS).astype(np.int64)[session],
        item=category[session] * ITEMS_PER_CATEGORY + rank,
        keenness=mood[session] - 2.9,
    )


def _steps(random: Generator, visits: _Visits) -> pl.DataFrame:
    """What happens in each visit. A session's purchases are one order, placed at its end."""
    size = len(visits.item)
    views = random.geometric(1 - 0.8 * sigmoid(visits.keenness + 2.4))
    favorite = random.random(size) < 0.03 * np.minimum(views, 4)
    cart = random.random(size) < sigmoid(visits.keenness + 0.35 * np.minimum(views - 1, 4) + 0.7 * favorite)
    removed = cart & (random.random(size) < 0.1)
    counts = np.column_stack([views, favorite, cart, removed])
    kinds = np.repeat(np.tile([VIEW, FAVORITE, CART, REMOVE_FROM_CART], size), counts.ravel())
    visit = np.repeat(np.arange(size), counts.sum(axis=1))

    session = visits.session[visit]
    clock = np.cumsum(2 + random.exponential(40, len(visit)).astype(np.int64))
    second = visits.start[visit] + clock - clock[np.searchsorted(session, session)]

    checks_out = random.random(size) < 0.65  # indexed by session
    bought = np.flatnonzero(cart & ~removed & checks_out[visits.session])
    paid_at = second[np.searchsorted(session, visits.session[bought], side="right") - 1] + 90
    returned = random.random(len(bought)) < 0.03
    refunded_at = paid_at[returned] + random.integers(2 * _DAY_SECONDS, 20 * _DAY_SECONDS, returned.sum())

    visit = np.concatenate([visit, bought, bought[returned]])
    return pl.DataFrame(
        {
            "visit": visit,
            "customer": visits.customer[visit],
            "session": visits.session[visit],
            "second": np.concatenate([second, paid_at, refunded_at]),
            "kind": np.concatenate([kinds, np.repeat([PURCHASE, REFUND], [len(bought), returned.sum()])]),
            "quantity": random.geometric(0.75, size).astype(float)[visit],
        }
    )


def _position(level: np.ndarray, places: int) -> np.ndarray:
    """Spread roughly normal levels about evenly over `places` positions."""
    return (sigmoid(1.3 * level) * places).astype(np.int64)
