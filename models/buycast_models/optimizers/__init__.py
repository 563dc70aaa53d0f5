"""Searches without gradients, over the loop in `search`.

A new one is a file that defines a generator of the same name, and a line here.
"""

from typing import Literal, get_args

OptimizerName = Literal[
    "whale",
    "grey_wolf",
    "salp",
    "sparrow",
    "improved_sparrow",
    "dung_beetle",
    "particle_swarm",
    "genetic",
    "grid",
]
OPTIMIZERS: tuple[str, ...] = get_args(OptimizerName)
