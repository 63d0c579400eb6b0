"""Finds the posts and notices in what Twitter, Weibo, Mastodon and Bluesky send.

HTML entities stay as they are, for the tokenizer resolves them in every post.
"""

from typing import Any

from rosewire_shared.records.mastodon import mastodon_items
from rosewire_shared.records.sites import Site
from rosewire_shared.records.statuses import JsonObject, Notice, PlatformItem, PlatformStatus, inner
from rosewire_shared.records.twitter import TWITTER_KEYS, twitter_items

BLUESKY_POSTS = "app.bsky.feed.post"
# A record with none of these, and no profile of its author, needs nothing from this module.
PLATFORM_KEYS = frozenset({"time_us", "reblog", "spoiler_text", "indexedAt"} | TWITTER_KEYS)
_UNQUOTABLE_LABELS = {"porn", "sexual", "nudity", "graphic-media", "gore", "!hide", "!no-unauthenticated"}
# An account in these states has trouble with its server, and has withdrawn nothing.
_PASSING_STATES = ("desynchronized", "throttled")


def platform_items(record: JsonObject) -> list[PlatformItem] | None:
    """Returns a record's posts and notices: none for a like or a private post, and None if it is no platform's."""
    try:
        if "time_us" in record and "did" in record:
            return _jetstream_event(record)
        if "account" in record and ("reblog" in record or "spoiler_text" in record):
            return mastodon_items(record)
        if "indexedAt" in record:
            return [_bluesky_view(record)]
        return twitter_items(record)
    except (AttributeError, KeyError, TypeError):
        return None  # Only a key's name was alike.


def _jetstream_event(event: JsonObject) -> list[PlatformItem]:
    if account := event.get("account"):
        is_gone = account["active"] is False and account.get("status") not in _PASSING_STATES
        return [Notice(event["did"], is_account=True)] if is_gone else []
    commit = event.get("commit")
    if not commit or commit["collection"] != BLUESKY_POSTS:
        return []
    uri = f"at://{event['did']}/{BLUESKY_POSTS}/{commit['rkey']}"
    if commit["operation"] != "create":  # It was deleted, or its wording was replaced.
        return [Notice(uri)]
    post = commit["record"]
    text = post["text"] or post.get("embed", {}).get("external", {}).get("title")  # A bare link has its card.
    # The relay's clock, since `createdAt` is whatever the author's program says.
    status = PlatformStatus(
        text,
        event["time_us"] // 1000,
        uri,
        event["did"],
        event,
        references=_bluesky_references(post),
        site=Site.BLUESKY,
    )
    return [status._replace(is_quotable=_is_quotable(post)) if "labels" in post else status]


def _bluesky_view(view: JsonObject) -> PlatformStatus:
    post, author = view["record"], view["author"]
    fields = post["text"], view["indexedAt"], view["uri"], author["handle"], view
    return PlatformStatus(
        *fields,
        account=author.get("did"),
        is_quotable=_is_quotable(post, view, author),
        references=_bluesky_references(post),
        site=Site.BLUESKY,
    )


def _bluesky_references(post: JsonObject) -> tuple[Any, ...]:
    """Gives all but the url, which follows from the post's id."""
    reply_to = inner(post["reply"], "parent", "uri") if "reply" in post else None
    quote_of, links = None, []
    if embed := post.get("embed"):
        # A quote that has pictures or a card lies one level deeper. A list or a feed is embedded like a post.
        quoted = inner(embed, "record", "uri") or inner(embed, "record", "record", "uri")
        quote_of = quoted if f"/{BLUESKY_POSTS}/" in str(quoted) else None
        links.append(inner(embed, "external") or inner(embed, "media", "external"))
    if isinstance(facets := post.get("facets"), list):
        for features in (inner(facet, "features") for facet in facets):
            links += features if isinstance(features, list) else ()
    return None, reply_to, quote_of, None, links or None


def _is_quotable(*labelled: JsonObject) -> bool:
    """Tells whether no label forbids quoting. A post has its labels under `values`; a view has a plain list."""
    lists = (each.get("labels") or () for each in labelled)
    return not any(
        label.get("val") in _UNQUOTABLE_LABELS and not label.get("neg")
        for labels in lists
        for label in (labels.get("values") or () if isinstance(labels, dict) else labels)
    )
