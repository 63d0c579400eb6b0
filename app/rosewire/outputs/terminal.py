"""What `rosewire detect` shows of each event that it announces, and when it is done."""

import unicodedata
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console, Group
from rich.table import Column, Table
from rich.text import Text

from rosewire.outputs.lines import text_line
from rosewire.results import Story, counted, to_event, to_stories
from rosewire_shared.messages.categories import category_of
from rosewire_shared.messages.place_labels import place_label
from rosewire_shared.v1.event_pb2 import Event

if TYPE_CHECKING:
    from rosewire.engine.findings import Findings
    from rosewire.engine.running import Run

_SHOWN_KEYWORDS = 5
_SHOWN_EVENTS = 3  # Of a story, besides its lead.
_PIPE_WIDTH = 110


def show_news(console: Console, step: object, categories: tuple[str, ...]) -> None:
    """Prints a line above the progress bar if this step announces an event, and someone is there to see it."""
    if not (console.is_terminal and isinstance(step, Event) and step.status == Event.NEW):
        return
    if not categories or category_of(step) in categories:
        console.print(Text(text_line(step)), soft_wrap=True)


def show_findings(
    findings: "Findings", run: "Run", top: int, categories: tuple[str, ...], closing: str
) -> None:
    """Prints the best stories, of these categories if there are any, and a summary of the whole run."""
    console = Console(highlight=False, markup=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    events = [event for event in findings.events if not event["merged_into"]]
    leads = [event for event in events if event["story"] == event["id"]]
    wanted = [lead["id"] for lead in leads if not categories or lead["category"] in categories]
    if shown := set(wanted[:top]):
        console.print(_table(to_stories(to_event(event) for event in events if event["story"] in shown)))
    skipped = run.skipped + findings.repeats
    read = findings.in_events + findings.chatter + skipped
    lines = [
        f"Read {counted(read, 'post')}: {findings.in_events:,} in {counted(len(events), 'event')}, "
        f"{findings.chatter:,} chatter, {skipped:,} skipped. That makes {counted(len(leads), 'story', 'stories')}.",
        *(f"  {_inert(problem)}" for problem in run.problems),
    ]
    if findings.repeats:
        lines.append(f"  {counted(findings.repeats, 'repeat')} of an earlier post's id and text")
    if categories:
        stories = counted(len(wanted), "story", "stories")
        lines.append(f"{stories} in {' or '.join(categories)}; the files have every category.")
    console.print("\n".join([*lines, closing]), soft_wrap=True)


def _table(stories: list[Story]) -> Table:
    figures = (Column(name, justify="right", no_wrap=True) for name in ("#", "Posts", "Burst"))
    table = Table(
        *figures,
        Column("Announced, UTC\nCategory", no_wrap=True),
        "Story",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
    )
    for rank, story in enumerate(stories, 1):
        burst = max(event.burst for event in story.events)
        told = min((event.detect_time for event in story.events if event.detect_time), default=None)
        # The category goes under the time, as a column of its own would squeeze the title on 80 columns.
        announced = f"{told:%Y-%m-%d %H:%M}\n" if told else ""
        table.add_row(
            str(rank), f"{story.size:,}", f"{burst:.1f}", announced + story.lead.category, _cell(story)
        )
    return table


def _cell(story: Story) -> Group:
    """Gives a story's place, its lead's keywords and title, and a line each for the best of its other events."""
    lead, *others = story.events
    keywords = ", ".join(keyword.word for keyword in lead.keywords[:_SHOWN_KEYWORDS])
    stream = "" if lead.stream == "default" else f"[{lead.stream}] "
    place = f"{place_label(lead.place)}: " if lead.place else ""
    lines = [Text(_inert(stream + place + keywords), "bold"), Text(_inert(lead.title))]
    if others:
        lines.append(Text(f"{len(story.events):,} events, among them:", "dim"))
    for event in others[:_SHOWN_EVENTS]:
        line = f"- {counted(event.size, 'post')}: {_inert(event.title)}"
        lines.append(Text(line, no_wrap=True, overflow="ellipsis"))
    return Group(*lines)


def _inert(text: str) -> str:
    """Removes the characters that a terminal would obey."""
    return "".join(character for character in text if unicodedata.category(character) not in ("Cc", "Cf"))
