"""A post, as Python programs hand it over."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Post:
    """An empty id becomes the post's running number. A time with no zone is UTC by default."""

    id: str
    text: str
    time: datetime | None = None
    author: str = ""
    stream: str = ""
