"""Listing and getting stories."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from rosewire_gateway.errors import InvalidRequestError, NotFoundError
from rosewire_gateway.queries.events import order_column, summaries
from rosewire_gateway.queries.filters import Condition, all_of, checked_conditions, extent_condition
from rosewire_gateway.queries.paging import Integer, Pager
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.store.schema import SCORE_STEPS, STANDING
from rosewire_shared.v1 import gateway_pb2 as api

TOP_EVENTS = 5
# `events` is the story's lead.
STORIES = "stories CROSS JOIN events ON events.id = stories.id"
_COLUMNS = """stories.number, events.number, event_count, stories.size, stories.score,
    stories.first_ms, stories.last_ms"""


def list_stories(reading: StoreReading, request: api.ListStoriesRequest) -> api.ListStoriesResponse:
    column = f"stories.{order_column(request.order)}"
    pager = Pager(request, tuple[Integer, str])
    condition, values = _story_condition(reading, request.filter)
    rows = reading.db.execute(
        f"""SELECT {column}, stories.id, {_COLUMNS} FROM {STORIES}
        WHERE {condition} {f"AND ({column}, stories.id) < (?, ?)" if pager.after else ""}
        ORDER BY {column} DESC, stories.id DESC LIMIT ?""",
        (*values, *pager.after, pager.limit),
    ).fetchall()
    stories = _stories(reading, [row[2:] for row in rows[: pager.size]])
    page, token = pager.cut(stories, [row[:2] for row in rows])
    return api.ListStoriesResponse(stories=page, next_page_token=token)


def get_story(reading: StoreReading, request: api.GetStoryRequest) -> api.Story:
    if not request.id:
        raise InvalidRequestError("the story's id is missing")
    rows = reading.db.execute(
        f"SELECT {_COLUMNS} FROM {STORIES} WHERE stories.number = (SELECT story FROM events WHERE id = ?)",
        (request.id,),
    ).fetchall()
    if not rows:
        raise NotFoundError(f"there is no story {request.id[:100]!r}")
    return _stories(reading, rows)[0]


def _story_condition(reading: StoreReading, wanted: api.EventFilter) -> Condition:
    """Judges size and times by the totals, statuses and languages by any standing event, and the rest by the lead."""
    conditions = checked_conditions(reading.db, wanted) | {"extent": extent_condition(wanted, "stories")}
    for field in conditions.keys() & {"statuses", "languages"}:
        sql, values = conditions[field]
        member = f"SELECT 1 FROM events WHERE story = stories.number AND status IN {STANDING} AND {sql}"
        conditions[field] = Condition(f"EXISTS ({member})", values)
    return all_of(conditions.values())


def _stories(reading: StoreReading, rows: Sequence[Sequence[Any]]) -> list[api.Story]:
    """Builds a story from each row of _COLUMNS."""
    tops = [[lead, *_best_but(reading, story, lead)] for story, lead, *_ in rows]
    events = iter(summaries(reading, [number for top in tops for number in top]))
    stories = []
    for top, (_, _, event_count, size, score, first_ms, last_ms) in zip(tops, rows, strict=True):
        own = list(islice(events, len(top)))
        story = api.Story(
            id=own[0].id,
            lead=own[0],
            top_events=own,
            event_count=event_count,
            size=size,
            score=score / SCORE_STEPS,
        )
        if last_ms:
            story.first_time.FromMilliseconds(first_ms)
            story.last_time.FromMilliseconds(last_ms)
        stories.append(story)
    return stories


def _best_but(reading: StoreReading, story: int, lead: int) -> list[int]:
    rows = reading.db.execute(
        f"""SELECT number FROM events WHERE story = ? AND status IN {STANDING} AND number != ?
        ORDER BY score DESC, id DESC LIMIT {TOP_EVENTS - 1}""",
        (story, lead),
    )
    return [number for (number,) in rows]
