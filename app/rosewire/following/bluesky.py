"""Follows Bluesky's Jetstream, which sends every public post over a WebSocket and needs no account."""

import logging
import re
from collections.abc import Generator, Iterable
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from rosewire.following.languages import Languages
from rosewire.following.sockets import SocketFollower
from rosewire.readers.live import until_closed
from rosewire_shared.durations import DAY_MS
from rosewire_shared.messages.feed import Feed
from rosewire_shared.records.bluesky import BLUESKY_POSTS
from rosewire_shared.records.statuses import inner

V1_PATH, V2_PATH = "/subscribe", "/xrpc/network.bsky.jetstream.subscribeEvents"
PUBLIC_URLS = (
    f"wss://jetstream.us-west.bsky.network{V2_PATH}",
    f"wss://jetstream2.us-east.bsky.network{V1_PATH}",
)
# Jetstream advises going back a few seconds on reconnecting, so as to leave no gap.
REWIND_US = 5_000_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# A post's key is the microsecond of its making and ten more bits, in base 32 with these digits.
_KEY_DIGITS = "234567abcdefghijklmnopqrstuvwxyz"
_TIMED_KEY = re.compile(f"[{_KEY_DIGITS}]{{13}}")
_USUAL_DIGITS = str.maketrans(_KEY_DIGITS, "0123456789abcdefghijklmnopqrstuv")

_log = logging.getLogger(__name__)


def follow_bluesky(url: str | None = None, languages: Iterable[str] = ()) -> Generator[Feed, None, None]:
    """Yields posts as they are made, and an empty feed for each quiet second. Close it to disconnect.

    The path of `url` chooses the protocol. With none, version 2 is tried and then version 1. A post's id is its
    at:// address. `Feed.deletions` has deleted posts and closed accounts, in any language. It reconnects from a
    little before the last event, so a few posts come twice, which the stages drop.
    """
    return until_closed(
        _Jetstream(_with_paths(url) if url else list(PUBLIC_URLS), Languages(languages)).feeds
    )


def _with_paths(url: str) -> list[str]:
    bare = re.fullmatch(r"(wss?://[^/?]+)/?(\?.*)?", url)
    return [f"{bare[1]}{path}{bare[2] or ''}" for path in (V2_PATH, V1_PATH)] if bare else [url]


class _Jetstream(SocketFollower):
    service = "Jetstream"

    def __init__(self, urls: list[str], languages: Languages) -> None:
        super().__init__(urls)
        self._languages = languages
        self._latest_us = 0

    def address(self, url: str) -> str:
        parts = urlsplit(url)
        # Neither filter keeps back the news of accounts, which `kinds=commit` would.
        query: dict[str, Any] = {
            "collections" if "/xrpc/" in parts.path else "wantedCollections": BLUESKY_POSTS
        }
        if self._latest_us:
            # Both versions take a time. A sequence number would hold only on the machine that gave it.
            query["cursor"] = self._latest_us - REWIND_US
        kept = [(name, value) for name, value in parse_qsl(parts.query) if name not in query]
        return parts._replace(query=urlencode([*kept, *query.items()])).geturl()

    def records_in(self, message: Any) -> list[Any]:
        event = message.get("payload", message)
        if event.get("$type", "").endswith(("error", "#info")):
            said = f"{event.get('error') or event.get('name')}: {event.get('message', '')}"
            _log.warning("Jetstream says %s", self.shown(said))
            return []
        if "time_us" in event:
            time_us, commit = int(event["time_us"]), event.get("commit", {})
        else:
            witnessed = datetime.fromisoformat(event.get("witnessedAt") or event["time"])
            time_us, commit = (witnessed - _EPOCH) // timedelta(microseconds=1), event
        self._latest_us = max(self._latest_us, time_us)
        is_wanted = commit.get("operation") != "create" or (
            self._languages.include(inner(commit, "record", "langs")) and not _is_old(commit["rkey"], time_us)
        )
        return [message] if is_wanted and "did" in event else []


def _is_old(key: str, sent_us: int) -> bool:
    """Tells an old post by its key. When version 2 repairs an account, it sends all its posts again as if new."""
    if not _TIMED_KEY.fullmatch(key):
        return False
    return int(key.translate(_USUAL_DIGITS), 32) >> 10 < sent_us - 1000 * DAY_MS
