import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from rosewire_shared.v1 import post_pb2 as _post_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Event(_message.Message):
    __slots__ = ("id", "stream", "version", "status", "title", "keywords", "size", "first_time", "last_time", "detect_time", "update_time", "burst", "score", "first_post", "posts", "merged_into", "words", "embedding", "tree", "category", "place", "names", "languages", "story", "former_leads", "first_report", "sources", "figures")
    class Status(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        STATUS_UNSPECIFIED: _ClassVar[Event.Status]
        NEW: _ClassVar[Event.Status]
        UPDATED: _ClassVar[Event.Status]
        MERGED: _ClassVar[Event.Status]
        ENDED: _ClassVar[Event.Status]
    STATUS_UNSPECIFIED: Event.Status
    NEW: Event.Status
    UPDATED: Event.Status
    MERGED: Event.Status
    ENDED: Event.Status
    class Category(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        CATEGORY_UNSPECIFIED: _ClassVar[Event.Category]
        DISASTER: _ClassVar[Event.Category]
        CRIME: _ClassVar[Event.Category]
        CONFLICT: _ClassVar[Event.Category]
        POLITICS: _ClassVar[Event.Category]
        BUSINESS: _ClassVar[Event.Category]
        SCIENCE: _ClassVar[Event.Category]
        HEALTH: _ClassVar[Event.Category]
        SPORT: _ClassVar[Event.Category]
        ENTERTAINMENT: _ClassVar[Event.Category]
        OTHER: _ClassVar[Event.Category]
    CATEGORY_UNSPECIFIED: Event.Category
    DISASTER: Event.Category
    CRIME: Event.Category
    CONFLICT: Event.Category
    POLITICS: Event.Category
    BUSINESS: Event.Category
    SCIENCE: Event.Category
    HEALTH: Event.Category
    SPORT: Event.Category
    ENTERTAINMENT: Event.Category
    OTHER: Event.Category
    ID_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    KEYWORDS_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    FIRST_TIME_FIELD_NUMBER: _ClassVar[int]
    LAST_TIME_FIELD_NUMBER: _ClassVar[int]
    DETECT_TIME_FIELD_NUMBER: _ClassVar[int]
    UPDATE_TIME_FIELD_NUMBER: _ClassVar[int]
    BURST_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    FIRST_POST_FIELD_NUMBER: _ClassVar[int]
    POSTS_FIELD_NUMBER: _ClassVar[int]
    MERGED_INTO_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    EMBEDDING_FIELD_NUMBER: _ClassVar[int]
    TREE_FIELD_NUMBER: _ClassVar[int]
    CATEGORY_FIELD_NUMBER: _ClassVar[int]
    PLACE_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    LANGUAGES_FIELD_NUMBER: _ClassVar[int]
    STORY_FIELD_NUMBER: _ClassVar[int]
    FORMER_LEADS_FIELD_NUMBER: _ClassVar[int]
    FIRST_REPORT_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    FIGURES_FIELD_NUMBER: _ClassVar[int]
    id: str
    stream: str
    version: int
    status: Event.Status
    title: str
    keywords: _containers.RepeatedCompositeFieldContainer[Keyword]
    size: int
    first_time: _timestamp_pb2.Timestamp
    last_time: _timestamp_pb2.Timestamp
    detect_time: _timestamp_pb2.Timestamp
    update_time: _timestamp_pb2.Timestamp
    burst: float
    score: float
    first_post: _post_pb2.Post
    posts: _containers.RepeatedCompositeFieldContainer[_post_pb2.Post]
    merged_into: str
    words: _containers.RepeatedCompositeFieldContainer[Keyword]
    embedding: _containers.RepeatedScalarFieldContainer[float]
    tree: _containers.RepeatedCompositeFieldContainer[TreeNode]
    category: Event.Category
    place: Place
    names: _containers.RepeatedScalarFieldContainer[str]
    languages: _containers.RepeatedScalarFieldContainer[str]
    story: str
    former_leads: _containers.RepeatedScalarFieldContainer[str]
    first_report: _post_pb2.Post
    sources: int
    figures: _containers.RepeatedCompositeFieldContainer[Figure]
    def __init__(self, id: _Optional[str] = ..., stream: _Optional[str] = ..., version: _Optional[int] = ..., status: _Optional[_Union[Event.Status, str]] = ..., title: _Optional[str] = ..., keywords: _Optional[_Iterable[_Union[Keyword, _Mapping]]] = ..., size: _Optional[int] = ..., first_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., last_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., detect_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., update_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., burst: _Optional[float] = ..., score: _Optional[float] = ..., first_post: _Optional[_Union[_post_pb2.Post, _Mapping]] = ..., posts: _Optional[_Iterable[_Union[_post_pb2.Post, _Mapping]]] = ..., merged_into: _Optional[str] = ..., words: _Optional[_Iterable[_Union[Keyword, _Mapping]]] = ..., embedding: _Optional[_Iterable[float]] = ..., tree: _Optional[_Iterable[_Union[TreeNode, _Mapping]]] = ..., category: _Optional[_Union[Event.Category, str]] = ..., place: _Optional[_Union[Place, _Mapping]] = ..., names: _Optional[_Iterable[str]] = ..., languages: _Optional[_Iterable[str]] = ..., story: _Optional[str] = ..., former_leads: _Optional[_Iterable[str]] = ..., first_report: _Optional[_Union[_post_pb2.Post, _Mapping]] = ..., sources: _Optional[int] = ..., figures: _Optional[_Iterable[_Union[Figure, _Mapping]]] = ...) -> None: ...

class Figure(_message.Message):
    __slots__ = ("kind", "value", "sources", "post", "earlier")
    class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        KIND_UNSPECIFIED: _ClassVar[Figure.Kind]
        DEAD: _ClassVar[Figure.Kind]
        INJURED: _ClassVar[Figure.Kind]
        MISSING: _ClassVar[Figure.Kind]
        MAGNITUDE: _ClassVar[Figure.Kind]
    KIND_UNSPECIFIED: Figure.Kind
    DEAD: Figure.Kind
    INJURED: Figure.Kind
    MISSING: Figure.Kind
    MAGNITUDE: Figure.Kind
    class Earlier(_message.Message):
        __slots__ = ("value", "sources", "time")
        VALUE_FIELD_NUMBER: _ClassVar[int]
        SOURCES_FIELD_NUMBER: _ClassVar[int]
        TIME_FIELD_NUMBER: _ClassVar[int]
        value: float
        sources: int
        time: _timestamp_pb2.Timestamp
        def __init__(self, value: _Optional[float] = ..., sources: _Optional[int] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
    KIND_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    POST_FIELD_NUMBER: _ClassVar[int]
    EARLIER_FIELD_NUMBER: _ClassVar[int]
    kind: Figure.Kind
    value: float
    sources: int
    post: _post_pb2.Post
    earlier: _containers.RepeatedCompositeFieldContainer[Figure.Earlier]
    def __init__(self, kind: _Optional[_Union[Figure.Kind, str]] = ..., value: _Optional[float] = ..., sources: _Optional[int] = ..., post: _Optional[_Union[_post_pb2.Post, _Mapping]] = ..., earlier: _Optional[_Iterable[_Union[Figure.Earlier, _Mapping]]] = ...) -> None: ...

class Place(_message.Message):
    __slots__ = ("name", "country", "lat", "lon")
    NAME_FIELD_NUMBER: _ClassVar[int]
    COUNTRY_FIELD_NUMBER: _ClassVar[int]
    LAT_FIELD_NUMBER: _ClassVar[int]
    LON_FIELD_NUMBER: _ClassVar[int]
    name: str
    country: str
    lat: float
    lon: float
    def __init__(self, name: _Optional[str] = ..., country: _Optional[str] = ..., lat: _Optional[float] = ..., lon: _Optional[float] = ...) -> None: ...

class Keyword(_message.Message):
    __slots__ = ("word", "weight", "term", "borrowed")
    WORD_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    TERM_FIELD_NUMBER: _ClassVar[int]
    BORROWED_FIELD_NUMBER: _ClassVar[int]
    word: str
    weight: float
    term: int
    borrowed: bool
    def __init__(self, word: _Optional[str] = ..., weight: _Optional[float] = ..., term: _Optional[int] = ..., borrowed: _Optional[bool] = ...) -> None: ...

class TreeNode(_message.Message):
    __slots__ = ("parent", "size", "words")
    PARENT_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    parent: int
    size: int
    words: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, parent: _Optional[int] = ..., size: _Optional[int] = ..., words: _Optional[_Iterable[str]] = ...) -> None: ...

class EventPosts(_message.Message):
    __slots__ = ("event_id", "stream", "version", "tick_end", "posts", "inherited", "closed", "notices", "category", "desk", "new_figures")
    EVENT_ID_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    TICK_END_FIELD_NUMBER: _ClassVar[int]
    POSTS_FIELD_NUMBER: _ClassVar[int]
    INHERITED_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    CATEGORY_FIELD_NUMBER: _ClassVar[int]
    DESK_FIELD_NUMBER: _ClassVar[int]
    NEW_FIGURES_FIELD_NUMBER: _ClassVar[int]
    event_id: str
    stream: str
    version: int
    tick_end: _timestamp_pb2.Timestamp
    posts: _post_pb2.Posts
    inherited: _post_pb2.Posts
    closed: bool
    notices: _containers.RepeatedScalarFieldContainer[int]
    category: Event.Category
    desk: str
    new_figures: _containers.RepeatedCompositeFieldContainer[Figure]
    def __init__(self, event_id: _Optional[str] = ..., stream: _Optional[str] = ..., version: _Optional[int] = ..., tick_end: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., posts: _Optional[_Union[_post_pb2.Posts, _Mapping]] = ..., inherited: _Optional[_Union[_post_pb2.Posts, _Mapping]] = ..., closed: _Optional[bool] = ..., notices: _Optional[_Iterable[int]] = ..., category: _Optional[_Union[Event.Category, str]] = ..., desk: _Optional[str] = ..., new_figures: _Optional[_Iterable[_Union[Figure, _Mapping]]] = ...) -> None: ...

class Development(_message.Message):
    __slots__ = ("id", "event_id", "stream", "post", "detect_time", "novelty", "support", "keywords", "category")
    ID_FIELD_NUMBER: _ClassVar[int]
    EVENT_ID_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    POST_FIELD_NUMBER: _ClassVar[int]
    DETECT_TIME_FIELD_NUMBER: _ClassVar[int]
    NOVELTY_FIELD_NUMBER: _ClassVar[int]
    SUPPORT_FIELD_NUMBER: _ClassVar[int]
    KEYWORDS_FIELD_NUMBER: _ClassVar[int]
    CATEGORY_FIELD_NUMBER: _ClassVar[int]
    id: str
    event_id: str
    stream: str
    post: _post_pb2.Post
    detect_time: _timestamp_pb2.Timestamp
    novelty: float
    support: int
    keywords: _containers.RepeatedScalarFieldContainer[str]
    category: Event.Category
    def __init__(self, id: _Optional[str] = ..., event_id: _Optional[str] = ..., stream: _Optional[str] = ..., post: _Optional[_Union[_post_pb2.Post, _Mapping]] = ..., detect_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., novelty: _Optional[float] = ..., support: _Optional[int] = ..., keywords: _Optional[_Iterable[str]] = ..., category: _Optional[_Union[Event.Category, str]] = ...) -> None: ...
