"""The posts in what Twitter, Weibo, Mastodon and Bluesky send.

HTML entities stay as they are, for the tokenizer resolves them in every post.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

Record = Mapping[str, Any]

BLUESKY_POSTS = "app.bsky.feed.post"
_TWITTER_NOTICES = {"limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"}
_PAGE_KEYS = {"meta", "errors", "includes", "matching_rules", "__twarc"}
_TWITTER_KEYS = {"retweeted_status", "extended_tweet", "referenced_tweets", "note_tweet", "isLongText"}
# A record with none of these needs nothing from this module.
PLATFORM_KEYS = frozenset(
    {"time_us", "delete", "reblog", "spoiler_text", "indexedAt", "includes"}
    | _TWITTER_KEYS
    | _TWITTER_NOTICES
)
_LINE_BREAK = re.compile(r"<br\s*/?>|</(?:p|li|blockquote|h\d)>")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


class Status(NamedTuple):
    """A post as a platform gave it. The record is kept for fields that the user names."""

    text: Any
    time: Any
    id: Any
    author: Any
    record: Record


class Deletion(NamedTuple):
    id: str


def platform_items(record: Record) -> list[Status | Deletion] | None:
    """Empty for a like or a notice; None if the record is no platform's."""
    try:
        if "time_us" in record and "did" in record:
            return _jetstream_event(record)
        if "delete" in record and len(record) == 1:
            status = record["delete"]["status"]
            return [Deletion(str(status.get("id_str") or status["id"]))]
        if "data" in record and "includes" in record:
            return _twitter_page(record)
        if record and (record.keys() <= _PAGE_KEYS or record.keys() <= _TWITTER_NOTICES):
            return []
        if "referenced_tweets" in record or "note_tweet" in record:
            return [_tweet_v2(record, {}, {})]
        if not _TWITTER_KEYS.isdisjoint(record):
            return [_tweet_v1(record)]
        if "account" in record and ("reblog" in record or "spoiler_text" in record):
            return [_mastodon_status(record)]
        if "indexedAt" in record:
            author = record["author"]["handle"]
            return [Status(record["record"]["text"], record["indexedAt"], record["uri"], author, record)]
    except (AttributeError, KeyError, TypeError):
        pass  # Only a key's name was alike.
    return None


def without_tags(html: str) -> str:
    return _TAG.sub("", _LINE_BREAK.sub("\n", html)).strip()


def with_original(own: str, original: str, original_author: str | None) -> str:
    """A repost in full. Twitter's repeats the original and cuts it short; Weibo's adds a comment to it."""
    if mark := re.match(r"RT @\w+: ", own):
        return mark[0] + original
    return f"{own} //@{original_author}: {original}" if original_author else f"{own}\n{original}"


def _jetstream_event(event: Record) -> list[Status | Deletion]:
    commit = event.get("commit")
    if not commit or commit["collection"] != BLUESKY_POSTS:
        return []
    uri = f"at://{event['did']}/{BLUESKY_POSTS}/{commit['rkey']}"
    if commit["operation"] == "delete":
        return [Deletion(uri)]
    if commit["operation"] != "create":
        return []
    post = commit["record"]
    text = post["text"] or post.get("embed", {}).get("external", {}).get("title")  # A bare link has its card.
    # The relay's clock, since `createdAt` is whatever the author's program says.
    return [Status(text, event["time_us"] // 1000, uri, event["did"], event)]


def _tweet_v1(tweet: Record) -> Status:
    """Weibo's API copied this shape."""
    text = _whole_text_v1(tweet)
    if original := tweet.get("retweeted_status"):
        text = with_original(text, _whole_text_v1(original), (original.get("user") or {}).get("screen_name"))
    return Status(text, tweet["created_at"], tweet.get("id_str") or tweet.get("id"), tweet.get("user"), tweet)


def _whole_text_v1(tweet: Record) -> str:
    text: str = (
        (tweet.get("extended_tweet") or tweet).get("full_text")
        or (tweet.get("longText") or {}).get("longTextContent")
        or tweet.get("text_raw")
        or tweet["text"]
    )
    return without_tags(text) if "mid" in tweet else text


def _twitter_page(page: Record) -> list[Status | Deletion]:
    included = page.get("includes") or {}
    tweets = {tweet["id"]: tweet for tweet in included.get("tweets", ())}
    users = {user["id"]: user for user in included.get("users", ())}
    data = page["data"]
    return [_tweet_v2(tweet, tweets, users) for tweet in (data if isinstance(data, list) else [data])]


def _tweet_v2(tweet: Record, tweets: Record, users: Record) -> Status:
    text = (tweet.get("note_tweet") or tweet)["text"]
    for reference in tweet.get("referenced_tweets") or ():
        original = tweets.get(reference["id"], reference)
        if reference["type"] == "retweeted" and "text" in original:
            text = with_original(text, (original.get("note_tweet") or original)["text"], None)
    author_id = tweet.get("author_id", "")
    author = tweet.get("author") or users.get(author_id, author_id)
    return Status(text, tweet.get("created_at"), tweet["id"], author, tweet)


def _mastodon_status(status: Record) -> Status:
    shown = status.get("reblog") or status
    text = f"{shown.get('spoiler_text') or ''}\n{without_tags(shown['content'])}".strip()
    if shown is not status:
        text = f"RT @{shown['account']['acct']}: {text}"
    return Status(text, status["created_at"], status["id"], status["account"]["acct"], status)
