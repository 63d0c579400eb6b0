"""Querying a gateway over gRPC."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TypedDict, TypeVar, Unpack

import grpc

from rosewire.categories import chosen_categories
from rosewire.errors import UserError
from rosewire_shared.closable import Closable
from rosewire_shared.v1 import gateway_pb2 as api
from rosewire_shared.v1.event_pb2 import Development, Event, TreeNode
from rosewire_shared.v1.gateway_pb2_grpc import GatewayStub
from rosewire_shared.v1.post_pb2 import Post

DEFAULT_ADDRESS = "127.0.0.1:50051"
_PAGE_SIZE = 100
_RECONNECT_PAUSE_S = 0.5
_OPTIONS = (
    ("grpc.max_receive_message_length", 64 * 1024 * 1024),
    ("grpc.keepalive_time_ms", 30_000),  # So that a watch notices a gateway that has vanished.
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_reconnect_backoff_ms", 5000),
)

Response = TypeVar("Response")
Order = Literal["SCORE", "SIZE", "LAST_TIME", "FIRST_TIME"]


class Filter(TypedDict, total=False):
    """Says which events a query is about. A time without a zone is in UTC."""

    stream: str
    statuses: Iterable[Literal["NEW", "UPDATED", "MERGED", "ENDED"]]
    categories: str | Iterable[str]  # By name, such as "disaster".
    min_size: int
    start_time: datetime
    end_time: datetime
    story: str  # The id of any of its events.
    countries: str | Iterable[str]  # By code, such as "CL".
    near: tuple[float, float, float]  # A latitude, a longitude and a distance in kilometres.
    languages: str | Iterable[str]  # By code, such as "fr".


class GatewayError(Exception):
    """A call failed. `code` is its gRPC status."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class QueryClient(Closable):
    """Queries a gateway.

    Methods that return iterators fetch further pages as they are consumed. Safe to share between threads.
    `tls` is True to trust the usual authorities, or the path of a PEM certificate to trust instead.
    """

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        token: str | None = None,
        tls: bool | str | Path = False,
        timeout_s: float = 30,
    ) -> None:
        if tls:
            credentials = grpc.ssl_channel_credentials(None if tls is True else Path(tls).read_bytes())
            self._channel = grpc.secure_channel(address, credentials, _OPTIONS)
        else:
            self._channel = grpc.insecure_channel(address, _OPTIONS)
        self._stub = GatewayStub(self._channel)
        self._address = address
        self._metadata = (("authorization", f"Bearer {token.strip()}"),) if token else ()
        self._timeout_s = timeout_s

    def events(self, order: Order = "SCORE", **where: Unpack[Filter]) -> Iterator[Event]:
        """Lists events, the greatest first and each once.

        One that rises past the pages already fetched comes at the end.
        """
        return self._ranked(self._stub.ListEvents, api.ListEventsRequest, "events", order, where)

    def event(self, event_id: str) -> Event:
        """Gets one event with its words, embedding and tree. A merged id gives the survivor."""
        return self._call(self._stub.GetEvent, api.GetEventRequest(id=event_id))

    def stories(self, order: Order = "SCORE", **where: Unpack[Filter]) -> Iterator[api.Story]:
        """Lists stories as `events` lists events. `events(story=story.id)` gives all of one's events."""
        return self._ranked(self._stub.ListStories, api.ListStoriesRequest, "stories", order, where)

    def story(self, event_id: str) -> api.Story:
        """Gets the story that an event is in now."""
        return self._call(self._stub.GetStory, api.GetStoryRequest(id=event_id))

    def brief(
        self,
        event_id: str | None = None,
        *,
        top: int | None = None,
        categories: str | Iterable[str] | None = None,
        place: str | None = None,
        points: int | None = None,
    ) -> str:
        """Gets the Markdown that `rosewire brief` prints: of an event's story, or else of the top stories."""
        request = api.GetBriefRequest(
            event_id=event_id, top=top, categories=_category_names(categories), place=place, points=points
        )
        return self._call(self._stub.GetBrief, request).markdown

    def search(
        self, query: str, *, words_only: bool = False, **where: Unpack[Filter]
    ) -> Iterator[api.SearchEventsResponse.Result]:
        """Finds the events with the words, each with a matching post, and then those with their meaning."""
        request = api.SearchEventsRequest(query=query, words_only=words_only, filter=_filter(where))
        for page in self._pages(self._stub.SearchEvents, request):
            yield from page.results

    def search_posts(
        self, query: str, *, stream: str = "", event_id: str = ""
    ) -> Iterator[api.SearchPostsResponse.Result]:
        """Finds the posts with all of the words, the last stored first."""
        request = api.SearchPostsRequest(query=query, stream=stream, event_id=event_id)
        for page in self._pages(self._stub.SearchPosts, request):
            yield from page.results

    def posts(self, event_id: str, *, newest_first: bool = False) -> Iterator[Post]:
        request = api.ListPostsRequest(event_id=event_id, newest_first=newest_first)
        for page in self._pages(self._stub.ListPosts, request):
            yield from page.posts

    def timeline(
        self, event_id: str, *, start_time: datetime | None = None, end_time: datetime | None = None
    ) -> api.Timeline:
        request = api.GetTimelineRequest(event_id=event_id, start_time=start_time, end_time=end_time)
        return self._call(self._stub.GetTimeline, request)

    def developments(self, event_id: str) -> Iterator[Development]:
        for page in self._pages(self._stub.ListDevelopments, api.ListDevelopmentsRequest(event_id=event_id)):
            yield from page.developments

    def tree(self, event_id: str) -> Sequence[TreeNode]:
        return self._call(self._stub.GetTree, api.GetTreeRequest(event_id=event_id)).nodes[:]

    def related(
        self, event_id: str, limit: int = 10, **where: Unpack[Filter]
    ) -> Sequence[api.SimilarEvents.Result]:
        request = api.FindRelatedEventsRequest(event_id=event_id, limit=limit, filter=_filter(where))
        return self._call(self._stub.FindRelatedEvents, request).results[:]

    def match(
        self, text: str, limit: int = 10, *, words_only: bool = False, **where: Unpack[Filter]
    ) -> Sequence[api.SimilarEvents.Result]:
        """Finds the events that a text is most likely about, if any."""
        request = api.MatchTextRequest(text=text, limit=limit, words_only=words_only, filter=_filter(where))
        return self._call(self._stub.MatchText, request).results[:]

    def publish(self, posts: Iterable[Post]) -> int:
        """Sends up to 10,000 posts and 4 MB. Returns their number once the feed has acknowledged them."""
        return self._call(self._stub.Publish, api.PublishRequest(posts=posts)).accepted

    def watch(
        self,
        *,
        cursor: str = "",
        from_start: bool = False,
        kind: Literal["EVENTS", "DEVELOPMENTS"] | None = None,
        event_ids: Iterable[str] = (),
        **where: Unpack[Filter],
    ) -> Iterator[api.WatchResponse]:
        """Yields batches of changes, without end. Once connected, it reconnects and resumes by itself.

        To resume in another process, save a response's cursor after handling its changes.
        """
        request = api.WatchRequest(
            filter=_filter(where), kind=kind, event_ids=event_ids, cursor=cursor, from_start=from_start
        )
        has_connected = False
        while True:
            call = self._stub.Watch(request, metadata=self._metadata)
            try:
                for response in call:
                    has_connected, request.cursor = True, response.cursor
                    yield response
            except grpc.RpcError as error:
                passing = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED)
                if not (has_connected and error.code() in passing):
                    raise self._explained(error) from None
            finally:
                call.cancel()
            time.sleep(_RECONNECT_PAUSE_S)

    def close(self) -> None:
        self._channel.close()

    def _call(self, method: Callable[..., Response], request: object) -> Response:
        try:
            return method(request, timeout=self._timeout_s, metadata=self._metadata)
        except grpc.RpcError as error:
            raise self._explained(error) from None

    def _pages(self, method: Callable[..., Response], request: Any) -> Iterator[Response]:
        request.page_size = _PAGE_SIZE
        while True:
            page: Any = self._call(method, request)
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def _ranked(
        self, method: Callable[..., Any], request_type: Any, field: str, order: Order, where: Filter
    ) -> Iterator[Any]:
        """Yields each item in the pages' `field` once."""
        seen: set[str] = set()
        wanted = _filter(where)
        # An event's first time can only move towards later pages, so a second pass in that order misses none.
        for each_order in dict.fromkeys((order, "FIRST_TIME")):
            request = request_type(order=each_order, filter=wanted)
            for page in self._pages(method, request):
                yield from (item for item in getattr(page, field) if item.id not in seen)
                seen.update(item.id for item in getattr(page, field))
            if not request.page_token:  # One page shows one moment.
                return

    def _explained(self, error: grpc.RpcError) -> GatewayError:
        return GatewayError(error.code(), f"{error.code().name} from {self._address}: {error.details()}")


def _category_names(written: str | Iterable[str] | None) -> list[str]:
    return [name.upper() for name in chosen_categories(written)]


def _filter(where: Filter) -> api.EventFilter:
    fields: dict[str, Any] = {**where}
    fields["categories"] = _category_names(where.get("categories"))
    for name in ("countries", "languages"):
        if isinstance(codes := fields.get(name), str):
            fields[name] = codes.replace(",", " ").split()
    if (near := fields.get("near")) is not None:
        try:
            lat, lon, radius_km = near
            fields["near"] = api.Circle(lat=lat, lon=lon, radius_km=radius_km)
        except (TypeError, ValueError):
            raise UserError("near takes a latitude, a longitude and a distance in kilometres") from None
    return api.EventFilter(**fields)
