import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from rosewire_shared.v1 import event_pb2 as _event_pb2
from rosewire_shared.v1 import post_pb2 as _post_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class EventFilter(_message.Message):
    __slots__ = ("stream", "statuses", "min_size", "start_time", "end_time", "categories", "story", "countries", "near", "languages")
    STREAM_FIELD_NUMBER: _ClassVar[int]
    STATUSES_FIELD_NUMBER: _ClassVar[int]
    MIN_SIZE_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    STORY_FIELD_NUMBER: _ClassVar[int]
    COUNTRIES_FIELD_NUMBER: _ClassVar[int]
    NEAR_FIELD_NUMBER: _ClassVar[int]
    LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    stream: str
    statuses: _containers.RepeatedScalarFieldContainer[_event_pb2.Event.Status]
    min_size: int
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    categories: _containers.RepeatedScalarFieldContainer[_event_pb2.Event.Category]
    story: str
    countries: _containers.RepeatedScalarFieldContainer[str]
    near: Circle
    languages: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, stream: _Optional[str] = ..., statuses: _Optional[_Iterable[_Union[_event_pb2.Event.Status, str]]] = ..., min_size: _Optional[int] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., categories: _Optional[_Iterable[_Union[_event_pb2.Event.Category, str]]] = ..., story: _Optional[str] = ..., countries: _Optional[_Iterable[str]] = ..., near: _Optional[_Union[Circle, _Mapping]] = ..., languages: _Optional[_Iterable[str]] = ...) -> None: ...

class Circle(_message.Message):
    __slots__ = ("lat", "lon", "radius_km")
    LAT_FIELD_NUMBER: _ClassVar[int]
    LON_FIELD_NUMBER: _ClassVar[int]
    RADIUS_KM_FIELD_NUMBER: _ClassVar[int]
    lat: float
    lon: float
    radius_km: float
    def __init__(self, lat: _Optional[float] = ..., lon: _Optional[float] = ..., radius_km: _Optional[float] = ...) -> None: ...

