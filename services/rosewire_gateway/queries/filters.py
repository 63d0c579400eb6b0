"""EventFilter, as SQL."""

import math
import re
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from rosewire_gateway.errors import InvalidRequestError, NotFoundError
from rosewire_gateway.store.schema import STANDING
from rosewire_shared.messages.categories import CATEGORY_NUMBERS
from rosewire_shared.places.distance import kilometres
from rosewire_shared.v1.event_pb2 import Event
from rosewire_shared.v1.gateway_pb2 import Circle, EventFilter

_FOREVER_MS = 2**62
ALL_TIME_MS = (-_FOREVER_MS, _FOREVER_MS)
# A degree of latitude is a little longer than this, so a band of latitudes by it misses nothing.
_DEGREE_KM = 110
_MOST_CODES = 300


class Condition(NamedTuple):
    """Holds some SQL, and the values of its parameters."""

    sql: str
    values: Sequence[Any] = ()


def time_range(request: Any) -> tuple[int, int]:
    """Gives the milliseconds of a message's start_time and end_time, or far off where they are unset."""
    try:
        start_ms = request.start_time.ToMilliseconds() if request.HasField("start_time") else -_FOREVER_MS
        end_ms = request.end_time.ToMilliseconds() if request.HasField("end_time") else _FOREVER_MS
    except ValueError as error:
        raise InvalidRequestError(f"start_time or end_time is out of range: {error}") from error
    if start_ms > end_ms:
        raise InvalidRequestError("start_time is after end_time")
    return start_ms, end_ms


def limits_time(request: Any) -> bool:
    return bool(request.HasField("start_time") or request.HasField("end_time"))


def add_functions(db: sqlite3.Connection) -> None:
    """Gives a connection the functions that conditions call."""
    db.create_function("kilometres", 4, kilometres, deterministic=True)


def all_of(conditions: Iterable[Condition]) -> Condition:
    conditions = list(conditions)
    sql = " AND ".join(each.sql for each in conditions)
    return Condition(sql or "1", [value for each in conditions for value in each.values])


def event_condition(db: sqlite3.Connection, wanted: EventFilter) -> Condition:
    """Builds the condition on `events` for a list or a search, which leaves out merged events unless asked."""
    return all_of(({"statuses": one_of("events.status", STANDING)} | checked_conditions(db, wanted)).values())


def checked_conditions(db: sqlite3.Connection, wanted: EventFilter) -> dict[str, Condition]:
    """Gives `field_conditions`, or raises NotFoundError if the filter names a story that is not stored."""
    conditions = field_conditions(wanted)
    if wanted.story and not db.execute("SELECT 1 FROM events WHERE id = ?", (wanted.story,)).fetchone():
        raise NotFoundError(f"there is no story {wanted.story[:100]!r}")
    return conditions


def field_conditions(wanted: EventFilter) -> dict[str, Condition]:
    """Checks a filter, and builds a condition on `events` for each field that is set, but for size and times.

    Those two make one condition, named "extent".
    """
    conditions = {"extent": extent_condition(wanted, "events")}
    if wanted.stream:
        conditions["stream"] = Condition("events.stream = ?", [wanted.stream])
    if wanted.statuses:
        if not set(wanted.statuses) <= {*STANDING, Event.MERGED}:
            raise InvalidRequestError("statuses may hold NEW, UPDATED, MERGED and ENDED")
        conditions["statuses"] = one_of("events.status", wanted.statuses)
    if wanted.categories:
        if not set(wanted.categories) <= set(CATEGORY_NUMBERS.values()):
            raise InvalidRequestError(f"categories may hold {', '.join(CATEGORY_NUMBERS).upper()}")
        conditions["categories"] = one_of("events.category", wanted.categories)
    if wanted.story:
        conditions["story"] = Condition(
            "events.story = (SELECT story FROM events AS named WHERE id = ?)", [wanted.story]
        )
    if wanted.countries:
        codes = _codes(wanted.countries, "countries", "[A-Za-z]{2}", "ISO 3166-1 alpha-2 codes, such as CL")
        conditions["countries"] = Condition(
            f"events.country IN ({', '.join('?' * len(codes))})", [code.upper() for code in codes]
        )
    if wanted.HasField("near"):
        conditions["near"] = _inside(wanted.near)
    if wanted.languages:
        codes = _codes(wanted.languages, "languages", "[A-Za-z]{2,3}", "ISO 639 codes, such as fr")
        conditions["languages"] = Condition(
            f"({' OR '.join(['instr(events.languages, ?)'] * len(codes))})",
            [f" {code.lower()} " for code in codes],
        )
    return conditions


def extent_condition(wanted: EventFilter, table: str) -> Condition:
    """Builds the condition on size and times. A unary plus keeps SQLite to the index that sorts."""
    conditions = [Condition(f"+{table}.size >= ?", [min(wanted.min_size, 2**63 - 1)])]
    if limits_time(wanted):
        in_time = f"+{table}.last_ms != 0 AND +{table}.last_ms >= ? AND +{table}.first_ms < ?"
        conditions.append(Condition(in_time, time_range(wanted)))
    return all_of(conditions)


def one_of(column: str, numbers: Iterable[int]) -> Condition:
    """Writes the numbers out, as SQLite uses a partial index only for a condition that is written like its own."""
    return Condition(f"{column} IN ({', '.join(f'{number:d}' for number in sorted(set(numbers)))})")


def _codes(given: Iterable[str], field: str, pattern: str, described: str) -> list[str]:
    codes = sorted(set(given))
    for code in codes:
        if not re.fullmatch(pattern, code):
            raise InvalidRequestError(f"{field} may hold {described}, and not {code[:100]!r}")
    if len(codes) > _MOST_CODES:
        raise InvalidRequestError(f"{field} is over the limit of {_MOST_CODES}")
    return codes


def _inside(circle: Circle) -> Condition:
    if not (abs(circle.lat) <= 90 and abs(circle.lon) <= 180):
        raise InvalidRequestError("near needs a lat from -90 to 90, and a lon from -180 to 180")
    if not 0 < circle.radius_km < math.inf:
        raise InvalidRequestError("near needs a radius_km above 0")
    return Condition(
        "iif(abs(events.lat - ?) <= ?, kilometres(events.lat, events.lon, ?, ?) <= ?, 0)",
        [circle.lat, circle.radius_km / _DEGREE_KM, circle.lat, circle.lon, circle.radius_km],
    )
