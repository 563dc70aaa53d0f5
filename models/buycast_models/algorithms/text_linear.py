"""The candidates that `auto` has for posts: logistic regressions on n-grams and on sentence vectors."""

import numpy as np

from buycast_models.algorithms.sparse_softmax import fit_sparse_softmax
from buycast_models.compiled import kernel
from buycast_models.features.posts.ngrams import FIRST_RUN
from buycast_models.features.posts.sparse import SparseRows
from buycast_models.features.posts.tokens import Tokens
from buycast_models.predictors.linear import Linear
from buycast_models.predictors.sparse_linear import SparseLinear, places_of
from buycast_models.predictors.token_readers import TokenMean

# The prior variance of a typical post's logit: from its words, again from its runs, and from its vector.
_NGRAM_VARIANCE, _VECTOR_VARIANCE = 1.5, 2.0
_MOST_COLUMNS, _MOST_WEIGHTS = 400_000, 4_000_000
_MOST_VECTOR_CELLS = 12_000_000


def fit_tf_idf(x: SparseRows, y: np.ndarray, classes: int, seed: int) -> SparseLinear:
    """Rare n-grams may take larger weights (Salton and Buckley, 1988)."""
    columns, posts, squares = _common(x, y, classes)
    rarity = 1 + np.log((1 + len(y)) / (1 + posts.sum(axis=1)))
    return fit_sparse_softmax(x, y, classes, columns, _scaled(rarity**2, columns, squares), seed)


def fit_naive_bayes_weighted(x: SparseRows, y: np.ndarray, classes: int, seed: int) -> SparseLinear:
    """N-grams whose rate differs between the classes may take larger weights (Wang and Manning, 2012)."""
    columns, posts, squares = _common(x, y, classes)
    shares = (posts.sum(axis=0) + 1) / (posts.sum() + classes)
    rates = np.log(posts / shares + classes)
    contrast = np.sqrt(((rates - (rates @ shares)[:, None]) ** 2).mean(axis=1))
    return fit_sparse_softmax(x, y, classes, columns, _scaled(contrast**3, columns, squares), seed)


def fit_vectors(x: np.ndarray, y: np.ndarray, classes: int, seed: int) -> Linear:
    """A few hundred weights a class need only so many rows. Past that, the commonest classes give up some."""
    order = np.random.default_rng(seed).permutation(len(y))
    order = order[np.argsort(y[order], kind="stable")]
    rank = np.arange(len(y)) - y[order].searchsorted(y[order])
    rows = order[np.argsort(rank, kind="stable")[: _MOST_VECTOR_CELLS // x.shape[1]]]
    kept = np.bincount(y[rows], minlength=classes).clip(1) / np.bincount(y, minlength=classes).clip(1)
    centred, width = x[rows], x.shape[1]
    centre = centred.mean(axis=0, dtype=np.float64)
    centred -= centre
    variances = np.full(width, _VECTOR_VARIANCE / max(centred.var(axis=0).sum(), 0.1))
    fitted = fit_sparse_softmax(SparseRows.of(centred), y[rows], classes, np.arange(width), variances, seed)
    weights = np.ascontiguousarray(fitted.weights.T, np.float64)
    intercepts = fitted.intercepts - weights @ centre - np.log(kept)
    return Linear(weights, intercepts, centre, -np.ones(width), np.ones(width))


def fit_token_means(x: Tokens, y: np.ndarray, classes: int, seed: int) -> TokenMean:
    return TokenMean(fit_vectors(x.means, y, classes, seed))


def _common(x: SparseRows, y: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The commonest columns of those in two posts or more, their posts by class, and their mean squares."""
    posts = _tally(*x.arrays, np.arange(x.width, dtype=np.int32), np.zeros_like(y), x.width, 1)[0][:, 0]
    columns = np.flatnonzero(posts >= 2)
    most = min(_MOST_COLUMNS, _MOST_WEIGHTS // classes)
    columns = np.sort(columns[np.argsort(-posts[columns], kind="stable")[:most]])
    posts, squares = _tally(*x.arrays, places_of(columns, x.width), y, len(columns), classes)
    return columns, posts, squares / len(y)


def _scaled(variances: np.ndarray, columns: np.ndarray, squares: np.ndarray) -> np.ndarray:
    kind = (columns >= FIRST_RUN).astype(np.int64)
    return _NGRAM_VARIANCE * variances / np.bincount(kind, variances * squares).clip(1e-12)[kind]


@kernel
def _tally(
    starts: np.ndarray,
    ends: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    places: np.ndarray,
    y: np.ndarray,
    width: int,
    classes: int,
) -> tuple[np.ndarray, np.ndarray]:
    posts, squares = np.zeros((width, classes), np.int32), np.zeros(width)
    for row in range(len(y)):
        for at in range(starts[row], ends[row]):
            place = places[columns[at]]
            if place >= 0:
                posts[place, y[row]] += 1
                squares[place] += values[at] ** 2
    return posts, squares
