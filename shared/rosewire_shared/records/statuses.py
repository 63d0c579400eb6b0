"""Defines what a platform's record holds: posts, delete notices and other names for them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rosewire_shared.records.sites import Site

JsonObject = Mapping[str, Any]

_LINE_BREAK = re.compile(r"<br\s*/?>|</(?:p|li|blockquote|h\d)>")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


class PlatformStatus(NamedTuple):
    """Holds a post as a platform gave it. The record is kept for fields that the user names."""

    text: Any
    time: Any
    id: Any
    author: Any
    record: JsonObject
    identity: str = ""  # The same for all its versions and copies.
    edition: str = ""  # Set on an edit, and greater on a later one.
    earlier_ids: Sequence[Any] = ()  # Of the versions that it replaces.
    account: Any = None  # What the platform's notices call its author.
    is_quotable: bool = True
    references: tuple[Any, ...] = (None,) * 5  # Its url, reply_to, quote_of, repost_of and links, as cells.
    site: Site | None = None  # Given where the site's rules for a table apply to this post too.


class Notice(NamedTuple):
    """Withdraws the post with this id or, with `is_account`, all posts of this author."""

    name: Any
    is_account: bool = False
    is_platforms: bool = True  # A platform knows nothing of streams, so its notices hold in all.


class Edit(NamedTuple):
    """Says that a post was edited, without its new text."""

    ids: Sequence[Any]  # Of its versions, the latest last.


PlatformItem = PlatformStatus | Notice | Edit


def inner(value: Any, *keys: str) -> Any:
    """Returns what lies under these nested keys, or None if anything on the way is no object."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def without_tags(html: str) -> str:
    return _TAG.sub("", _LINE_BREAK.sub("\n", html)).strip()


def with_original(own: str, original: str, original_author: str | None) -> str:
    """Returns a repost's whole text. Twitter's repeats the original and cuts it short; Weibo's adds a comment to it."""
    if mark := re.match(r"RT @\w+: ", own):
        return mark[0] + original
    return f"{own} //@{original_author}: {original}" if original_author else f"{own}\n{original}"
