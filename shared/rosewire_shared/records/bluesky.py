"""Reads Bluesky's posts, from either version of Jetstream and from the API's views."""

from typing import Any

from rosewire_shared.records.sites import Site
from rosewire_shared.records.statuses import JsonObject, Notice, PlatformItem, PlatformStatus, inner
from rosewire_shared.records.texts import joined

BLUESKY_POSTS = "app.bsky.feed.post"
_JETSTREAM_TYPES = "network.bsky.jetstream."
_UNQUOTABLE_LABELS = {"porn", "sexual", "nudity", "graphic-media", "gore", "!hide", "!no-unauthenticated"}
# An account in these states has trouble with its server, and has withdrawn nothing.
_PASSING_STATES = ("desynchronized", "throttled")


def jetstream_v1_items(event: JsonObject) -> list[PlatformItem]:
    return _event_items(event, event.get("commit"), event["time_us"] // 1000)


def jetstream_v2_items(frame: JsonObject) -> list[PlatformItem] | None:
    """Reads a frame, or an event that was saved without one. Returns None if it is not Jetstream's."""
    if frame["$type"] == "error" and "error" in frame:
        return []
    event = frame.get("payload", frame)
    if not event["$type"].startswith(_JETSTREAM_TYPES):
        return None
    return _event_items(event, event if "operation" in event else None, event.get("time"))


def _event_items(event: JsonObject, commit: JsonObject | None, time: Any) -> list[PlatformItem]:
    """`time` is the relay's, since `createdAt` is whatever the author's program says."""
    if account := event.get("account"):
        is_gone = account["active"] is False and account.get("status") not in _PASSING_STATES
        return [Notice(event["did"], is_account=True)] if is_gone else []
    if not commit or commit["collection"] != BLUESKY_POSTS:
        return []
    uri = f"at://{event['did']}/{BLUESKY_POSTS}/{commit['rkey']}"
    if commit["operation"] != "create":  # It was deleted, or its wording was replaced.
        return [Notice(uri)]
    post = commit["record"]
    status = PlatformStatus(
        _whole_text(post), time, uri, event["did"], event, references=_references(post), site=Site.BLUESKY
    )
    return [status._replace(is_quotable=_is_quotable(post)) if "labels" in post else status]


def view_status(view: JsonObject) -> PlatformStatus:
    post, author = view["record"], view["author"]
    fields = _whole_text(post), view["indexedAt"], view["uri"], author["handle"], view
    return PlatformStatus(
        *fields,
        account=author.get("did"),
        is_quotable=_is_quotable(post, view, author),
        references=_references(post),
        site=Site.BLUESKY,
    )


def _whole_text(post: JsonObject) -> Any:
    """Adds the title of a link card, and the alt text of pictures and videos.

    A card's description is left out, since many sites give all their pages the same one.
    """
    if not (embed := post.get("embed")):
        return post["text"]
    media = inner(embed, "media") or embed  # Beside a quote, they lie one level deeper.
    images = inner(media, "images")
    alts = [inner(each, "alt") for each in (images if isinstance(images, list) else [media])]
    return joined(post["text"], inner(media, "external", "title"), *alts)


def _references(post: JsonObject) -> tuple[Any, ...]:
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
