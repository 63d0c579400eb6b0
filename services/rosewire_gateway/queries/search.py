"""Full-text search of posts and events."""

from rosewire_gateway.queries.events import find_event, summaries
from rosewire_gateway.queries.expression import match_expression, query_tokens
from rosewire_gateway.queries.filters import Condition, event_condition
from rosewire_gateway.queries.matches import Match, Matches
from rosewire_gateway.queries.paging import Integer, Pager
from rosewire_gateway.queries.posts import POST_COLUMNS, post_of
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.queries.word_fits import MOST_MEANT_TERMS, fits, term_shares
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.v1 import gateway_pb2 as api
from rosewire_shared.v1.post_pb2 import Post

_MATCHING_POSTS = """post_index CROSS JOIN posts ON posts.number = post_index.rowid
    CROSS JOIN events AS joined ON joined.number = posts.event
    CROSS JOIN events ON events.number = joined.survivor
    WHERE post_index MATCH ?"""


def search_posts(reading: StoreReading, request: api.SearchPostsRequest) -> api.SearchPostsResponse:
    pager = Pager(request, tuple[Integer], reading.store.identity)
    conditions = ""
    values: list[object] = [match_expression(reading, request.query)]
    if request.stream:
        conditions += " AND events.stream = ?"
        values.append(request.stream)
    if request.event_id:
        conditions += " AND events.number = ?"
        values.append(find_event(reading, request.event_id).survivor)
    if pager.after:
        conditions += " AND post_index.rowid < ?"
    rows = reading.db.execute(
        f"""SELECT posts.number, events.id, events.stream, {POST_COLUMNS} FROM {_MATCHING_POSTS} {conditions}
        AND events.version ORDER BY post_index.rowid DESC LIMIT ?""",
        (*values, *pager.after, pager.limit),
    ).fetchall()
    results = [api.SearchPostsResponse.Result(event_id=row[1], post=post_of(*row[2:])) for row in rows]
    page, token = pager.cut(results, [row[:1] for row in rows])
    return api.SearchPostsResponse(results=page, next_page_token=token)


def search_events(reading: StoreReading, request: api.SearchEventsRequest) -> api.SearchEventsResponse:
    """Finds the events for some words: first those that have them, and then those that have their meaning."""
    pager = Pager(request, tuple[Integer, float, str])
    expression = match_expression(reading, request.query)
    condition = event_condition(reading.db, request.filter)
    found = Matches(reading, expression)
    matches = found.ranked(condition, pager.after, pager.limit)
    if len(matches) < pager.limit and not request.words_only:
        worded = {each.number for each in (found.ranked(condition) if pager.after else matches)}
        matches += [
            each
            for each in _by_meaning(reading, request.query, condition)
            if each.number not in worded and (not pager.after or each[:3] < pager.after)
        ]
    shown = matches[: pager.size]
    results = [
        api.SearchEventsResponse.Result(
            event=event, post=_last_post(reading, found.posts_of(match.number)), by_meaning=not match.worth
        )
        for match, event in zip(shown, summaries(reading, [each.number for each in shown]), strict=True)
    ]
    page, token = pager.cut(results, [each[:3] for each in matches])
    return api.SearchEventsResponse(results=page, next_page_token=token)


def _by_meaning(reading: StoreReading, query: str, condition: Condition) -> list[Match]:
    """Ranks the events whose main words have the meaning of each of the query's."""
    shares = term_shares(query_tokens(reading, query))
    if len(shares) > MOST_MEANT_TERMS:
        return []
    stand_ins = {term: reading.store.thesaurus.alike(term) for term in shares}
    found = fits(reading, shares, stand_ins, condition, least_shared=len(shares))
    return [Match(0, fit.similarity, fit.id, fit.number) for fit in found]


def _last_post(reading: StoreReading, numbers: Array) -> Post | None:
    if not len(numbers):
        return None
    [row] = reading.db.execute(
        f"SELECT stream, {POST_COLUMNS} FROM posts CROSS JOIN events ON events.number = event WHERE posts.number = ?",
        (int(numbers[-1]),),
    )
    return post_of(*row)
