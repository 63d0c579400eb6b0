"""Chooses which column or key holds a post's text, time, id, author and stream."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rosewire_shared.records.options import ReadOptions, UnclearInputError

# An earlier group wins over a later one. Names are written as `plain_name` leaves them.
_USUAL_NAMES = {
    "text": (
        "fulltext rawcontent",
        "text 微博正文 正文",
        "tweettext posttext tweetcontent postcontent originaltweet 微博内容 推文内容 博文内容",
        "content body message tweet post comment selftext 内容 文本 博文 推文 评论内容 文本内容",
        "tweets posts texts comments caption headline sentence review 评论 微博 消息",
        "title description 标题",
    ),
    "time": (
        "createdat createdutc createdtime createtime tweetcreated tweetcreatedat 发布时间 发表时间 完整日期",
        "datetime timestamp timestampms",
        "time 时间",
        "created published publishedat publishtime postedat posted posttime tweettime 创建时间 评论时间",
        "date pubdate publishdate postdate tweetdate datecreated 日期 发布日期",
        "ts epoch",
    ),
    "id": ("idstr", "id", "tweetid postid statusid messageid weiboid 微博id 推文id", "mid 编号 uri"),
    "author": (
        "author",
        "screenname userscreenname authorusername username handle 用户昵称 用户名 作者",
        "user authorname account nickname 昵称 博主 发布者 用户",
        "userid authorid uid 用户id",
        "name",
    ),
    "stream": ("stream",),
}
ROLES = tuple(_USUAL_NAMES)
_RANKS = {
    role: {name: rank for rank, group in enumerate(groups) for name in group.split()}
    for role, groups in _USUAL_NAMES.items()
}
# A wrong choice of these would change the events, so a tie is the user's to break.
_NEVER_GUESSED = ("text", "time")
_WEIBO_NAMES = frozenset(["bid", "mblogid", "微博正文", "微博内容", "微博id", "头条文章url"])
_LISTED_NAMES = 30
_LONGEST_NAME = 200


class Fields(NamedTuple):
    text: str | None
    time: str | None
    id: str | None
    author: str | None
    stream: str | None
    day: str | None  # A date, for when `time` holds only the time of day.
    original: str | None  # The text that a repost comments on.
    url: str | None
    reply_to: str | None
    quote_of: str | None
    repost_of: str | None
    links: str | None
    is_weibo: bool


def plain_name(name: str) -> str:
    """Drops case, spaces, punctuation and notes in brackets, so "Created At (UTC)" is "createdat"."""
    return re.sub(r"\([^()]*\)|[^\w@]|_", "", unicodedata.normalize("NFKC", name)).casefold()


def likeness_to_header(names: Sequence[str], options: ReadOptions) -> tuple[bool, int, int]:
    """Returns whether one of these names the text, how many roles they name, and how surely the text."""
    plain = {plain_name(name) for name in names if len(name) <= _LONGEST_NAME}
    best = {}
    for role, ranks in _RANKS.items():
        asked = getattr(options, f"{role}_field")
        known = ranks | {plain_name(asked): -1} if asked else ranks
        if found := [known[name] for name in plain if name in known]:
            best[role] = min(found)
    return "text" in best, len(best), -best.get("text", 0)


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:_LISTED_NAMES])
    return shown + (", ..." if len(names) > _LISTED_NAMES else "")


@lru_cache(256)
def choose_fields(names: tuple[str, ...], options: ReadOptions) -> Fields:
    plain = {name: plain_name(name) for name in names if isinstance(name, str)}
    chosen: dict[str, str | None] = {}
    for role in _RANKS:
        asked = getattr(options, f"{role}_field")
        chosen[role] = _recognise(role, plain) if asked is None else _find(asked, plain)
    day = next((name for name in plain if plain[name] in ("date", "日期", "发布日期")), None)
    return Fields(
        **chosen,
        day=day if chosen["time"] not in (None, day) else None,
        original="源微博正文" if "源微博正文" in plain else None,
        **{
            name: name if name in plain else None
            for name in ("url", "reply_to", "quote_of", "repost_of", "links")
        },
        is_weibo=not _WEIBO_NAMES.isdisjoint(plain.values()),
    )


def _recognise(role: str, plain: dict[str, str]) -> str | None:
    ranks = _RANKS[role]
    found = {name: ranks[spelling] for name, spelling in plain.items() if spelling in ranks}
    best_rank = min(found.values(), default=0)
    best = [name for name, rank in found.items() if rank == best_rank]
    if len(best) > 1 and role in _NEVER_GUESSED:
        raise UnclearInputError(f"the {role} could be in {listed(best)}; choose with --{role}-field")
    return min(best, default=None)


def _find(asked: str, plain: dict[str, str]) -> str | None:
    if not asked:
        return None
    if asked in plain or ("." in asked and asked.partition(".")[0] in plain):
        return asked
    wanted = plain_name(asked)
    return next((name for name, spelling in plain.items() if spelling == wanted), None)
