"""The constants of the mvbrt stage. Kernels take them as an argument, so changing one compiles nothing."""

from typing import NamedTuple


class TreeTuning(NamedTuple):
    leaf_mass: float = 5.0
    mass_power: float = 0.5
    prior_mass: float = 100.0
    gamma: float = 0.5
    sigma: float = 0.1
    delta: float = 0.1
    similarity_power: float = 3.0
    least_similarity: float = 0.08
    large_similarity: float = 0.15
    large_posts: float = 10.0
    least_ratio: float = -0.3
    neighbours: int = 6
    time_floor: float = 0.5
    time_hours: float = 12.0
    open_cosine: float = 0.07
    open_trees: int = 3
    most_leaves: int = 20
    kept_leaves: int = 12
