"""A post's references: its url, the ids of the posts that it answers, quotes and passes on, and its links.

Within a process they are one text, which is empty for a post that has none. It has a line for each of the five,
with spaces between the links, and no empty lines at the end. Messages have a field or a column for each.

>>> pack("", "7", "", "", "")
'\\n7'
>>> unpack(pack("https://a.example/8", "7", "", "", "https://b.example https://c.example"))
References(url='https://a.example/8', reply_to='7', quote_of='', repost_of='', links=('https://b.example', 'https://c.example'))
"""

from collections.abc import MutableSequence, Sequence
from itertools import repeat, zip_longest
from typing import NamedTuple

from rosewire_shared.v1.post_pb2 import Post, Posts


class References(NamedTuple):
    url: str = ""
    reply_to: str = ""
    quote_of: str = ""
    repost_of: str = ""
    links: tuple[str, ...] = ()


def pack(url: str, reply_to: str, quote_of: str, repost_of: str, links: str) -> str:
    """Packs values that have passed the checks in `records.references`, and so have no line breaks."""
    return f"{url}\n{reply_to}\n{quote_of}\n{repost_of}\n{links}".rstrip("\n")


def pack_columns(columns: Sequence[Sequence[str]], count: int) -> list[str]:
    """Packs the five columns of `count` posts. A column that no post has a value in may be empty."""
    if not any(columns[1:]):
        return list(columns[0]) or [""] * count
    return list(map(pack, *(column or repeat("") for column in columns)))


def unpack(packed: str) -> References:
    url, reply_to, quote_of, repost_of, links, *_ = f"{packed}\n\n\n\n".split("\n")
    return References(url, reply_to, quote_of, repost_of, tuple(links.split()))


def parent_in(packed: str) -> str:
    """Gives the id of the post that this one answers or, failing that, quotes."""
    _, reply_to, quote_of, _ = f"{packed}\n\n\n".split("\n", 3)
    return reply_to or quote_of


def linked_in(packed: str) -> tuple[str, ...]:
    """Gives the ids that a post refers to, and then its links."""
    _, reply_to, quote_of, repost_of, links = unpack(packed)
    return (*filter(None, (reply_to, quote_of, repost_of)), *links)


def set_references(post: Post, packed: str) -> None:
    """Replaces the post's five fields."""
    post.url, post.reply_to, post.quote_of, post.repost_of, post.links[:] = unpack(packed)


def _columns_of(posts: Posts) -> tuple[MutableSequence[str], ...]:
    return posts.urls, posts.replies_to, posts.quotes_of, posts.reposts_of, posts.links


def has_references(posts: Posts) -> bool:
    return any(_columns_of(posts))


def read_references(posts: Posts) -> list[str]:
    """Gives the packed references of each post."""
    if not has_references(posts):
        return [""] * len(posts.ids)
    return pack_columns([column[:] for column in _columns_of(posts)], len(posts.ids))


def write_references(posts: Posts, packed: Sequence[str]) -> None:
    """Fills the message's five empty columns, but for those that no post has a value in."""
    if not any(packed):
        return
    values = zip_longest(*[each.split("\n") for each in packed], fillvalue="")
    for column, own in zip(_columns_of(posts), values, strict=False):
        if any(own):
            column.extend(own)


def blank_references(posts: Posts, places: Sequence[int]) -> None:
    """Takes their references from the posts at these places."""
    for column in filter(None, _columns_of(posts)):
        for place in places:
            column[place] = ""
        if not any(column):
            del column[:]


def pad_references(posts: Posts, like: Posts) -> None:
    """Gives the message, with blank values, each column that it leaves out and `like` has."""
    for column, other in zip(_columns_of(posts), _columns_of(like), strict=True):
        if other and len(column) < len(posts.ids):
            column.extend([""] * (len(posts.ids) - len(column)))
