import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buycast_models import artifact
from buycast_models.algorithms.exporters.base import Tree, join
from buycast_models.errors import DataError
from buycast_models.predictors.tree_kernels.sweep import sweep
from buycast_models.predictors.tree_kernels.walk import walk

WIDTH = 4
VALUES = np.concatenate([np.linspace(-3, 3, 601), [0.0, -0.0, 5e-324, np.inf, -np.inf]])


def random_tree(random, leaves, chain=False):
    """Split a leaf at a time: any leaf, or for a chain one of the newest two."""
    children = np.full((2 * leaves - 1, 2), -1)
    unsplit = [0]
    for first in range(1, len(children), 2):
        children[unsplit.pop(-1 - random.integers(min(2, len(unsplit)) if chain else len(unsplit)))] = (
            first,
            first + 1,
        )
        unsplit += [first, first + 1]
    nodes = len(children)
    feature, gap_left = random.choice([0, 2, 3], nodes), random.random(nodes) < 0.5
    return Tree.of_nodes(feature, random.choice(VALUES, nodes), gap_left, children, random.normal(size=nodes))


def random_rows(random, rows):
    return np.where(random.random((rows, WIDTH)) < 0.1, np.nan, random.choice(VALUES, (rows, WIDTH)))


def by_definition(trees, x):
    out = np.tile(trees.intercepts, (len(x), 1))
    for root, output in zip(trees.roots, trees.output, strict=True):
        node = np.full(len(x), root)
        while len(rows := np.flatnonzero(node >= 0)):
            split = node[rows]
            value = x[rows, trees.feature[split]]
            left = np.where(np.isnan(value), trees.gap_left[split], value <= trees.threshold[split])
            node[rows] = trees.children[split, 1 - left]
        out[:, output] += trees.leaves[~node]
    return out


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    seed=st.integers(0, 2**32),
    sizes=st.lists(st.sampled_from([1, 2, 4, 31, 254, 255, 256, 900]), min_size=1, max_size=20),
    outputs=st.integers(1, 3),
    rows=st.sampled_from([1, 7, 256, 257, 1100]),
)
def test_both_kernels_give_the_definition_and_the_same_bits(seed, sizes, outputs, rows):
    random = np.random.default_rng(seed)
    trees = join([random_tree(random, size) for size in [2, *sizes]], random.normal(size=outputs))
    x = random_rows(random, rows)
    walked = walk(x, *trees._walk)
    np.testing.assert_allclose(walked, by_definition(trees, x).ravel(), rtol=0, atol=1e-12)
    np.testing.assert_array_equal(sweep(x, *trees._sweep), walked)


@pytest.mark.parametrize(("leaves", "chain"), [(1, False), (31, False), (127, True), (300, True)])
def test_a_row_scores_the_same_in_any_batch(leaves, chain):
    random = np.random.default_rng(0)
    trees = join([random_tree(random, leaves, chain) for _ in range(20)], 0.5)
    x = random_rows(random, 600)
    whole = trees.margin(x)
    np.testing.assert_allclose(whole, by_definition(trees, x)[:, 0], rtol=0, atol=1e-12)
    for size in (1, 5, 100):
        np.testing.assert_array_equal(
            np.concatenate([trees.margin(part) for part in np.split(x, 600 // size)]), whole
        )


def test_stored_trees_score_the_same_and_keep_their_shape():
    random = np.random.default_rng(0)
    trees = join([random_tree(random, 8) for _ in range(9)], [0, 1, 2])
    x = random_rows(random, 50)
    loaded = artifact.load(artifact.dump(trees)[0], {}.__getitem__)
    np.testing.assert_array_equal(loaded.margin(x), trees.margin(x))
    assert loaded.margin(x).shape == (50, 3)
    assert loaded.margin(x[:0]).shape == (0, 3)


def test_narrow_rows_are_refused():
    trees = join([random_tree(np.random.default_rng(0), 31)], 0)
    with pytest.raises(DataError, match="have 3 columns, and the trees use 4"):
        trees.margin(np.zeros((1, 3)))
