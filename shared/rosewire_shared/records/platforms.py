"""Finds the posts and notices in what Twitter, Weibo, Mastodon, Bluesky and Telegram send.

HTML entities stay as they are, for the tokenizer resolves them in every post.
"""

from rosewire_shared.records.bluesky import BLUESKY_POSTS, jetstream_v1_items, jetstream_v2_items, view_status
from rosewire_shared.records.mastodon import is_streamed, mastodon_items, streamed_items
from rosewire_shared.records.statuses import JsonObject, PlatformItem
from rosewire_shared.records.telegram import TELEGRAM_KEYS, telegram_items
from rosewire_shared.records.twitter import TWITTER_KEYS, twitter_items
from rosewire_shared.records.x_web import is_web_tweet

__all__ = ["BLUESKY_POSTS", "PLATFORM_KEYS", "platform_items"]

# A record with none of these, and no profile of its author, needs nothing from this module.
PLATFORM_KEYS = frozenset(
    {"time_us", "$type", "indexedAt", "reblog", "spoiler_text", "payload"} | TWITTER_KEYS | TELEGRAM_KEYS
)


def platform_items(record: JsonObject) -> list[PlatformItem] | None:
    """Returns a record's posts and notices: none for a like or a private post, and None if it is no platform's."""
    try:
        if "time_us" in record and "did" in record:
            return jetstream_v1_items(record)
        if "$type" in record and (items := jetstream_v2_items(record)) is not None:
            return items
        if "account" in record and ("reblog" in record or "spoiler_text" in record):
            return mastodon_items(record)
        if "event" in record and is_streamed(record):
            return streamed_items(record)
        if "source_platform" in record and is_web_tweet(record["data"]):  # Zeeschuimer's wrapper.
            return twitter_items(record["data"])
        if "indexedAt" in record:
            return [view_status(record)]
        if ("chats" in record or not TELEGRAM_KEYS.isdisjoint(record)) and (
            items := telegram_items(record)
        ) is not None:
            return items
        return twitter_items(record)
    except (AttributeError, KeyError, TypeError):
        return None  # Only a key's name was alike.
