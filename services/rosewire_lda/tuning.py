"""The constants of the lda stage. Kernels take them as an argument, so changing one compiles nothing."""

from typing import NamedTuple


class LdaTuning(NamedTuple):
    prior_posts: float = 2000.0
    general_share: float = 0.3
    idf_power: float = 1.5
    mention_weight: float = 0.7
    hashtag_weight: float = 1.0
    capital_weight: float = 1.0
    part_weight: float = 1.0
    single_weight: float = 1.0
    unseen_weight: float = 1.0
    join_cosine: float = 0.3
    candidate_cosine: float = 0.1
    stale_floor: float = 0.6
    stale_hours: float = 24.0
    sweeps: int = 3
    alpha: float = 0.001
    beta: float = 300.0
    cold_hours: float = 1.0
    cold_posts: float = 50_000.0
    common_zipf: float = 50.0
    min_lift: float = 3.0
    burst_hours: float = 12.0
    gate_burst: float = 3.0
    gate_share: float = 0.4
    chatter_hours: float = 24.0
    salient_lift: float = 30.0
    salient_count: float = 4.0
    salient_rate: float = 0.003
    salient_share: float = 0.07
    chatter_salience: float = 0.15
    event_salience: float = 0.35
