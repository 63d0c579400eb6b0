"""From hashed terms back to words as people wrote them."""

from bisect import bisect_right
from itertools import accumulate
from typing import Any

import numpy as np

from rosewire_clusterer.singles import Single, records_of
from rosewire_clusterer.tuning import COMPANY_SHARE, SPELLING_SAMPLES
from rosewire_shared.kernels.compiled import Array, also_kernel, inner_kernel, kernel
from rosewire_shared.kernels.key_table import ABSENT, lookup, table_of
from rosewire_shared.messages.rows import FRAGMENT, HASHTAG, MENTION, PART
from rosewire_shared.text.characters import codes_of
from rosewire_shared.text.whole_words import whole_words


def find_spellings(
    terms: list[int], words: Array, posts: list[Single], one_will_do: bool = False
) -> dict[int, str]:
    """Gives a spelling for each term that two independent posts use, other than inside a hashtag or a name.

    A word that only one voice has used would go on showing what that post said after it was deleted.
    A fragment of an unspaced script grows over the neighbouring fragments that weigh much in `words`, and then
    to whole words.
    """
    if not (terms and posts):
        return {}
    texts = [post.text for post in posts]
    lengths = list(map(len, texts))
    offsets = list(accumulate(lengths, initial=0))
    wanted = table_of(np.array(terms, np.uint64), len(terms))
    codes = codes_of("".join(texts))
    spans = _find_spans(wanted, len(terms), words, codes, np.array(lengths), *records_of(posts))
    spellings = {}
    for term, start, end, form, is_shared in zip(terms, *spans.tolist(), strict=True):
        if is_shared or (end and one_will_do):
            post = bisect_right(offsets, start) - 1
            word = whole_words(texts[post], start - offsets[post], end - offsets[post])
            spellings[term] = f"@{word}" if form == MENTION else word
    return spellings


@kernel
def _find_spans(
    wanted: Array, count: int, words: Array, codes: Array, lengths: Array, rows: Array, tokens: Array
) -> Array:
    """Gives the terms' starts and ends in the joined texts, their forms, and whether two voices use them.

    Plain words win over hashtags and names.
    """
    samples, filled = np.zeros((count, SPELLING_SAMPLES, 2), np.int64), np.zeros(count, np.int64)
    spans = np.zeros((4, count), np.int64)
    first_users = np.zeros(count, np.int64)
    starts, ends, forms, is_shared = spans[0], spans[1], spans[2], spans[3]
    offset = text_start = 0
    for post in range(len(rows)):
        own = tokens[offset : offset + rows[post].tokens]
        for position in range(len(own)):
            term, form = lookup(wanted, own[position].term), own[position].flags & (HASHTAG | MENTION)
            if term == ABSENT or own[position].flags & PART:
                continue
            if filled[term] == 0:
                first_users[term] = post
            is_shared[term] |= are_independent(rows[first_users[term]], rows[post])
            if filled[term] == 0 or (form == 0 and forms[term]):
                filled[term], forms[term] = 0, form
            if filled[term] < SPELLING_SAMPLES and form == forms[term]:
                first, last = own[_reach(own, position, -1, words)], own[_reach(own, position, 1, words)]
                samples[term, filled[term], 0] = text_start + first.start
                samples[term, filled[term], 1] = text_start + last.start + last.length
                filled[term] += 1
        offset, text_start = offset + len(own), text_start + lengths[post]
    for term in range(count):
        starts[term], ends[term] = _commonest(codes, samples[term, : filled[term]])
    return spans


@also_kernel
def are_independent(first: Any, second: Any) -> bool:
    """Of two ROWs: whether they have different openings, and are not known to have one author."""
    return bool(first.opening != second.opening and (first.author != second.author or first.author == 0))


@inner_kernel
def _commonest(codes: Array, spans: Array) -> tuple[int, int]:
    """The first of the spans whose characters most of them have."""
    most, best = 0, (0, 0)
    for span in range(len(spans)):
        own, votes = codes[spans[span, 0] : spans[span, 1]], 0
        for other in range(span, len(spans)):
            votes += _are_equal(own, codes[spans[other, 0] : spans[other, 1]])
        if votes > most:
            most, best = votes, (spans[span, 0], spans[span, 1])
    return best


@inner_kernel
def _are_equal(first: Array, second: Array) -> bool:
    same = 0
    while same < min(len(first), len(second)) and first[same] == second[same]:
        same += 1
    return same == len(first) == len(second)


@inner_kernel
def _reach(tokens: Array, position: int, step: int, words: Array) -> int:
    for _ in range(8):
        beyond = position + step
        if not (0 <= beyond < len(tokens) and tokens[position].flags & tokens[beyond].flags & FRAGMENT):
            break
        earlier, later = tokens[min(position, beyond)], tokens[max(position, beyond)]
        if later.start >= earlier.start + earlier.length or not _weighs_much(words, tokens[beyond].term):
            break
        position = beyond
    return position


@inner_kernel
def _weighs_much(words: Array, term: np.uint64) -> bool:
    for word in words:
        if word.term == term:
            return bool(word.weight > COMPANY_SHARE * words[0].weight)
    return False
