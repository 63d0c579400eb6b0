"""Chooses which column or key holds a post's text, time, id, author, stream and references."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rosewire_shared.records.options import ReadOptions, UnclearInputError
from rosewire_shared.records.sites import Site, site_of

# An earlier group wins over a later one. Names are written as `plain_name` leaves them.
_USUAL_NAMES = {
    "text": (
        "fulltext rawcontent",
        "text 微博正文 正文",
        "tweettext posttext tweetcontent postcontent originaltweet 微博内容 推文内容 博文内容",
        "content body message tweet post comment selftext 内容 文本 博文 推文 评论内容 文本内容",
        "tweets posts texts comments caption headline sentence review 评论 微博 消息",
        "description summary",
        "title 标题",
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
        "screenname userscreenname",
        "authorusername username handle 用户昵称 用户名 作者",
        "user authorname account nickname 昵称 博主 发布者 用户",
        "userid authorid uid 用户id",
        "name",
    ),
    "stream": ("stream",),
}
_REFERENCE_NAMES = {
    "url": ("permalink posturl tweeturl statusurl 微博链接 微博url", "url", "link 链接"),
    "reply_to": (
        "inreplytostatusidstr",
        "inreplytostatusid inreplytoid inreplytotweetid replytoid replytostatusid replytomessageid",
        "referencedtweetsrepliedtoid totweetid repliedtoid parenttweetid parenturi replyparent replyparenturi",
        "replyto inreplyto",
        "parentid",
    ),
    "quote_of": (
        "quoteof quotedstatusidstr",
        "quotedstatusid quotedid quoteid quotedtweetid referencedtweetsquotedid quoteduri quoteuri",
        "quoteurl",
    ),
    "repost_of": (
        "repostof retweetedstatusidstr",
        "retweetedstatusid retweetedid retweetedtweetid referencedtweetsretweetedid reblogofid 源微博id",
        "retweetid retweetstatusid",
    ),
    "links": (
        "expandedurls urlsexpandedurl expandedurl",
        "links outlinks",
        "urls entitiesurls",
        "entities 头条文章url",
    ),
}
_TITLE_NAMES = {"title": ("title headline 标题",)}
ROLES = tuple(_USUAL_NAMES)
_RANKS = {
    role: {name: rank for rank, group in enumerate(groups) for name in group.split()}
    for role, groups in (_USUAL_NAMES | _REFERENCE_NAMES | _TITLE_NAMES).items()
}
# A wrong choice of these would change the events, so a tie is the user's to break.
_NEVER_GUESSED = ("text", "time")
_DAY_NAMES = ("date", "日期", "发布日期")
_BLURB_NAMES = ("description", "summary")  # Such a text goes with a title.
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
    title: str | None  # It goes above the text.
    url: str | None
    reply_to: str | None
    quote_of: str | None
    repost_of: str | None
    links: str | None
    site: Site | None

    @property
    def references(self) -> tuple[str | None, ...]:
        return self.url, self.reply_to, self.quote_of, self.repost_of, self.links


class Guess(NamedTuple):
    """Holds the fields that a source's values point to. Each holds for the records that have it."""

    text: str | None = None
    time: str | None = None
    id: str | None = None
    day: str | None = None
    title: str | None = None
    passed_over: tuple[str, ...] = ()  # Columns that look like times, where none is taken.


@lru_cache(4096)
def plain_name(name: str) -> str:
    """Drops case, spaces, punctuation and notes in brackets, so "Created At (UTC)" is "createdat"."""
    return re.sub(r"\([^()]*\)|[^\w@]|_", "", unicodedata.normalize("NFKC", name)).casefold()


