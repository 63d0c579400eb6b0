"""Reads the JSON that Telegram Desktop exports."""

from typing import Any

from rosewire_shared.records.statuses import JsonObject, PlatformItem, PlatformStatus

TELEGRAM_KEYS = {"date_unixtime", "text_entities", "from_id"}
_PUBLIC_CHATS = ("public_channel", "public_supergroup")


def telegram_items(record: JsonObject) -> list[PlatformItem] | None:
    """Returns the posts of a message or of a whole account's export, or None if the record is neither."""
    if "date" in record and ("date_unixtime" in record or record.get("type") in ("message", "service")):
        return _message_items(record, "")
    if "chats" not in record:
        return None
    # An account's export has its private chats too, and each chat numbers its messages from 1.
    chats = [*record["chats"]["list"], *record.get("left_chats", {}).get("list", ())]
    return [
        item
        for chat in chats
        if chat["type"] in _PUBLIC_CHATS
        for message in chat["messages"]
        for item in _message_items(message, f"{chat['id']}/")
    ]


def _message_items(message: JsonObject, id_prefix: str) -> list[PlatformItem]:
    """A bare picture, or a note that somebody has joined, is no post."""
    text, links = message.get("text"), None
    if isinstance(text, list):
        links = [_link(part) for part in text if isinstance(part, dict)]
        text = "".join(part if isinstance(part, str) else part["text"] for part in text)
    if not text or message.get("type") == "service":
        return []
    # `date` is by the clock of the computer that made the export. Older exports have nothing else.
    time = message.get("date_unixtime") or message["date"]
    parent = message.get("reply_to_message_id")
    references = None, parent and f"{id_prefix}{parent}", None, None, links
    fields = text, time, f"{id_prefix}{message['id']}", message.get("from") or message.get("from_id"), message
    return [PlatformStatus(*fields, references=references)]


def _link(part: JsonObject) -> Any:
    return part["text"] if part.get("type") == "link" else part.get("href")
