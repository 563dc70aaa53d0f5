"""The shape of a task. The API imports tasks, so they name their trainers instead of importing them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from buycast_models.errors import DataError
from buycast_models.events.summary import EventSummary
from buycast_models.tasks.spec import Spec

Summary = TypeVar("Summary")


class Options(BaseModel):
    """An algorithm's settings with their limits. Those left out take the estimator's defaults."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class Algorithm:
    # "module:name" of the estimator, whose arguments are the options and `random_state`.
    estimator: str = ""
    options: type[Options] = Options

    def build(self, options: Mapping[str, Any], seed: int) -> Any:
        return resolve_name(self.estimator)(**options, random_state=seed)


@dataclass
class TableSummary:
    rows: int
    columns: list[str]


@dataclass(frozen=True)
class Route(Generic[Summary]):
    """How a task learns from one kind of dataset: an EventLog, or a polars DataFrame of text cells.

    `trainer` names a module with two functions:

    - `train(spec, data, progress) -> Trained`
    - `judge(model, spec, data, as_of) -> dict | None`: the metrics of a fitted model on what happened after
      `as_of` (on a table, on all of `data`), or None while too little is known.

    `prepare` returns the spec with its defaults filled in, or raises a DataError if training cannot work.
    """

    prepare: Callable[[Spec, Summary], Spec]
    trainer: str
    # The fields of a Spec that shape this route's question, each with its default or None.
    fields: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    name: str
    question: str
    # The metric that versions are compared on. The metrics also hold its `<name>_interval`.
    headline: str
    on_events: Route[EventSummary] | None = None
    on_table: Route[TableSummary] | None = None
    algorithms: Mapping[str, Algorithm] = field(default_factory=dict)
    higher_is_better: bool = True
    # On events, whether the question is asked only of those who have bought.
    buyers_only: bool = False
    # On a table, whether its numbers are taken for TGIs, whose class means the report then gives.
    profiles_tgi: bool = False

    def route(self, kind: str) -> Route[Any]:
        route = self.on_events if kind == "events" else self.on_table
        if route is None:
            wanted = "a table" if kind == "events" else "events"
            raise DataError(
                f"task {self.name} trains on {wanted}, which this dataset is not; name another dataset"
            )
        return route

    def prepare(self, spec: Spec, summary: EventSummary | TableSummary) -> Spec:
        """The spec as it will run, or a DataError for whatever can be refused before reading the data."""
        algorithms = {"auto": Algorithm(), **self.algorithms}
        if spec.algorithm not in algorithms:
            raise DataError(
                f"algorithm {spec.algorithm!r} is not one for {self.name}; use {', '.join(algorithms)}"
            )
        allowed = algorithms[spec.algorithm].options
        try:
            options = allowed.model_validate(spec.options).model_dump(exclude_unset=True)
        except ValidationError as error:
            fault = error.errors()[0]
            raise DataError(
                f"options.{fault['loc'][0]} is {fault['input']!r:.80}: {fault['msg']}. "
                f"The options of {spec.algorithm} are: {', '.join(allowed.model_fields) or 'none'}"
            ) from None
        route = self.route("events" if isinstance(summary, EventSummary) else "table")
        return route.prepare(spec.model_copy(update={"options": options}), summary)
