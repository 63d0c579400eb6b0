"""Follows the public stream of a Mastodon server, which needs the access token of an account there."""

import asyncio
import os
import re
import time
from collections.abc import Generator, Iterable
from datetime import datetime, timedelta
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

from rosewire.errors import UserError
from rosewire.following.fetching import FetchError, fetch, new_session
from rosewire.following.languages import Languages
from rosewire.following.sockets import SocketFollower
from rosewire.readers.live import until_closed
from rosewire_gateway.access import is_loopback
from rosewire_shared.messages.feed import Feed
from rosewire_shared.records.json_text import decode_json
from rosewire_shared.records.statuses import inner

TOKEN_VARIABLE = "ROSEWIRE_MASTODON_TOKEN"
_TOKEN = re.compile(r"[\w.~+/=-]{1,4096}", re.ASCII)
_SOCKET_SCHEMES = {"https": "wss", "wss": "wss", "http": "ws", "ws": "ws"}
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)


def read_token(file: Path | None) -> str:
    """Reads the token from the file or else the environment. As an argument, other users could see it."""
    try:
        token = file.read_text("utf-8-sig", "replace") if file else os.environ.get(TOKEN_VARIABLE, "")
    except OSError as error:  # The name is left out, in case the token itself was given for it.
        raise UserError(f"cannot read the file that --token-file names: {error.strerror}") from None
    if not _TOKEN.fullmatch(token.strip()):
        raise UserError(
            f"Mastodon needs an access token with the scope read:statuses. Put it, and nothing else, "
            f"in {TOKEN_VARIABLE} or in a file that --token-file names"
        )
    return token.strip()


def follow_mastodon(
    server: str, token: str, oldest: timedelta, languages: Iterable[str] = ()
) -> Generator[Feed, None, None]:
    """Yields public statuses as they come, and an empty feed for each quiet second. Close it to disconnect.

    `server` is a name or an address. An edit comes with its status's identity, so the tokenizer counts the two
    once. The stream also carries edits of statuses older than `oldest`, which only withdraw them.
    """
    given = _checked(server if "://" in server else f"https://{server}")
    streaming = given if given.scheme.startswith("ws") else asyncio.run(_streaming_server(given))
    url = f"{_SOCKET_SCHEMES[streaming.scheme]}://{streaming.netloc}/api/v1/streaming"
    return until_closed(_Mastodon(url, token, oldest, Languages(languages)).feeds)


def _checked(url: str) -> SplitResult:
    """Splits the address of a server, if the token can safely go there."""
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in _SOCKET_SCHEMES or not parts.hostname or "@" in parts.netloc:
        raise UserError(
            "a Mastodon server is given by its name, such as example.social, or its https:// address"
        )
    if (
        _SOCKET_SCHEMES[parts.scheme] == "ws"
        and parts.hostname != "localhost"
        and not is_loopback(parts.hostname)
    ):
        raise UserError(f"{parts.hostname!r} is not reached by https or wss, so the token is not sent")
    return parts


async def _streaming_server(server: SplitResult) -> SplitResult:
    """Asks where the streams are, since large servers keep them on another host. It needs no token."""
    try:
        async with new_session() as session:
            answer = await fetch(session, f"{server.scheme}://{server.netloc}/api/v2/instance")
    except FetchError as error:
        raise UserError(f"cannot follow Mastodon at {server.netloc}: {error}") from None
    try:
        named = inner(decode_json(answer.body), "configuration", "urls", "streaming")
    except ValueError:
        return server
    return _checked(named) if named and isinstance(named, str) else server


class _Mastodon(SocketFollower):
    service = "Mastodon"

    def __init__(self, url: str, token: str, oldest: timedelta, languages: Languages) -> None:
        # In the address, as Mastodon also allows, the token would end up in logs.
        super().__init__([url], {"Authorization": f"Bearer {token}"})
        self._token, self._oldest, self._languages = token, oldest, languages

    def address(self, url: str) -> str:
        return f"{url}?stream=public"

    def check_refusal(self, status: int) -> None:
        if status in _REFUSALS:
            raise UserError(
                f"Mastodon refuses the token (HTTP {status}). It must be that of an account on this server, "
                "with the scope read:statuses"
            )

    def shown(self, said: object) -> str:
        return super().shown(str(said).replace(self._token, "[token]"))

    def records_in(self, message: Any) -> list[Any]:
        if "error" in message:  # The socket stays open after a subscription that failed, and stays silent.
            self.check_refusal(message.get("status"))
            raise ConnectionError(message["error"])
        if message["event"] == "delete":
            return [message]
        if message["event"] not in ("update", "status.update"):
            return []
        status = decode_json(message["payload"].encode(errors="surrogatepass"))
        age_s = time.time() - datetime.fromisoformat(status["created_at"]).timestamp()
        if age_s <= self._oldest.total_seconds() and self._languages.include([status.get("language")]):
            return [message | {"payload": status}]
        # An earlier version may have been taken, and its wording is now replaced.
        return (
            [message | {"event": "delete", "payload": status["id"]}] if message["event"] != "update" else []
        )
