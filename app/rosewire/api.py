"""Detection from Python, all at once, and reading its results back."""

import os
from collections import deque
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any

from rosewire.categories import chosen_categories
from rosewire.detection.detector import Detector
from rosewire.detection.math_threads import one_math_thread
from rosewire.detection.result import Detection
from rosewire.detection.settings import settings_of
from rosewire.engine.profiles import Profile, profile_for
from rosewire.engine.running import Run, Runner
from rosewire.engine.tick_choice import with_tick_for
from rosewire.outputs.progress import STARTING, Progress
from rosewire.readers import PostSource, ReadOptions, open_posts
from rosewire.readers.frames import library_of

__all__ = ["Detection", "Detector", "detect", "detect_in", "load"]


@one_math_thread()
def detect(
    posts: Any,
    *,
    tick: str | timedelta | None = None,
    reading: ReadOptions = ReadOptions(),
    categories: str | Iterable[str] | None = None,
    progress: bool = True,
    **settings: Any,
) -> Detection:
    """Find the events in a data frame, in an iterable of posts, mappings or strings, or in files.

    Given `categories`, the result has only their events, and the posts of other events count as chatter.
    Its stories are then those whose lead has one of the categories, with all their events.
    `progress` shows in a notebook or on a terminal. Other keywords are detection settings, such as `detail`,
    `dictionary` and `stop_words`, or fields of `ReadOptions`, such as `text_field`.
    """
    chosen, reading = settings_of(tick, reading, settings)
    wanted = chosen_categories(categories)
    source = open_posts(posts, reading)
    runner = Runner(source, Run(chosen))
    runner.prepare()
    with Progress(progress) as shown, source:
        shown.say(STARTING)
        deque(shown.following(runner.steps(profile_for(with_tick_for(source, chosen))), source.total), 0)
    found = Detection.of_run(runner.run, library_of(posts))
    return found.only(wanted) if wanted else found


@one_math_thread()
def detect_in(source: PostSource, profile: Profile) -> Detection:
    """Does the work of `detect` with the parts that this profile chooses. The result has no labels."""
    runner = Runner(source, Run(profile.settings))
    deque(runner.steps(profile), 0)
    return Detection.of_run(runner.run)


def load(folder: str | os.PathLike[str]) -> Detection:
    """Read the results that `rosewire detect --out` or `Detection.save` wrote."""
    return Detection.of_folder(Path(folder).expanduser())
