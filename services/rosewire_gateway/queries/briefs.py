"""Briefs of the stored stories."""

from collections.abc import Iterator
from itertools import islice

from rosewire_gateway.errors import InvalidRequestError
from rosewire_gateway.queries.events import find_event, summaries
from rosewire_gateway.queries.filters import Condition, event_condition
from rosewire_gateway.queries.paging import MAX_PAGE_SIZE
from rosewire_gateway.queries.store import StoreReading
from rosewire_gateway.queries.stories import STORIES, get_story
from rosewire_gateway.store.schema import SCORE_STEPS
from rosewire_shared.briefs.request import BriefRequest, NamedArea
from rosewire_shared.briefs.writer import Briefed, write_brief
from rosewire_shared.messages.categories import parse_categories
from rosewire_shared.v1 import gateway_pb2 as api
from rosewire_shared.v1.event_pb2 import Event

_LONGEST_PLACE = 200


def get_brief(reading: StoreReading, asked: api.GetBriefRequest) -> api.Brief:
    condition = event_condition(reading.db, api.EventFilter(categories=asked.categories))
    try:
        request = BriefRequest(
            event=asked.event_id or None,
            top=min(asked.top, MAX_PAGE_SIZE) or None,
            categories=parse_categories(map(Event.Category.Name, asked.categories)),
            place=asked.place[:_LONGEST_PLACE],
            points=asked.points or None,
        )
        area = request.area(reading.store.knowledge)
    except ValueError as error:
        raise InvalidRequestError(str(error)) from None
    if request.event:
        find_event(reading, request.event)
        ids = [request.event]
    else:
        ids = list(islice(_leads(reading, condition, area), request.most_stories))
    stories = [_briefed(reading, event_id) for event_id in ids]
    return api.Brief(
        markdown=write_brief(request, area, stories), story_ids=[each.story.id for each in stories]
    )


def _leads(reading: StoreReading, condition: Condition, area: NamedArea | None) -> Iterator[str]:
    """Yields the ids of the leads that pass. Scores are rounded and ties broken as in an output folder."""
    rows = reading.db.execute(
        f"""SELECT events.id, events.number, country FROM {STORIES} WHERE {condition.sql}
        ORDER BY round(stories.score * 1.0 / {SCORE_STEPS}, 2) DESC, events.number""",
        condition.values,
    ).fetchall()
    for lead_id, number, country in rows:
        if area is None:
            yield lead_id
        elif country == area.country:
            place = summaries(reading, [number])[0].place
            if area.contains(place.name, place.country, place.lat, place.lon):
                yield lead_id


def _briefed(reading: StoreReading, event_id: str) -> Briefed:
    rows = reading.db.execute(
        """SELECT body FROM events CROSS JOIN developments ON developments.event = events.number
        CROSS JOIN changes ON changes.number = developments.change
        WHERE story = (SELECT story FROM events WHERE id = ?) ORDER BY developments.change""",
        (event_id,),
    )
    developments = [api.Change.FromString(body).development for (body,) in rows]
    return Briefed(get_story(reading, api.GetStoryRequest(id=event_id)), developments)
