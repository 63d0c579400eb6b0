"""What the readers' tests share: a few posts, ways to save them, and a way to read them back."""

import csv
import io
import json
from datetime import UTC, datetime
from typing import NamedTuple

from rosewire.readers import ReadOptions, open_posts
from rosewire_shared.messages.references import unpack


class Read(NamedTuple):
    id: str
    text: str
    time_ms: int
    author: str


def at(*parts):
    return int(datetime(*parts, tzinfo=UTC).timestamp() * 1000)


POSTS = [
    Read("1768201234567890123", 'Café on fire in Rue d’Alésia, a "big" one', at(2024, 3, 2, 0, 10), "ann"),
    Read("1768201234567890124", "Roads shut; trams too", at(2024, 3, 14, 9, 5), "bob"),
    Read("1768201234567890125", "Two lines\nof naïve news", at(2024, 3, 14, 13, 30, 10), "cy"),
    Read("1768201234567890126", "All clear by midnight", at(2024, 4, 3, 23, 59, 59), "di"),
]
HEADER = ["id", "text", "time", "author"]


def rows(posts=POSTS, pattern="%Y-%m-%dT%H:%M:%SZ"):
    return [
        [post.id, post.text, datetime.fromtimestamp(post.time_ms / 1000, UTC).strftime(pattern), post.author]
        for post in posts
    ]


def records(posts=POSTS):
    return [dict(zip(HEADER, row, strict=True)) for row in rows(posts)]


def as_table(table, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(table)
    return text.getvalue()


def as_lines(values, **style):
    return "".join(json.dumps(value, **style) + "\n" for value in values)


def posts_of(feeds):
    return [
        Read(*row)
        for feed in feeds
        for row in zip(feed.ids, feed.texts, feed.times_ms, feed.authors, strict=True)
    ]


def read_with_source(sources, **options):
    with open_posts(sources, ReadOptions(**options)) as source:
        return posts_of(source.feeds()), source


def read(sources, **options):
    posts, source = read_with_source(sources, **options)
    assert source.problems == []
    return posts


def references_by_id(feeds):
    return {
        post_id: unpack(packed)
        for feed in feeds
        for post_id, packed in zip(feed.ids, feed.references, strict=True)
    }


def read_references(sources, **options):
    with open_posts(sources, ReadOptions(**options)) as source:
        found = references_by_id(source.feeds())
    assert source.problems == []
    return found


def texts(posts):
    return [post.text for post in posts]
