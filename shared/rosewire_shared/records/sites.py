"""Tells from its columns which platform a table came from, and makes a post's url from its id."""

import re
from collections.abc import Mapping
from enum import Enum, auto

X_URL = "https://x.com/{}/status/{}"
NO_HANDLE = "i/web"  # X takes this in place of the author's handle.
_X_STATUS = re.compile(r"https?://(?:(?:www|mobile)\.)?(?:twitter|x)\.com/(?:i/web|\w+)/status(?:es)?/(\d+)")
_BLUESKY_URI = re.compile(r"at://([^/]+)/app\.bsky\.feed\.post/([^/]+)")
# Shorter numbers are more likely to be a data set's own than the platform's.
_LEAST_ID_DIGITS = 15
_WEIBO_NAMES = frozenset(["bid", "mblogid", "头条文章url"])
_X_NAMES = frozenset(
    [
        "idstr",
        "tweetid",
        "推文id",
        "inreplytostatusid",
        "inreplytotweetid",
        "totweetid",
        "referencedtweetsrepliedtoid",
    ]
)


class Site(Enum):
    X = auto()
    WEIBO = auto()
    BLUESKY = auto()
    REDDIT = auto()


def site_of(plain: Mapping[str, str]) -> Site | None:
    """Recognises a platform by the names of a record's fields, each given with its plain spelling."""
    names = set(plain.values())
    if not names.isdisjoint(_WEIBO_NAMES) or any(name.startswith(("weibo", "微博")) for name in names):
        return Site.WEIBO
    if "subreddit" in names or "selftext" in names:
        return Site.REDDIT
    if not names.isdisjoint(_X_NAMES) and "mid" not in names:  # Weibo's API copied some of X's names.
        return Site.X
    return Site.BLUESKY if "uri" in names else None


def url_on(site: Site | None, post_id: str, given: str) -> str:
    """Gives the url that a record has, made whole, or else the one that follows from the post's id."""
    if given:
        return f"https://www.reddit.com{given}" if given.startswith(("/r/", "/user/")) else given
    if site is Site.BLUESKY:
        uri = _BLUESKY_URI.fullmatch(post_id)
        return f"https://bsky.app/profile/{uri[1]}/post/{uri[2]}" if uri else ""
    if len(post_id) < _LEAST_ID_DIGITS or not post_id.isdecimal():
        return ""
    if site is Site.X:
        return X_URL.format(NO_HANDLE, post_id)
    return f"https://m.weibo.cn/detail/{post_id}" if site is Site.WEIBO else ""


def tweet_at(url: str) -> str | None:
    """Gives the id of the tweet that this address leads to, if it leads to one."""
    status = _X_STATUS.match(url)
    return status[1] if status else None
