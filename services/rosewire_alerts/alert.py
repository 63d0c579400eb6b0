"""One alert, and the request that tells a webhook of it."""

import hashlib
import hmac
import html
import json
import re
from copy import deepcopy
from dataclasses import dataclass, field
from urllib.parse import urlencode

from rosewire_alerts.rules import Subject
from rosewire_shared.messages.categories import category_of, with_named_category
from rosewire_shared.messages.figure_labels import named_figures, plain_number
from rosewire_shared.messages.place_labels import place_fields, place_label
from rosewire_shared.messages.quotations import quoted_posts
from rosewire_shared.runtime.kafka.records import Record
from rosewire_shared.settings.alerts import Webhook
from rosewire_shared.v1.event_pb2 import Event, Place

FORMAT_VERSION = 1
# Of each post. Waiting alerts are held in memory, and chat messages are short.
_MAX_CHARACTERS = 1000
_SLACK_KEYWORDS = 8
# Line breaks, other controls and the marks that reorder text, with which a post could pose as the alert.
_CONTROLS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
# Slack needs the first three. Chats that take its format also act on a bare @channel and on [text](link).
_SLACK_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@\u200b", "]": "]\u200b"})


@dataclass(frozen=True)
class Alert:
    key: str
    rule: str
    subject: Subject
    record: Record
    story: str = ""  # The lead of its event's story, as far as that was known when it was decided on.
    place: Place | None = None
    link: str | None = None
    # A development's event, which is filled in just before the request, if it is found.
    background: Event = field(default_factory=Event)

    @property
    def event(self) -> Event:
        return self.subject if isinstance(self.subject, Event) else self.background


def link_to(page_url: str | None, event_id: str) -> str | None:
    return page_url and f"{page_url}#/event?{urlencode({'id': event_id})}"


def kind_of(subject: Subject) -> str:
    return "event" if isinstance(subject, Event) else "development"


def event_id_of(subject: Subject) -> str:
    return subject.id if isinstance(subject, Event) else subject.event_id


def idempotency_key(prefix: str, rule: str, subject: Subject) -> str:
    """Makes the key that all versions of an event share. Ids alone would recur if the topics were made anew."""
    return _key(prefix, rule, kind_of(subject), subject.id, subject.detect_time.ToMilliseconds())


def event_key(prefix: str, rule: str, event_id: str, detect_ms: int) -> str:
    """Makes the same key for an event whose record is not at hand."""
    return _key(prefix, rule, "event", event_id, detect_ms)


def _key(*identity: str | int) -> str:
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


def abridged(subject: Subject) -> Subject:
    short = deepcopy(subject)
    if isinstance(short, Event):
        del short.words[:], short.embedding[:], short.tree[:]
    for post in quoted_posts(short):
        if len(post.text) > _MAX_CHARACTERS:
            post.text = post.text[: _MAX_CHARACTERS - 1] + "…"
    return type(short).FromString(short.SerializeToString())  # Protobuf frees memory by whole messages.


def request_for(alert: Alert, webhook: Webhook, now_s: int) -> tuple[bytes, dict[str, str]]:
    """Builds the body and headers. The signature covers the time, so a receiver can refuse an old copy."""
    content = _for_slack(alert) if webhook.format == "slack" else _in_full(alert)
    body = json.dumps(content, ensure_ascii=False).encode()
    headers = {"Content-Type": "application/json; charset=utf-8", "Idempotency-Key": alert.key}
    if webhook.secret:
        signed = hmac.new(webhook.secret.get_secret_value().encode(), b"%d.%b" % (now_s, body), "sha256")
        headers |= {"Rosewire-Timestamp": str(now_s), "Rosewire-Signature": f"v1={signed.hexdigest()}"}
    return body, headers


def _in_full(alert: Alert) -> dict[str, object]:
    return {
        "version": FORMAT_VERSION,
        "id": alert.key,
        "rule": alert.rule,
        "story": alert.story,
        "headline": alert.event.title or None,
        "category": category_of(alert.subject),
        "place": alert.place and place_fields(alert.place),
        "figures": {
            kind: {"value": plain_number(figure.value), "sources": figure.sources}
            for kind, figure in named_figures(alert.event).items()
        },
        "link": alert.link,
        kind_of(alert.subject): with_named_category(alert.subject),
    }


def _for_slack(alert: Alert) -> dict[str, object]:
    subject, category = alert.subject, category_of(alert.subject)
    if isinstance(subject, Event):
        heading = f"event {subject.id} ({category}), {_counted(subject.size, 'post')}"
        text, keywords = subject.title, [keyword.word for keyword in subject.keywords]
    else:
        heading = f"development in event {subject.event_id} ({category}), {_counted(subject.support, 'post')}"
        text, keywords = subject.post.text, subject.keywords[:]
    place = f", {place_label(alert.place)}" if alert.place else ""
    story = f", part of story {alert.story}" if alert.story not in ("", event_id_of(subject)) else ""
    lines = [
        f"{alert.rule}: {heading} in {subject.stream}{place}{story}",
        f"“{text}”",
        f"On: “{alert.background.title}”" if alert.background.title else "",
        _figures_line(alert.event),
        ", ".join(keywords[:_SLACK_KEYWORDS]),
    ]
    inert = [_CONTROLS.sub(" ", line).translate(_SLACK_ESCAPES) for line in lines]
    return {
        "text": "\n".join(filter(None, [*inert, alert.link and html.escape(alert.link, quote=False)])),
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _figures_line(event: Event) -> str:
    return ", ".join(
        f"{kind.capitalize()}: {plain_number(round(figure.value, 2)):,} ({_counted(figure.sources, 'source')})"
        for kind, figure in named_figures(event).items()
    )


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
