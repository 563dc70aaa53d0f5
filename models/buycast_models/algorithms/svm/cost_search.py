"""Cross-validation of a cost-sensitive SVM's settings, with everything that candidates share done once."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from buycast_models.algorithms.svm import smo
from buycast_models.algorithms.svm.fitness import BALANCED, fitness
from buycast_models.algorithms.svm.kernels import DIMENSIONS, finish, kernel_at, pairwise
from buycast_models.algorithms.svm.scaling import fit_scaling
from buycast_models.algorithms.svm.screening import screen
from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.sampling import class_balance, draw_folds
from buycast_models.tasks.svm_options import CostSensitiveOptions, TuningOptions

# A t-test is blind to a column that matters only together with others, so a near tie keeps every column.
_SCREENING_GAIN = 0.01
# A candidate that needs more is judged on its unfinished solution, which bounds the time of a search.
_STEPS_PER_ROW = 50


def class_costs(point: np.ndarray, examples: Examples, measure: str) -> np.ndarray:
    """The factors on `class_balance` for negatives and positives, from a point's first two coordinates.

    One sets their level, from 0.1 to 1,000, and the other tilts their ratio by up to 4 either way. For a
    measure such as accuracy, the tilt reaches on to where every row costs the same.
    """
    negatives, positives = np.bincount(examples.y, examples.weight)
    even = 0.0 if measure in BALANCED else np.log(positives / negatives)
    tilt = even / 2 + point[1] * (np.log(4) + abs(even) / 2)
    return 10 ** (1 + 2 * point[0]) * np.exp([-tilt / 2, tilt / 2])


@dataclass(frozen=True)
class _View:
    """The rows as some of the folds see them: through the columns that those folds kept."""

    z: np.ndarray
    pairs: np.ndarray
    held: np.ndarray  # (folds, rows)


class CostSearch:
    def __init__(self, examples: Examples, options: TuningOptions, screened: bool, seed: int) -> None:
        self.examples, self.options, self.screened = examples, options, screened
        self.dimensions = 2 + DIMENSIONS[options.kernel]
        self._balance = class_balance(examples)
        fold = draw_folds(examples.y, options.folds, seed)
        by_columns: dict[tuple[int, ...], list[np.ndarray]] = {}
        for held in fold == np.arange(fold.max() + 1)[:, None]:
            columns = choose_columns(examples.take(~held), screened)
            by_columns.setdefault(tuple(columns), []).append(held)
        self._views = []
        for kept, masks in by_columns.items():
            z = fit_scaling(examples.x, np.array(kept), options.scaling).apply(examples.x)
            self._views.append(_View(z, pairwise(options.kernel, z, z).astype(np.float32), np.array(masks)))

    def fitness(self, point: np.ndarray) -> float:
        y = self.examples.y
        cost = self._balance * class_costs(point, self.examples, self.options.fitness)[y]
        margins = np.zeros(len(y))
        for view in self._views:
            matrix = finish(kernel_at(self.options.kernel, point[2:], view.z), view.pairs)
            margins += (smo.solve(matrix, y, cost * ~view.held, _STEPS_PER_ROW)[2] * view.held).sum(axis=0)
        return fitness(self.options.fitness, margins, self.examples)

    def probe(self) -> float:
        """The best fitness over a few fixed settings: a quick and fair way to compare sets of columns."""
        points = product([-0.5, 0.25], [0.0], [-0.5, 0.0, 0.5], *[[0.0]] * (self.dimensions - 3))
        return max(self.fitness(np.array(point)) for point in points)


def prepare_search(examples: Examples, options: CostSensitiveOptions, seed: int) -> CostSearch:
    """The search with or without screening, as asked, or under "auto" as the folds favour."""
    if options.screening != "auto":
        return CostSearch(examples, options, options.screening, seed)
    plain, screened = (CostSearch(examples, options, on, seed) for on in (False, True))
    return screened if screened.probe() > plain.probe() + _SCREENING_GAIN else plain


def choose_columns(examples: Examples, screened: bool) -> np.ndarray:
    return (
        np.flatnonzero(screen(examples.x, examples.y)["kept"]) if screened else np.arange(examples.x.shape[1])
    )
