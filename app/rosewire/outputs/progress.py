"""Shows how far a run has come: as a bar on a terminal, or in a notebook's cell."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any, Self

from rich.console import Console
from rich.progress import BarColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar

from rosewire.engine.steps import Step, TakenPosts
from rosewire_shared.v1.event_pb2 import Event

STARTING = "Starting (the first run compiles, for a minute)"
_UPDATES_PER_S = 4


class Progress:
    """Shows a line for as long as its `with` block lasts. Outside a terminal and a notebook, it shows nothing."""

    def __init__(self, is_wanted: bool = True) -> None:
        self.console = Console(stderr=True)
        self._in_notebook = is_wanted and _is_in_notebook()
        # rich's own display for notebooks needs ipywidgets, which many lack.
        self._bar = Bar(
            TextColumn("{task.description}"),
            BarColumn(),
            TextColumn("{task.completed:,.0f} posts, {task.fields[events]:,} events"),
            TimeElapsedColumn(),
            console=self.console,
            transient=True,
            redirect_stdout=False,
            disable=not (is_wanted and self.console.is_terminal) or self.console.is_jupyter,
            refresh_per_second=_UPDATES_PER_S,
        )
        self._task = self._bar.add_task("Reading", total=None, events=0)
        self.events = 0  # How many have been announced.
        self._cell: Any = None
        self._shown_s = 0.0

    def __enter__(self) -> Self:
        self._bar.start()
        if self._in_notebook:
            self._cell = sys.modules["IPython.display"].display(self._bundle(), raw=True, display_id=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()
        if self._cell:
            self._cell.update({"text/plain": ""}, raw=True)

    def say(self, description: str) -> None:
        self._bar.update(self._task, description=description)
        self._show_in_cell()

    def following(self, steps: Iterable[Step], total: int | None) -> Iterator[Step]:
        """Yields the steps, and counts their posts and events."""
        posts = 0
        for step in steps:
            if isinstance(step, TakenPosts):
                # Kernels compile as they are first called, so the start lasts until there is an event.
                state: dict[str, Any] = {"description": "Detecting", "total": total} if self.events else {}
                self._bar.update(self._task, completed=posts, events=self.events, **state)
                posts += len(step.ids)
                if time.monotonic() - self._shown_s > 1 / _UPDATES_PER_S:
                    self._show_in_cell()
            self.events += isinstance(step, Event) and step.status == Event.NEW
            yield step
        self._bar.update(self._task, completed=posts, events=self.events)

    def _show_in_cell(self) -> None:
        if self._cell:
            self._cell.update(self._bundle(), raw=True)
            self._shown_s = time.monotonic()

    def _bundle(self) -> dict[str, str]:
        [task] = self._bar.tasks
        line = f"{task.description}: {task.completed:,.0f} posts, {task.fields['events']:,} events"
        share = f' value="{task.completed}" max="{task.total}"' if task.total else ""
        return {"text/plain": line, "text/html": f"<progress{share}></progress> {line}"}


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
