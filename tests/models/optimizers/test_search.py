import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from buycast_models.optimizers import OPTIMIZERS
from buycast_models.optimizers.search import minimize


def sphere(z):
    return (z**2).sum(axis=1)


def rastrigin(z):
    return (6.25 * z**2 + 10 - 10 * np.cos(5 * np.pi * z)).sum(axis=1)


@pytest.mark.parametrize("function", [sphere, rastrigin])
@pytest.mark.parametrize("name", [name for name in OPTIMIZERS if name != "grid"])
def test_a_swarm_beats_random_search_at_an_equal_budget(name, function):
    wins = 0
    for seed in range(20):
        random = np.random.default_rng(100 + seed)
        shift = random.uniform(0.2, 0.7, 5) * random.choice([-1, 1], 5)
        found = minimize(lambda x, shift=shift: function(x - shift), 5, name, 20, 30, seed)
        wins += found.convergence[-1] < function(random.uniform(-1, 1, (found.evaluations, 5)) - shift).min()
    assert wins >= 15


@pytest.mark.parametrize("name", OPTIMIZERS)
@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(1, 50), st.integers(4, 30), st.integers(1, 12), st.booleans())
def test_a_search_is_seeded_stays_in_the_cube_and_keeps_its_best(name, dimensions, agents, steps, flat):
    seen = []

    def objective(x):
        assert (np.abs(x) <= 1).all()
        seen.extend(values := sphere(x - 0.9) * (not flat))
        return values

    found, again = (minimize(objective, dimensions, name, agents, steps, seed=1) for _ in range(2))
    assert found.convergence == again.convergence == sorted(found.convergence, reverse=True)
    assert len(found.convergence) == steps
    assert found.convergence[-1] == min(seen) == pytest.approx(objective(found.point[None])[0])
