"""The one function from a history and a moment to a vector, for training and scoring alike."""

from functools import cached_property

import numpy as np

from buycast_models.artifact import stored
from buycast_models.compiled import kernel, subroutine
from buycast_models.events.histories import Subjects
from buycast_models.events.records import DAY
from buycast_models.features.codes import position
from buycast_models.features.tgi import Preferences
from buycast_models.features.windows.rhythm import RHYTHM, describe_rhythm
from buycast_models.features.windows.tally import FIRST, SERIES, STATS, TOTAL, fading, observe, observe_item

COUNTERPART = (
    "customers.total",
    "customers.medium",
    "customers.short",
    "orders.total",
    "orders.medium",
    "orders.short",
    "conversion.share",
    "repeat.share",
)
_OWN = (*(f"{series}.{stat}" for series in SERIES for stat in STATS), *RHYTHM)
# Every value that the kernel can give. A model names those that it uses, so the list may grow.
COLUMNS = (
    *(f"{scope}.{name}" for scope in ("customer", "pair") for name in _OWN),
    *(f"counterpart.{name}" for name in COUNTERPART),
    "clock.hour.cosine",
    "clock.hour.sine",
)
SEEN = "customer.event_days.total"  # zero for an empty history
_FIELDS = (None, "item_id", "category", "brand")
_SERIES, _STATS, _WIDTH, _COLUMNS = len(SERIES), len(STATS), len(_OWN), len(COLUMNS)
_PAIRS_AT_ONCE = 1024


@stored("population")
class Population:
    """What spans customers, measured on the events up to one moment."""

    bg_nbd: np.ndarray  # (r, alpha, a, b) for customers, and for pairs
    counterparts: np.ndarray  # ascending codes
    popularity: np.ndarray  # the COUNTERPART values of each, and last those of any other
    preferences: Preferences | None = None


@stored("window_features")
class WindowFeatures:
    """Column `j` is sign(v) log(1 + |v| / units[j]) of the value v. Log TGI follows, if there is any."""

    per: str | None
    horizon_days: float
    memory_days: float
    tick: int  # ages are counted in whole ticks of so many microseconds
    columns: list[str]
    units: np.ndarray
    population: Population

    def matrix(self, subjects: Subjects) -> np.ndarray:
        histories = subjects.histories
        counterpart = subjects.who if subjects.counterpart is None else subjects.counterpart
        x = _matrix(
            histories.events, histories.offsets, subjects.who, subjects.as_of, counterpart, *self._settings
        )
        preferences = self.population.preferences
        return x if preferences is None else np.hstack([x, np.log(preferences.tgi(subjects) / 100)])

    def plain(self, x: np.ndarray) -> np.ndarray:
        """The values behind `columns`, in days, counts and money."""
        x = x[..., : len(self.columns)]
        return np.sign(x) * np.expm1(np.abs(x)) * self.units

    @cached_property
    def _settings(self) -> tuple:
        places = np.array([COLUMNS.index(name) for name in self.columns])
        known = self.population
        scales = float(self.horizon_days), float(self.memory_days), self.tick
        arrays = places, self.units, known.bg_nbd, known.counterparts, known.popularity
        return _FIELDS.index(self.per), *scales, *arrays


@kernel
def _scan(
    history: np.ndarray, as_of: int, field: int, codes: np.ndarray, memory: float, tick: int
) -> np.ndarray:
    """A tally of the events up to `as_of` for each of the ascending `codes`, and last one of them all."""
    tallies = np.zeros((len(codes) + 1, _SERIES, _STATS))
    slots = 8
    while slots < 1.5 * len(history):
        slots *= 2
    met, whole = np.zeros((slots, 2), np.int64), tallies[-1]
    now, until, age, faded = as_of // tick, -(2**63), 0.0, fading(0.0, memory)
    for i in range(len(history)):
        event = history[i]
        if event["time"] > as_of:
            break
        if event["time"] >= until:
            moment = event["time"] // tick
            until, age = (moment + 1) * tick, (now - moment) * tick / DAY
            faded = fading(age, memory)
        observe(whole, event, age, faded)
        observe_item(whole, met, event, age, faded)
        if field:
            code = event["item_id"] if field == 1 else event["category"] if field == 2 else event["brand"]
            place = position(codes, code)
            if code and place >= 0:
                observe(tallies[place], event, age, faded)
    return tallies


@subroutine
def _unfold(tally: np.ndarray, horizon: float, shape: np.ndarray, out: np.ndarray) -> None:
    for series in range(_SERIES):
        for stat in range(_STATS):
            never = stat >= FIRST and tally[series, TOTAL] == 0
            out[series * _STATS + stat] = np.nan if never else tally[series, stat]
    describe_rhythm(tally, horizon, shape, out[_SERIES * _STATS :])


@kernel
def _matrix(
    events: np.ndarray,
    offsets: np.ndarray,
    who: np.ndarray,
    as_of: np.ndarray,
    counterpart: np.ndarray,
    field: int,
    horizon: float,
    memory: float,
    tick: int,
    places: np.ndarray,
    units: np.ndarray,
    shapes: np.ndarray,
    known: np.ndarray,
    popularity: np.ndarray,
) -> np.ndarray:
    x, values = np.empty((len(who), len(places))), np.zeros(_COLUMNS)
    start = 0
    while start < len(who):
        # Neighbouring pairs of one customer and moment share a pass over the history.
        end, last = start + 1, min(len(who), start + _PAIRS_AT_ONCE)
        while end < last and who[end] == who[start] and as_of[end] == as_of[start]:
            if counterpart[end] <= counterpart[end - 1]:
                break
            end += 1
        history = events[offsets[who[start]] : offsets[who[start] + 1]]
        tallies = _scan(history, as_of[start], field, counterpart[start : end if field else 0], memory, tick)
        _unfold(tallies[-1], horizon, shapes[0], values)
        angle = 2 * np.pi * (as_of[start] % DAY) / DAY
        values[-2], values[-1] = np.cos(angle), np.sin(angle)
        for row in range(start, end):
            if field:
                _unfold(tallies[row - start], horizon, shapes[1], values[_WIDTH:])
                place = position(known, counterpart[row])
                for j in range(popularity.shape[1]):
                    values[2 * _WIDTH + j] = popularity[place, j]
            for j in range(len(places)):
                value = values[places[j]]
                x[row, j] = np.copysign(np.log(1 + abs(value) / units[j]), value)
        start = end
    return x
