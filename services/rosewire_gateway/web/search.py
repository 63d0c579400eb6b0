"""The dashboard's searches: for events, and within one event's posts. Each answer lists the spellings to mark."""

import json
from collections.abc import Mapping

from rosewire_gateway.page import catalogue
from rosewire_gateway.page.story import stored_post_row
from rosewire_gateway.queries.events import find_event
from rosewire_gateway.queries.expression import match_expression
from rosewire_gateway.queries.filters import event_condition
from rosewire_gateway.queries.matches import Matches
from rosewire_gateway.queries.paging import Integer, decode_token, encode_token
from rosewire_gateway.queries.posts import POST_COLUMNS
from rosewire_gateway.queries.spellings import spellings_of
from rosewire_gateway.queries.store import StoreReading
from rosewire_shared.messages.categories import CATEGORIES
from rosewire_shared.v1 import gateway_pb2 as api

_POSTS_A_PAGE = 30
_LISTED_POSTS = "json_each(?) CROSS JOIN posts ON posts.number = value"


def events(reading: StoreReading, parameters: Mapping[str, str]) -> object:
    """Gives an entry for each event that has the words, with the first of its posts that has them, if any does."""
    query, category = parameters.get("q", ""), parameters.get("category")
    found = Matches(reading, match_expression(reading, query))
    if category and category not in CATEGORIES:  # A mistyped address matches nothing, as in a report.
        return {"matches": [], "whole": True}
    wanted = api.EventFilter(
        stream=parameters.get("stream"), categories=[category.upper()] if category else []
    )
    ranked = found.ranked(event_condition(reading.db, wanted), limit=catalogue.MAX_EVENTS + 1)
    numbers, firsts = [match.number for match in ranked[: catalogue.MAX_EVENTS]], found.first_posts()
    rows = reading.db.execute(
        f"SELECT posts.number, {POST_COLUMNS} FROM {_LISTED_POSTS}",
        (json.dumps([firsts[number] for number in numbers if number in firsts]),),
    )
    said = {row[0]: stored_post_row(row[1:]) for row in rows}
    matches = [
        (entry, said.get(firsts.get(number))) for number, entry in catalogue.entries(reading.db, numbers)
    ]
    shown = [row[1] for row in said.values()]
    shown += [text for entry, _ in matches for text in (entry.title, *entry.keywords, *entry.names)]
    return {
        "matches": matches,
        "whole": len(numbers) == len(ranked),
        "spellings": spellings_of(reading, query, shown),
    }


def posts(reading: StoreReading, parameters: Mapping[str, str]) -> object:
    """Gives a page of an event's posts that have the words, the earliest first, and how many there are in all."""
    query, page = parameters.get("q", ""), parameters.get("page")
    event = find_event(reading, parameters.get("id", "")).survivor
    numbers = Matches(reading, match_expression(reading, query)).posts_of(event)
    after = decode_token(page, tuple[Integer, Integer], "page") if page else ()
    rows = reading.db.execute(
        f"""SELECT time_ms, posts.key, {POST_COLUMNS} FROM {_LISTED_POSTS}
        {"WHERE (time_ms, posts.key) > (?, ?)" if after else ""}
        ORDER BY time_ms, posts.key LIMIT {_POSTS_A_PAGE + 1}""",
        (json.dumps(numbers.tolist()), *after),
    ).fetchall()
    shown = [stored_post_row(row[2:]) for row in rows[:_POSTS_A_PAGE]]
    return {
        "rows": shown,
        "next": encode_token(rows[_POSTS_A_PAGE - 1][:2]) if len(rows) > _POSTS_A_PAGE else None,
        "total": len(numbers),
        "spellings": spellings_of(reading, query, [row[1] for row in shown]),
    }
