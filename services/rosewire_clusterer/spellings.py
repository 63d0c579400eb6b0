"""From hashed terms back to words as people wrote them."""

from collections import Counter

import numpy as np

from rosewire_shared.compiled import Array, inner_kernel, kernel
from rosewire_shared.key_table import ABSENT, lookup, table_of
from rosewire_shared.posts import FRAGMENT, HASHTAG, MENTION, PART, Posts

_SAMPLES = 5  # Uses of a term among which the commonest spelling is taken.


def find_spellings(terms: list[int], company: Array, posts: Posts) -> dict[int, str]:
    """A spelling for each term that these posts use other than inside a hashtag or a name.

    A fragment of an unspaced script grows over the neighbouring fragments that are in `company`.
    """
    wanted = table_of(np.array(terms, np.uint64), len(terms))
    uses = _find_uses(wanted, len(terms), table_of(company, len(company)), posts.tokens, posts.offsets)
    texts, found = posts.texts, {}
    for term, samples in zip(terms, uses.tolist(), strict=True):
        words = [texts[post][start:end] for post, start, end, _ in samples if end]
        if words:
            word = words[0] if len(set(words)) == 1 else Counter(words).most_common(1)[0][0]
            found[term] = f"@{word}" if samples[0][3] == MENTION else word
    return found


@kernel
def _find_uses(wanted: Array, count: int, company: Array, tokens: Array, offsets: Array) -> Array:
    """For each term, some rows of post, start, end and form. Plain words win over hashtags and names."""
    uses, filled = np.zeros((count, _SAMPLES, 4), np.int64), np.zeros(count, np.int64)
    for post in range(len(offsets) - 1):
        own = tokens[offsets[post] : offsets[post + 1]]
        for position in range(len(own)):
            term, form = lookup(wanted, own[position].term), own[position].flags & (HASHTAG | MENTION)
            if term == ABSENT or own[position].flags & PART:
                continue
            if filled[term] and form == 0 and uses[term, 0, 3]:
                uses[term], filled[term] = 0, 0
            if filled[term] < _SAMPLES and (filled[term] == 0 or form == uses[term, 0, 3]):
                first, last = _reach(own, position, -1, company), _reach(own, position, 1, company)
                use = uses[term, filled[term]]
                use[0], use[1], use[2], use[3] = (
                    post,
                    own[first].start,
                    own[last].start + own[last].length,
                    form,
                )
                filled[term] += 1
    return uses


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
