"""The columns that come from a visitor's own events. Each helper is given the events up to the latest."""

import numpy as np

from buycast_models.compiled import kernel, subroutine
from buycast_models.events.records import CART, DAY, FAVORITE, HOUR, OTHER, PURCHASE, SECOND, VIEW
from buycast_models.features.next_action import columns as at
from buycast_models.features.next_action.actions import LEAVE, NO_ACTION, VISIT_GAP, step_between

# Bounds the cost of one score, and so keeps training linear in a history's length.
LOOK_BACK = 500
LAST_PAGES = 10
# What stands for "never" in seconds and in events.
NEVER = 1e7
_NEVER_EVENTS = 2.0 * LOOK_BACK
# Added to the steps taken and to those expected, so that a short history shows little habit.
_HABIT_PRIOR = 1.5
_HABITS = len(at.HABIT_NAMES)


@kernel
def describe_history(history: np.ndarray, usual: np.ndarray, row: np.ndarray) -> None:
    """Fill a row of zeros. `usual` holds the share of each class after each kind of event."""
    past = history[max(0, len(history) - LOOK_BACK) :]
    last = past[-1]
    visit_start = len(past) - 1
    while visit_start and past[visit_start]["time"] - past[visit_start - 1]["time"] <= VISIT_GAP:
        visit_start -= 1

    row[at.LAST_KIND + min(last["kind"], OTHER)] = 1
    angle = 2 * np.pi * (last["time"] % DAY) / DAY
    for harmonic in range(2):
        row[at.HOUR + 2 * harmonic] = np.sin((harmonic + 1) * angle)
        row[at.HOUR + 2 * harmonic + 1] = np.cos((harmonic + 1) * angle)
    row[at.HISTORY], row[at.HISTORY + 2] = len(past), (last["time"] - past[0]["time"]) / SECOND
    _visit(past, visit_start, row)
    _rhythm(past, visit_start, row)
    _familiarity(past["item_id"], past, row[at.ON_ITEM :])
    _familiarity(past["category"], past, row[at.IN_CATEGORY :])
    _familiarity(past["brand"], past, row[at.OF_BRAND :])
    _commitments(past, row)
    _last_pages(past[max(0, len(past) - LAST_PAGES) :], row)
    for column in range(at.GAPS, at.HABITS):
        row[column] = np.log1p(row[column])
    _habits(past, visit_start, usual, row)


@subroutine
def _gap_before(past: np.ndarray, i: int) -> float:
    """In seconds. All breaks between visits count as equally long."""
    longest = 2 * VISIT_GAP
    gap = past[i]["time"] - past[i - 1]["time"] if i > 0 else longest
    return (gap if gap <= VISIT_GAP else longest) / SECOND


@subroutine
def _visit(past: np.ndarray, start: int, row: np.ndarray) -> None:
    stage, views = at.ATTENTION, 0
    for i in range(start, len(past)):
        kind = min(past[i]["kind"], OTHER)
        row[at.VISIT + 2 + kind] += 1
        if stage == at.ACTION and kind <= CART:
            stage, views = at.ATTENTION, 0
        views += kind == VIEW
        if kind == PURCHASE:
            stage = at.ACTION
        elif kind == CART:
            stage = at.DESIRE
        elif kind == FAVORITE or views > 1:
            stage = max(stage, at.INTEREST)
    row[at.STAGE] = stage
    row[at.VISIT], row[at.VISIT + 1] = len(past) - start, (past[-1]["time"] - past[start]["time"]) / SECOND
    row[at.BREAK] = (past[start]["time"] - past[start - 1]["time"]) / SECOND if start else NEVER


@subroutine
def _rhythm(past: np.ndarray, visit_start: int, row: np.ndarray) -> None:
    last = len(past) - 1
    for back in range(3):
        row[at.GAPS + back] = _gap_before(past, last - back)
    for back in range(2):
        i = last - back
        step = step_between(past[i - 1], past[i]) if i > 0 else LEAVE
        if step != NO_ACTION:
            row[at.EARLIER_STEPS + back * at.CLASSES + step] = 1
    # Means of square roots, so that one pause does not set the pace.
    total, steps, visits = 0.0, 0, 1
    row[at.PACE] = np.nan
    for i in range(last, 0, -1):
        gap = _gap_before(past, i)
        if gap * SECOND > VISIT_GAP:
            visits += 1
        else:
            total, steps = total + np.sqrt(gap), steps + 1
        if i == visit_start + 1:
            row[at.PACE] = (total / steps) ** 2
    row[at.PACE + 1] = (total / steps) ** 2 if steps else np.nan
    row[at.HISTORY + 1] = visits


