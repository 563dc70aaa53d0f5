"""Which of the shop's own classes is this post, comment or review in?"""

from pydantic import Field

from buycast_models.errors import DataError
from buycast_models.features.posts.backbones import require_torch
from buycast_models.tasks.base import Algorithm, Options, Route, TableSummary, Task
from buycast_models.tasks.spec import Spec
from buycast_models.tasks.tables import find_column, listed, with_columns_found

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
    spec.refuse(_OF_OTHER_TASKS, "does not apply to social_behavior, which classifies posts")
    spec = with_columns_found(spec, table.columns)
    text = _text_column(spec, table.columns)
    if text == spec.target:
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
    return spec.model_copy(update={"text_column": text})


def _text_column(spec: Spec, columns: list[str]) -> str:
    if spec.text_column is not None:
        return find_column(spec.text_column, columns, "text_column")
    free = [name for name in columns if name not in (spec.target, *spec.ignore)]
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
    on_table=Route(
        _prepare, "buycast_models.training.posts.trainer", dict.fromkeys(("target", "text_column", "ignore"))
    ),
    algorithms={
        "cnn_ensemble": Algorithm("buycast_models.algorithms.cnn_ensemble:CnnEnsemble", CnnEnsembleOptions)
    },
)
