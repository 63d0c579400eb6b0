"""Briefs of a finished run, from its output folder or from what `detect` returned."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, astuple
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rosewire.categories import chosen_categories
from rosewire.errors import UserError
from rosewire.outputs.layout import check_results, read_table
from rosewire.post import Post
from rosewire.results import Development, Event, Record, Story, to_development, to_event, to_stories
from rosewire_shared.briefs.request import BriefRequest, NamedArea
from rosewire_shared.briefs.writer import Briefed, write_brief
from rosewire_shared.v1 import event_pb2, gateway_pb2, post_pb2

if TYPE_CHECKING:
    from rosewire.detection.result import Detection


def brief(
    results: "str | PathLike[str] | Detection",
    event: str | Event | Story | None = None,
    *,
    top: int | None = None,
    categories: str | Iterable[str] | None = None,
    place: str | None = None,
    points: int | None = None,
    knowledge: Path | None = None,
) -> str:
    """Tell the story of an event in Markdown or, without one, the `top` stories of some categories and a place.

    `results` is the folder that `rosewire detect` wrote, or what `rosewire.detect` returned. `points` is the most
    that a timeline holds. `knowledge` is the setting of that name, whose gazetteer knows the place.
    """
    event_id = event.id if isinstance(event, Event | Story) else event
    try:
        request = BriefRequest(event_id, top, chosen_categories(categories), place, points)
        area = request.area(knowledge)
    except ValueError as error:
        raise UserError(str(error)) from None
    if isinstance(results, str | PathLike):
        check_results(folder := Path(results))
        events = list(read_table(folder, "events", _slim_event))
        stories, merged = to_stories(events), [each for each in events if each.merged_into]
        developments = list(read_table(folder, "developments", to_development))
    elif hasattr(results, "unfiltered"):
        whole = results.unfiltered or results
        stories, merged, developments = (
            (whole if event_id else results).stories,
            whole.merged,
            whole.developments,
        )
    else:
        raise UserError("a brief is made from an output folder, or from what `rosewire.detect` returned")
    chosen = _top(stories, request, area) if event_id is None else [_story_of(event_id, stories, merged)]
    return write_brief(request, area, _with_developments(chosen, developments))


def story_brief(story: Story, developments: Iterable[Development]) -> str:
    """Tells one story, with those of the developments that belong to its events."""
    return write_brief(BriefRequest(story.id), None, _with_developments([story], developments))


def _slim_event(record: Record) -> Event:
    """Makes an event without the bulky fields, which a brief does not show."""
    return to_event(record | {"keywords": (), "words": (), "posts": ()})


def _story_of(event_id: str, stories: Sequence[Story], merged: Sequence[Event]) -> Story:
    survivor = next((each.merged_into for each in merged if each.id == event_id), event_id)
    for story in stories:
        if any(each.id == survivor for each in story.events):
            return story
    hint = f"; the top story is {stories[0].id!r}" if stories else ""
    raise UserError(f"there is no event {event_id!r} in these results{hint}")


def _top(stories: Sequence[Story], request: BriefRequest, area: NamedArea | None) -> list[Story]:
    def is_wanted(story: Story) -> bool:
        lead = story.lead
        if request.categories and lead.category not in request.categories:
            return False
        return area is None or (lead.place is not None and area.contains(*astuple(lead.place)))

    return list(islice(filter(is_wanted, stories), min(request.most_stories, len(stories))))


def _with_developments(stories: Sequence[Story], developments: Iterable[Development]) -> list[Briefed]:
    """Turns stories and their developments into the messages that the writer takes."""
    timelines: dict[str, list[event_pb2.Development]] = {story.id: [] for story in stories}
    homes = {event.id: timelines[story.id] for story in stories for event in story.events}
    for each in developments:
        if each.event in homes:
            homes[each.event].append(event_pb2.Development(post=_post(each.post), support=each.support))
    return [Briefed(_story(story), timelines[story.id]) for story in stories]


def _story(story: Story) -> gateway_pb2.Story:
    lead = story.lead
    figures: list[Any] = [
        asdict(figure) | {"kind": kind.upper(), "post": _post(figure.post)}
        for kind, figure in lead.figures.items()
    ]
    message = event_pb2.Event(
        title=lead.title,
        category=lead.category.upper(),
        place=asdict(lead.place) if lead.place else None,
        first_post=_post(lead.first_post),
        first_report=_post(lead.first_report),
        sources=lead.sources,
        figures=figures,
    )
    return gateway_pb2.Story(
        id=story.id,
        lead=message,
        event_count=len(story.events),
        size=story.size,
        first_time=story.first_time,
        last_time=story.last_time,
    )


def _post(post: Post | None) -> post_pb2.Post | None:
    return post_pb2.Post(text=post.text, author=post.author, time=post.time, url=post.url) if post else None
