from itertools import pairwise

import numpy as np

from buycast_models import artifact
from buycast_models.predictors.network import Network


def network(*sizes):
    rng = np.random.default_rng(0)
    weights = [rng.normal(size=shape) for shape in pairwise(sizes)]
    bound = np.full(sizes[0], 5.0)
    return Network(weights, [rng.normal(size=size) for size in sizes[1:]], np.ones(sizes[0]), -bound, bound)


def test_a_stored_network_is_its_layers_with_relu_between():
    net = network(4, 9, 5, 3)
    x = np.random.default_rng(1).normal(size=(30, 4))
    expected = x @ net.weights[0] + net.intercepts[0]
    for weights, intercepts in zip(net.weights[1:], net.intercepts[1:], strict=True):
        expected = np.maximum(expected, 0) @ weights + intercepts
    data, assets = artifact.dump(net)
    margin = artifact.load(data, assets.get).margin(x)
    np.testing.assert_allclose(margin, expected, atol=1e-12)
    assert (margin[7] == net.margin(x[7:8])[0]).all()


def test_gaps_are_filled_and_inputs_are_held_to_their_range():
    first, second = network(3, 8, 1).margin(np.array([[np.nan, 1e300, -np.inf], [1.0, 5.0, -5.0]]))
    assert first == second
