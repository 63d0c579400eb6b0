"""The constants of the clusterer stage."""

from typing import NamedTuple


class ClusterTuning(NamedTuple):
    bandwidth: float = 0.3
    least_affinity: float = 0.05
    near_zero: float = 0.05
    least_posts: int = 8
    least_dense_posts: int = 3
    least_burst: float = 4.0
    top_words: int = 5
    least_voices: int = 3
    least_lift: float = 10.0
    merge_share: float = 0.5
    split_posts: int = 5
    merge_cosine: float = 0.2
