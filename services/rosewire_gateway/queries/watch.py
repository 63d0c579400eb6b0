"""Following changes. A watcher is only its place in each source: nothing is queued for it."""

import json
import sqlite3
from collections import defaultdict
from typing import Any

from rosewire_gateway.errors import InvalidRequestError
from rosewire_gateway.queries.events import LEAD_ID
from rosewire_gateway.queries.filters import Condition, all_of, field_conditions
from rosewire_gateway.queries.paging import MAX_PAGE_SIZE, Integer, decode_token, encode_token, fitting
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.store.columns import EventColumns
from rosewire_gateway.store.records import Source
from rosewire_gateway.store.slots import subject_of
from rosewire_shared.messages.categories import category_number
from rosewire_shared.v1 import gateway_pb2 as api
from rosewire_shared.v1.event_pb2 import Event

# More changes in a response are cheaper to send, and cost a stalled watcher more memory.
_CHANGES_AT_ONCE = 100
_BEFORE_ALL = -1
# In a cursor, an entry whose name starts with this names the origin of the offsets. No topic's name can.
_ORIGIN = "@"
_JUDGED_COLUMNS = ("stream", "story", *EventColumns._fields)


class Watcher:
    """Follows the changes for one request. Call `poll` again and again, with a pause whenever it gives nothing."""

    def __init__(self, reading: StoreReading, request: api.WatchRequest) -> None:
        if request.kind not in api.WatchRequest.Kind.values():
            raise InvalidRequestError("kind may be EVENTS or DEVELOPMENTS")
        if len(request.event_ids) > MAX_PAGE_SIZE:
            raise InvalidRequestError(f"event_ids is over the limit of {MAX_PAGE_SIZE}")
        self._request = request
        fields = field_conditions(request.filter)
        self._for_events = all_of(fields.values())
        self._for_developments = all_of(fields[name] for name in fields.keys() - {"statuses"})
        self._for_early_developments = all_of(
            fields[name] for name in fields.keys() & {"stream", "story", "categories"}
        )
        self._offsets: dict[Source, int] = {}
        self._origin = reading.store.origin
        if request.cursor:
            topics = decode_token(request.cursor, dict[str, dict[int, Integer]], "cursor")
            for topic, offsets in topics.items():
                if topic.startswith(_ORIGIN):
                    self._origin = topic.removeprefix(_ORIGIN)
                self._offsets |= {Source(topic, partition): offset for partition, offset in offsets.items()}
        elif not request.from_start:
            self._offsets = dict(_heads(reading).values())

    @property
    def cursor(self) -> str:
        topics: defaultdict[str, dict[int, int]] = defaultdict(dict)
        if self._origin:
            topics[_ORIGIN + self._origin] = {}
        for source, offset in sorted(self._offsets.items()):
            topics[source.topic][source.partition] = offset
        return encode_token(topics)

    def poll(self, reading: StoreReading) -> api.WatchResponse | None:
        """Gives the next changes, which the filter may leave empty, or None if there are no more yet."""
        if self._origin != reading.store.origin:
            # Another run, or topics that were made anew: all that they hold is news.
            self._origin, self._offsets = reading.store.origin, {}
        heads = _heads(reading)
        due = []
        for number, (source, head) in heads.items():
            if head > (seen := self._offsets.get(source, _BEFORE_ALL)):
                [(numbers,)] = reading.db.execute(
                    """SELECT json_group_array(number) FROM
                    (SELECT number FROM log WHERE source = ? AND offset > ? ORDER BY offset LIMIT ?)""",
                    (number, seen, _CHANGES_AT_ONCE),
                )
                due += json.loads(numbers)
        if not due:
            return None
        # Numbers follow the order of arrival, which within a source is the order of offsets.
        rows = reading.db.execute(
            f"""SELECT body, source, offset, {LEAD_ID},
                last.number IN (SELECT survivor FROM events WHERE id IN (SELECT value FROM json_each(?))),
                last.story, {", ".join(f"last.{name}" for name in EventColumns._fields)}
            FROM changes CROSS JOIN events ON events.number = event
            CROSS JOIN events AS last ON last.number = events.survivor
            WHERE changes.number IN (SELECT value FROM json_each(?)) ORDER BY changes.number""",
            (json.dumps(self._request.event_ids[:]), json.dumps(sorted(due)[:_CHANGES_AT_ONCE])),
        ).fetchall()
        changes = fitting([api.Change.FromString(row[0]) for row in rows])
        wanted = []
        for change, (_, number, offset, lead_id, is_named, story, *survivor) in zip(
            changes, rows, strict=False
        ):
            self._offsets[heads[number][0]] = offset
            if change.HasField("event"):
                change.event.story = lead_id
            is_followed = is_named or not self._request.event_ids
            if is_followed and self._wants(reading.db, change, story, EventColumns(*survivor)):
                wanted.append(change)
        return api.WatchResponse(changes=wanted, cursor=self.cursor)

    def _wants(self, db: sqlite3.Connection, change: api.Change, story: int, survivor: EventColumns) -> bool:
        """Judges an event as this version has it, and a development by its event as that is now.

        Both are judged by the story that their event is in now.
        """
        request, subject = self._request, subject_of(change)
        if request.kind == (request.DEVELOPMENTS if isinstance(subject, Event) else request.EVENTS):
            return False
        if not request.filter.ByteSize():
            return True
        if isinstance(subject, Event):
            condition, columns = self._for_events, EventColumns.of(subject)
        elif (
            survivor.status is None
        ):  # The development has come before its event, and brings only its category.
            condition, columns = (
                self._for_early_developments,
                survivor._replace(category=category_number(subject)),
            )
        else:
            condition, columns = self._for_developments, survivor
        return _holds(db, condition, (subject.stream, story, *columns))


def _holds(db: sqlite3.Connection, condition: Condition, row: tuple[Any, ...]) -> bool:
    """Tests a condition on `events` against one row of _JUDGED_COLUMNS."""
    columns = ", ".join(f"? AS {name}" for name in _JUDGED_COLUMNS)
    found = db.execute(
        f"SELECT 1 FROM (SELECT {columns}) AS events WHERE {condition.sql}", (*row, *condition.values)
    )
    return found.fetchone() is not None


def _heads(reading: StoreReading) -> dict[int, tuple[Source, int]]:
    rows = reading.db.execute("SELECT number, topic, partition, head FROM sources WHERE head NOT NULL")
    return {number: (Source(topic, partition), head) for number, topic, partition, head in rows}
