"""Reads the posts and compliance records of X, formerly Twitter. Weibo's API copied the shape of version 1."""

from typing import Any

from rosewire_shared.records.sites import NO_HANDLE, X_URL, Site
from rosewire_shared.records.statuses import (
    Edit,
    JsonObject,
    Notice,
    PlatformItem,
    PlatformStatus,
    inner,
    with_original,
    without_tags,
)
from rosewire_shared.records.x_web import as_v1, is_web_tweet

_POST_NOTICES = {"delete", "drop", "withheld", "status_withheld"}
_ACCOUNT_NOTICES = {"user_delete", "user_protect", "user_suspend", "user_withheld"}
_OTHER_NOTICES = {
    *("limit", "disconnect", "warning", "scrub_geo", "tweet_edit", "undrop"),
    *("user_undelete", "user_unprotect", "user_unsuspend", "user_profile_modification"),
}
_NOTICES = _POST_NOTICES | _ACCOUNT_NOTICES | _OTHER_NOTICES
_PAGE_KEYS = {"meta", "errors", "includes", "matching_rules", "__twarc"}
_V1_KEYS = {"retweeted_status", "extended_tweet", "isLongText", "edit_history"}
_V2_KEYS = {"referenced_tweets", "note_tweet", "edit_history_tweet_ids"}
TWITTER_KEYS = _NOTICES | _V1_KEYS | _V2_KEYS | {"includes", "legacy"}
_POST_KEYS = {"text", "full_text", "id", "id_str"}
_UNQUOTABLE = ("possibly_sensitive", "withheld", "withheld_in_countries", "withheld_copyright")


def twitter_items(record: JsonObject) -> list[PlatformItem] | None:
    """Returns a record's posts and notices, or None if it is not Twitter's."""
    if "legacy" in record and is_web_tweet(record):
        return [_tweet_v1(as_v1(record))]
    if "data" in record and "includes" in record:
        return _page(record)
    if not record.keys().isdisjoint(_V2_KEYS) or _has_profile(record, "author", "username"):
        return [_tweet_v2(record, {}, {})]
    if not record.keys().isdisjoint(_V1_KEYS) or _has_profile(record, "user", "screen_name"):
        return [_tweet_v1(record)]
    if record.get("action") == "delete" and "reason" in record and "text" not in record:
        # A batch job's results look the same for posts and for accounts.
        return [] if record["reason"] == "scrub_geo" else [Notice(record["id"]), Notice(record["id"], True)]
    if record and record.keys() <= _PAGE_KEYS:
        return []
    return _streamed_notice(record["data"] if isinstance(record.get("data"), dict) else record)


def has_profile(record: JsonObject) -> bool:
    """Tells whether an object describes the record's author, as in a tweet."""
    return _has_profile(record, "user", "screen_name") or _has_profile(record, "author", "username")


def _has_profile(record: JsonObject, key: str, handle: str) -> bool:
    profile = record.get(key)
    return isinstance(profile, dict) and handle in profile and "id" in record and "created_at" in record


def _streamed_notice(record: JsonObject) -> list[PlatformItem] | None:
    kind = next((key for key in record if key in _NOTICES and isinstance(record[key], dict)), None)
    if kind is None or record.keys() & _POST_KEYS:
        return None
    body = record[kind]
    if kind == "tweet_edit":
        return [Edit(list(body["edit_tweet_ids"]))]
    if kind in _OTHER_NOTICES or "favorite" in body:
        return []
    subject = body.get("user") or body.get("tweet") or body.get("status") or body
    return [Notice(_id_of(subject), kind in _ACCOUNT_NOTICES)]


def _id_of(subject: JsonObject) -> Any:
    return subject.get("id_str") or subject.get("id")


