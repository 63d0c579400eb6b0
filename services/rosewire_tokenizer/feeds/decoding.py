"""Decodes records of the feeds topic into posts, delete notices and dead letters."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

from rosewire_shared.messages.feed import EARLIEST_TIME_MS, NO_TIME, Feed, refusal
from rosewire_shared.records.columns import columns
from rosewire_shared.records.json_text import decode_json
from rosewire_shared.records.notice_names import EVERY_STREAM, to_deletion
from rosewire_shared.records.options import BadRecordError
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.references import references_of
from rosewire_shared.runtime.kafka.records import TYPE_HEADER, DeadLetter, Record, decode, header, type_name
from rosewire_shared.settings.detection import DEFAULT_STREAM
from rosewire_shared.v1.aliases_pb2 import Alias, AliasBatch
from rosewire_shared.v1.feeds_pb2 import Deletion, IdleMark, PostBatch
from rosewire_shared.v1.post_pb2 import Post
from rosewire_tokenizer.feeds.json_posts import BROKEN_TIME_MS, read_json_posts
from rosewire_tokenizer.feeds.streams import Streams

MAX_BATCH_POSTS = 10_000
# A post's sequence is its record's offset, and then its index within the record in this many bits.
_INDEX_BITS = 14
# What protobuf allows in a Timestamp: the years 1 to 9999.
_FIRST_SECOND, _LAST_SECOND = -62_135_596_800, 253_402_300_799


@dataclass
class Decoded:
    streams: Streams
    has_lost_input: bool = False  # Offsets may then have gone back, and no longer name a record alone.
    feed: Feed = field(default_factory=Feed)
    sequences: list[int] = field(default_factory=list)
    dead_letters: list[DeadLetter] = field(default_factory=list)

    def read(self, records: Sequence[Record]) -> None:
        for kind, run in groupby(records, lambda record: header(record, TYPE_HEADER)):
            if kind is None:
                self._read_json(list(run))
                continue
            for record in run:
                try:
                    self._read_message(record, kind)
                except BadRecordError as error:
                    self.dead_letters.append(DeadLetter(record, str(error)))

    def _read_message(self, record: Record, kind: bytes) -> None:
        if kind == type_name(PostBatch):
            batch = decode(record, PostBatch)
            if len(batch.posts) > MAX_BATCH_POSTS:
                raise BadRecordError(f"it is over the limit of {MAX_BATCH_POSTS:,} posts in a batch")
            for index, post in enumerate(batch.posts[:]):
                if reason := self._add_message(record, index, post):
                    self.dead_letters.append(DeadLetter(record, f"posts[{index}]: {reason}", post))
            for index, deletion in enumerate(batch.deletions):
                if reason := self._delete(deletion):
                    self.dead_letters.append(DeadLetter(record, f"deletions[{index}]: {reason}", deletion))
            return
        if kind == type_name(Post):
            reason = self._add_message(record, 0, decode(record, Post))
        elif kind == type_name(Deletion):
            reason = self._delete(decode(record, Deletion))
        elif kind == type_name(AliasBatch):
            self._add_notes([], decode(record, AliasBatch).aliases)
            return
        elif kind == type_name(IdleMark):
            return
        else:
            reason = f"its {TYPE_HEADER} header is none of rosewire.v1.Post, PostBatch and Deletion"
        if reason:
            raise BadRecordError(reason)

    def _add_message(self, record: Record, index: int, post: Post) -> str | None:
        time_ms = NO_TIME
        if post.HasField("time"):
            # `ToMilliseconds` would cost more than all the rest of a post.
            seconds, nanos = (time := post.time).seconds, time.nanos
            if not (_FIRST_SECOND <= seconds <= _LAST_SECOND and 0 <= nanos < 1_000_000_000):
                return "its time is out of range"
            time_ms = seconds * 1000 + nanos // 1_000_000 or BROKEN_TIME_MS
        post_id, text, author, stream = post.id, post.text, post.author, post.stream
        fields = post_id, text, time_ms, author, stream, post.identity, references_of(post)
        return refusal(post_id, text, author, stream) or self._add(record, index, fields)

    def _add(
        self, record: Record, index: int, fields: tuple[str, str, int, str, str, str, str]
    ) -> str | None:
        """Adds a post, given its fields in the order of a feed's columns, or says why its stream cannot take it."""
        post_id, text, time_ms, author, stream, identity, references = fields
        if reason := self.streams.refusal(stream):
            return reason
        if not post_id:
            post_id = f"{record.partition}-{record.offset}-{index}"
            post_id += f"-{record.timestamp}" if self.has_lost_input else ""
        age_ms = record.timestamp - time_ms if time_ms >= EARLIEST_TIME_MS else None
        # Among replayed posts, the time of arrival would be far ahead. Such a post takes its stream's time.
        if not self.streams.is_replaying(stream, age_ms) and time_ms == NO_TIME:
            time_ms = record.timestamp
        self.feed.add(post_id, text, time_ms, author, stream, identity, references)
        self.sequences.append(record.offset << _INDEX_BITS | index)
        return None

    def _delete(self, notice: Deletion) -> str | None:
        try:
            self._add_notes([to_deletion(notice.id or notice.author, not notice.id, notice.stream)], [])
        except BadRecordError as error:
            return str(error)
        return None

    def _add_notes(self, notices: Sequence[Deletion], aliases: Sequence[Alias]) -> None:
        """Adds notices and aliases. Each record is read alone, so one that names no stream is for the default one."""
        notes: list[Deletion | Alias] = [*notices, *aliases]
        for note in notes:
            if note.stream in ("", EVERY_STREAM):
                note.stream = DEFAULT_STREAM
        self.feed.deletions += notices
        self.feed.aliases += [
            alias
            for alias in aliases
            if not refusal(alias.name, "-", alias.meaning, alias.stream) and alias.name and alias.meaning
        ]

    def _read_json(self, records: list[Record]) -> None:
        objects, places, refused = [], [], []
        for place, record in enumerate(records):
            try:
                value = decode_json(record.value or b"")
                if type(value) is not dict:
                    raise BadRecordError("it is not a JSON object")
            except BadRecordError as error:
                refused.append((place, str(error)))
                continue
            objects.append(value)
            places.append(place)
        for batch in read_json_posts(objects, places):
            refused += batch.refused + self._add_batch(records, batch)
        # One letter for a record, even if it is a whole page of bad posts.
        self.dead_letters += [
            DeadLetter(records[place], reason) for place, reason in sorted(dict(refused).items())
        ]

    def _add_batch(self, records: list[Record], batch: ReadBatch) -> list[tuple[int, str]]:
        refused = []
        index = previous = -1
        for place, fields in zip(batch.places, zip(*columns(batch.feed), strict=True), strict=True):
            index, previous = (index + 1 if place == previous else 0), place
            if index >= MAX_BATCH_POSTS:
                refused.append((place, f"only its first {MAX_BATCH_POSTS:,} posts were taken"))
            elif reason := self._add(records[place], index, fields):
                refused.append((place, reason))
        self._add_notes(batch.feed.deletions, batch.feed.aliases)
        return refused
