"""Detectors of telling tokens, pooled by their maximum (Collobert and others, 2011).

One sharp word can decide a post's class, and the mean of a long post's vectors drowns it.
"""

import numpy as np

from buycast_models.compiled import kernel
from buycast_models.features.posts.tokens import Tokens
from buycast_models.predictors.base import softmax
from buycast_models.predictors.token_readers import TokenNetwork

_EPOCHS, _LEAST_STEPS, _BATCH, _LEARNING_RATE, _DROPOUT = 8, 150, 64, 0.002, 0.25
_MOMENTUM, _MEMORY = 0.9, 0.999
_POSTS_FOR_SCALE = 500


def fit_token_network(x: Tokens, y: np.ndarray, classes: int, seed: int) -> TokenNetwork:
    """Descend with Adam at a rate that falls to zero, which needs no posts held out for stopping."""
    rng = np.random.default_rng(seed)
    sample = np.concatenate(x.vectors[rng.permutation(len(y))[:_POSTS_FOR_SCALE]], dtype=np.float32)
    centre = sample.mean(axis=0)
    spread = max(float((sample - centre).std()), 1e-6)
    width, units = len(centre), min(32 + 16 * classes, 128)
    shares = np.bincount(y, minlength=classes).clip(1) / len(y)
    starts = _uniform(rng, width, units), np.zeros(units), _uniform(rng, units, classes), np.log(shares)
    parts = [start.astype(np.float32) for start in starts]
    means, squares = ([np.zeros_like(part) for part in parts] for _ in range(2))

    batches, per_epoch = [], -(-len(y) // _BATCH)
    for _ in range(max(_EPOCHS, min(_LEAST_STEPS // per_epoch, 4 * _EPOCHS))):
        batches += np.array_split(rng.permutation(len(y)), per_epoch)
    for step, rows in enumerate(batches, 1):
        # A dropped coordinate is dropped from the whole post, or its neighbours would give it away.
        scales = (rng.random((len(rows), width), np.float32) > _DROPOUT) / np.float32((1 - _DROPOUT) * spread)
        gradients = _gradients(x.vectors[rows], y[rows], centre, scales, *parts)
        rate = _LEARNING_RATE * (1 - step / len(batches)) * (1 - _MEMORY**step) ** 0.5 / (1 - _MOMENTUM**step)
        for part, mean, square, gradient in zip(parts, means, squares, gradients, strict=True):
            mean += (1 - _MOMENTUM) * (gradient - mean)
            square += (1 - _MEMORY) * (gradient**2 - square)
            part -= rate * mean / (np.sqrt(square) + 1e-8)
    detectors, thresholds, weights, intercepts = parts
    return TokenNetwork(detectors / spread, thresholds + centre @ detectors / spread, weights, intercepts)


def _uniform(rng: np.random.Generator, inputs: int, outputs: int) -> np.ndarray:
    return rng.uniform(-1, 1, (inputs, outputs)) / inputs**0.5


def _gradients(
    posts: np.ndarray, y: np.ndarray, centre: np.ndarray, scales: np.ndarray, *parts: np.ndarray
) -> list[np.ndarray]:
    detectors, thresholds, weights, intercepts = parts
    sizes = np.array([len(post) for post in posts])
    tokens = np.concatenate(posts, dtype=np.float32)
    tokens -= centre
    tokens *= scales.repeat(sizes, axis=0)
    responses = tokens @ detectors - thresholds
    strongest = _strongest(responses, sizes), np.arange(len(thresholds))
    pooled = responses[strongest].clip(0)
    errors = softmax(pooled @ weights + intercepts)
    errors[np.arange(len(y)), y] -= 1
    by_token = np.zeros_like(responses)
    by_token[strongest] = errors @ weights.T * (pooled > 0)
    return [tokens.T @ by_token, -by_token.sum(axis=0), pooled.T @ errors, errors.sum(axis=0)]


@kernel
def _strongest(responses: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """For each post and detector, the row of its highest response."""
    rows, start = np.empty((len(sizes), responses.shape[1]), np.int64), 0
    for post in range(len(sizes)):
        best = rows[post]
        best[:] = start
        for token in range(start + 1, start + sizes[post]):
            for unit in range(len(best)):
                if responses[token, unit] > responses[best[unit], unit]:
                    best[unit] = token
        start += sizes[post]
    return rows
