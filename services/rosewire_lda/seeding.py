"""The sampler's starting point: each post joins the nearest topic or opens one, so K follows the data."""

import math

import numpy as np

from rosewire_lda.topic_table import (
    POSTINGS,
    ROW_WORDS,
    TopicTable,
    add_weight,
    open_topic,
    post_word,
    touch,
    weight_of,
)
from rosewire_lda.tuning import LdaTuning
from rosewire_lda.weighting import POST_WORDS, Vectors
from rosewire_shared.compiled import Array, inner_kernel, kernel, rank_into
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.prefetch import prefetch

CANDIDATES = 3  # The topics among which a post's tokens are sampled.
_NOMINEES = 4  # The topics whose exact cosine is worked out.
NO_SLOT = -1


@kernel
def seed_topics(
    table: TopicTable, vectors: Vectors, times_ms: Array, votes: Array, tuning: LdaTuning
) -> Array:
    """Put each post wholly in one topic. Gives its candidates, that topic first; NO_SLOT where there are fewer.

    `votes` is scratch space with a zero for each topic slot, and is left so.
    """
    candidates = np.full((len(times_ms), CANDIDATES), NO_SLOT, np.int32)
    voted = np.empty(POST_WORDS * POSTINGS + 1, np.int32)
    nominees: Array = np.empty(_NOMINEES, np.int32)
    nominee_votes = np.empty(_NOMINEES, np.float32)
    cosines = np.empty(CANDIDATES, np.float32)
    for post in range(len(times_ms)):
        start, end = vectors.offsets[post], vectors.offsets[post + 1]
        if start == end:
            continue
        words, weights, chosen = vectors.words[start:end], vectors.weights[start:end], candidates[post]
        for word in vectors.words[end : vectors.offsets[min(post + 2, len(times_ms))]]:
            prefetch(table.postings, word * POSTINGS)
            prefetch(table.postings, word * POSTINGS + POSTINGS - 1)
        _nominate(table, words, weights, votes, voted, nominees, nominee_votes, tuning.candidate_cosine)
        for slot in nominees:
            prefetch(table.topics, slot)
            prefetch(table.words, slot * ROW_WORDS)
            prefetch(table.weights, slot * ROW_WORDS)
        cosines[:] = tuning.candidate_cosine
        for slot in nominees:
            if slot != NO_SLOT:
                rank_into(
                    chosen, cosines, slot, _nearness(table, slot, words, weights, times_ms[post], tuning)
                )
        if cosines[0] < tuning.join_cosine:
            rank_into(chosen, cosines, open_topic(table), np.inf)
        home = chosen[0]
        for position in range(len(words)):
            add_weight(table, home, words[position], weights[position])
        for word in words:
            post_word(table, home, word, weight_of(table, home, word))
        table.topics[home].last_ms = max(table.topics[home].last_ms, times_ms[post])
        touch(table, home)
    return candidates


@inner_kernel
def _nominate(
    table: TopicTable,
    words: Array,
    weights: Array,
    votes: Array,
    voted: Array,
    nominees: Array,
    nominee_votes: Array,
    least: float,
) -> None:
    """The topics that the postings suggest are nearest."""
    count = 0
    for position in range(len(words)):
        for posting in table.postings[words[position]]:
            if posting.strength == 0:
                break
            voted[count] = posting.topic
            count += votes[posting.topic] == 0
            votes[posting.topic] += posting.strength * weights[position]
    nominees[:] = NO_SLOT
    nominee_votes[:] = 0.7 * least
    for slot in voted[:count]:
        if votes[slot] > nominee_votes[-1]:
            rank_into(nominees, nominee_votes, slot, votes[slot])
        votes[slot] = 0


@inner_kernel
def _nearness(
    table: TopicTable, slot: int, words: Array, weights: Array, time_ms: int, tuning: LdaTuning
) -> float:
    """The cosine, discounted for the time since the topic's last post."""
    topic = table.topics[slot]
    dot = 0.0
    for position in range(len(words)):
        dot += weights[position] * weight_of(table, slot, words[position])
    if dot == 0:
        return 0.0
    quiet = max(time_ms - topic.last_ms, 0) / (tuning.stale_hours * HOUR_MS)
    return dot / math.sqrt(topic.square_norm) * (tuning.stale_floor + (1 - tuning.stale_floor) / (1 + quiet))
