"""Paces input that may fall silent."""

import queue
import threading
import time
from collections.abc import Callable, Generator, Iterator

from rosewire.readers.limits import CHUNK_POSTS
from rosewire_shared.messages.feed import Feed
from rosewire_shared.records.columns import chunks, join

# How long a post waits for company: delay against the cost of small feeds.
GATHER_SECONDS = 0.1
QUIET_SECONDS = 1.0
_WAITING_FEEDS = 16
# After a stop, how long to wait in all for a sender's last posts, and how many may have been on their way.
_PARTING_SECONDS = 2.0
_PARTING_POSTS = (_WAITING_FEEDS + 4) * CHUNK_POSTS


def paced(feeds: Iterator[Feed]) -> Iterator[Feed]:
    """Reads `feeds` on a thread. Joins small ones, and yields an empty one for each second of quiet."""
    arrivals: queue.Queue[Feed | Exception | None] = queue.Queue(_WAITING_FEEDS)
    stopped = threading.Event()
    threading.Thread(target=_pump, args=(feeds, arrivals, stopped), name="reader", daemon=True).start()
    gathered: list[Feed] = []
    size, due = 0, time.monotonic() + QUIET_SECONDS
    try:
        while True:
            try:
                arrival = arrivals.get(timeout=max(0, due - time.monotonic()))
            except queue.Empty:
                yield join(gathered)
                gathered, size, due = [], 0, time.monotonic() + QUIET_SECONDS
                continue
            if not isinstance(arrival, Feed):
                if gathered:
                    yield join(gathered)
                if arrival:
                    raise arrival
                return
            if gathered and size + len(arrival) > CHUNK_POSTS:
                yield join(gathered)
                gathered, size = [], 0
            if not gathered:
                due = time.monotonic() + GATHER_SECONDS
            gathered.append(arrival)
            size += len(arrival) + len(arrival.deletions) + len(arrival.aliases)
    finally:
        stopped.set()
        while not arrivals.empty():  # Frees the thread, should it be waiting for room.
            arrivals.get()


def until_closed(follow: Callable[[threading.Event], Iterator[Feed]]) -> Generator[Feed, None, None]:
    """Paces an endless source. Closing the result sets the event that the source was given, which must end it."""
    stopped = threading.Event()
    try:
        yield from paced(follow(stopped))
    finally:
        stopped.set()


def until_stopped(feeds: Iterator[Feed], stop: threading.Event) -> Iterator[Feed]:
    """Ends paced feeds soon after `stop` is set, but not before those that had been sent by then.

    Ctrl-C ends a pipe's sender too, which may still write what it had buffered. A sender that goes on is cut off.
    """
    waited_s, taken = 0.0, 0
    while waited_s < _PARTING_SECONDS and taken < _PARTING_POSTS:
        is_parting, asked_s = stop.is_set(), time.monotonic()
        if (feed := next(feeds, None)) is None:
            return
        if is_parting:
            waited_s += time.monotonic() - asked_s
            taken += len(feed) + len(feed.deletions)
        yield feed


def _pump(
    feeds: Iterator[Feed], arrivals: queue.Queue[Feed | Exception | None], stopped: threading.Event
) -> None:
    try:
        for feed in feeds:
            for chunk in chunks(feed, CHUNK_POSTS):
                if stopped.is_set():
                    return
                arrivals.put(chunk)
        arrivals.put(None)
    except Exception as error:
        arrivals.put(error)
