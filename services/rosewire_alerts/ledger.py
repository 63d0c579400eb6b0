"""What all replicas know together, kept in Kafka so that no restart or other replica sends an alert again."""

import logging
import time
from collections.abc import Iterable, Sequence

from rosewire_alerts.alert import Alert
from rosewire_alerts.entries import Claim, Note, Settled, Succession, Withdrawal, decode_entry
from rosewire_alerts.expiring import Expiring
from rosewire_alerts.read_ahead import ReadAhead
from rosewire_alerts.state_log import StateLog
from rosewire_alerts.stories import Stories
from rosewire_shared.durations import DAY_MS, MINUTE_MS, milliseconds
from rosewire_shared.runtime.kafka import metrics
from rosewire_shared.runtime.kafka.records import DeadLetter
from rosewire_shared.runtime.kafka.topics import alert_memory_ms
from rosewire_shared.settings.root import Settings
from rosewire_shared.v1.event_pb2 import Event

# A claim outlasts the attempts at its alert by this much. Then it lapses, so that a lost alert silences no story.
_CLAIM_MARGIN_MS = 10 * MINUTE_MS
_log = logging.getLogger(__name__)


class Ledger:
    """Remembers which alerts are settled, which are claimed, and the stories of events."""

    def __init__(self, settings: Settings, log: StateLog, ahead: ReadAhead) -> None:
        memory_ms = alert_memory_ms(settings)
        self._log, self._ahead = log, ahead
        self._next_offset = 0
        self._settled: Expiring[Settled] = Expiring(memory_ms)
        self._claim_ms = milliseconds(settings.alerts.give_up_after) + _CLAIM_MARGIN_MS
        self._claims: Expiring[int] = Expiring(self._claim_ms)  # The offset of each.
        self.stories = Stories(milliseconds(settings.detection.horizon), memory_ms)

    def __contains__(self, key: str) -> bool:
        return key in self._settled

    async def catch_up(self) -> None:
        """Reads the entries that any replica has written since the last call."""
        for record in await self._log.read_from(self._next_offset):
            entry = decode_entry(record)
            if isinstance(entry, Claim):
                self._claims.put(entry.key, record.offset, record.timestamp)
            else:
                self._remember(entry, record.timestamp)
            self._next_offset = record.offset + 1

    async def read_ahead(self) -> None:
        """Catches up with every event that Kafka has, also those that no replica has noted yet."""
        await self.catch_up()  # So that what others have noted is not written again.
        async for event in self._ahead.events():
            await self.note(event)
        await self.catch_up()

    async def note(self, event: Event) -> None:
        await self._write(self.stories.news_in(event, _now_ms()))

    async def claim(self, keys: Iterable[str]) -> None:
        """Claims these alerts' stories, and learns of every earlier claim. A claim from before a crash stands."""
        if claims := [Claim(key) for key in keys if not self.is_claimed(key)]:
            await self._log.append(claims)
            await self.catch_up()

    def first_claim(self, keys: Iterable[str]) -> str | None:
        """Gives the one of these keys that was claimed first. Every replica comes to the same."""
        return min(filter(self.is_claimed, keys), key=lambda key: self._claims.get(key) or 0, default=None)

    async def withdraw(self, keys: Iterable[str]) -> None:
        await self._write([Withdrawal(key) for key in keys if self.is_claimed(key)])

    async def settle(self, alert: Alert, failure: str | None) -> None:
        """Records an alert as settled. It returns once Kafka has the entry and, before that, any dead letter."""
        if failure:
            reason = f"alert {alert.key} of rule {alert.rule} was not delivered: {failure}"
            await self.bury(DeadLetter(alert.record, reason, alert.subject))
        await self._write([Settled(alert.key)])
        if not failure:
            metrics.ALERTS_SENT.labels(alert.rule).inc()
            _log.info("alert sent", extra={"rule": alert.rule, "key": alert.key, "id": alert.subject.id})

    async def renew(self, key: str) -> None:
        """Writes an entry again once a day, so that it does not expire while its event goes on."""
        if _now_ms() - self._settled.written_ms(key) > DAY_MS:
            await self._write([Settled(key)])

    async def bury(self, letter: DeadLetter) -> None:
        await self._log.bury(letter)

    def is_claimed(self, key: str) -> bool:
        return key in self._claims and _now_ms() - self._claims.written_ms(key) <= self._claim_ms

    async def _write(self, entries: Sequence[Settled | Withdrawal | Note | Succession]) -> None:
        if entries:
            await self._log.append(entries)
        for entry in entries:
            self._remember(entry, _now_ms())

    def _remember(self, entry: Settled | Withdrawal | Note | Succession, written_ms: int) -> None:
        if isinstance(entry, Settled):
            self._settled.put(entry.key, entry, written_ms)
        elif isinstance(entry, Withdrawal):
            self._claims.discard(entry.key)
        else:
            self.stories.add(entry, written_ms)


def _now_ms() -> int:
    return time.time_ns() // 1_000_000
