"""From posts' tokens to unit vectors weighted by idf, counting each word in the background on the way."""

import math
from typing import NamedTuple

import numpy as np

from rosewire_lda.background import (
    Background,
    cold_start_posts,
    count_post,
    count_word,
    enter_word,
    is_salient,
    post_share,
    prefetch_word,
    update_burst,
    usual_rate,
)
from rosewire_lda.tuning import POST_WORDS, LdaTuning
from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel
from rosewire_shared.kernels.key_table import lookup, prefetch_key
from rosewire_shared.messages.rows import CAPITALISED, FLOOD, FOLLOWER, FOREIGN, MENTION


class Vectors(NamedTuple):
    """Post i has the entries from offsets[i] up to offsets[i + 1]; none if it is a bare reply or another shard's."""

    offsets: Array
    words: Array
    weights: Array


@kernel
def weigh_posts(
    background: Background, rows: Array, offsets: Array, tokens: Array, times_ms: Array, tuning: LdaTuning
) -> tuple[Vectors, Array, Array]:
    """The posts' vectors, the words that began to burst among them, and how much of each post is salient."""
    capacity = offsets[-1] - offsets[0]
    vectors = Vectors(
        np.zeros(len(rows) + 1, np.int64), np.empty(capacity, np.int32), np.empty(capacity, np.float32)
    )
    risen = np.empty(capacity, np.int32)
    salience = np.zeros(len(rows), np.float32)
    filled = risen_count = 0
    for post in range(len(rows)):
        is_counted = not rows[post].flags & FLOOD
        if is_counted:
            count_post(background, times_ms[post], offsets[post + 1] - offsets[post])
        cold_posts = cold_start_posts(background, tuning)
        _prefetch_words(background, tokens, offsets[post + 1 :])
        start = filled
        for token in tokens[offsets[post] : offsets[post + 1]]:
            slot = enter_word(background, token.term, token.zipf)
            if is_counted:
                count_word(background, slot, token.flags)
                risen[risen_count] = slot
                risen_count += update_burst(background, slot, cold_posts, tuning)
            if not rows[post].flags & (FOREIGN | FOLLOWER):
                vectors.words[filled] = slot
                vectors.weights[filled] = _weight(background, slot, token.flags, tuning)
                if token.start > tuning.lead_characters:
                    vectors.weights[filled] *= (tuning.lead_characters / token.start) ** tuning.lead_power
                filled += 1
        filled = start + _keep_heaviest(vectors.words[start:filled], vectors.weights[start:filled])
        vectors.offsets[post + 1] = filled
        salience[post] = _salience(
            background, vectors.words[start:filled], vectors.weights[start:filled], tuning
        )
    return vectors, risen[:risen_count], salience


@inner_kernel
def _prefetch_words(background: Background, tokens: Array, offsets: Array) -> None:
    """Start loading the next post's words, and the places in the index of those of the post after."""
    if len(offsets) > 2:
        for token in tokens[offsets[1] : offsets[2]]:
            prefetch_key(background.table, token.term)
        for token in tokens[offsets[0] : offsets[1]]:
            prefetch_word(background, lookup(background.table, token.term))


@inner_kernel
def _weight(background: Background, slot: int, flags: int, tuning: LdaTuning) -> float:
    word = background.words[slot]
    # Single precision is ample, and its logarithms and powers take half the time.
    general_idf = -math.log(word.general_rate)
    idf = -(1 - tuning.general_share) * math.log(np.float32(usual_rate(background, slot, tuning)))
    weight = float(
        np.float32(max(idf + tuning.general_share * general_idf, 0.1)) ** np.float32(tuning.idf_power)
    )
    # A word in nearly every post, such as the keyword of a search, tells no event from another.
    weight *= min(max((0.95 - post_share(background, slot)) / (0.95 - tuning.subject_share), 0.02), 1.0)
    if flags & MENTION:
        weight *= tuning.mention_weight
    if flags & CAPITALISED:
        weight *= tuning.capital_weight
    return float(weight)


@inner_kernel
def _keep_heaviest(words: Array, weights: Array) -> int:
    """Move the heaviest words to the front, scale them to unit length, and say how many they are."""
    kept = min(len(words), POST_WORDS)
    if kept < len(words):
        for front in range(kept):
            best = front
            for other in range(front + 1, len(words)):
                if weights[other] > weights[best]:
                    best = other
            words[front], words[best] = words[best], words[front]
            weights[front], weights[best] = weights[best], weights[front]
    square_norm = 0.0
    for position in range(kept):
        square_norm += weights[position] ** 2
    for position in range(kept):
        weights[position] /= math.sqrt(square_norm)
    return kept


@inner_kernel
def _salience(background: Background, words: Array, weights: Array, tuning: LdaTuning) -> float:
    """The share of a post's squared weight that is on salient words, or infinity if it has the stream's subject."""
    salient = 0.0
    for position in range(len(words)):
        if post_share(background, words[position]) >= tuning.subject_posts:
            return math.inf
        salient += weights[position] ** 2 * is_salient(background, words[position], tuning)
    return salient
