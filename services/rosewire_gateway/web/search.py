"""The dashboard's searches: for events, and within one event's posts."""

from collections.abc import Mapping

from rosewire_gateway.page import catalogue
from rosewire_gateway.page.story import post_row
from rosewire_gateway.queries.events import find_event
from rosewire_gateway.queries.paging import MAX_PAGE_SIZE
from rosewire_gateway.queries.search import search_events, search_posts
from rosewire_gateway.queries.store import StoreReading
from rosewire_shared.messages.categories import CATEGORIES
from rosewire_shared.v1 import gateway_pb2 as api

_POSTS_A_PAGE = 30


def events(reading: StoreReading, parameters: Mapping[str, str]) -> object:
    """Searches for events, and gives pairs of an entry and, where one is known, a post with the words."""
    category = parameters.get("category")
    if (
        category and category not in CATEGORIES
    ):  # From a mistyped address, which matches nothing in a report too.
        return {"matches": [], "whole": True}
    wanted = api.EventFilter(
        stream=parameters.get("stream"), categories=[category.upper()] if category else []
    )
    request = api.SearchEventsRequest(
        query=parameters.get("q"), filter=wanted, words_only=True, page_size=MAX_PAGE_SIZE
    )
    response = search_events(reading, request)
    said = {result.event.id: post_row(result.post) for result in response.results if result.HasField("post")}
    numbers = [find_event(reading, result.event.id).survivor for result in response.results]
    return {
        "matches": [(entry, said.get(entry.id)) for _, entry in catalogue.entries(reading.db, numbers)],
        "whole": not response.next_page_token,
    }


def posts(reading: StoreReading, parameters: Mapping[str, str]) -> object:
    request = api.SearchPostsRequest(
        query=parameters.get("q"),
        event_id=parameters.get("id"),
        page_size=_POSTS_A_PAGE,
        page_token=parameters.get("page"),
    )
    response = search_posts(reading, request)
    return {"rows": [post_row(each.post) for each in response.results], "next": response.next_page_token}
