"""The sampler's starting point: each post joins the nearest topic or opens one, so K follows the data."""

import math
from typing import NamedTuple

import numpy as np

from rosewire_lda.post_places import PostPlaces, may_be_at, surest_place
from rosewire_lda.topic_table import (
    TopicTable,
    add_weight,
    add_word,
    mark,
    marked_weights,
    open_topic,
    post_word,
    prefetch_topic,
    touch,
    unmark,
)
from rosewire_lda.tuning import CANDIDATES, NOMINEES, POST_WORDS, POSTINGS, LdaTuning
from rosewire_lda.weighting import Vectors
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, rank_into
from rosewire_shared.kernels.prefetch import prefetch

NO_SLOT = -1


class _Scratch(NamedTuple):
    votes: Array
    voted: Array
    nominees: Array
    nominee_votes: Array
    cosines: Array
    counts: Array


@kernel
def seed_topics(
    table: TopicTable, vectors: Vectors, places: PostPlaces, times_ms: Array, votes: Array, tuning: LdaTuning
) -> Array:
    """Put each post wholly in one topic. Gives its candidates, that topic first; NO_SLOT where there are fewer.

    `votes` is scratch space with a zero for each topic slot, and is left so.
    """
    candidates = np.full((len(times_ms), CANDIDATES), NO_SLOT, np.int32)
    scratch = _Scratch(
        votes,
        np.empty(POST_WORDS * POSTINGS + 1, np.int32),
        np.empty(NOMINEES, np.int32),
        np.empty(NOMINEES, np.float32),
        np.empty(CANDIDATES, np.float32),
        np.empty(POST_WORDS + 1, np.float32),
    )
    _seed(table, vectors, places, times_ms, candidates, scratch, tuning)
    return candidates


@inner_kernel
def _seed(
    table: TopicTable,
    vectors: Vectors,
    places: PostPlaces,
    times_ms: Array,
    candidates: Array,
    scratch: _Scratch,
    tuning: LdaTuning,
) -> None:
    for post in range(len(times_ms)):
        start, end = vectors.offsets[post], vectors.offsets[post + 1]
        if start == end:
            continue
        words, weights, chosen = vectors.words[start:end], vectors.weights[start:end], candidates[post]
        for word in vectors.words[end : vectors.offsets[min(post + 2, len(times_ms))]]:
            prefetch(table.postings, word * POSTINGS)
            prefetch(table.postings, word * POSTINGS + POSTINGS - 1)
        _nominate(table, words, weights, scratch, tuning.candidate_cosine)
        scratch.cosines[:] = tuning.candidate_cosine
        place = surest_place(places, post, tuning.sure_place)
        mark(table, words)
        for slot in scratch.nominees:
            if slot != NO_SLOT and (place == 0 or may_be_at(places, post, table.topics[slot].place)):
                nearness = _nearness(table, slot, weights, scratch.counts, times_ms[post], tuning)
                rank_into(chosen, scratch.cosines, slot, nearness)
        unmark(table, words)
        is_first = scratch.cosines[0] < tuning.join_cosine
        if is_first:
            rank_into(chosen, scratch.cosines, open_topic(table), np.inf)
        _add_post(table, chosen[0], words, weights, scratch.counts, is_first)
        topic = table.topics[chosen[0]]
        topic.last_ms, topic.place = max(topic.last_ms, times_ms[post]), topic.place or place


@inner_kernel
def _add_post(
    table: TopicTable, slot: int, words: Array, weights: Array, counts: Array, is_first: bool
) -> None:
    for position in range(len(words)):
        word, weight = words[position], weights[position]
        counts[position] = (
            add_word(table, slot, word, weight) if is_first else add_weight(table, slot, word, weight)
        )
    for position in range(len(words)):
        post_word(table, slot, words[position], counts[position])
    touch(table, slot)


@inner_kernel
def _nominate(table: TopicTable, words: Array, weights: Array, scratch: _Scratch, least: float) -> None:
    """The topics that the postings suggest are nearest."""
    votes, voted, nominees, nominee_votes = scratch[:4]
    count = np.uint32(0)  # Unsigned indices need no check for counting from the end.
    for position in range(len(words)):
        postings, weight = table.postings[words[position]], weights[position]
        for place in range(POSTINGS):
            slot, strength = np.uint32(postings[place].topic), postings[place].strength
            if strength == 0:
                break
            before = votes[slot]
            voted[count], votes[slot] = slot, before + strength * weight
            count = np.uint32(count + (before == 0))
    nominees[:] = NO_SLOT
    nominee_votes[:] = 0.7 * least
    for index in range(count):
        slot = np.uint32(voted[index])
        if votes[slot] > nominee_votes[-1]:
            rank_into(nominees, nominee_votes, voted[index], votes[slot])
            prefetch_topic(table, voted[index])
        votes[slot] = 0


@inner_kernel
def _nearness(
    table: TopicTable, slot: int, weights: Array, counts: Array, time_ms: int, tuning: LdaTuning
) -> float:
    """The cosine, discounted for the time since the topic's last post."""
    topic = table.topics[slot]
    dot = 0.0
    marked_weights(table, slot, counts)
    for position in range(len(weights)):
        dot += weights[position] * counts[position + 1]
    if dot == 0:
        return 0.0
    quiet = max(time_ms - topic.last_ms, 0) / (tuning.stale_hours * HOUR_MS)
    return dot / math.sqrt(topic.square_norm) * (tuning.stale_floor + (1 - tuning.stale_floor) / (1 + quiet))