@subroutine
def _familiarity(codes: np.ndarray, past: np.ndarray, out: np.ndarray) -> None:
    """Earlier events that share the last event's code."""
    last = len(past) - 1
    out[1], out[2] = _NEVER_EVENTS, NEVER
    if codes[last] == 0:
        return
    for i in range(last):
        if codes[i] == codes[last]:
            out[0] += 1
            out[1], out[2] = last - i, (past[last]["time"] - past[i]["time"]) / SECOND
            out[3 + min(past[i]["kind"], OTHER)] += 1
        else:
            out[0] = 0


@subroutine
def _commitments(past: np.ndarray, row: np.ndarray) -> None:
    last = len(past) - 1
    for column in (at.SINCE_FAVORITE, at.SINCE_CART, at.SINCE_PURCHASE):
        row[column], row[column + 1] = NEVER, _NEVER_EVENTS
    for i in range(last):
        kind = past[i]["kind"]
        if kind == FAVORITE:
            column = at.SINCE_FAVORITE
        elif kind == CART:
            column = at.SINCE_CART
            row[at.OPEN_CART] += 1
        elif kind == PURCHASE:
            column = at.SINCE_PURCHASE
            row[at.OPEN_CART] = 0
        else:
            continue
        row[column], row[column + 1] = (past[last]["time"] - past[i]["time"]) / SECOND, last - i


@subroutine
def _last_pages(pages: np.ndarray, row: np.ndarray) -> None:
    total, priced = 0.0, 0
    for i in range(len(pages)):
        new_item = new_category = True
        for j in range(i):
            new_item &= pages[j]["item_id"] != pages[i]["item_id"]
            new_category &= pages[j]["category"] != pages[i]["category"]
        row[at.VARIETY] += new_item
        row[at.VARIETY + 1] += new_category
        if i < len(pages) - 1 and pages[i]["price"] >= 0:
            total, priced = total + min(pages[i]["price"], 1e15), priced + 1
    row[at.PRICE] = min(pages[-1]["price"], 1e15) if pages[-1]["price"] >= 0 else np.nan
    row[at.PRICE + 1] = total / priced if priced else np.nan


@subroutine
def _change_of_page(past: np.ndarray, i: int) -> int:
    if i == 0 or past[i]["time"] - past[i - 1]["time"] > VISIT_GAP:
        return 0
    if past[i]["item_id"] == past[i - 1]["item_id"]:
        return 1
    return 2 if past[i]["category"] == past[i - 1]["category"] else 3


@kernel
def _habits(past: np.ndarray, visit_start: int, usual: np.ndarray, row: np.ndarray) -> None:
    taken, after = np.zeros((at.CLASSES, _HABITS)), np.zeros((at.KINDS, _HABITS))
    last = past[-1]
    last_gap, last_change = 1 + _gap_before(past, len(past) - 1), _change_of_page(past, len(past) - 1)
    few = recent = 1.0
    for i in range(len(past) - 2, -1, -1):
        step = step_between(past[i], past[i + 1])
        if step == NO_ACTION:
            continue
        clock = (last["time"] - past[i]["time"]) % DAY
        weights = (
            few,
            recent,
            1.0,
            1.0 * (i >= visit_start),
            1.0 * (past[i]["kind"] == last["kind"]),
            1.0 * (last["category"] != 0 and past[i]["category"] == last["category"]),
            1.0 * (0.5 < (1 + _gap_before(past, i)) / last_gap < 2),
            1.0 * (i < visit_start and min(clock, DAY - clock) < 2 * HOUR),
            1.0 * (_change_of_page(past, i) == last_change),
        )
        kind = min(past[i]["kind"], OTHER)
        for habit in range(_HABITS):
            taken[step, habit] += weights[habit]
            after[kind, habit] += weights[habit]
        few, recent = 0.8 * few, 0.97 * recent
    for habit in range(_HABITS):
        for step in range(at.CLASSES):
            expected = 0.0
            for kind in range(at.KINDS):
                expected += after[kind, habit] * usual[kind, step]
            lift = (taken[step, habit] + _HABIT_PRIOR) / (expected + _HABIT_PRIOR)
            row[at.HABITS + habit * at.CLASSES + step] = np.log(lift)
