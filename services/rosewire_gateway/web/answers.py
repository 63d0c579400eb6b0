"""What the dashboard asks for. Each answer is a function of a reading and the address's parameters."""

import re
from collections.abc import Callable, Mapping

from rosewire_gateway.errors import InvalidRequestError, NotFoundError
from rosewire_gateway.page import catalogue
from rosewire_gateway.page.post_list import Wanted, posts_of
from rosewire_gateway.page.scope import Scope, event_scope, find_happening, story_scope
from rosewire_gateway.page.story import brief_of, details_of
from rosewire_gateway.page.threads import threads_of
from rosewire_gateway.queries.paging import DEFAULT_PAGE_SIZE
from rosewire_gateway.queries.store import StoreReading

Parameters = Mapping[str, str]
Answer = Callable[[StoreReading, Parameters], object]
# SQLite's integers hold no more digits.
_INTEGER = re.compile(r"-?[0-9]{1,18}")


def events(reading: StoreReading, parameters: Parameters, has_pulse: bool) -> object:
    """Gives the catalogue or, given an earlier answer's cursor as `since`, the entries that may have changed."""
    db, live = reading.db, reading.store.is_live
    since = _integer(parameters, "since", "a cursor that this gateway gave out")
    numbers = catalogue.leading_events(db, live) if since is None else catalogue.touched_events(db, since)
    return {
        "live": live,
        "hasPulse": has_pulse,
        "cursor": catalogue.latest_touch(db),
        "total": catalogue.count_events(db),
        "events": [entry for _, entry in catalogue.entries(db, numbers)],
    }


def story(reading: StoreReading, parameters: Parameters) -> object:
    """Gives what the page of an event shows or, with `scope=story`, that of its whole story."""
    survivor, scope = _asked_for(reading, parameters)
    entries = dict(catalogue.entries(reading.db, [survivor, scope.head]))
    if survivor not in entries:
        raise NotFoundError("the event that this one joined has not arrived yet")
    return {
        "asked": entries[survivor],
        "head": entries[scope.head],
        "details": details_of(reading, scope, threads_of(reading.db, scope)),
        "brief": brief_of(reading, entries[survivor].id),
    }


def posts(reading: StoreReading, parameters: Parameters) -> object:
    wanted = Wanted(
        newest_first=parameters.get("order") == "newest",
        thread=parameters.get("thread", ""),
        start=_integer(parameters, "from"),
        until=_integer(parameters, "until"),
        skip=_integer(parameters, "skip") or 0,
        at_most=_integer(parameters, "count") or DEFAULT_PAGE_SIZE,
    )
    return posts_of(reading.db, _asked_for(reading, parameters)[1], wanted)


def _asked_for(reading: StoreReading, parameters: Parameters) -> tuple[int, Scope]:
    survivor = find_happening(reading, parameters.get("id", ""), parameters.get("post", ""))
    scope_of = story_scope if parameters.get("scope") == "story" else event_scope
    return survivor, scope_of(reading.db, survivor)


def _integer(parameters: Parameters, name: str, meaning: str = "a whole number") -> int | None:
    if name not in parameters:
        return None
    if not _INTEGER.fullmatch(parameters[name]):
        raise InvalidRequestError(f"{name} is not {meaning}")
    return int(parameters[name])
