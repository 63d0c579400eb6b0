"""From records to the couriers, and how far each partition may be committed."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import cast

import aiohttp

from rosewire_alerts.alert import Alert, abridged, event_id_of, idempotency_key
from rosewire_alerts.courier import Courier, Scrub
from rosewire_alerts.ledger import Ledger
from rosewire_alerts.lobby import Lobby
from rosewire_alerts.pacing import SLACK_INTERVAL_S, Turns
from rosewire_alerts.rules import Candidate, matchers_for
from rosewire_shared.records.options import BadRecordError
from rosewire_shared.runtime.kafka import metrics
from rosewire_shared.runtime.kafka.progress import History
from rosewire_shared.runtime.kafka.records import DeadLetter, Record, decode
from rosewire_shared.runtime.kafka.topics import ALERTS, full_name
from rosewire_shared.runtime.topology import PUBLIC_MESSAGES
from rosewire_shared.settings.root import Settings
from rosewire_shared.v1.event_pb2 import Development, Event

Offsets = dict[tuple[str, int], int]
Histories = dict[tuple[str, int], History]
# Finds the event with this id as it was when that record of a development was written.
LookBack = Callable[[str, Record], Awaitable[Event | None]]

EXPIRED = "records expired unread"

# For a request under way to end before a stop or a rebalance. Longer saves more repeats, and delays both.
_GRACE_S = 3


class Dispatcher:
    """Applies the rules to each record, and hands the alerts to the couriers by way of the lobby.

    `begin` and `end` enclose the time for which this replica owns some partitions.
    """

    def __init__(
        self,
        settings: Settings,
        ledger: Ledger,
        scrub: Scrub,
        look_back: LookBack,
        http: aiohttp.ClientSession,
        tasks: asyncio.TaskGroup,
    ) -> None:
        self._prefix = settings.kafka.prefix
        self._kinds = {full_name(settings.kafka, name): PUBLIC_MESSAGES[name] for name in ALERTS.inputs}
        self._ledger, self._scrub, self._look_back = ledger, scrub, look_back
        self._tasks = tasks
        rules = settings.alerts.rules
        self._matchers = matchers_for(settings)
        webhooks = {name: settings.alerts.webhooks[rule.webhook] for name, rule in rules.items()}
        self._turns = {webhook.url: Turns() for webhook in webhooks.values() if webhook.format == "slack"}
        self._couriers = {
            name: Courier(
                settings.alerts, name, http, self._settle, self._prepare, self._turns.get(webhook.url)
            )
            for name, webhook in webhooks.items()
        }
        self._lobby = Lobby(settings, ledger, self._matchers, self._couriers)
        self._deciding: asyncio.Task[None] | None = None
        self._running: dict[Courier, asyncio.Task[None]] = {}
        self._next_offsets: Offsets = {}
        self._histories: Histories = {}
        self._is_undelivering = False

    async def begin(self, starts: Offsets, histories: Histories, share: float) -> None:
        """Starts delivering for these partitions.

        `share` is this replica's part of all partitions, and so of each Slack webhook's limit.
        """
        for turns in self._turns.values():
            turns.interval_s = SLACK_INTERVAL_S / (share or 1)
        await self._ledger.catch_up()
        self._next_offsets, self._histories = dict(starts), histories
        self._deciding = self._tasks.create_task(self._lobby.run())
        for courier in self._couriers.values():
            self._running[courier] = self._tasks.create_task(courier.run())

    async def end(self) -> Offsets:
        """Stops delivering, and gives the last offsets to commit. Waiting alerts lie past them, for the next owner."""
        if self._deciding:
            self._deciding.cancel()
            await asyncio.wait([self._deciding])
        await asyncio.gather(*(_halt(courier, task) for courier, task in self._running.items()))
        offsets = self.settled_offsets()
        for courier in self._running:
            courier.waiting.clear()
        self._lobby.clear()
        self._deciding, self._running, self._next_offsets = None, {}, {}
        return offsets

    def is_past_gap(self, record: Record) -> bool:
        return record.offset > self._next_offsets[record.topic, record.partition]

    def pass_expired(self, place: tuple[str, int], first: int) -> None:
        """Counts the unread records before that offset as lost, and goes on from it."""
        if first > self._next_offsets[place]:
            self._histories[place].count_loss(first - self._next_offsets[place], EXPIRED)
            self._next_offsets[place] = first

    async def take(self, record: Record) -> None:
        place = (record.topic, record.partition)
        expected = self._next_offsets[place]
        if record.offset > expected:
            # Faust drops records around a rebalance, and should read them again. A restart surely does.
            raise RuntimeError(f"offsets {expected} to {record.offset - 1} of {place} were passed over")
        if record.offset == expected:
            metrics.RECORDS_READ.inc()
            with metrics.WORK.time():
                await self._apply_rules(record)
            self._next_offsets[place] += 1

    def settled_offsets(self) -> Offsets:
        """Gives each partition's first offset that is unread or has an alert waiting."""
        offsets = dict(self._next_offsets)
        for alerts in (
            self._lobby.alerts,
            *(courier.waiting.values() for courier in self._couriers.values()),
        ):
            for alert in alerts:
                place = (alert.record.topic, alert.record.partition)
                offsets[place] = min(offsets[place], alert.record.offset)
        return offsets

    async def _prepare(self, alert: Alert) -> None:
        """Gives a development's alert its event, and takes the withdrawn posts out of both."""
        if (
            isinstance(alert.subject, Development)
            and not alert.background.id
            and (event := await self._look_back(event_id_of(alert.subject), alert.record))
        ):
            alert.background.CopyFrom(cast(Event, abridged(event)))
        await self._scrub(alert)

    async def _settle(self, alert: Alert, failure: str | None) -> None:
        await self._ledger.settle(alert, failure)
        self._is_undelivering = failure is not None
        if failure:
            history = self._histories[alert.record.topic, alert.record.partition]
            history.count_reading(0, [f"an alert of rule {alert.rule} was not delivered: {failure}"])

    async def _apply_rules(self, record: Record) -> None:
        history = self._histories[record.topic, record.partition]
        try:
            candidate = Candidate(decode(record, self._kinds[record.topic]))
        except BadRecordError as error:
            await self._ledger.bury(DeadLetter(record, str(error)))
            history.count_reading(0, [str(error)])
            return
        # The many records that match no rule must not make up for alerts that all become dead letters.
        history.count_reading(0 if self._is_undelivering else 1)
        if isinstance(candidate.subject, Event):
            await self._ledger.note(candidate.subject)
        for rule, courier in self._couriers.items():
            key = idempotency_key(self._prefix, rule, candidate.subject)
            if key in self._ledger:
                await self._ledger.renew(key)
            elif (
                key not in courier.waiting
                and key not in self._lobby
                and self._matchers[rule].matches(candidate)
                and not self._lobby.is_repeat(rule, candidate.subject)
            ):
                alert = Alert(key, rule, deepcopy(candidate.subject), record._replace(value=None))
                await self._scrub(alert)
                # A withdrawn post's words set off no alert.
                if self._matchers[rule].matches(Candidate(alert.subject)):
                    self._lobby.accept(replace(alert, subject=abridged(alert.subject)))


async def _halt(courier: Courier, task: asyncio.Task[None]) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(_GRACE_S), courier.sending:
            task.cancel()
    task.cancel()
    await asyncio.wait([task])
