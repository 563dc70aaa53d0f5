"""The two kinds of model that the service knows. A task's model is a stored subclass of one of them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from buycast_models.events.histories import Histories, Subjects
from buycast_models.scorers.decisions import Scores

Rows = Sequence[Mapping[str, Any]]


class RowModel(ABC):
    """Scores rows that carry their own features. Rows come from JSON, so any value may be wrong."""

    per = None  # no row is a pair

    @property
    @abstractmethod
    def inputs(self) -> dict[str, str]:
        """The fields that a row must have, each `number`, `boolean` or `text`."""

    @abstractmethod
    def example(self) -> dict[str, Any]:
        """A row that scores, and that holds nothing of any customer."""

    @abstractmethod
    def score(self, rows: Rows, reasons: int = 0) -> Scores:
        """The answer's fields, identifying columns first. A DataError names the row and field at fault."""

    @abstractmethod
    def drift(self, rows: Rows) -> dict[str, Any]:
        """As `Head.drift`."""


class HistoryModel(ABC):
    """Scores customers from their events. Events after a subject's `as_of` have no effect."""

    # The event field whose values a pair model scores beside the customer.
    per: str | None = None

    @property
    def suggests(self) -> str | None:
        """The event field whose values `suggest` ranks, if any."""
        return self.per

    @abstractmethod
    def score(self, subjects: Subjects, reasons: int = 0) -> Scores:
        """The answer's fields. A history may be empty."""

    @abstractmethod
    def everyone(self, histories: Histories, as_of: int) -> Subjects:
        """Every customer, or every pair, seen by `as_of`."""

    @abstractmethod
    def drift(self, subjects: Subjects) -> dict[str, Any]:
        """As `Head.drift`."""

    def suggest(self, subjects: Subjects, count: int) -> list[list[tuple[int, float]]]:
        """For each subject, the likeliest values of `suggests` as (code, probability), highest first."""
        return [[] for _ in range(len(subjects))]


Model = RowModel | HistoryModel
