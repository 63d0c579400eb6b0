"""The gRPC methods: queries, with their errors turned into status codes."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import grpc

from rosewire_gateway.errors import InvalidRequestError, NotFoundError, SetupError
from rosewire_gateway.queries import briefs, events, posts, search, similar, stories
from rosewire_gateway.queries.store import MAX_QUERY_S, Readable, StoreReading
from rosewire_gateway.queries.watch import Watcher
from rosewire_shared.messages.feed import refusal
from rosewire_shared.v1 import gateway_pb2 as api
from rosewire_shared.v1.post_pb2 import Post

MAX_PUBLISHED_POSTS = 10_000
MAX_PUBLISHERS = 32
# How long a watcher that is up to date waits before it looks again.
_WATCH_PAUSE_S = 0.1

Publish = Callable[[Sequence[Post]], object]
Request = TypeVar("Request")
Response = TypeVar("Response")
_log = logging.getLogger(__name__)


@contextmanager
def _status_codes(context: grpc.ServicerContext) -> Iterator[None]:
    try:
        yield
    except InvalidRequestError as error:
        context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
    except NotFoundError as error:
        context.abort(grpc.StatusCode.NOT_FOUND, str(error))
    except SetupError as error:
        context.abort(grpc.StatusCode.FAILED_PRECONDITION, str(error))
    except TimeoutError as error:
        context.abort(grpc.StatusCode.DEADLINE_EXCEEDED, str(error))
    except sqlite3.Error:
        _log.exception("the store could not be read")
        context.abort(grpc.StatusCode.INTERNAL, "the store could not be read; the gateway's log says why")


@contextmanager
def _place_among(places: threading.Semaphore, context: grpc.ServicerContext, name: str) -> Iterator[None]:
    """Takes one of the places, or refuses the call. Calls that wait get only so many threads, and queries the rest."""
    if not places.acquire(blocking=False):
        context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, f"this gateway has as many {name} as it takes")
    try:
        yield
    finally:
        places.release()


def _method(
    query: Callable[[StoreReading, Request], Response],
) -> Callable[["Servicer", Request, grpc.ServicerContext], Response]:
    def answer(servicer: "Servicer", request: Request, context: grpc.ServicerContext) -> Response:
        remaining_s = context.time_remaining()
        with (
            _status_codes(context),
            servicer.store.reading(MAX_QUERY_S if remaining_s is None else remaining_s) as reading,
        ):
            return query(reading, request)

    return answer


class Servicer:
    def __init__(self, store: Readable, max_watchers: int, publish: Publish | None) -> None:
        self.store = store
        self.stopping = threading.Event()
        self._publish = publish
        self._watchers = threading.Semaphore(max_watchers)
        self._publishers = threading.Semaphore(MAX_PUBLISHERS)
        # Watchers read in turn, so together they take one connection and one thread's share of the time.
        self._watchers_turn = threading.Lock()

    ListEvents = _method(events.list_events)
    GetEvent = _method(events.get_event)
    ListStories = _method(stories.list_stories)
    GetStory = _method(stories.get_story)
    GetBrief = _method(briefs.get_brief)
    GetTree = _method(events.get_tree)
    ListDevelopments = _method(events.list_developments)
    ListPosts = _method(posts.list_posts)
    GetTimeline = _method(posts.get_timeline)
    SearchEvents = _method(search.search_events)
    SearchPosts = _method(search.search_posts)
    FindRelatedEvents = _method(similar.find_related_events)
    MatchText = _method(similar.match_text)

    def Watch(self, request: api.WatchRequest, context: grpc.ServicerContext) -> Iterator[api.WatchResponse]:  # noqa: N802
        with _place_among(self._watchers, context, "watchers"), _status_codes(context):
            with self._watchers_turn, self.store.reading() as reading:
                watcher = Watcher(reading, request)
            yield api.WatchResponse(cursor=watcher.cursor)
            while context.is_active() and not self.stopping.is_set():
                with self._watchers_turn, self.store.reading() as reading:
                    response = watcher.poll(reading)
                if response is None:
                    self.stopping.wait(_WATCH_PAUSE_S)
                else:
                    # Blocks while the client is slow, with nothing held but this response.
                    yield response
        context.abort(grpc.StatusCode.UNAVAILABLE, "the gateway is stopping; resume from the last cursor")

    def Publish(self, request: api.PublishRequest, context: grpc.ServicerContext) -> api.PublishResponse:  # noqa: N802
        if self._publish is None:
            context.abort(
                grpc.StatusCode.UNIMPLEMENTED, "this gateway serves a finished run, and has no feed"
            )
        with _status_codes(context):
            _check_posts(request.posts)
        with _place_among(self._publishers, context, "publishers"):
            try:
                self._publish(request.posts)
            except Exception:
                _log.exception("posts could not be published")
                context.abort(
                    grpc.StatusCode.UNAVAILABLE, "the feed did not acknowledge the posts; send them again"
                )
        return api.PublishResponse(accepted=len(request.posts))


def _check_posts(offered: Sequence[Post]) -> None:
    if len(offered) > MAX_PUBLISHED_POSTS:
        raise InvalidRequestError(f"posts is over the limit of {MAX_PUBLISHED_POSTS:,}")
    for index, post in enumerate(offered):
        reason = refusal(post.id, post.text, post.author, post.stream) if post.id else "it has no id"
        try:
            post.time.ToMilliseconds()
        except ValueError:
            reason = "its time is out of range"
        if reason:
            raise InvalidRequestError(f"nothing was published because of posts[{index}]: {reason}")
