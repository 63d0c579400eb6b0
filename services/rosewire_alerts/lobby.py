"""Where an alert waits until enough is known of its story and its place, and is then passed on or dropped."""

import asyncio
import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace

from google.protobuf.json_format import ParseDict

from rosewire_alerts.alert import Alert, event_id_of, event_key, link_to
from rosewire_alerts.courier import MAX_WAITING, Courier
from rosewire_alerts.entries import Note
from rosewire_alerts.ledger import Ledger
from rosewire_alerts.rules import Matcher, Subject, place_of
from rosewire_shared.settings.root import Settings
from rosewire_shared.v1.event_pb2 import Development, Event, Place

# A development waits this long for its event to have a place. Longer misses fewer, and shows as lag.
PLACE_WAIT_S = 60.0
_LOOK_INTERVAL_S = 0.1


class Lobby:
    """Holds the alerts that have matched, and hands the couriers those that are to be sent.

    Of a story's alerts, one is sent, by these steps:

    1. It waits for `alerts.story_wait`, as the records that tie its event to the story may still be on their way.
    2. The replica reads ahead to the end of every partition of events.
    3. If an event of the story has had this rule's alert, or its lead's is here too, it is dropped.
    4. It claims the story in `state.alerts`, and reads that topic up to its claim.
    5. If the story has an earlier claim, it withdraws its own and is dropped.

    A development that such a rule follows takes the first two steps, and is sent if its story has had the alert.
    """

    def __init__(
        self,
        settings: Settings,
        ledger: Ledger,
        matchers: Mapping[str, Matcher],
        couriers: Mapping[str, Courier],
    ) -> None:
        self._prefix, self._rules = settings.kafka.prefix, settings.alerts.rules
        self._page_url = settings.gateway.page_url
        self._story_wait_s = settings.alerts.story_wait.total_seconds()
        self._ledger, self._matchers, self._couriers = ledger, matchers, couriers
        self._arrived = asyncio.Event()
        self._held: dict[str, tuple[Alert, float]] = {}  # By key, with when it came.
        self._read_ahead_at = -math.inf

    def __contains__(self, key: str) -> bool:
        return key in self._held

    @property
    def alerts(self) -> list[Alert]:
        return [alert for alert, _ in self._held.values()]

    def accept(self, alert: Alert) -> None:
        self._held[alert.key] = alert, time.monotonic()
        self._arrived.set()

    def clear(self) -> None:
        self._held.clear()

    def is_repeat(self, rule: str, subject: Subject) -> bool:
        """Says whether this is an event whose story already has this rule's alert, settled or on its way."""
        waiting = self._couriers[rule].waiting
        return isinstance(subject, Event) and any(
            key in self._ledger or key in waiting for _, key in self._rivals(rule, subject.id)
        )

    async def run(self) -> None:
        while True:
            await self._arrived.wait()
            if ripe := [alert for alert in self.alerts if self._has_waited(alert, self._wait_s(alert))]:
                await self._learn_for(ripe)
                await self._decide([alert for alert in ripe if not self._awaits_place(alert)])
            if self._held:
                await asyncio.sleep(_LOOK_INTERVAL_S)
            else:
                self._arrived.clear()

    def _wait_s(self, alert: Alert) -> float:
        must_wait = self._rules[alert.rule].on == "stories" or self._needs_event(alert)
        return self._story_wait_s if must_wait else 0

    def _has_waited(self, alert: Alert, wait_s: float) -> bool:
        return time.monotonic() - self._held[alert.key][1] >= wait_s or len(self._held) > MAX_WAITING

    async def _learn_for(self, alerts: list[Alert]) -> None:
        """Catches up, and reads ahead too if one of these alerts has ended its wait since that was last done."""
        ends = (self._held[alert.key][1] + wait_s for alert in alerts if (wait_s := self._wait_s(alert)))
        if any(end > self._read_ahead_at for end in ends):
            began_at = time.monotonic()
            await self._ledger.read_ahead()
            self._read_ahead_at = began_at
        else:
            await self._ledger.catch_up()

    def _needs_event(self, alert: Alert) -> bool:
        return (
            self._rules[alert.rule].on == "developments" and self._matchers[alert.rule].asks_where_or_language
        )

    def _is_for_story(self, alert: Alert) -> bool:
        return self._rules[alert.rule].on == "stories" and isinstance(alert.subject, Event)

    def _awaits_place(self, alert: Alert) -> bool:
        if not self._needs_event(alert) or self._has_waited(alert, PLACE_WAIT_S):
            return False
        note = self._ledger.stories.survivor_of(event_id_of(alert.subject))
        return note is None or (note.place is None and self._matchers[alert.rule].asks_where)

    async def _decide(self, alerts: list[Alert]) -> None:
        wanted = {alert.key: alert for alert in alerts if self._is_wanted(alert)}
        await self._ledger.claim(key for key, alert in wanted.items() if self._is_for_story(alert))
        dropped = []
        for alert in alerts:
            if alert.key in wanted and (not self._is_for_story(alert) or self._has_won(alert)):
                await self._couriers[alert.rule].accept(self._completed(alert))
            else:
                dropped.append(alert.key)
            del self._held[alert.key]
        await self._ledger.withdraw(dropped)

    def _is_wanted(self, alert: Alert) -> bool:
        event_id = event_id_of(alert.subject)
        if alert.key in self._ledger:
            return False
        if self._needs_event(alert):
            note = self._ledger.stories.survivor_of(event_id)
            return note is not None and self._matchers[alert.rule].fits(self._place(alert), note.languages)
        if isinstance(alert.subject, Development) and self._rules[alert.rule].on == "stories":
            return self._follows_alert(alert.rule, alert.subject)
        return not self.is_repeat(alert.rule, alert.subject) and not self._yields_to_lead(alert)

    def _follows_alert(self, rule: str, development: Development) -> bool:
        """Says whether an event of the development's story that was announced before it has had this rule's alert."""
        return any(
            note.detect_ms < development.detect_time.ToMilliseconds()
            and (key in self._ledger or self._ledger.is_claimed(key))
            for note, key in self._rivals(rule, development.event_id)
        )

    def _yields_to_lead(self, alert: Alert) -> bool:
        """Says whether the lead's alert is here too. One claimed before a crash may have gone out, so it stays."""
        event_id = event_id_of(alert.subject)
        lead = self._ledger.stories.lead_of(event_id)
        keys = (key for rival, key in self._rivals(alert.rule, event_id) if rival.id == lead != event_id)
        return any(key in self._held for key in keys) and not self._ledger.is_claimed(alert.key)

    def _has_won(self, alert: Alert) -> bool:
        event_id = event_id_of(alert.subject)
        first = self._ledger.first_claim(key for _, key in self._rivals(alert.rule, event_id))
        return first in (None, alert.key) and not self.is_repeat(alert.rule, alert.subject)

    def _rivals(self, rule: str, event_id: str) -> Iterator[tuple[Note, str]]:
        """Gives the events of which only one may alert, with their keys. Only a rule on stories has any."""
        spell = self._ledger.stories.spell_of(event_id) if self._rules[rule].on == "stories" else []
        return ((note, event_key(self._prefix, rule, note.id, note.detect_ms)) for note in spell)

    def _place(self, alert: Alert) -> Place | None:
        if isinstance(alert.subject, Event):
            return place_of(alert.subject)
        note = self._ledger.stories.survivor_of(alert.subject.event_id)
        return ParseDict(note.place, Place()) if note and note.place else None

    def _completed(self, alert: Alert) -> Alert:
        event_id = event_id_of(alert.subject)
        story, link = self._ledger.stories.lead_of(event_id), link_to(self._page_url, event_id)
        return replace(alert, story=story, place=self._place(alert), link=link)
