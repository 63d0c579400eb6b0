"""Listing and getting events, with their trees and developments."""

import json
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from rosewire_gateway.errors import InvalidRequestError, NotFoundError
from rosewire_gateway.queries.filters import event_condition
from rosewire_gateway.queries.paging import Integer, Pager
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.store.details import read_details
from rosewire_shared.v1 import gateway_pb2 as api
from rosewire_shared.v1.event_pb2 import Event

# The id of the lead of a row of `events`. A merged event whose survivor has not arrived may have only itself.
LEAD_ID = "ifnull((SELECT id FROM stories WHERE stories.number = events.story), events.id)"
_ORDER_COLUMNS: dict[int, str] = {
    api.ListEventsRequest.ORDER_UNSPECIFIED: "score",
    api.ListEventsRequest.SCORE: "score",
    api.ListEventsRequest.SIZE: "size",
    api.ListEventsRequest.LAST_TIME: "last_ms",
    api.ListEventsRequest.FIRST_TIME: "first_ms",
}


class Found(NamedTuple):
    survivor: int
    shown: int  # The survivor, unless only the news of the merge has arrived so far.
    stream: str


def find_event(reading: StoreReading, event_id: str) -> Found:
    if not event_id:
        raise InvalidRequestError("the event's id is missing")
    row = reading.db.execute(
        """SELECT last.number, iif(last.version, last.number, asked.number), asked.stream
        FROM events AS asked JOIN events AS last ON last.number = asked.survivor
        WHERE asked.id = ? AND (last.version OR asked.version)""",
        (event_id,),
    ).fetchone()
    if row is None:
        raise NotFoundError(f"there is no event {event_id[:100]!r}")
    return Found(*row)


def members_of(db: sqlite3.Connection, survivor: int) -> str:
    """Names the events whose rows belong to a survivor, in SQL that takes it as a parameter.

    Most stand alone, and saying so lets SQLite read their rows in an index's order instead of sorting them.
    """
    merged = db.execute("SELECT 1 FROM events WHERE survivor = ?1 AND number != ?1", (survivor,)).fetchone()
    return "(SELECT number FROM events WHERE survivor = ?)" if merged else "(?)"


def summaries(reading: StoreReading, numbers: Sequence[int]) -> list[Event]:
    """Reads these events, in this order, without their words, embeddings and trees."""
    rows = reading.db.execute(
        f"""SELECT body, {LEAD_ID} FROM json_each(?) CROSS JOIN events ON events.number = value
        CROSS JOIN changes ON changes.number = change ORDER BY key""",
        (json.dumps(numbers),),
    )
    events = []
    for body, lead_id in rows:
        events.append(api.Change.FromString(body).event)
        events[-1].story = lead_id
    return events


def order_column(order: int) -> str:
    if order not in _ORDER_COLUMNS:
        raise InvalidRequestError("order may be SCORE, SIZE, LAST_TIME or FIRST_TIME")
    return _ORDER_COLUMNS[order]


def list_events(reading: StoreReading, request: api.ListEventsRequest) -> api.ListEventsResponse:
    column = order_column(request.order)
    pager = Pager(request, tuple[Integer | float, str])
    condition, values = event_condition(reading.db, request.filter)
    rows = reading.db.execute(
        f"""SELECT number, {column}, id FROM events
        WHERE {condition} {f"AND ({column}, id) < (?, ?)" if pager.after else ""}
        ORDER BY {column} DESC, id DESC LIMIT ?""",
        (*values, *pager.after, pager.limit),
    ).fetchall()
    page, token = pager.cut(summaries(reading, [row[0] for row in rows]), [row[1:] for row in rows])
    return api.ListEventsResponse(events=page, next_page_token=token)


def get_event(reading: StoreReading, request: api.GetEventRequest) -> Event:
    number = find_event(reading, request.id).shown
    [event] = summaries(reading, [number])
    event.MergeFrom(read_details(reading.db, number))
    return event


def get_tree(reading: StoreReading, request: api.GetTreeRequest) -> api.Tree:
    return api.Tree(nodes=get_event(reading, api.GetEventRequest(id=request.event_id)).tree)


def list_developments(
    reading: StoreReading, request: api.ListDevelopmentsRequest
) -> api.ListDevelopmentsResponse:
    pager = Pager(request, tuple[Integer, str])
    survivor = find_event(reading, request.event_id).survivor
    members = members_of(reading.db, survivor)
    rows = reading.db.execute(
        f"""SELECT body, time_ms, id FROM developments CROSS JOIN changes ON changes.number = change
        WHERE developments.event IN {members} {"AND (time_ms, id) > (?, ?)" if pager.after else ""}
        ORDER BY time_ms, id LIMIT ?""",
        (survivor, *pager.after, pager.limit),
    ).fetchall()
    developments = [api.Change.FromString(row[0]).development for row in rows]
    page, token = pager.cut(developments, [row[1:] for row in rows])
    return api.ListDevelopmentsResponse(developments=page, next_page_token=token)
