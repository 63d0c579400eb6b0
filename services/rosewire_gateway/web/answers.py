"""What the dashboard asks for. Each answer is a function of a reading and the address's parameters."""

from collections.abc import Callable, Mapping

from rosewire_gateway.errors import InvalidRequestError, NotFoundError
from rosewire_gateway.page import catalogue
from rosewire_gateway.page.story import post_row, story_of
from rosewire_gateway.queries.events import find_event
from rosewire_gateway.queries.posts import list_posts
from rosewire_gateway.queries.store import StoreReading
from rosewire_shared.v1 import gateway_pb2 as api

Parameters = Mapping[str, str]
Answer = Callable[[StoreReading, Parameters], object]
_POSTS_A_PAGE = 30
_CURSOR_DIGITS = 18


def events(reading: StoreReading, parameters: Parameters, has_pulse: bool) -> object:
    """Gives the catalogue or, given an earlier answer's cursor as `since`, the entries that may have changed."""
    db, since, live = reading.db, parameters.get("since"), reading.store.is_live
    if since is None:
        numbers = catalogue.leading_events(db, live)
    elif since.isdecimal() and len(since) <= _CURSOR_DIGITS:
        numbers = catalogue.touched_events(db, int(since))
    else:
        raise InvalidRequestError("since is not a cursor that this gateway gave out")
    return {
        "live": live,
        "hasPulse": has_pulse,
        "cursor": catalogue.latest_touch(db),
        "total": catalogue.count_events(db),
        "events": [entry for _, entry in catalogue.entries(db, numbers)],
    }


def story(reading: StoreReading, parameters: Parameters) -> object:
    found = find_event(reading, parameters.get("id", ""))
    for number, entry in catalogue.entries(reading.db, [found.survivor]):
        return entry, story_of(reading.db, number)
    raise NotFoundError("the event that this one joined has not arrived yet")


def posts(reading: StoreReading, parameters: Parameters) -> object:
    request = api.ListPostsRequest(
        event_id=parameters.get("id"),
        newest_first=parameters.get("order") == "newest",
        page_size=_POSTS_A_PAGE,
        page_token=parameters.get("page"),
    )
    response = list_posts(reading, request)
    return {"rows": [post_row(post) for post in response.posts], "next": response.next_page_token}
