"""Finds whose words a repost passes on."""

import re
from itertools import islice

# What comes before a reposted text: Twitter's mark, Weibo's, or the line break after a comment.
# It looks back only after the R, so that it can skip to the three characters that may start it.
REPOST = re.compile(r"(?:R(?<!\wR)T @([\w.@-]{1,100}):?|// ?@([^:：\s]{1,30}) ?[:：]|\n)\s*")
MOST_REPOST_DEPTH = 16


def layers_of(text: str) -> list[tuple[str, int, int]]:
    """Splits a text by who wrote it. Gives each part's credited author, start and end, the original last.

    The first part is the post's own, which may be empty, and credits nobody.

    >>> layers_of("Wow RT @desk: Dam bursts")
    [('', 0, 4), ('desk', 14, 24)]
    """
    layers, author, start = [], "", 0
    if "@" in text:
        for found in islice(REPOST.finditer(text), MOST_REPOST_DEPTH):
            if credited := found[1] or found[2]:
                layers.append((author, start, found.start()))
                author, start = credited, found.end()
    return [*layers, (author, start, len(text))]
