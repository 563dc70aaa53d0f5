import numpy as np

from buycast_models.algorithms.text_linear import fit_token_means
from buycast_models.algorithms.token_network import fit_token_network
from buycast_models.features.posts.tokens import Tokens
from tests.posts import reloaded


def posts_with_one_telling_token(count, seed):
    rng = np.random.default_rng(seed)
    y, vectors = rng.integers(3, size=count), []
    for label in y:
        post = rng.normal(5, 1, (rng.integers(20, 60), 24))
        post[rng.integers(len(post)), 8 * label : 8 * label + 8] += 3
        vectors.append(post.astype(np.float16))
    means = np.array([post.mean(axis=0, dtype=np.float32) for post in vectors])
    return Tokens(np.fromiter(vectors, object), means), y


def test_one_token_is_found_where_the_mean_drowns_it():
    (x, y), (later, truth) = posts_with_one_telling_token(1500, 0), posts_with_one_telling_token(500, 1)
    network = reloaded(fit_token_network(x, y, 3, seed=0))
    logits = network.margin(later)

    assert (logits.argmax(axis=1) == truth).mean() > 0.95
    assert (fit_token_means(x, y, 3, seed=0).margin(later).argmax(axis=1) == truth).mean() < 0.8
    assert np.array_equal(network.margin(later[np.array([7])]), logits[[7]])
    assert np.array_equal(fit_token_network(x, y, 3, seed=0).margin(later), logits)
