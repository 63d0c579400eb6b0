"""Follows a WebSocket of JSON messages, and reconnects whenever it breaks."""

import logging
import random
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from rosewire.errors import UserError
from rosewire.following.fetching import USER_AGENT, asked_wait_s
from rosewire.readers.intake import Intake
from rosewire.readers.live import QUIET_SECONDS
from rosewire_shared.messages.feed import Feed
from rosewire_shared.records.json_text import decode_json
from rosewire_shared.records.reader import RecordReader

FIRST_RETRY_SECONDS = 0.5
LONGEST_RETRY_SECONDS = 30.0
# A connection that has lasted this long was sound, so the wait after it is the shortest again.
_SOUND_SECONDS = 10.0
_MAX_MESSAGE_BYTES = 16 << 20
_BATCH_MESSAGES = 500
_SHOWN_CHARACTERS = 200

_log = logging.getLogger(__name__)


class SocketFollower(ABC):
    """Raises UserError if the first connection fails. After that it reconnects for ever, with growing waits."""

    service: str

    def __init__(self, urls: list[str], headers: dict[str, str] | None = None) -> None:
        """The first of `urls` that answers is kept to."""
        self._urls, self._headers = urls, headers
        self._reader, self._intake = RecordReader(), Intake()

    @abstractmethod
    def address(self, url: str) -> str:
        """Gives what to ask of the server now. It is called for each connection."""

    @abstractmethod
    def records_in(self, message: Any) -> list[Any]:
        """Gives what a `RecordReader` should see of a message. A malformed one may raise any error of its parts."""

    def check_refusal(self, status: int) -> None:  # noqa: B027
        """Raises UserError if this answer to a connection shows that trying again is useless."""

    def shown(self, said: object) -> str:
        """Makes what a server said fit for one line of a terminal."""
        return repr(str(said)[:_SHOWN_CHARACTERS])

    def feeds(self, stopped: threading.Event) -> Iterator[Feed]:
        has_connected, wait_s = False, 0.0
        while not stopped.is_set():
            url, opened_s = self._urls[0], None
            try:
                with connect(
                    self.address(url),
                    additional_headers=self._headers,
                    user_agent_header=USER_AGENT,
                    max_size=_MAX_MESSAGE_BYTES,
                    close_timeout=1,
                ) as connection:
                    has_connected, opened_s = True, time.monotonic()
                    yield from self._receive(connection, stopped)
            except UserError:
                raise
            except (OSError, ValueError, WebSocketException) as error:
                reason, asked_s = self._explain(error)
                if not has_connected:
                    self._urls = self._urls[1:]
                    if not self._urls:
                        raise UserError(f"cannot follow {self.service} at {url}: {reason}") from None
                    _log.warning(
                        "Cannot follow %s at %s (%s); trying %s", self.service, url, reason, self._urls[0]
                    )
                    continue
                was_sound = opened_s is not None and time.monotonic() - opened_s >= _SOUND_SECONDS
                wait_s = min(max(0 if was_sound else 2 * wait_s, FIRST_RETRY_SECONDS), LONGEST_RETRY_SECONDS)
                # A server that restarts should not have all its clients back at once.
                pause_s = max(wait_s * random.uniform(1, 1.25), asked_s)
                _log.warning("Lost %s (%s); reconnecting in %.1f s", self.service, reason, pause_s)
                stopped.wait(pause_s)

    def _explain(self, error: Exception) -> tuple[str, float]:
        """Gives what went wrong, and how long the server asks to be left alone."""
        if not isinstance(error, InvalidStatus):
            return self.shown(error), 0
        response = error.response
        self.check_refusal(response.status_code)
        said = bytes(response.body or b"").decode(errors="replace").strip()
        asked = response.headers.get_all("Retry-After")
        return self.shown(f"HTTP {response.status_code} {said}".strip()), asked_wait_s(
            asked[0]
        ) if asked else 0

    def _receive(self, connection: ClientConnection, stopped: threading.Event) -> Iterator[Feed]:
        while not stopped.is_set():
            messages: list[bytes] = []
            try:
                while len(messages) < _BATCH_MESSAGES:
                    messages.append(connection.recv(0 if messages else QUIET_SECONDS, decode=False))
            except TimeoutError:
                pass
            except WebSocketException:
                yield self._read(messages)
                raise
            yield self._read(messages)

    def _read(self, messages: list[bytes]) -> Feed:
        records = []
        for message in messages:
            try:
                records += self.records_in(decode_json(message))
            except UserError:
                raise
            except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
                _log.warning("Skipped a message that is not as %s documents it", self.service)
        return self._intake.spread(self._reader.read(records).feed)
