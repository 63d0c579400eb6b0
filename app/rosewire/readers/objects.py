"""Reads posts that are Python objects already."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import count, islice
from typing import Any

from rosewire.errors import UserError
from rosewire.post import Post
from rosewire.readers.first_look import after_first_look
from rosewire.readers.frames import frame_reader, library_of
from rosewire.readers.inputs import of_rows
from rosewire.readers.intake import Intake
from rosewire.readers.limits import CHUNK_POSTS
from rosewire_shared.messages.feed import Feed
from rosewire_shared.messages.references import References
from rosewire_shared.records.aliases import Aliases
from rosewire_shared.records.columns import join
from rosewire_shared.records.fields import best_named
from rosewire_shared.records.options import ReadOptions, UnclearInputError
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.reader import RecordReader
from rosewire_shared.records.statuses import PlatformStatus

PostLike = Post | Mapping[str, Any] | str
# A longer pandas series is a column of texts, whatever its index has.
_MOST_FIELDS = 500


def as_many(posts: Any) -> Any:
    """Gives posts as a frame or an iterable, whether they are one post, a mapping of columns, or many already."""
    if isinstance(posts, Mapping) and (rows := _rows_of_columns(posts)):
        return rows
    return [posts] if isinstance(posts, str | Post | Mapping) or _row_fields(posts) else posts


def _rows_of_columns(columns: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Turns `{"text": texts, "time": times}` into rows. Any other mapping gives none."""
    are_columns = (isinstance(each, list | tuple) or getattr(each, "shape", ()) for each in columns.values())
    if not (_names_a_text(columns) and all(are_columns)):
        return []
    if len(set(map(len, columns.values()))) > 1:
        raise UserError("the columns differ in length")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _row_fields(row: Any) -> Mapping[str, Any] | None:
    """Gives the fields of a named tuple, or of a pandas row, as `itertuples` and `iterrows` make them."""
    if isinstance(row, tuple):
        return row._asdict() if hasattr(row, "_asdict") else None
    is_row = library_of(row) == "pandas" and row.ndim == 1 and len(row) <= _MOST_FIELDS
    return dict(row.items()) if is_row and _names_a_text(row.index) else None


def _names_a_text(names: Iterable[Any]) -> bool:
    return bool(best_named("text", tuple(names)))


def read_objects(posts: Iterable[PostLike], reader: RecordReader) -> Iterator[ReadBatch]:
    remaining = iter(posts)
    for first in count(1, CHUNK_POSTS):
        records = [_record(post) for post in islice(remaining, CHUNK_POSTS)]
        if not records:
            return
        places = range(first, first + len(records))
        yield of_rows(reader.read(records, places), places)


def _is_missing(value: object) -> bool:
    """Says whether a value is what a column holds in an empty cell."""
    pandas = sys.modules.get("pandas")
    return (
        value is None or (isinstance(value, float) and value != value) or bool(pandas and value is pandas.NA)
    )


def _record(post: PostLike) -> Any:
    if isinstance(post, dict | str):
        return post
    if not isinstance(post, Post):
        return "" if _is_missing(post) else _row_fields(post) or post
    record = {
        "id": post.id,
        "text": post.text,
        "time": post.time,
        "author": post.author,
        "stream": post.stream,
    }
    if post.url or post.reply_to or post.quote_of or post.repost_of or post.links:
        record |= {name: getattr(post, name) for name in References._fields}
    if post.identity:  # Each replaces those before it.
        fields = post.text, post.time, post.id, post.author, record, post.identity
        return PlatformStatus(*fields, edition="1", references=tuple(map(record.get, References._fields)))
    return record


def read_all(
    posts: Iterable[PostLike], options: ReadOptions, problems: list[str] | None = None
) -> list[ReadBatch]:
    """Reads all the posts. A bad one raises UserError or, given `problems`, is described there and left out."""
    read_frame = frame_reader(posts)
    read = partial(after_first_look, read_frame) if read_frame else partial(read_objects, posts)
    try:
        batches = list(read(RecordReader(options)))
    except UnclearInputError as error:
        raise UserError(str(error)) from None
    refused = [f"post {place}: {reason}" for batch in batches for place, reason in batch.refused]
    if problems is not None:
        problems += refused
    elif refused:
        raise UserError(refused[0])
    return batches


def to_feed(
    posts: Iterable[PostLike],
    options: ReadOptions = ReadOptions(),
    first_number: int = 1,
    problems: list[str] | None = None,
    aliases: Aliases | None = None,
    streams: Iterable[str] = (),
    on_batch: Callable[[ReadBatch], None] = lambda _: None,
) -> Feed:
    """Makes one feed of posts and notices, in their order. Posts with no id are numbered from `first_number`.

    `problems` is as for `read_all`. For notices to find the posts of earlier calls by a platform's names for
    them, pass the same `aliases` each time, and the `streams` that those posts were in. `on_batch` sees
    each batch once its posts have ids.
    """
    intake = Intake(first_number, streams)
    batches = read_all(posts, options, problems)
    feed = join(map(intake.numbered, batches))
    for batch in batches:
        on_batch(batch)
    if aliases:
        aliases.carry_over(feed)
    (aliases or Aliases()).resolve(intake.spread(feed))
    return feed
