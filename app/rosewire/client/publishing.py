"""Publishing posts to Kafka."""

import secrets
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from rosewire.client.addressing import Kafka, settings_of
from rosewire.errors import UserError
from rosewire.readers.frames import frame_reader
from rosewire.readers.intake import Intake
from rosewire.readers.limits import CHUNK_POSTS
from rosewire.readers.objects import PostLike, as_many, read_all
from rosewire_shared.closable import Closable
from rosewire_shared.messages.feed import MAX_NAME_CHARACTERS, NO_TIME, Feed
from rosewire_shared.messages.references import set_references
from rosewire_shared.records.options import ReadOptions
from rosewire_shared.runtime.kafka.feed_writer import FeedWriter
from rosewire_shared.v1.aliases_pb2 import Alias
from rosewire_shared.v1.feeds_pb2 import Deletion, PostBatch


class Publisher(Closable):
    """Publishes posts and delete notices to Kafka.

    Each call returns once Kafka has acknowledged everything, and raises KafkaSetupError if it has not.
    Publishing a post again, with the same id and text, changes nothing. `stream` is for posts that name none.
    """

    def __init__(self, kafka: Kafka = None, *, stream: str = "") -> None:
        if len(stream) > MAX_NAME_CHARACTERS:
            raise UserError(f"a stream's name has at most {MAX_NAME_CHARACTERS} characters")
        self._stream = stream
        self._writer = FeedWriter(settings_of(kafka))
        self.published = 0
        # For posts without an id, so that two publishers do not give out the same.
        self._intake = Intake(first_number=secrets.randbits(62))

    def publish(self, posts: Iterable[PostLike] | PostLike) -> None:
        """Sends posts, mappings, texts or a data frame's rows. Give them in the order of their times.

        A post without a time is dated on arrival. A mapping may also be a delete notice. A post that cannot
        be taken raises UserError; `published` then counts those sent before it was met.
        """
        for part in _in_parts(posts):
            for batch in read_all(part, ReadOptions()):
                self.publish_feed(self._intake.spread(self._intake.numbered(batch)))

    def publish_feed(self, feed: Feed) -> list[Any]:
        """Sends posts that have already been read, and gives the places of their records in the feeds topic."""
        # Posts that are made within a batch share its memory, and setting a field is quicker than passing it.
        add = PostBatch().posts.add
        posts = [add() for _ in feed.ids]
        streams = [stream or self._stream for stream in feed.streams]
        columns = feed.ids, feed.texts, feed.authors, streams, feed.identities
        for field, column in zip(("id", "text", "author", "stream", "identity"), columns, strict=True):
            if any(column):
                for post, value in zip(posts, column, strict=True):
                    setattr(post, field, value)
        for post, time_ms in zip(posts, feed.times_ms, strict=True):
            if time_ms != NO_TIME:
                time = post.time
                time.seconds, time.nanos = time_ms // 1000, time_ms % 1000 * 1_000_000
        for post, references in zip(posts, feed.references, strict=True):
            if references:
                set_references(post, references)
        notes: list[Deletion | Alias] = [*feed.deletions, *feed.aliases]
        for each in notes:
            each.stream = each.stream or self._stream
        places = self._writer.write(posts, feed.deletions, feed.aliases)
        self.published += len(posts)
        return places

    def delete(self, *post_ids: str, stream: str = "") -> None:
        """Withdraws these posts: nothing that Rosewire writes or shows from now on has their text or author."""
        self.publish({"delete": each, "stream": stream} for each in post_ids)

    def delete_author(self, *authors: str, stream: str = "") -> None:
        """Withdraws every post of these authors, past and future."""
        self.publish({"delete_author": each, "stream": stream} for each in authors)

    def close(self) -> None:
        self._writer.close()


def _in_parts(posts: Any) -> Iterator[Any]:
    """Cuts posts into lists, since an iterator may never end. A frame is read whole, so its columns are chosen once."""
    if frame_reader(posts):
        yield posts
        return
    remaining = iter(as_many(posts))
    while some := list(islice(remaining, CHUNK_POSTS)):
        yield some
