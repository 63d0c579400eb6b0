"""Asks the gateway's queries of a finished run."""

import weakref
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from rosewire.errors import UserError
from rosewire.outputs.notebook import REPORT_BYTES
from rosewire_gateway.errors import InvalidRequestError
from rosewire_gateway.page.report import REPORT_NAME, write_report
from rosewire_gateway.queries.events import find_event
from rosewire_gateway.queries.posts import post_rows
from rosewire_gateway.queries.search import search_events
from rosewire_gateway.queries.similar import match_text
from rosewire_gateway.queries.store import Store, StoreReading
from rosewire_shared.messages.references import unpack
from rosewire_shared.v1 import gateway_pb2 as api

Answer = TypeVar("Answer")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Archive:
    """Holds a run's database open, with a report of it. The file may be removed once this is made."""

    def __init__(self, path: Path, knowledge: Path | None) -> None:
        write_report(path, report := path.with_name(REPORT_NAME), REPORT_BYTES)
        self.report = report.read_text("utf-8")
        self._store = Store(path, knowledge)
        weakref.finalize(self, self._store.close)

    def search(self, request: api.SearchEventsRequest) -> Iterator[api.SearchEventsResponse.Result]:
        while True:
            page = self._ask(search_events, request)
            yield from page.results
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def match(self, request: api.MatchTextRequest) -> list[api.SimilarEvents.Result]:
        return self._ask(match_text, request).results[:]

    def posts(self, event_id: str) -> Iterator[tuple[str, datetime | None, str | None, str, str | None]]:
        """Yields the id, time, author, text and url of an event's posts, in order. Deleted ones are left out."""
        with self._store.reading() as reading:
            rows = post_rows(reading.db, find_event(reading, event_id).survivor).fetchall()
        for _, _, post_id, text, author, time_ms, references in rows:
            time = None if time_ms is None else _EPOCH + timedelta(milliseconds=time_ms)
            yield post_id, time, author or None, text, (references and unpack(references).url) or None

    def _ask(self, query: Callable[[StoreReading, Any], Answer], request: object) -> Answer:
        try:
            with self._store.reading() as reading:
                return query(reading, request)
        except InvalidRequestError as error:
            raise UserError(str(error)) from None
