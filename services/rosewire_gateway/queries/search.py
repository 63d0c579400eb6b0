"""Full-text search of posts and events."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rosewire_gateway.queries.events import find_event, summaries
from rosewire_gateway.queries.expression import match_expression, query_tokens
from rosewire_gateway.queries.filters import Condition, event_condition
from rosewire_gateway.queries.paging import Integer, Pager
from rosewire_gateway.queries.posts import POST_COLUMNS, post_of
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.queries.word_fits import MOST_MEANT_TERMS, fits, term_shares
from rosewire_shared.v1 import gateway_pb2 as api
from rosewire_shared.v1.post_pb2 import Post

# Events are found through this many of the latest matching posts: more reach further back, and take longer.
SAMPLED_POSTS = 500
# Having the query among its main words counts for as much as this many matching posts.
_MAIN_WORDS_WORTH = 20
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


class _Match(NamedTuple):
    """Holds an event that a search found. The first three fields rank it."""

    worth: int  # 0 for a match by meaning.
    score: float  # For a match by meaning, how well it fits.
    id: str
    number: int
    post: int | None


def search_events(reading: StoreReading, request: api.SearchEventsRequest) -> api.SearchEventsResponse:
    """Finds the events for some words: first those that have them, and then those that have their meaning."""
    pager = Pager(request, tuple[Integer, float, str])
    expression = match_expression(reading, request.query)
    condition = event_condition(reading.db, request.filter)
    matches = _by_words(reading, expression, condition, pager.after, pager.limit)
    if len(matches) < pager.limit and not request.words_only:
        worded = {
            each.number for each in (_by_words(reading, expression, condition) if pager.after else matches)
        }
        matches += [
            each
            for each in _by_meaning(reading, request.query, condition)
            if each.number not in worded and (not pager.after or each[:3] < pager.after)
        ]
    shown = matches[: pager.size]
    results = [
        api.SearchEventsResponse.Result(
            event=event, post=_post(reading, match.post), by_meaning=not match.worth
        )
        for match, event in zip(shown, summaries(reading, [each.number for each in shown]), strict=True)
    ]
    page, token = pager.cut(results, [each[:3] for each in matches])
    return api.SearchEventsResponse(results=page, next_page_token=token)


def _by_words(
    reading: StoreReading, expression: str, condition: Condition, after: Sequence[Any] = (), limit: int = -1
) -> list[_Match]:
    """Ranks the events that have the words by their matching posts, then by score."""
    rows = reading.db.execute(
        f"""WITH by_post AS (
            SELECT events.number AS event, 1 AS worth, posts.number AS post
            FROM {_MATCHING_POSTS} AND {condition.sql}
            ORDER BY post_index.rowid DESC LIMIT {SAMPLED_POSTS}
        ), by_words AS (
            SELECT rowid, {_MAIN_WORDS_WORTH}, NULL FROM event_index WHERE event_index MATCH ?
        ), found AS (
            SELECT event, sum(worth) AS worth, max(post) AS post
            FROM (SELECT * FROM by_post UNION ALL SELECT * FROM by_words) GROUP BY event
        )
        SELECT worth, score, id, number, post FROM found CROSS JOIN events ON number = event
        WHERE {condition.sql} {"AND (worth, score, id) < (?, ?, ?)" if after else ""}
        ORDER BY worth DESC, score DESC, id DESC LIMIT ?""",
        (expression, *condition.values, expression, *condition.values, *after, limit),
    )
    return list(map(_Match._make, rows))


def _by_meaning(reading: StoreReading, query: str, condition: Condition) -> list[_Match]:
    """Ranks the events whose main words have the meaning of each of the query's."""
    shares = term_shares(query_tokens(reading, query))
    if len(shares) > MOST_MEANT_TERMS:
        return []
    stand_ins = {term: reading.store.thesaurus.alike(term) for term in shares}
    found = fits(reading, shares, stand_ins, condition, needs_all=True)
    return [_Match(0, fit.similarity, fit.id, fit.number, None) for fit in found]


def _post(reading: StoreReading, number: int | None) -> Post | None:
    row = reading.db.execute(
        f"SELECT stream, {POST_COLUMNS} FROM posts CROSS JOIN events ON events.number = event WHERE posts.number = ?",
        (number,),
    ).fetchone()
    return post_of(*row) if row else None
