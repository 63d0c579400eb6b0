"""Whether a cluster is an event worth announcing, or chatter."""

import numpy as np

from rosewire_clusterer.tuning import ClusterTuning
from rosewire_shared.compiled import Array


def burst_of(words: Array, tuning: ClusterTuning) -> float:
    """The second highest among the top words: one word alone is a meme or a coincidence."""
    bursts = sorted(words["burst"][: tuning.top_words].tolist())
    return float(bursts[-2]) if len(bursts) > 1 else 0.0


def voices_in(rows: list[Array]) -> int:
    """How many independent things were said: copies, one template and one author each count once."""
    openings, authors, anonymous = set(), set(), 0
    for part in rows:
        openings.update(part["opening"].tolist())
        authors.update(part["author"].tolist())
        anonymous += np.count_nonzero(part["author"] == 0)
    return min(len(openings), len(authors - {0}) + int(anonymous))


def is_news(words: Array, rows: list[Array], event_share: float, tuning: ClusterTuning) -> bool:
    """`words` are the cluster's, heaviest first; `rows` are those of its posts that are in no event yet."""
    posts = sum(map(len, rows))
    if posts < tuning.least_posts - event_share * (tuning.least_posts - tuning.least_dense_posts):
        return False
    if voices_in(rows) < tuning.least_voices - event_share:
        return False
    if burst_of(words, tuning) >= tuning.least_burst:
        return True
    top = words[: tuning.top_words]
    lifts = np.sort(top["background"] / 10 ** (top["zipf"] / 10 - 9))
    return event_share >= 0.5 and len(lifts) > 1 and bool(lifts[-2] >= tuning.least_lift)


def score_of(words: Array, burst: float, voices: int, size: int) -> float:
    """For ranking."""
    return float(voices * (voices / size) * min(max(burst, 1), 10) / 10)
