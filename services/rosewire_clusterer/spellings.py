"""From hashed terms back to words as people wrote them."""

from collections import defaultdict

import numpy as np

from rosewire_shared.compiled import Array, inner_kernel, kernel
from rosewire_shared.key_table import ABSENT, lookup, table_of
from rosewire_shared.posts import FRAGMENT, HASHTAG, MENTION, PART, Posts

_SAMPLES = 3  # Uses of a term among which the commonest spelling is taken.


def find_spellings(terms: list[int], company: Array, posts: Posts) -> dict[int, str]:
    """A spelling for each term that these posts use other than inside a hashtag or a name.

    A fragment of an unspaced script grows over the neighbouring fragments that are in `company`.
    """
    wanted = table_of(np.array(terms, np.uint64), len(terms))
    uses = _find_uses(wanted, len(terms), table_of(company, len(company)), posts.tokens, posts.offsets)
    texts, spellings = posts.texts.tolist(), defaultdict(list)
    for term, post, start, end, form in uses.tolist():
        word = texts[post][start:end]
        spellings[terms[term]].append(f"@{word}" if form == MENTION else word)
    return {term: max(words, key=words.count) for term, words in spellings.items()}


@kernel
def _find_uses(wanted: Array, count: int, company: Array, tokens: Array, offsets: Array) -> Array:
    """A few uses of each term, as rows of term, post, start, end and form. Plain words win over hashtags and names."""
    uses, filled, forms = (
        np.zeros((count * _SAMPLES, 5), np.int64),
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
    )
    for post in range(len(offsets) - 1):
        own = tokens[offsets[post] : offsets[post + 1]]
        for position in range(len(own)):
            term, form = lookup(wanted, own[position].term), own[position].flags & (HASHTAG | MENTION)
            if term == ABSENT or own[position].flags & PART:
                continue
            if filled[term] == 0 or (form == 0 and forms[term]):
                filled[term], forms[term] = 0, form
            if filled[term] < _SAMPLES and form == forms[term]:
                first, last = own[_reach(own, position, -1, company)], own[_reach(own, position, 1, company)]
                use = uses[term * _SAMPLES + filled[term]]
                use[0], use[1], use[2], use[3], use[4] = (
                    term,
                    post,
                    first.start,
                    last.start + last.length,
                    form,
                )
                filled[term] += 1
    kept = 0
    for row in range(len(uses)):
        if row % _SAMPLES < filled[row // _SAMPLES]:
            for column in range(5):
                uses[kept, column] = uses[row, column]
            kept += 1
    return uses[:kept]


@inner_kernel
def _reach(tokens: Array, position: int, step: int, company: Array) -> int:
    for _ in range(8):
        beyond = position + step
        if not (0 <= beyond < len(tokens) and tokens[position].flags & tokens[beyond].flags & FRAGMENT):
            break
        earlier, later = tokens[min(position, beyond)], tokens[max(position, beyond)]
        if later.start >= earlier.start + earlier.length or lookup(company, tokens[beyond].term) == ABSENT:
            break
        position = beyond
    return position
