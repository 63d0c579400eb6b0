"""Posts that are Python objects already."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import count, islice
from typing import Any

from rosewire.errors import UserError
from rosewire.post import Post
from rosewire.readers.frames import frame_reader
from rosewire.readers.limits import CHUNK_POSTS
from rosewire_shared.feed import Feed
from rosewire_shared.records.columns import join
from rosewire_shared.records.options import ReadOptions, UnclearInputError
from rosewire_shared.records.reader import Reading, RecordReader

PostLike = Post | Mapping[str, Any] | str


def read_objects(posts: Iterable[PostLike], reader: RecordReader) -> Iterator[Reading]:
    remaining = iter(posts)
    for first in count(1, CHUNK_POSTS):
        records = [_record(post) for post in islice(remaining, CHUNK_POSTS)]
        if not records:
            return
        yield reader.read(records, range(first, first + len(records)))


def _record(post: PostLike) -> Any:
    if isinstance(post, Post):
        return {
            "id": post.id,
            "text": post.text,
            "time": post.time,
            "author": post.author,
            "stream": post.stream,
        }
    return post


def number_posts(feed: Feed, first_number: int) -> None:
    if not all(feed.ids):
        feed.ids = [post_id or str(number) for number, post_id in enumerate(feed.ids, first_number)]


def to_feed(
    posts: Iterable[PostLike],
    options: ReadOptions = ReadOptions(),
    first_number: int = 1,
    problems: list[str] | None = None,
) -> Feed:
    """These posts, in the order given. One with no id gets its running number, from `first_number`.

    A post that cannot be taken raises UserError; given `problems`, it is described there and left out.
    """
    read = frame_reader(posts) or partial(read_objects, posts)
    try:
        readings = list(read(RecordReader(options)))
    except UnclearInputError as error:
        raise UserError(str(error)) from None
    refused = [f"post {place}: {reason}" for reading in readings for place, reason in reading.refused]
    if problems is not None:
        problems += refused
    elif refused:
        raise UserError(refused[0])
    feed = join(reading.feed for reading in readings)
    number_posts(feed, first_number)
    return feed
