"""Finds whose words a repost passes on."""

import re

# What comes before a reposted text: Twitter's mark, Weibo's, or the line break after a comment.
REPOST = re.compile(r"(?:\bRT @([\w.@-]{1,100}):?|// ?@([^:：\s]{1,30}) ?[:：]|\n)\s*")
MOST_REPOST_DEPTH = 16


def layers_of(text: str) -> list[tuple[str, int, int]]:
    """Splits a text by who wrote it. Gives each part's credited author, start and end, the original last.

    The first part is the post's own, which may be empty, and credits nobody.

    >>> layers_of("Wow RT @desk: Dam bursts")
    [('', 0, 4), ('desk', 14, 24)]
    """
    layers, author, start = [], "", 0
    if "@" in text:
        for _, found in zip(range(MOST_REPOST_DEPTH), REPOST.finditer(text), strict=False):
            if credited := found[1] or found[2]:
                layers.append((author, start, found.start()))
                author, start = credited, found.end()
    return [*layers, (author, start, len(text))]
