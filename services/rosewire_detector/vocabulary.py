"""An event's words, and the post being read in terms of them."""

import math
from typing import Any, NamedTuple

import numpy as np

from rosewire_detector import tuning
from rosewire_detector.memory import NONE, Memory
from rosewire_shared.kernels.compiled import Array, inner_kernel
from rosewire_shared.kernels.key_table import lookup, setdefault
from rosewire_shared.messages.rows import HASHTAG, MENTION, NUMBER, PART

TERM = np.dtype([("word", "<i8"), ("weight", "<f8"), ("base", "<f8"), ("token", "<i8")])


class PostTerms(NamedTuple):
    """Holds the terms of the post that is being read."""

    terms: Array  # TERM
    places: Array  # A key table, from a term to its place in `terms`.


@inner_kernel
def read_terms(memory: Memory, tokens: Array, terms: Array, places: Array) -> int:
    """Fills in the PostTerms of a post's first terms, and adds the unknown ones to the memory. Gives their number."""
    totals = memory.totals[0]
    for entry in places:
        entry.value = 0
    count = 0
    for position, token in enumerate(tokens):
        # Half the hash is enough to tell apart the words of one event.
        key = token.term >> np.uint64(32)
        if count == tuning.POST_TERMS or setdefault(places, key, count) != count:
            continue
        number = setdefault(memory.table, key, totals.words)
        word = memory.words[number]
        if number == totals.words:
            totals.words += 1
            word.term, word.uses, word.recent, word.age, word.telling = key, 0, 0, 0, 0
            word.told_until, word.last_post, word.is_number = NONE, NONE, token.flags & NUMBER != 0
        word.weight = idf(memory, word.uses) * _emphasis(token.flags) / (1 + tuning.FADE_PER_TERM * count)
        word.telling = max(word.telling, _telling(token))
        term = terms[count]
        term.word, term.weight, term.token = number, word.weight, position
        prior_uses = 10 ** ((token.zipf - tuning.BASE_ZIPF) / 20)
        term.base = (word.uses + prior_uses) / (totals.uses + tuning.BASE_MASS)
        count += 1
    return count


@inner_kernel
def idf(memory: Memory, uses: int) -> float:
    return math.log((memory.totals[0].posts + tuning.PRIOR_POSTS) / (uses + tuning.PRIOR_USES))


@inner_kernel
def _emphasis(flags: int) -> float:
    if flags & MENTION:
        return tuning.MENTION_EMPHASIS
    return tuning.TAG_EMPHASIS if flags & (HASHTAG | PART) else 1.0


@inner_kernel
def _telling(token: Any) -> float:
    if token.flags & PART:
        return 0.0
    if token.flags & MENTION:
        return tuning.COMMONEST_WORTH
    if token.flags & NUMBER:
        return 1.0  # A changed number is the commonest kind of news.
    rarity = (tuning.EMPTY_ZIPF - token.zipf) / (tuning.EMPTY_ZIPF - tuning.TELLING_ZIPF)
    return float(min(max(rarity, tuning.COMMONEST_WORTH), 1))


@inner_kernel
def find(table: Array, term: int | np.uint64) -> int:
    return lookup(table, np.uint64(term))


@inner_kernel
def recent(counted: Any, age: float) -> float:
    """Gives a word's or an aspect's recent count, faded to the given age of the event."""
    return float(counted.recent * math.exp(counted.age - age))


@inner_kernel
def count_recent(counted: Any, age: float) -> None:
    counted.recent, counted.age = recent(counted, age) + 1, age


@inner_kernel
def count_words(memory: Memory, current: PostTerms) -> None:
    totals = memory.totals[0]
    totals.posts += 1
    totals.recent += 1
    totals.uses += len(current.terms)
    for term in current.terms:
        word = memory.words[term.word]
        word.uses += 1
        count_recent(word, totals.age)
