"""Polls RSS and Atom feeds, each at its own pace, so that one that is slow or dead holds up no other."""

import asyncio
import logging
import re
import threading
from collections import defaultdict
from collections.abc import Generator
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import urlsplit

import aiohttp

from rosewire.errors import UserError
from rosewire.following.fetching import FetchError, asked_wait_s, fetch, new_session
from rosewire.readers.news_feeds import news_records
from rosewire_shared.records.options import UnclearInputError
from rosewire_shared.records.statuses import PlatformStatus

# The first documents are held back until no other has come for this long, so that their past can be sorted as one.
SETTLING_SECONDS = 10.0
_LOOK_SECONDS = 0.25
_LONGEST_RETRY_SECONDS = 6 * 3600.0
_REQUESTS, _REQUESTS_PER_HOST = 64, 4
_ACCEPT = "application/atom+xml, application/rss+xml, application/xml;q=0.9, text/xml;q=0.9, */*;q=0.1"
# What a response calls each validator, and what the next request does.
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}

_log = logging.getLogger(__name__)


class Document(NamedTuple):
    name: str  # Of its feed, for messages.
    items: list[PlatformStatus]


@dataclass
class _Source:
    url: str
    name: str
    validators: dict[str, str] = field(default_factory=dict)
    is_tried: bool = False
    is_alive: bool = False  # Whether it has ever given a document, or said when it will.
    problem: str = ""  # With the last request.
    asked_s: float = 0  # How long its server last asked to be left alone.
    is_gone: bool = False


def _name_of(url: str, number: int) -> str:
    """Leaves out the password and the query, which can hold a key."""
    parts = urlsplit(url)
    return f"feed {number} ({parts.netloc.rpartition('@')[2]}{parts.path})"


class Poller:
    def __init__(self, urls: list[str], every_s: float, stopped: threading.Event) -> None:
        self._sources = [_Source(url, _name_of(url, number)) for number, url in enumerate(urls, 1)]
        self._every_s, self._stopped = every_s, stopped
        self._arrived: list[Document] = []
        self._turns = asyncio.Semaphore(_REQUESTS)
        self._host_turns = defaultdict[str | None, asyncio.Semaphore](
            lambda: asyncio.Semaphore(_REQUESTS_PER_HOST)
        )

    def documents(self) -> Generator[list[Document], None, None]:
        """Yields the documents that have changed: at first those of all the feeds together, then as they come.

        Raises UserError if no feed can be read at the start, or once all are gone for good.
        """
        with asyncio.Runner() as runner:
            polling = runner.get_loop().create_task(self._poll_all())
            runner.run(self._first_round(polling))
            while not self._stopped.is_set():
                arrived, self._arrived = self._arrived, []
                yield arrived
                if polling.done():
                    polling.result()
                    raise UserError("all the feeds are gone")
                runner.run(asyncio.wait([polling], timeout=_LOOK_SECONDS))

    async def _first_round(self, polling: asyncio.Task[None]) -> None:
        quiet_s, heard = 0.0, 0
        while not (self._stopped.is_set() or polling.done() or all(each.is_tried for each in self._sources)):
            await asyncio.wait([polling], timeout=_LOOK_SECONDS)
            answered = sum(each.is_tried and not each.problem for each in self._sources)
            quiet_s, heard = quiet_s + _LOOK_SECONDS if answered == heard else 0, answered
            if heard and quiet_s >= SETTLING_SECONDS:
                return
        if all(each.is_tried and not each.is_alive for each in self._sources):
            raise UserError(f"no feed can be read; {self._sources[0].name}: {self._sources[0].problem}")

    async def _poll_all(self) -> None:
        async with new_session() as session:
            await asyncio.gather(*(self._poll(source, session) for source in self._sources))

    async def _poll(self, source: _Source, session: aiohttp.ClientSession) -> None:
        wait_s = self._every_s
        while not self._stopped.is_set():
            try:
                async with self._host_turns[urlsplit(source.url).hostname], self._turns:
                    await self._read(source, session)
                source.problem, wait_s = "", self._every_s
            except (FetchError, UnclearInputError) as error:
                if source.problem:
                    wait_s = max(min(2 * wait_s, _LONGEST_RETRY_SECONDS), self._every_s)
                source.problem = str(error)
            source.is_tried = True
            source.is_alive |= not source.problem or source.asked_s > 0
            pause_s = max(wait_s, source.asked_s)
            if source.problem and not self._stopped.is_set():
                sequel = "it is not asked again" if source.is_gone else f"trying again in {pause_s:,.0f} s"
                _log.warning("Cannot read %s: %s; %s", source.name, source.problem, sequel)
            if source.is_gone:
                return
            await asyncio.sleep(pause_s)

    async def _read(self, source: _Source, session: aiohttp.ClientSession) -> None:
        source.asked_s = 0
        answer = await fetch(session, source.url, {"Accept": _ACCEPT} | source.validators)
        source.asked_s = max(asked_wait_s(answer.headers.get("Retry-After", "")), 0)
        source.is_gone = answer.status == HTTPStatus.GONE
        if answer.status == HTTPStatus.NOT_MODIFIED:
            return
        if answer.status != HTTPStatus.OK:
            raise FetchError(f"it answers HTTP {answer.status}")
        items = await asyncio.to_thread(news_records, answer.body, answer.charset)
        self._arrived.append(Document(source.name, items))
        source.validators = {
            asking: value
            for giving, asking in _VALIDATORS.items()
            if re.fullmatch("[ -~]+", value := answer.headers.get(giving, ""))
        }
