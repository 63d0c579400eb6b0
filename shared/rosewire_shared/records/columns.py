"""Cuts and joins feeds."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rosewire_shared.messages.feed import Feed


def columns(feed: Feed) -> tuple[list[Any], ...]:
    return feed.ids, feed.texts, feed.times_ms, feed.authors, feed.streams, feed.identities, feed.references


def take(feed: Feed, indices: Sequence[int]) -> Feed:
    return Feed(*([column[index] for index in indices] for column in columns(feed)))


def cut(feed: Feed, start: int, stop: int | None = None) -> Feed:
    return Feed(*(column[start:stop] for column in columns(feed)))


def chunks(feed: Feed, size: int) -> Iterator[Feed]:
    """Yields the feed's notices and aliases, then its posts, no more than `size` of each at a time."""
    for start in range(0, max(len(feed.deletions), len(feed.aliases)), size):
        yield Feed(deletions=feed.deletions[start : start + size], aliases=feed.aliases[start : start + size])
    for start in range(0, len(feed), size):
        yield cut(feed, start, start + size)


def join(feeds: Iterable[Feed]) -> Feed:
    whole = Feed()
    for feed in feeds:
        for column, more in zip(columns(whole), columns(feed), strict=True):
            column.extend(more)
        whole.deletions += feed.deletions
        whole.aliases += feed.aliases
    return whole
