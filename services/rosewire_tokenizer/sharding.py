"""Which lda shard owns a post: a pure function of its terms, so that posts about one thing tend to meet."""

import math
from dataclasses import replace

import numpy as np

from rosewire_shared.kernels.compiled import Array, kernel, scramble
from rosewire_shared.messages.posts import Posts
from rosewire_shared.messages.rows import FOREIGN
from rosewire_tokenizer.tuning import RARITY_PREFERENCE


@kernel
def shards_of(tokens: Array, offsets: Array, shards: int) -> Array:
    """A weighted min-hash: two posts share a shard at least as often as they share their words."""
    owners = np.zeros(len(offsets) - 1, np.int64)
    for post in range(len(owners)):
        least = np.inf
        for token in tokens[offsets[post] : offsets[post + 1]]:
            uniform = (scramble(token.term) >> np.uint64(11)) / 2.0**53
            draw = -math.log1p(-uniform) * math.exp(RARITY_PREFERENCE * token.zipf)
            if draw < least:
                least = draw
                owners[post] = token.term % np.uint64(shards)
    return owners


def seen_by_shard(posts: Posts, owned: Array) -> Posts:
    """Another shard's posts keep their terms, for the word rates, and their ids, which replies may name."""
    rows = posts.rows.copy()
    rows["flags"][~owned] |= FOREIGN
    texts, authors = (np.where(owned, column, "") for column in (posts.texts, posts.authors))
    references = None if posts.references is None else np.where(owned, posts.references, "")
    return replace(posts, texts=texts, authors=authors, rows=rows, references=references)