def likeness_to_header(names: Sequence[str], options: ReadOptions) -> tuple[bool, int, int]:
    """Returns whether one of these names the text, how many roles they name, and how surely the text."""
    plain = {plain_name(name) for name in names if len(name) <= _LONGEST_NAME}
    best = {}
    for role in ROLES:
        ranks, asked = _RANKS[role], getattr(options, f"{role}_field")
        known = ranks | {plain_name(asked): -1} if asked else ranks
        if found := [known[name] for name in plain if name in known]:
            best[role] = min(found)
    return "text" in best, len(best), -best.get("text", 0)


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:_LISTED_NAMES])
    return shown + (", ..." if len(names) > _LISTED_NAMES else "")


@lru_cache(256)
def choose_fields(names: tuple[str, ...], options: ReadOptions, guess: Guess | None = None) -> Fields:
    plain = _plain_names(names)
    guessed = {role: _find(getattr(guess, role), plain) for role in Guess._fields[:-1]} if guess else {}
    chosen: dict[str, str | None] = {}
    for role in ROLES:
        asked = getattr(options, f"{role}_field")
        chosen[role] = guessed.get(role) or _recognise(role, plain) if asked is None else _find(asked, plain)
    day = guessed.get("day") or next((name for name in plain if plain[name] in _DAY_NAMES), None)
    site = site_of(plain)
    title = guessed.get("title")
    if options.text_field is None and (
        site is Site.REDDIT or plain.get(chosen["text"] or "") in _BLURB_NAMES
    ):
        title = _recognise("title", plain)
    # A guessed time that needs no date of its own is whole.
    has_day = chosen["time"] not in (None, day) and bool(guessed.get("day") or not guessed.get("time"))
    return Fields(
        **chosen,
        day=day if has_day else None,
        original="源微博正文" if "源微博正文" in plain else None,
        title=title if title != chosen["text"] else None,
        **_recognise_references(plain, site, has_ids=chosen["id"] is not None),
        site=site,
    )


def best_named(role: str, names: tuple[str, ...]) -> list[str]:
    """Returns the names that are the most usual for a role. There can be none, or several."""
    return _best(role, _plain_names(names))


def find_asked(asked: str, names: tuple[str, ...]) -> list[str]:
    """Returns the name that an option means, if it is among these."""
    return [name] if (name := _find(asked, _plain_names(names))) in names else []


def _plain_names(names: tuple[str, ...]) -> dict[str, str]:
    return {name: plain_name(name) for name in names if isinstance(name, str)}


def _recognise_references(plain: dict[str, str], site: Site | None, has_ids: bool) -> dict[str, str | None]:
    # On Reddit `url` is what a post links to. So is `link`, wherever something else holds the post's own url.
    outward = next((name for name in plain if plain[name] == "url"), None) if site is Site.REDDIT else None
    # Beside no ids of the input's own, a `parent_id` would be mistaken for a row's number.
    usable = {
        name: each for name, each in plain.items() if name != outward and (has_ids or each != "parentid")
    }
    chosen = {role: _recognise(role, usable) for role in _REFERENCE_NAMES}
    spare = (name for name in plain if plain[name] == "link" and name != chosen["url"])
    return chosen | {"links": chosen["links"] or outward or next(spare, None)}


def _best(role: str, plain: dict[str, str]) -> list[str]:
    ranks = _RANKS[role]
    found = {name: ranks[spelling] for name, spelling in plain.items() if spelling in ranks}
    best_rank = min(found.values(), default=0)
    return [name for name, rank in found.items() if rank == best_rank]


def _recognise(role: str, plain: dict[str, str]) -> str | None:
    best = _best(role, plain)
    if len(best) > 1 and role in _NEVER_GUESSED:
        raise UnclearInputError(f"the {role} could be in {listed(best)}; choose with --{role}-field")
    return min(best, default=None)


def _find(asked: str | None, plain: dict[str, str]) -> str | None:
    if not asked:
        return None
    if asked in plain or ("." in asked and asked.partition(".")[0] in plain):
        return asked
    wanted = plain_name(asked)
    return next((name for name, spelling in plain.items() if spelling == wanted), None)
