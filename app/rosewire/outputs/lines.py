"""A line of text for each change, as `watch` and a live `detect` print them."""

import re

from rosewire_shared.messages.categories import CATEGORIES, category_of
from rosewire_shared.messages.place_labels import place_label
from rosewire_shared.v1.event_pb2 import Development, Event

# Control characters, and those that reverse the text around them.
UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_SHOWN_CHARACTERS = 160
_CATEGORY_WIDTH = max(map(len, CATEGORIES))


def text_line(change: Event | Development) -> str:
    if isinstance(change, Event):
        moment, kind, event_id = change.update_time, Event.Status.Name(change.status).lower(), change.id
        text = f"into {change.merged_into}" if change.merged_into else _described(change)
    else:
        moment, kind, event_id, text = change.detect_time, "development", change.event_id, change.post.text
    shown = text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
    heading = f"{moment.ToJsonString()}  {change.stream}  {event_id}  {kind:<11}"
    return UNSAFE.sub(" ", f"{heading}  {category_of(change):<{_CATEGORY_WIDTH}}  {shown}")


def _described(event: Event) -> str:
    place = f" in {place_label(event.place)}" if event.HasField("place") else ""
    story = f", part of story {event.story}" if event.story not in ("", event.id) else ""
    words = ", ".join(keyword.word for keyword in event.keywords[:5])
    return f"{event.size:,} posts{place}{story} [{words}] {event.title}"
