"""What will this visitor do next: look again, move on, favorite, add to the cart, buy or leave?"""

from typing import Literal

from pydantic import Field

from buycast_models.errors import DataError
from buycast_models.events.records import SECOND
from buycast_models.events.summary import EventSummary
from buycast_models.tasks.base import Algorithm, Options, Route, Task
from buycast_models.tasks.spec import Spec

LEAST_STEPS = 100
NEEDS = (
    "next_action needs a clickstream: views, favorites, additions to the cart and purchases, each with "
    "its time of day and its item_id"
)
_OF_OTHER_TASKS = ("horizon_days", "per", "top_share", "target", "positive", "ignore", "text_column", "costs")


class AntColonyOptions(Options):
    alpha: float = Field(1.0, ge=0, le=5, description="The power of a link's pheromone.")
    beta: float = Field(1.0, ge=0, le=10, description="The power of how often visitors take a link.")
    rho: float = Field(0.5, ge=0, le=1, description="The share of the pheromone that evaporates each tick.")
    recogniser: Literal["network", "pheromone_network", "simulation"] = "simulation"


def _prepare(spec: Spec, summary: EventSummary) -> Spec:
    spec.refuse(_OF_OTHER_TASKS, "does not apply to next_action, which looks one event ahead")
    lacks = {
        "time_of_day": "dates but no times of day",
        "item_id": "no item ids",
    }
    faults = [fault for field, fault in lacks.items() if summary.rows and not summary.counts[field]]
    if faults:
        raise DataError(
            f"the events have {' and '.join(faults)}. {NEEDS}. Upload one, or train purchase_intent instead"
        )
    if summary.rows < LEAST_STEPS:
        raise DataError(f"found {summary.rows} events and need at least {LEAST_STEPS}; upload more. {NEEDS}")
    if (minutes := (summary.last_time - summary.first_time) / (60 * SECOND)) <= 30:
        raise DataError(
            f"the events span {minutes:.0f} minutes, and it takes more than 30 to tell who left; "
            "upload a longer period"
        )
    return spec


TASK = Task(
    name="next_action",
    question="What will this visitor do next?",
    headline="log_loss",
    higher_is_better=False,
    on_events=Route(_prepare, "buycast_models.training.next_action.trainer"),
    algorithms={"ant_colony": Algorithm("buycast_models.algorithms.ant_colony:AntColony", AntColonyOptions)},
)
