"""The input rate, each service's lag and health, and whether Kafka is in reach, for a live dashboard."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing

from kafka.errors import KafkaError

from rosewire_shared.records.options import BadRecordError
from rosewire_shared.runtime.kafka.connection import KafkaSetupError, open_admin
from rosewire_shared.runtime.kafka.log_reader import LogReader
from rosewire_shared.runtime.kafka.progress import now_ms
from rosewire_shared.runtime.kafka.records import TYPE_HEADER, Record, decode, header, type_name
from rosewire_shared.runtime.kafka.status import read_status
from rosewire_shared.runtime.kafka.topics import FEEDS, full_name
from rosewire_shared.settings.root import Settings
from rosewire_shared.v1.feeds_pb2 import PostBatch
from rosewire_shared.v1.post_pb2 import Post

_INTERVAL_S = 5
# Older figures are not shown, and Kafka is left alone once nobody has asked for this long.
_FRESH_S = 20
# A gateway with nothing to do still commits every 5 seconds. One that has not for this long is cut off.
_CUT_OFF_S = 15
# Of each partition's new records, so many are read to learn how many posts a record holds.
_SAMPLED_RECORDS = 20
_log = logging.getLogger(__name__)


class KafkaPulse:
    """Gives the latest figures when called. A thread keeps them fresh for as long as the calls go on."""

    def __init__(self, settings: Settings, silence_s: Callable[[], float]) -> None:
        """`silence_s` says how long ago Kafka last took a commit of this gateway, which it knows unasked."""
        self._settings, self._silence_s = settings, silence_s
        self._running = threading.Lock()
        self._asked_at = self._measured_at = float("-inf")
        self._figures: object = None

    def __call__(self) -> object:
        self._asked_at = time.monotonic()
        if self._running.acquire(blocking=False):
            threading.Thread(target=self._run, name="pulse", daemon=True).start()
        if (silence_s := self._silence_s()) > _CUT_OFF_S:
            return {"rate": None, "services": [], "cutOffSince": now_ms() - round(1000 * silence_s)}
        return self._figures if self._asked_at - self._measured_at < _FRESH_S else None

    def _run(self) -> None:
        try:
            self._measure()
        except (KafkaError, KafkaSetupError) as error:
            _log.warning("the services' state could not be read", extra={"error": str(error)})
        finally:
            self._running.release()

    def _measure(self) -> None:
        kafka = self._settings.kafka
        with open_admin(kafka) as admin, closing(LogReader(kafka)) as reader:
            [feeds] = admin.describe_topics([full_name(kafka, FEEDS)])
            earlier: list[range] = []
            earlier_at = 0.0
            while (now := time.monotonic()) - self._asked_at < _FRESH_S:
                held = [reader.bounds(FEEDS, number) for number in range(len(feeds["partitions"]))]
                posts = sum(
                    _estimate_posts(reader, number, range(max(before.stop, after.start), after.stop))
                    for number, (before, after) in enumerate(zip(earlier, held, strict=False))
                )
                services = read_status(admin, self._settings).services
                self._figures = {
                    "rate": posts / (now - earlier_at) if earlier else None,
                    "services": [
                        (each.service, each.health, each.lag, each.reason, each.heard_ms) for each in services
                    ],
                }
                self._measured_at = time.monotonic()
                earlier, earlier_at = held, now
                time.sleep(_INTERVAL_S)


def _estimate_posts(reader: LogReader, number: int, offsets: range) -> float:
    if not offsets:
        return 0
    sample = offsets[-_SAMPLED_RECORDS:]
    return sum(map(_posts_in, reader.read(FEEDS, number, sample))) * len(offsets) / len(sample)


def _posts_in(record: Record) -> int:
    """Counts a record's posts. A record without a type is JSON, and is taken for one."""
    if header(record, TYPE_HEADER) in (None, type_name(Post)):
        return 1
    try:
        return len(decode(record, PostBatch).posts)
    except BadRecordError:
        return 0
