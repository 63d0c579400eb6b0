"""The few words that say what an event has been about over its whole life, and how much of them a post has."""

from operator import itemgetter

import numpy as np

from rosewire_shared.kernels.compiled import Array, inner_kernel
from rosewire_shared.messages.rows import HASHTAG, MENTION
from rosewire_shared.runtime.snapshot import State, typed

TERM_SHARE = np.dtype([("term", "<u8"), ("share", "<f8")])

# Posts are judged by this many words. More reward a post for its side issues.
_TELLING_WORDS = 14
# This many are remembered, so that a word can rise to be one of those.
_REMEMBERED_WORDS = 32
# The words of each moment weigh as the growth of the event's size to this power. Lower favours its beginning.
_SIZE_POWER = 0.5
# The words are looked at again when the event has grown by this share.
_GROWTH = 0.05
# A word counts for this much in a hashtag or a mention, where it names the subject and states nothing.
TAG_WORTH = 0.5


class Gist:
    def __init__(self) -> None:
        self._size = 0
        self._set(np.zeros(0, TERM_SHARE))

    def _set(self, remembered: Array) -> None:
        self._remembered = remembered
        self.words = remembered[:_TELLING_WORDS].copy()  # Heaviest first, with shares that add up to 1.
        self.words["share"] /= self.words["share"].sum() or 1.0

    def follow(self, words: Array, size: int) -> None:
        """Takes in the words of an event that now has this size."""
        if size <= (1 + _GROWTH) * self._size or not len(words):
            return
        kept, self._size, head = (self._size / size) ** _SIZE_POWER, size, words[:_REMEMBERED_WORDS]
        shares = {term: kept * share for term, share in self._remembered.tolist()}
        scale = (1 - kept) / (float(head["weight"].sum()) or 1.0)
        for term, weight in zip(head["term"].tolist(), head["weight"].tolist(), strict=True):
            shares[term] = shares.get(term, 0.0) + scale * weight
        self._set(
            np.array(sorted(shares.items(), key=itemgetter(1), reverse=True)[:_REMEMBERED_WORDS], TERM_SHARE)
        )

    def overlap(self, other: "Gist") -> float:
        """Gives the share of their words that two gists have in common."""
        shares = dict(other.words.tolist())
        return float(sum(min(share, shares.get(term, 0.0)) for term, share in self.words.tolist()))

    def state(self) -> State:
        return {"words": self._remembered, "size": self._size}

    def restore(self, state: State) -> None:
        self._size = state["size"]
        self._set(typed(state["words"], TERM_SHARE))


@inner_kernel
def coverage_of(words: Array, tokens: Array, end: int) -> tuple[float, int]:
    """Gives the share of a gist's words that a text has before `end`, and a bit for each that is in no tag."""
    share, plain = 0.0, 0
    for token in tokens:
        if token.start < end:
            for place in range(len(words)):
                if words[place].term == token.term:
                    is_tag = token.flags & (HASHTAG | MENTION) != 0
                    share += words[place].share * (TAG_WORTH if is_tag else 1.0)
                    plain |= (not is_tag) << place
    return share, plain
