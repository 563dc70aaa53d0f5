"""Which of the shop's own classes is this post, comment or review in?"""

from pydantic import Field

from buycast_models.errors import DataError
from buycast_models.features.posts.backbones import require_torch
from buycast_models.tasks.base import Algorithm, Options, Route, TableSummary, Task
from buycast_models.tasks.spec import Spec
from buycast_models.tasks.tables import find_column, listed

LEAST_PER_CLASS, MOST_CLASSES = 5, 100
_USUAL_NAMES = ("text", "post", "comment", "review", "tweet", "message", "body", "content")
_OF_OTHER_TASKS = ("horizon_days", "per", "top_share", "positive", "costs")


class CnnEnsembleOptions(Options):
    map_size: int = Field(64, ge=32, le=512, description="The side of a post's grey map, in pixels.")
    units: int = Field(2048, ge=8, le=4096, description="The width of the fully connected layer.")
    dropout: float = Field(0.4, ge=0, le=0.9)
    learning_rate: float = Field(0.006, gt=0, le=1)
    batch_size: int = Field(64, ge=8, le=1024)
    epochs: int = Field(80, ge=1, le=200, description="At most; training stops when the gains do.")


def _prepare(spec: Spec, table: TableSummary) -> Spec:
    for name in _OF_OTHER_TASKS:
        if getattr(spec, name) != Spec.model_fields[name].default:
            raise DataError(f"{name} does not apply to social_behavior, which classifies posts; leave it out")
    if spec.target is None:
        raise DataError(f"posts need a class to learn from; set target to one of {listed(table.columns)}")
    target = find_column(spec.target, table.columns, "target")
    ignore = [find_column(name, table.columns, "ignore: column") for name in spec.ignore]
    text = _text_column(
        spec, table.columns, [name for name in table.columns if name not in (target, *ignore)]
    )
    if text == target:
        raise DataError(
            f"text_column and target are both {text!r}; name the post in one, its class in the other"
        )
    if table.rows < 2 * LEAST_PER_CLASS:
        raise DataError(
            f"the table has {table.rows} rows, and training needs {LEAST_PER_CLASS} posts in each of two "
            "classes or more; upload more"
        )
    if spec.algorithm == "cnn_ensemble":
        require_torch()
    return spec.model_copy(update={"target": target, "text_column": text, "ignore": ignore})


def _text_column(spec: Spec, columns: list[str], free: list[str]) -> str:
    if spec.text_column is not None:
        return find_column(spec.text_column, columns, "text_column")
    likely = [name for name in free if name.casefold() in _USUAL_NAMES] or free
    if len(likely) != 1:
        raise DataError(
            f"it is not clear which column holds the post; set text_column to one of {listed(columns)}"
        )
    return likely[0]


TASK = Task(
    name="social_behavior",
    question="What does this post say that its writer wants or feels?",
    headline="macro_f1",
    on_table=Route(_prepare, "buycast_models.training.posts.trainer"),
    algorithms={
        "cnn_ensemble": Algorithm("buycast_models.algorithms.cnn_ensemble:CnnEnsemble", CnnEnsembleOptions)
    },
)
