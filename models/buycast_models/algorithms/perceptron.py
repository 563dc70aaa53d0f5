"""A back-propagation network with one hidden layer, for two classes or more."""

import numpy as np
from sklearn.neural_network import MLPClassifier

from buycast_models.evaluation.examples import Examples
from buycast_models.evaluation.selection import Fitted
from buycast_models.predictors.network import Network

_BATCH = 256
_LEAST_EPOCHS, _LEAST_UPDATES, _MOST_EPOCHS = 10, 1000, 200


def fit_perceptron(examples: Examples, seed: int, units: int, penalty: float) -> Fitted:
    """Fit on standardised columns. A gap takes its column's mean.

    `penalty` weighs the squared weights against the summed log loss. The result is the mean of the weights
    over the later epochs (Izmailov and others, 2018), which needs no rows held out for stopping.

    >>> x = np.linspace(-1, 1, 200)[:, None]
    >>> network, _ = fit_perceptron(Examples(x, abs(x[:, 0]) < 0.5, np.ones(200)), 0, units=32, penalty=0)
    >>> (network.margin(np.array([[-0.9], [0.0], [0.9]])) > 0).tolist()
    [False, True, False]
    """
    x = examples.x
    fill = np.nansum(x, axis=0) / np.maximum((~np.isnan(x)).sum(axis=0), 1)
    low, high = np.fmin(np.fmin.reduce(x), fill), np.fmax(np.fmax.reduce(x), fill)
    inputs = np.nan_to_num(np.subtract(x, fill, dtype=np.float32), copy=False)
    spread = inputs.std(axis=0)
    scale = np.where(spread > 1e-4, spread, np.inf)
    inputs /= scale

    batch = min(_BATCH, len(x))
    model = MLPClassifier(
        (units,),
        alpha=penalty * batch / len(x),
        batch_size=batch,
        learning_rate_init=0.003,
        random_state=np.random.RandomState(seed),
    )
    epochs = int(np.clip(_LEAST_UPDATES * batch / len(x), _LEAST_EPOCHS, _MOST_EPOCHS))
    later = []
    for epoch in range(epochs):
        model.partial_fit(inputs, examples.y, examples.weight, classes=np.unique(examples.y))
        if epoch >= epochs // 2:
            later.append([part.astype(np.float64) for part in (*model.coefs_, *model.intercepts_)])
    inner, outer, inner_intercepts, outer_intercepts = (np.mean(p, axis=0) for p in zip(*later, strict=True))
    first = inner / scale[:, None]
    return Network([first, outer], [inner_intercepts - fill @ first, outer_intercepts], fill, low, high), {}
