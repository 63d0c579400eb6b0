"""Delete notices, which the stages never see: an event may go on quoting a post, but its alert must not."""

import asyncio
from array import array
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from rosewire_alerts.rules import Subject
from rosewire_shared.kafka.log_reader import LogReader
from rosewire_shared.kafka.records import decode
from rosewire_shared.kafka.topics import DELETES
from rosewire_shared.quotations import quoted_ids, scrub
from rosewire_shared.records.options import BadRecordError
from rosewire_shared.records.values import known_ids
from rosewire_shared.settings.detection import DEFAULT_STREAM
from rosewire_shared.settings.kafka import KafkaSettings
from rosewire_shared.v1.feeds_pb2 import Deletion

# At eight bytes each. More would reach further back, and delay a replica's first alert for longer.
REMEMBERED_NOTICES = 2_000_000


class Deletions:
    def __init__(self, kafka: KafkaSettings) -> None:
        self._reader = LogReader(kafka)
        self._thread = ThreadPoolExecutor(1, "deletions")  # Reading blocks.
        self._hashes = array("q")
        self._next_offsets: dict[int, int] = {}

    async def scrub(self, subject: Subject) -> None:
        """Take out the posts that the notices in Kafka name, as of now."""
        names = [name for post_id in quoted_ids(subject) for name in known_ids(post_id)]
        deleted = await asyncio.wrap_future(self._thread.submit(self._deleted_among, subject.stream, names))
        scrub(subject, deleted)

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        self._reader.close()

    def _deleted_among(self, stream: str, post_ids: list[str]) -> set[str]:
        self._catch_up()
        hashes = np.frombuffer(self._hashes, np.int64)
        return {post_id for post_id in post_ids if _hash(stream, post_id) in hashes}

    def _catch_up(self) -> None:
        for partition in self._reader.partitions(DELETES):
            held = self._reader.bounds(DELETES, partition)
            start = max(held.start, held.stop - REMEMBERED_NOTICES, self._next_offsets.get(partition, 0))
            for record in self._reader.read(DELETES, partition, range(start, held.stop)):
                with suppress(BadRecordError):
                    notice = decode(record, Deletion)
                    self._hashes.append(_hash(notice.stream, notice.id))
            self._next_offsets[partition] = held.stop
        del self._hashes[: -REMEMBERED_NOTICES * len(self._next_offsets)]


def _hash(stream: str, post_id: str) -> int:
    return hash((stream or DEFAULT_STREAM, post_id))
