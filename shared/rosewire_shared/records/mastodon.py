"""Reads Mastodon's statuses."""

import html
import re
from typing import Any

from rosewire_shared.records.statuses import JsonObject, PlatformItem, PlatformStatus, inner, without_tags

_NOT_PUBLIC = ("direct", "private", "limited")
_ADULT_WARNING = re.compile(r"(?i)nsfw|nsfl|18\+|\b(?:adult|lewd|porn|nud(?:e|ity)|sex|gore)")
# An anchor that is neither a mention nor a hashtag.
_LINK = re.compile(r'<a(?![^<>]*class="[^"<>]*(?:mention|hashtag))\s(?:[^<>]*?\s)?href="([^"<>]*)"')


def mastodon_items(status: JsonObject) -> list[PlatformItem]:
    """Returns the status as a post, unless it is private."""
    shown = status.get("reblog") or status
    if status.get("visibility") in _NOT_PUBLIC or shown.get("visibility") in _NOT_PUBLIC:
        return []
    warning = shown.get("spoiler_text") or ""
    text = f"{warning}\n{without_tags(shown['content'])}".strip()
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