class ListEventsRequest(_message.Message):
    __slots__ = ("filter", "order", "page_size", "page_token")
    class Order(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        ORDER_UNSPECIFIED: _ClassVar[ListEventsRequest.Order]
        SCORE: _ClassVar[ListEventsRequest.Order]
        SIZE: _ClassVar[ListEventsRequest.Order]
        LAST_TIME: _ClassVar[ListEventsRequest.Order]
        FIRST_TIME: _ClassVar[ListEventsRequest.Order]
    ORDER_UNSPECIFIED: ListEventsRequest.Order
    SCORE: ListEventsRequest.Order
    SIZE: ListEventsRequest.Order
    LAST_TIME: ListEventsRequest.Order
    FIRST_TIME: ListEventsRequest.Order
    FILTER_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    filter: EventFilter
    order: ListEventsRequest.Order
    page_size: int
    page_token: str
    def __init__(self, filter: _Optional[_Union[EventFilter, _Mapping]] = ..., order: _Optional[_Union[ListEventsRequest.Order, str]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListEventsResponse(_message.Message):
    __slots__ = ("events", "next_page_token")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    next_page_token: str
    def __init__(self, events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetEventRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class Story(_message.Message):
    __slots__ = ("id", "lead", "top_events", "event_count", "size", "score", "first_time", "last_time")
    ID_FIELD_NUMBER: _ClassVar[int]
    LEAD_FIELD_NUMBER: _ClassVar[int]
    TOP_EVENTS_FIELD_NUMBER: _ClassVar[int]
    EVENT_COUNT_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    FIRST_TIME_FIELD_NUMBER: _ClassVar[int]
    LAST_TIME_FIELD_NUMBER: _ClassVar[int]
    id: str
    lead: _event_pb2.Event
    top_events: _containers.RepeatedCompositeFieldContainer[_event_pb2.Event]
    event_count: int
    size: int
    score: float
    first_time: _timestamp_pb2.Timestamp
    last_time: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[str] = ..., lead: _Optional[_Union[_event_pb2.Event, _Mapping]] = ..., top_events: _Optional[_Iterable[_Union[_event_pb2.Event, _Mapping]]] = ..., event_count: _Optional[int] = ..., size: _Optional[int] = ..., score: _Optional[float] = ..., first_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., last_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListStoriesRequest(_message.Message):
    __slots__ = ("filter", "order", "page_size", "page_token")
    FILTER_FIELD_NUMBER: _ClassVar[int]
    ORDER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    filter: EventFilter
    order: ListEventsRequest.Order
    page_size: int
    page_token: str
    def __init__(self, filter: _Optional[_Union[EventFilter, _Mapping]] = ..., order: _Optional[_Union[ListEventsRequest.Order, str]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListStoriesResponse(_message.Message):
    __slots__ = ("stories", "next_page_token")
    STORIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    stories: _containers.RepeatedCompositeFieldContainer[Story]
    next_page_token: str
    def __init__(self, stories: _Optional[_Iterable[_Union[Story, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetStoryRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetBriefRequest(_message.Message):
    __slots__ = ("event_id", "top", "categories", "place", "points")
    EVENT_ID_FIELD_NUMBER: _ClassVar[int]
    TOP_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    event_id: str
    top: int
    categories: _containers.RepeatedScalarFieldContainer[_event_pb2.Event.Category]
    place: str
    points: int
    def __init__(self, event_id: _Optional[str] = ..., top: _Optional[int] = ..., categories: _Optional[_Iterable[_Union[_event_pb2.Event.Category, str]]] = ..., place: _Optional[str] = ..., points: _Optional[int] = ...) -> None: ...

class Brief(_message.Message):
    __slots__ = ("markdown", "story_ids")
    MARKDOWN_FIELD_NUMBER: _ClassVar[int]
    STORY_IDS_FIELD_NUMBER: _ClassVar[int]
    markdown: str
    story_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, markdown: _Optional[str] = ..., story_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class SearchEventsRequest(_message.Message):
    __slots__ = ("query", "filter", "page_size", "page_token", "words_only")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    WORDS_ONLY_FIELD_NUMBER: _ClassVar[int]
    query: str
    filter: EventFilter
    page_size: int
    page_token: str
    words_only: bool
    def __init__(self, query: _Optional[str] = ..., filter: _Optional[_Union[EventFilter, _Mapping]] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., words_only: _Optional[bool] = ...) -> None: ...

class SearchEventsResponse(_message.Message):
    __slots__ = ("results", "next_page_token")
    class Result(_message.Message):
        __slots__ = ("event", "post", "by_meaning")
        EVENT_FIELD_NUMBER: _ClassVar[int]
        POST_FIELD_NUMBER: _ClassVar[int]
        BY_MEANING_FIELD_NUMBER: _ClassVar[int]
        event: _event_pb2.Event
        post: _post_pb2.Post
        by_meaning: bool
        def __init__(self, event: _Optional[_Union[_event_pb2.Event, _Mapping]] = ..., post: _Optional[_Union[_post_pb2.Post, _Mapping]] = ..., by_meaning: _Optional[bool] = ...) -> None: ...
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[SearchEventsResponse.Result]
    next_page_token: str
    def __init__(self, results: _Optional[_Iterable[_Union[SearchEventsResponse.Result, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class SearchPostsRequest(_message.Message):
    __slots__ = ("query", "stream", "event_id", "page_size", "page_token")
    QUERY_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    EVENT_ID_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    query: str
    stream: str
    event_id: str
    page_size: int
    page_token: str
    def __init__(self, query: _Optional[str] = ..., stream: _Optional[str] = ..., event_id: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class SearchPostsResponse(_message.Message):
    __slots__ = ("results", "next_page_token")
    class Result(_message.Message):
        __slots__ = ("post", "event_id")
        POST_FIELD_NUMBER: _ClassVar[int]
        EVENT_ID_FIELD_NUMBER: _ClassVar[int]
        post: _post_pb2.Post
        event_id: str
        def __init__(self, post: _Optional[_Union[_post_pb2.Post, _Mapping]] = ..., event_id: _Optional[str] = ...) -> None: ...
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[SearchPostsResponse.Result]
    next_page_token: str
    def __init__(self, results: _Optional[_Iterable[_Union[SearchPostsResponse.Result, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ListPostsRequest(_message.Message):
    __slots__ = ("event_id", "newest_first", "page_size", "page_token")
    EVENT_ID_FIELD_NUMBER: _ClassVar[int]
    NEWEST_FIRST_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    event_id: str
    newest_first: bool
    page_size: int
    page_token: str
    def __init__(self, event_id: _Optional[str] = ..., newest_first: _Optional[bool] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListPostsResponse(_message.Message):
    __slots__ = ("posts", "next_page_token")
    POSTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    posts: _containers.RepeatedCompositeFieldContainer[_post_pb2.Post]
    next_page_token: str
    def __init__(self, posts: _Optional[_Iterable[_Union[_post_pb2.Post, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetTimelineRequest(_message.Message):
    __slots__ = ("event_id", "start_time", "end_time")
    EVENT_ID_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    event_id: str
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    def __init__(self, event_id: _Optional[str] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Timeline(_message.Message):
    __slots__ = ("start_time", "step", "counts")
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    start_time: _timestamp_pb2.Timestamp
    step: _duration_pb2.Duration
    counts: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., step: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., counts: _Optional[_Iterable[int]] = ...) -> None: ...

class ListDevelopmentsRequest(_message.Message):
    __slots__ = ("event_id", "page_size", "page_token")
    EVENT_ID_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    event_id: str
    page_size: int
    page_token: str
    def __init__(self, event_id: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListDevelopmentsResponse(_message.Message):
    __slots__ = ("developments", "next_page_token")
    DEVELOPMENTS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    developments: _containers.RepeatedCompositeFieldContainer[_event_pb2.Development]
    next_page_token: str
    def __init__(self, developments: _Optional[_Iterable[_Union[_event_pb2.Development, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class GetTreeRequest(_message.Message):
    __slots__ = ("event_id",)
    EVENT_ID_FIELD_NUMBER: _ClassVar[int]
    event_id: str
    def __init__(self, event_id: _Optional[str] = ...) -> None: ...

class Tree(_message.Message):
    __slots__ = ("nodes",)
    NODES_FIELD_NUMBER: _ClassVar[int]
    nodes: _containers.RepeatedCompositeFieldContainer[_event_pb2.TreeNode]
    def __init__(self, nodes: _Optional[_Iterable[_Union[_event_pb2.TreeNode, _Mapping]]] = ...) -> None: ...

class FindRelatedEventsRequest(_message.Message):
    __slots__ = ("event_id", "filter", "limit")
    EVENT_ID_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    event_id: str
    filter: EventFilter
    limit: int
    def __init__(self, event_id: _Optional[str] = ..., filter: _Optional[_Union[EventFilter, _Mapping]] = ..., limit: _Optional[int] = ...) -> None: ...

class MatchTextRequest(_message.Message):
    __slots__ = ("text", "filter", "limit", "words_only")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FILTER_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    WORDS_ONLY_FIELD_NUMBER: _ClassVar[int]
    text: str
    filter: EventFilter
    limit: int
    words_only: bool
    def __init__(self, text: _Optional[str] = ..., filter: _Optional[_Union[EventFilter, _Mapping]] = ..., limit: _Optional[int] = ..., words_only: _Optional[bool] = ...) -> None: ...

class SimilarEvents(_message.Message):
    __slots__ = ("results",)
    class Result(_message.Message):
        __slots__ = ("event", "similarity", "by_meaning")
        EVENT_FIELD_NUMBER: _ClassVar[int]
        SIMILARITY_FIELD_NUMBER: _ClassVar[int]
        BY_MEANING_FIELD_NUMBER: _ClassVar[int]
        event: _event_pb2.Event
        similarity: float
        by_meaning: bool
        def __init__(self, event: _Optional[_Union[_event_pb2.Event, _Mapping]] = ..., similarity: _Optional[float] = ..., by_meaning: _Optional[bool] = ...) -> None: ...
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[SimilarEvents.Result]
    def __init__(self, results: _Optional[_Iterable[_Union[SimilarEvents.Result, _Mapping]]] = ...) -> None: ...

class WatchRequest(_message.Message):
    __slots__ = ("filter", "kind", "event_ids", "cursor", "from_start")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[WatchRequest.Kind]
        EVENTS: _ClassVar[WatchRequest.Kind]
        DEVELOPMENTS: _ClassVar[WatchRequest.Kind]
    KIND_UNSPECIFIED: WatchRequest.Kind
    EVENTS: WatchRequest.Kind
    DEVELOPMENTS: WatchRequest.Kind
    FILTER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    EVENT_IDS_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    FROM_START_FIELD_NUMBER: _ClassVar[int]
    filter: EventFilter
    kind: WatchRequest.Kind
    event_ids: _containers.RepeatedScalarFieldContainer[str]
    cursor: str
    from_start: bool
    def __init__(self, filter: _Optional[_Union[EventFilter, _Mapping]] = ..., kind: _Optional[_Union[WatchRequest.Kind, str]] = ..., event_ids: _Optional[_Iterable[str]] = ..., cursor: _Optional[str] = ..., from_start: _Optional[bool] = ...) -> None: ...

class WatchResponse(_message.Message):
    __slots__ = ("changes", "cursor")
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    changes: _containers.RepeatedCompositeFieldContainer[Change]
    cursor: str
    def __init__(self, changes: _Optional[_Iterable[_Union[Change, _Mapping]]] = ..., cursor: _Optional[str] = ...) -> None: ...

class Change(_message.Message):
    __slots__ = ("event", "development")
    EVENT_FIELD_NUMBER: _ClassVar[int]
    DEVELOPMENT_FIELD_NUMBER: _ClassVar[int]
    event: _event_pb2.Event
    development: _event_pb2.Development
    def __init__(self, event: _Optional[_Union[_event_pb2.Event, _Mapping]] = ..., development: _Optional[_Union[_event_pb2.Development, _Mapping]] = ...) -> None: ...

class PublishRequest(_message.Message):
    __slots__ = ("posts",)
    POSTS_FIELD_NUMBER: _ClassVar[int]
    posts: _containers.RepeatedCompositeFieldContainer[_post_pb2.Post]
    def __init__(self, posts: _Optional[_Iterable[_Union[_post_pb2.Post, _Mapping]]] = ...) -> None: ...

class PublishResponse(_message.Message):
    __slots__ = ("accepted",)
    ACCEPTED_FIELD_NUMBER: _ClassVar[int]
    accepted: int
    def __init__(self, accepted: _Optional[int] = ...) -> None: ...
