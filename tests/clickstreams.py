"""Small clickstreams for the tests of next_action."""

import numpy as np
import polars as pl

from buycast_models.events.frames import encode_frame
from buycast_models.events.histories import Histories, Subjects
from buycast_models.events.records import SECOND

START = 1_700_000_001


def at(second):
    return (START + second) * SECOND


def clicks(rows):
    """A frame from (customer, second, event, item) rows."""
    frame = pl.DataFrame(rows, ["customer_id", "timestamp", "event", "item_id"], orient="row")
    return frame.with_columns(timestamp=at(pl.col("timestamp").cast(pl.Int64)).cast(pl.Datetime("us")))


def histories_of(frame):
    batch = encode_frame(frame)
    return Histories.group(batch.customers, batch.events)


def visitor(rows, *seconds):
    """One visitor with (second, event, item) rows, at each of the seconds."""
    histories = histories_of(clicks([("v", *row) for row in rows]))
    return Subjects(histories, np.zeros(len(seconds), np.int64), at(np.array(seconds)))


def funnel(visitors=150, seed=0):
    """Simulated: a second view of an item tends to lead to the cart, and item n links to item n + 1."""
    random, rows = np.random.default_rng(seed), []
    for customer in range(visitors):
        for second in random.integers(0, 3 * 86_400, 3).tolist():
            item, event, views = int(random.integers(30)), "view", 1
            while True:
                rows.append((f"c{customer}", second, event, f"i{item}"))
                second += 1 + int(random.exponential(40))
                draw = random.random()
                if event == "cart" and draw < 0.7:
                    event = "purchase"
                elif event == "view" and views == 2 and draw < 0.8:
                    event = "cart"
                elif event != "view" or draw > 0.85:
                    break
                elif draw < 0.3:
                    views += 1
                else:
                    item, views = (item + 1) % 30, 1
    return clicks(rows)
