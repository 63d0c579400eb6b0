"""The Markdown of a brief."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from google.protobuf.timestamp_pb2 import Timestamp

from rosewire_shared.briefs.markup import inert, link_to
from rosewire_shared.briefs.request import BriefRequest, NamedArea
from rosewire_shared.briefs.timeline import timeline_of
from rosewire_shared.messages.categories import category_of
from rosewire_shared.messages.figure_labels import named_figures, plain_number
from rosewire_shared.messages.place_labels import place_label
from rosewire_shared.v1.event_pb2 import Development, Event, Figure
from rosewire_shared.v1.gateway_pb2 import Story
from rosewire_shared.v1.post_pb2 import Post

# A whole tweet fits, and an article gives its opening. A Chinese character counts twice.
_QUOTED_WIDTH = 300
_NAME_WIDTH = 80
# strftime would follow the locale, and the rest of a brief is in English.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_CAUTION = "*This is what posts report. None of it has been verified.*"


class Briefed(NamedTuple):
    """Holds a story, and the developments of all its events in order of announcement."""

    story: Story
    developments: Sequence[Development]


def write_brief(request: BriefRequest, area: NamedArea | None, stories: Sequence[Briefed]) -> str:
    """Tells the stories that were found for a request: the one of its event, or the top ones in order."""
    if request.event:
        [only] = stories
        blocks = [f"# {_headline(only.story.lead)}", _CAUTION, *_sections(only, "##", request.most_points)]
    else:
        kinds = f": {', '.join(request.categories)}" if request.categories else ""
        where = f" in {_name(area.label)}" if area else ""
        blocks = [f"# Top stories{where}{kinds}", _CAUTION if stories else "No story was found."]
        for rank, each in enumerate(stories, 1):
            blocks += [
                f"## {rank}. {_headline(each.story.lead)}",
                *_sections(each, "###", request.most_points),
            ]
    return "\n\n".join(blocks) + "\n"


def _headline(lead: Event) -> str:
    return inert(lead.title, _QUOTED_WIDTH) or "Untitled story"


def _sections(briefed: Briefed, heading: str, most_points: int) -> Iterator[str]:
    """Yields the blocks that follow a story's headline."""
    lead = briefed.story.lead
    yield "\n".join(f"- **{label}:** {value}" for label, value in _particulars(briefed.story))
    if figures := named_figures(lead):
        yield f"{heading} Reported figures"
        yield "\n".join(line for kind, figure in figures.items() for line in _figure_lines(kind, figure))
    if lead.first_report.text:
        yield from (f"{heading} First report", f"> {_quotation(lead.first_report)}")
    elif lead.first_post.text and not lead.sources:  # The event is from before there were first reports.
        yield from (f"{heading} Earliest post", f"> {_quotation(lead.first_post)}")
    points, uncut = timeline_of(briefed.developments, most_points)
    if points:
        yield f"{heading} Timeline"
        if len(points) < uncut:
            yield f"Cut to {len(points):,} of {uncut:,} points: the latest new numbers, and the best supported."
        yield "\n".join(map(_point, points))


def _particulars(story: Story) -> Iterator[tuple[str, str]]:
    lead = story.lead
    if lead.HasField("place"):
        yield "Place", _name(place_label(lead.place))
    yield "Category", category_of(lead)
    if lead.first_report.HasField("time"):
        yield "First reported", _moment(lead.first_report.time)
    if story.HasField("first_time"):
        yield "Period", " to ".join(dict.fromkeys((_moment(story.first_time), _moment(story.last_time))))
    support = "1 post" if story.size == 1 else f"{story.size:,} posts"
    if story.event_count > 1:
        # Only the lead's sources are counted, as one voice may report several events.
        support += f" in {story.event_count:,} events"
        support += f", from at least {_sources(lead.sources)}" if lead.sources > 1 else ""
    elif lead.sources:
        support += f", from {_sources(lead.sources)}"
    yield "Support", support
    yield "Story", _name(story.id)


def _figure_lines(kind: str, figure: Figure) -> Iterator[str]:
    yield f"- **{kind.capitalize()}: {_number(figure.value)}** ({_sources(figure.sources)})"
    if figure.post.text:
        yield f"  - {_quotation(figure.post)}"
    if figure.earlier:
        yield f"  - Reported earlier: {'; '.join(map(_earlier, figure.earlier))}"


def _earlier(value: Figure.Earlier) -> str:
    when = f", {_moment(value.time)}" if value.HasField("time") else ""
    return f"{_number(value.value)} ({_sources(value.sources)}{when})"


def _point(point: Development) -> str:
    when = f"**{_moment(point.post.time)}** " if point.post.HasField("time") else ""
    support = f"said in {point.support:,} posts" if point.support > 1 else _sources(1)
    return f"- {when}{_quotation(point.post, dated=False)} ({support})"


def _quotation(post: Post, dated: bool = True) -> str:
    """Quotes a post, with as much as is known of its author, its time and its address."""
    when = _moment(post.time) if dated and post.HasField("time") else ""
    credit = ", ".join(filter(None, (_name(post.author), when, link_to(post.url))))
    return f"“{inert(post.text, _QUOTED_WIDTH)}”" + (f" — {credit}" if credit else "")


def _sources(count: int) -> str:
    return f"{count:,} sources" if count > 1 else "one source only"


def _number(value: float) -> str:
    return f"{plain_number(round(value, 2)):,}"


def _name(text: str) -> str:
    return inert(text, _NAME_WIDTH)


def _moment(time: Timestamp) -> str:
    moment = time.ToDatetime()
    return f"{moment.day} {_MONTHS[moment.month - 1]} {moment.year} {moment:%H:%M} UTC"
