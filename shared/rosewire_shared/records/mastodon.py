"""Reads Mastodon's statuses, and the messages of its streaming API."""

import html
import re
from typing import Any

from rosewire_shared.records.json_text import decode_json
from rosewire_shared.records.statuses import (
    JsonObject,
    Notice,
    PlatformItem,
    PlatformStatus,
    inner,
    without_tags,
)
from rosewire_shared.records.texts import joined

_STATUS_EVENTS = ("update", "status.update")
# The others are for one signed-in user, and can hold private messages.
STREAM_EVENTS = frozenset(
    {
        *(
            *_STATUS_EVENTS,
            "delete",
            "notification",
            "notifications_merged",
            "filters_changed",
            "conversation",
        ),
        *("announcement", "announcement.reaction", "announcement.delete", "encrypted_message"),
    }
)
_NOT_PUBLIC = ("direct", "private", "limited")
_ADULT_WARNING = re.compile(r"(?i)nsfw|nsfl|18\+|\b(?:adult|lewd|porn|nud(?:e|ity)|sex|gore)")
# An anchor that is neither a mention nor a hashtag.
_LINK = re.compile(r'<a(?![^<>]*class="[^"<>]*(?:mention|hashtag))\s(?:[^<>]*?\s)?href="([^"<>]*)"')


def is_streamed(record: JsonObject) -> bool:
    """Tells whether a record that has an `event` is a message of the streaming API."""
    if "text" in record:
        return False
    return isinstance(record.get("stream"), list) or (
        "payload" in record and record["event"] in STREAM_EVENTS
    )


def streamed_items(message: JsonObject) -> list[PlatformItem]:
    """Returns the new or edited status in a message, or its delete notice."""
    if message["event"] == "delete":
        return [Notice(message["payload"])]
    if message["event"] not in _STATUS_EVENTS:
        return []
    status = message["payload"]
    if isinstance(status, str):
        status = status.encode(errors="surrogatepass")
    return mastodon_items(decode_json(status) if isinstance(status, bytes) else status)


def mastodon_items(status: JsonObject) -> list[PlatformItem]:
    """Returns the status as a post, unless it is private."""
    shown = status.get("reblog") or status
    if status.get("visibility") in _NOT_PUBLIC or shown.get("visibility") in _NOT_PUBLIC:
        return []
    warning = shown.get("spoiler_text") or ""
    text = f"{warning}\n{without_tags(shown['content'])}".strip()
    if media := shown.get("media_attachments"):
        text = joined(text, *(inner(each, "description") for each in media))
    if shown is not status:
        text = f"RT @{shown['account']['acct']}: {text}"
    # Any content warning makes a status sensitive, even one such as "politics".
    is_adult = _ADULT_WARNING.search(warning) if warning else shown.get("sensitive")
    fields = text, status["created_at"], status["id"], status["account"]["acct"], status
    identity, edition = str(status.get("uri") or ""), str(shown.get("edited_at") or "")
    references = _references(status, shown)
    return [PlatformStatus(*fields, identity, edition, is_quotable=not is_adult, references=references)]


def _references(status: JsonObject, shown: JsonObject) -> tuple[Any, ...]:
    """A boost has no page of its own, so it has the url of the status that it shows."""
    links = list(map(html.unescape, _LINK.findall(shown["content"]))) if "href" in shown["content"] else []
    if not links and (card := shown.get("card")):
        links = [inner(card, "url")]
    quote_of = None
    if quote := shown.get("quote"):
        quote_of = inner(quote, "quoted_status", "id") or inner(quote, "quoted_status_id")
        own = inner(quote, "quoted_status", "url"), inner(quote, "quoted_status", "uri")
        links = [link for link in links if link not in own]
    url, repost_of = shown.get("url") or shown.get("uri"), None if shown is status else shown.get("id")
    return url, status.get("in_reply_to_id"), quote_of, repost_of, links or None
