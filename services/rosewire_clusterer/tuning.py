"""The tuned constants of the clusterer stage."""

from typing import NamedTuple


class ClusterTuning(NamedTuple):
    # Spectral clustering. Wider and higher, it joins more trees; narrower and lower, it cuts more.
    bandwidth: float = 0.3  # Of the Gaussian affinity between unit vectors.
    least_affinity: float = 0.05
    near_zero: float = 0.05  # Each eigenvalue under this is one cluster.

    merge_cosine: float = 0.2  # Between two announced events in one cluster, for them to become one.

    # Announcing. Lower values tell sooner, and are wrong more often.
    least_posts: int = 7
    least_burst: float = 4.3  # Of one top word,
    partner_burst: float = 3.0  # and of another,
    name_posts: int = 20  # which in a cluster this large may instead be mostly capitalised.
    together_posts: int = 3  # Posts with one pair of such words,
    together_share: float = 0.3  # the share of the cluster's posts with any such pair,
    least_voices: int = 3  # in so many independent wordings.

    # Where the stream is all about events, nothing need burst.
    least_posts_among_events: int = 3
    together_share_among_events: float = 0.15
    large_posts_among_events: int = 40  # A cluster this large may rest on one word.
    least_lift: float = 10.0  # A top word must still be this much commoner than in the language,
    steady_zipf: float = 45.0  # no everyday word,
    steady_background: float = 5e-4  # and, if there are times, this share of the stream's words.
