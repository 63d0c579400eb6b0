"""Checks a post's url, the ids that it refers to and its links. A bad value is dropped, and its post is kept."""

import re
from collections.abc import Sequence
from typing import Any

from rosewire_shared.messages.feed import MAX_NAME_CHARACTERS
from rosewire_shared.messages.references import pack, pack_columns
from rosewire_shared.records.values import strings
from rosewire_shared.v1.post_pb2 import Post

MAX_URL_CHARACTERS = 1000
MAX_LINKS = 8

_URL = re.compile(r"(?i:https?)://[^\s\x00-\x1f/?#][^\s\x00-\x1f]*")


def checked_url(url: str) -> str:
    return url if len(url) <= MAX_URL_CHARACTERS and _URL.fullmatch(url) else ""


def checked_id(post_id: str) -> str:
    return post_id if len(post_id) <= MAX_NAME_CHARACTERS and "\n" not in post_id else ""


def checked_links(links: Sequence[str]) -> str:
    return " ".join(list(dict.fromkeys(filter(checked_url, links)))[:MAX_LINKS])


def references_of(post: Post) -> str:
    """Gives the packed references of a message that came from outside."""
    url, ids, links = post.url, (post.reply_to, post.quote_of, post.repost_of), post.links
    if not (url or any(ids) or links):
        return ""
    reply_to, quote_of, repost_of = map(checked_id, ids)
    return pack(checked_url(url), reply_to, quote_of, repost_of, checked_links(links))


def references_in(columns: Sequence[Sequence[Any]], count: int) -> list[str]:
    urls, *ids, links = columns
    return pack_columns(
        [
            list(map(checked_url, strings(urls))),
            *(list(map(checked_id, strings(column))) for column in ids),
            [checked_links(strings(each)) if isinstance(each, list | tuple) else "" for each in links],
        ],
        count,
    )
