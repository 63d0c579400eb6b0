"""Reads tweets as X's own web page receives them, which is what Zeeschuimer and other scrapers save."""

from typing import Any

from rosewire_shared.records.statuses import JsonObject, inner


def is_web_tweet(record: JsonObject) -> bool:
    return isinstance(legacy := record.get("legacy"), dict) and "full_text" in legacy


def as_v1(tweet: JsonObject) -> dict[str, Any]:
    """Gives the tweet in the shape of version 1, most of which it keeps under `legacy`."""
    legacy = tweet["legacy"]
    v1 = {**legacy, "id_str": tweet.get("rest_id") or legacy.get("id_str"), "user": _user(tweet)}
    if "note_tweet" in tweet and (note := inner(tweet, "note_tweet", "note_tweet_results", "result")):
        v1["extended_tweet"] = {"full_text": note.get("text"), "entities": note.get("entity_set")}
    if edits := tweet.get("edit_control"):
        v1["edit_history"] = edits.get("edit_control_initial") or edits
    if (found := legacy.get("retweeted_status_result")) and (original := found.get("result")):
        original = original.get("tweet", original)  # One that is shown with limits lies a level deeper.
        v1["retweeted_status"] = (
            as_v1({**original, "legacy": _alone(original)}) if is_web_tweet(original) else None
        )
    return v1


def _alone(original: JsonObject) -> dict[str, Any]:
    """Gives an original's fields without an original of its own, so that nesting has an end."""
    return {**original["legacy"], "retweeted_status_result": None}


def _user(tweet: JsonObject) -> Any:
    """Gives the author, whose handle has moved from `legacy` to `core` over the years."""
    if not (user := inner(tweet.get("core"), "user_results", "result")):
        return tweet.get("user")
    legacy = user.get("legacy", {})
    return {
        "id_str": user.get("rest_id"),
        "screen_name": legacy.get("screen_name") or inner(user, "core", "screen_name"),
        "protected": user.get("privacy", legacy).get("protected"),
    }
