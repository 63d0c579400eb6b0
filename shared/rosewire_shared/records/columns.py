"""Cutting and joining feeds."""

from collections.abc import Iterable, Sequence
from typing import Any

from rosewire_shared.feed import Feed


def columns(feed: Feed) -> tuple[list[Any], ...]:
    return feed.ids, feed.texts, feed.times_ms, feed.authors, feed.streams


def take(feed: Feed, indices: Sequence[int]) -> Feed:
    return Feed(*([column[index] for index in indices] for column in columns(feed)))


def cut(feed: Feed, start: int, stop: int | None = None) -> Feed:
    return Feed(*(column[start:stop] for column in columns(feed)))


def join(feeds: Iterable[Feed]) -> Feed:
    whole = Feed()
    for feed in feeds:
        for column, more in zip(columns(whole), columns(feed), strict=True):
            column.extend(more)
        whole.deleted_ids += feed.deleted_ids
    return whole
