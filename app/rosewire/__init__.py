"""Rosewire finds real-world events, and what is new in each, in a stream of microblog posts.

>>> import rosewire
>>> for event in rosewire.detect("posts.jsonl"):  # doctest: +SKIP
...     print(event.size, event.title)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rosewire.api import Detection, Detector, detect, load
    from rosewire.briefing import brief
    from rosewire.errors import UserError
    from rosewire.novelty import Novelty, score_novelty
    from rosewire.post import Post
    from rosewire.readers import ReadOptions
    from rosewire.results import Development, EarlierFigure, Event, Figure, Keyword, Match, Place, Story

__all__ = [
    "Detection",
    "Detector",
    "Development",
    "EarlierFigure",
    "Event",
    "Figure",
    "Keyword",
    "Match",
    "Novelty",
    "Place",
    "Post",
    "ReadOptions",
    "Story",
    "UserError",
    "brief",
    "detect",
    "load",
    "score_novelty",
]

# Imported on first use: the command line and the client must not pay for torch and numba.
_HOMES = {
    **dict.fromkeys(("Detection", "Detector", "detect", "load"), "api"),
    **dict.fromkeys(
        ("Development", "EarlierFigure", "Event", "Figure", "Keyword", "Match", "Place", "Story"), "results"
    ),
    **dict.fromkeys(("Novelty", "score_novelty"), "novelty"),
    "brief": "briefing",
    "Post": "post",
    "ReadOptions": "readers",
    "UserError": "errors",
}


def __dir__() -> list[str]:
    return __all__  # For completion in a notebook.


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rosewire' has no attribute {name!r}")
    return getattr(import_module(f"rosewire.{_HOMES[name]}"), name)
