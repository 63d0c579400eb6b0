"""What `rosewire detect` shows while it runs and when it is done."""

import unicodedata
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console, Group
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Column, Table
from rich.text import Text

from rosewire.outputs.lines import text_line
from rosewire.readers import PostSource
from rosewire.results import Story, to_event, to_stories
from rosewire_shared.messages.categories import category_of
from rosewire_shared.messages.place_labels import place_label
from rosewire_shared.v1.event_pb2 import Event

if TYPE_CHECKING:
    from rosewire.engine.findings import Findings

_SHOWN_KEYWORDS = 5
_SHOWN_EVENTS = 3  # Of a story, besides its lead.
_PIPE_WIDTH = 110


def progress_bar() -> Progress:
    console = Console(stderr=True)
    return Progress(
        TextColumn("{task.description}"),
        BarColumn(),
        TextColumn("{task.completed:,.0f} posts, {task.fields[events]:,} events"),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        refresh_per_second=4,
    )


def show_news(console: Console, step: object, categories: tuple[str, ...]) -> None:
    """Prints a line above the progress bar if this step announces an event, and someone is there to see it."""
    if not (console.is_terminal and isinstance(step, Event) and step.status == Event.NEW):
        return
    if not categories or category_of(step) in categories:
        console.print(Text(text_line(step)), soft_wrap=True)


def show_findings(
    findings: "Findings", source: PostSource, top: int, categories: tuple[str, ...], closing: str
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
    skipped = source.skipped + findings.repeats
    read = findings.in_events + findings.chatter + skipped
    lines = [
        f"Read {_counted(read, 'post')}: {findings.in_events:,} in {_counted(len(events), 'event')}, "
        f"{findings.chatter:,} chatter, {skipped:,} skipped. That makes {_counted(len(leads), 'story', 'stories')}.",
        *(f"  {_inert(problem)}" for problem in source.problems),
    ]
    if findings.repeats:
        lines.append(f"  {_counted(findings.repeats, 'repeat')} of an earlier post's id and text")
    if categories:
        counted = _counted(len(wanted), "story", "stories")
        lines.append(f"{counted} in {' or '.join(categories)}; the files have every category.")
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
        line = f"- {_counted(event.size, 'post')}: {_inert(event.title)}"
        lines.append(Text(line, no_wrap=True, overflow="ellipsis"))
    return Group(*lines)


def _counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _inert(text: str) -> str:
    """Removes the characters that a terminal would obey."""
    return "".join(character for character in text if unicodedata.category(character) not in ("Cc", "Cf"))
