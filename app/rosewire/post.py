"""A post, as Python programs hand it over."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Post:
    """An empty id becomes the post's running number. A time with no zone is UTC by default.

    Posts with one `identity`, such as the edits of a post, count once. `url` is where the post can be read.
    `reply_to`, `quote_of` and `repost_of` are the ids of the posts that it answers, quotes and passes on.
    `links` are the addresses that it links to.
    """

    id: str
    text: str
    time: datetime | None = None
    author: str = ""
    stream: str = ""
    identity: str = ""
    url: str = ""
    reply_to: str = ""
    quote_of: str = ""
    repost_of: str = ""
    links: tuple[str, ...] = ()
