"""A model that puts a post in one of several classes."""

from collections.abc import Sequence
from math import isfinite
from typing import Any, Protocol

import numpy as np

from buycast_models.artifact import stored
from buycast_models.errors import DataError
from buycast_models.features.posts.text import pieces, tidy
from buycast_models.features.tables.fields import field_value
from buycast_models.predictors.base import Predictor, softmax
from buycast_models.scorers.base import RowModel, Rows
from buycast_models.scorers.decisions import Classes, Scores
from buycast_models.scorers.head import reason
from buycast_models.scorers.identifiers import identify
from buycast_models.scorers.reference import Histograms
from buycast_models.tasks.spec import Progress

_POSTS_AT_ONCE = 1000
_ABSENT = object()


class Reader(Protocol):
    def read(self, texts: Sequence[str], progress: Progress = ...) -> Any:
        """A row of numbers for each text, which depends on that text alone."""


def lengths(texts: Sequence[str]) -> np.ndarray:
    return np.array([[len(text)] for text in texts], np.float64)


@stored("text_model")
class TextModel(RowModel):
    text_column: str
    # Columns that name the post or its writer. They are not read, and come back with the score.
    identifiers: list[str]
    # The logits are the intercepts plus each predictor's margin on its reader's numbers.
    readers: list[Reader]
    predictors: list[Predictor]
    intercepts: np.ndarray
    decision: Classes
    seen_lengths: Histograms
    seen_scores: Histograms

    @property
    def inputs(self) -> dict[str, str]:
        return {self.text_column: "text"}

    def example(self) -> dict[str, Any]:
        return {self.text_column: "My order came early and I love it"}

    def margin(self, texts: Sequence[str]) -> np.ndarray:
        """The logits of tidied posts."""
        logits = np.tile(self.intercepts, (len(texts), 1))
        for start in range(0, len(texts), _POSTS_AT_ONCE):
            some = slice(start, start + _POSTS_AT_ONCE)
            for reader, predictor in zip(self.readers, self.predictors, strict=True):
                logits[some] += predictor.margin(reader.read(texts[some]))
        return logits

    def score(self, rows: Rows, reasons: int = 0) -> Scores:
        texts, ids = self._texts(rows), identify(rows, self.identifiers)
        logits = self.margin(texts)
        scores = ids | self.decision.scores(logits)
        if reasons:
            scores["reasons"] = [self._reasons(*post, reasons) for post in zip(texts, logits, strict=True)]
        return scores

    def drift(self, rows: Rows) -> dict[str, Any]:
        texts = self._texts(rows)
        return {
            "scores": float(self.seen_scores.drift(softmax(self.margin(texts))).max()),
            "features": {f"length of {self.text_column}": float(self.seen_lengths.drift(lengths(texts))[0])},
        }

    def _texts(self, rows: Rows) -> list[str]:
        texts = []
        for index, row in enumerate(rows):
            value = field_value(row, self.text_column, _ABSENT)
            if value is _ABSENT:
                raise DataError(f"rows[{index}] has no {self.text_column}; send the post under that name")
            if not (value is None or type(value) in (str, int) or (type(value) is float and isfinite(value))):
                raise DataError(
                    f"rows[{index}].{self.text_column} is {value!r:.60}; send text, or null for none"
                )
            texts.append("" if value is None else tidy(str(value)))
        return texts

    def _reasons(self, text: str, logits: np.ndarray, count: int) -> list[dict[str, Any]]:
        """A piece's effect is how much less evidence for the answer the post has without it."""
        spans = pieces(text)
        without = self.margin([tidy(text[:start] + text[end:]) for start, end in spans])
        answered = np.broadcast_to(logits, without.shape)
        effects = self.decision.evidence(answered, answered) - self.decision.evidence(without, answered)
        largest: dict[str, float] = {}
        for piece in np.argsort(-np.abs(effects), kind="stable"):
            largest.setdefault(text[slice(*spans[piece])], float(effects[piece]))
        named = [reason(words, f'says "{words}"', effect) for words, effect in largest.items() if effect]
        return named[:count]
