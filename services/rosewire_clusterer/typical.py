"""An event's typical posts."""

import numpy as np

from rosewire_clusterer.singles import Single, records_of
from rosewire_clusterer.tuning import LENGTH_PRIOR, MOST_OVERLAP, TYPICAL_POSTS
from rosewire_shared.kernels.compiled import Array, inner_kernel, kernel, offsets_of
from rosewire_shared.kernels.key_table import ABSENT, lookup, table_of
from rosewire_shared.messages.rows import HASHTAG, MENTION


def typical_posts(words: Array, posts: list[Single], first: Single) -> list[Single]:
    """Gives `first`, which is one of the posts, and then those nearest to the event's words, no two alike."""
    chosen = _choose(table_of(words["term"], len(words)), words, *records_of(posts), posts.index(first))
    return [posts[index] for index in chosen.tolist()]


@kernel
def _choose(table: Array, words: Array, rows: Array, tokens: Array, first: int) -> Array:
    scores, offsets = np.zeros(len(rows)), offsets_of(rows["tokens"])
    for post in range(len(rows)):
        for token in tokens[offsets[post] : offsets[post + 1]]:
            word = lookup(table, token.term)
            if word != ABSENT:
                # A pile of hashtags has all the right words and says nothing.
                scores[post] += np.sqrt(words[word].weight) * (
                    0.5 if token.flags & (HASHTAG | MENTION) else 1.0
                )
        scores[post] /= np.sqrt(rows[post].tokens + LENGTH_PRIOR)
    chosen, count, best = np.empty(TYPICAL_POSTS, np.int64), 0, first
    while count < TYPICAL_POSTS and scores[best] >= 0:
        own, is_copy = tokens[offsets[best] : offsets[best + 1]], False
        for other in chosen[:count]:
            is_copy = is_copy or _are_copies(own, tokens[offsets[other] : offsets[other + 1]])
        chosen[count], scores[best] = best, -1
        count += not is_copy
        for post in range(len(rows)):
            best = post if post == 0 or scores[post] > scores[best] else best
    return chosen[:count]


@inner_kernel
def _are_copies(first: Array, second: Array) -> bool:
    shared = 0
    for token in first:
        for other in second:
            shared += token.term == other.term
    return shared >= MOST_OVERLAP * min(len(first), len(second))