def _status(
    tweet: JsonObject,
    text: str,
    author: Any,
    account: Any,
    versions: Any,
    originals: list[JsonObject],
    references: tuple[Any, ...],
) -> PlatformStatus:
    """Makes a tweet's status. `versions` has the ids of all its edits, even those later than this one."""
    own, identity, earlier = _id_of(tweet), "", []
    if versions and isinstance(versions, list):
        ids = list(map(str, versions))
        identity, earlier = f"x:{ids[0]}", ids[: ids.index(str(own))] if str(own) in ids else []
    is_protected = isinstance(author, dict) and author.get("protected")
    is_quotable = not (is_protected or _is_marked(tweet) or any(map(_is_marked, originals)))
    edition = f"{len(earlier):04}" if earlier else ""
    fields = text, tweet.get("created_at"), own, author, tweet, identity, edition, earlier, account
    if "mid" in tweet or "isLongText" in tweet:
        return PlatformStatus(*fields, is_quotable, (None, *references), Site.WEIBO)
    handle = (author.get("screen_name") or author.get("username")) if isinstance(author, dict) else None
    url = X_URL.format(handle or NO_HANDLE, own) if own else None
    return PlatformStatus(*fields, is_quotable, (url, *references))


def _is_marked(tweet: JsonObject) -> bool:
    return any(map(tweet.get, _UNQUOTABLE))


def _tweet_v1(tweet: JsonObject) -> PlatformStatus:
    text, user = _whole_text_v1(tweet), tweet.get("user")
    if original := tweet.get("retweeted_status"):
        text = with_original(text, _whole_text_v1(original), (original.get("user") or {}).get("screen_name"))
    versions = (tweet.get("edit_history") or {}).get("edit_tweet_ids")
    account = _id_of(user) if isinstance(user, dict) and "mid" not in tweet else None
    references = (
        tweet.get("in_reply_to_status_id_str") or tweet.get("in_reply_to_status_id"),
        tweet.get("quoted_status_id_str") or tweet.get("quoted_status_id") or tweet.get("quoted_status"),
        _id_of(original) if original else None,
        (original and _links_v1(original)) or _links_v1(tweet),
    )
    return _status(tweet, text, user, account, versions, [original] if original else [], references)


def _links_v1(tweet: JsonObject) -> Any:
    return inner(tweet.get("extended_tweet") or tweet, "entities", "urls") or tweet.get("url_struct") or None


def _links_v2(tweet: JsonObject) -> Any:
    return inner(tweet.get("note_tweet"), "entities", "urls") or inner(tweet, "entities", "urls") or None


def _whole_text_v1(tweet: JsonObject) -> str:
    text: str = (
        (tweet.get("extended_tweet") or tweet).get("full_text")
        or (tweet.get("longText") or {}).get("longTextContent")
        or tweet.get("text_raw")
        or tweet["text"]
    )
    return without_tags(text) if "mid" in tweet else text


def _page(page: JsonObject) -> list[PlatformItem]:
    included = page.get("includes") or {}
    tweets = {tweet["id"]: tweet for tweet in included.get("tweets", ())}
    users = {user["id"]: user for user in included.get("users", ())}
    data = page["data"]
    return [_tweet_v2(tweet, tweets, users) for tweet in (data if isinstance(data, list) else [data])]


def _tweet_v2(tweet: JsonObject, tweets: JsonObject, users: JsonObject) -> PlatformStatus:
    text, originals = (tweet.get("note_tweet") or tweet)["text"], []
    referred = {}
    for reference in tweet.get("referenced_tweets") or ():
        original = tweets.get(reference["id"], reference)
        referred[reference["type"]] = reference["id"]
        if reference["type"] == "retweeted" and "text" in original:
            text = with_original(text, (original.get("note_tweet") or original)["text"], None)
            originals.append(original)
    account = tweet.get("author_id") or ""
    author = tweet.get("author") or users.get(account, account)
    links = (originals and _links_v2(originals[0])) or _links_v2(tweet)
    references = referred.get("replied_to"), referred.get("quoted"), referred.get("retweeted"), links
    return _status(tweet, text, author, account, tweet.get("edit_history_tweet_ids"), originals, references)
