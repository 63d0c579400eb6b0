"""What an event's posts keep naming, by which its story is found.

An event's own words set it apart from its stream, and so leave out the subject of a search. These words do not.
"""

import numpy as np

from rosewire_clusterer.story_tuning import (
    COMMON_ZIPF,
    LEAD_CHARACTERS,
    NAME_WEIGHT,
    RARE_ZIPF,
    SUBJECT_WORDS,
)
from rosewire_shared.kernels.compiled import Array, kernel, unpack
from rosewire_shared.messages.rows import CAPITALISED, HASHTAG, MENTION, NUMBER
from rosewire_shared.messages.word_rows import WORD, packed_total


def subject_of(tokens: Array, posts: int, earlier: bytes = b"", new_share: float = 1.0) -> bytes:
    """Gives the packed words of an average post, from the TOKENs of a sample and from the `earlier` such words."""
    fresh = _weighed(tokens, new_share / posts).tobytes()
    return packed_total([scaled(earlier, 1 - new_share), fresh], SUBJECT_WORDS)


def scaled(packed: bytes, factor: float) -> bytes:
    words = unpack(packed, WORD)
    words["weight"] *= factor
    return words.tobytes()


@kernel
def _weighed(tokens: Array, scale: float) -> Array:
    """Gives a WORD for each TOKEN. Rare words, names and the words that open a long text weigh more."""
    words = np.zeros(len(tokens), WORD)
    for place in range(len(tokens)):
        token = tokens[place]
        rarity = max(COMMON_ZIPF - max(token.zipf, RARE_ZIPF), 1) / (COMMON_ZIPF - RARE_ZIPF)
        weight = scale * rarity * rarity / (1 + (token.start / LEAD_CHARACTERS) ** 2) ** 0.25
        if token.flags & (MENTION | NUMBER):
            weight /= NAME_WEIGHT
        elif token.flags & (CAPITALISED | HASHTAG):
            weight *= NAME_WEIGHT
        words[place].term, words[place].weight, words[place].zipf = token.term, weight, token.zipf
    return words
