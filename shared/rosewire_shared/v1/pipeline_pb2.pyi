from rosewire_shared.v1 import post_pb2 as _post_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Position(_message.Message):
    __slots__ = ("partition", "partitions", "clock_ms", "flush", "released")
    PARTITION_FIELD_NUMBER: _ClassVar[int]
    PARTITIONS_FIELD_NUMBER: _ClassVar[int]
    CLOCK_MS_FIELD_NUMBER: _ClassVar[int]
    FLUSH_FIELD_NUMBER: _ClassVar[int]
    RELEASED_FIELD_NUMBER: _ClassVar[int]
    partition: int
    partitions: int
    clock_ms: int
    flush: bool
    released: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, partition: _Optional[int] = ..., partitions: _Optional[int] = ..., clock_ms: _Optional[int] = ..., flush: _Optional[bool] = ..., released: _Optional[_Iterable[str]] = ...) -> None: ...

class TermBatch(_message.Message):
    __slots__ = ("position", "shard", "streams")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    SHARD_FIELD_NUMBER: _ClassVar[int]
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    position: Position
    shard: int
    streams: _containers.RepeatedCompositeFieldContainer[StreamPosts]
    def __init__(self, position: _Optional[_Union[Position, _Mapping]] = ..., shard: _Optional[int] = ..., streams: _Optional[_Iterable[_Union[StreamPosts, _Mapping]]] = ...) -> None: ...

class StreamPosts(_message.Message):
    __slots__ = ("stream", "posts", "notices")
    STREAM_FIELD_NUMBER: _ClassVar[int]
    POSTS_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    stream: str
    posts: _post_pb2.Posts
    notices: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, stream: _Optional[str] = ..., posts: _Optional[_Union[_post_pb2.Posts, _Mapping]] = ..., notices: _Optional[_Iterable[int]] = ...) -> None: ...

class Tick(_message.Message):
    __slots__ = ("stream", "number", "end_ms", "timed", "part", "parts", "serial", "previous", "last")
    STREAM_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    END_MS_FIELD_NUMBER: _ClassVar[int]
    TIMED_FIELD_NUMBER: _ClassVar[int]
    PART_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    SERIAL_FIELD_NUMBER: _ClassVar[int]
    PREVIOUS_FIELD_NUMBER: _ClassVar[int]
    LAST_FIELD_NUMBER: _ClassVar[int]
    stream: str
    number: int
    end_ms: int
    timed: bool
    part: int
    parts: int
    serial: int
    previous: int
    last: bool
    def __init__(self, stream: _Optional[str] = ..., number: _Optional[int] = ..., end_ms: _Optional[int] = ..., timed: _Optional[bool] = ..., part: _Optional[int] = ..., parts: _Optional[int] = ..., serial: _Optional[int] = ..., previous: _Optional[int] = ..., last: _Optional[bool] = ...) -> None: ...

class WordRows(_message.Message):
    __slots__ = ("offsets", "words")
    OFFSETS_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    offsets: bytes
    words: bytes
    def __init__(self, offsets: _Optional[bytes] = ..., words: _Optional[bytes] = ...) -> None: ...

class TopicTick(_message.Message):
    __slots__ = ("tick", "topic_ids", "words", "posts", "mixtures", "event_share", "repeats", "related", "notices", "hours_per_post", "replies")
    TICK_FIELD_NUMBER: _ClassVar[int]
    TOPIC_IDS_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    POSTS_FIELD_NUMBER: _ClassVar[int]
    MIXTURES_FIELD_NUMBER: _ClassVar[int]
    EVENT_SHARE_FIELD_NUMBER: _ClassVar[int]
    REPEATS_FIELD_NUMBER: _ClassVar[int]
    RELATED_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    HOURS_PER_POST_FIELD_NUMBER: _ClassVar[int]
    REPLIES_FIELD_NUMBER: _ClassVar[int]
    tick: Tick
    topic_ids: bytes
    words: WordRows
    posts: _post_pb2.Posts
    mixtures: bytes
    event_share: float
    repeats: bytes
    related: bytes
    notices: _containers.RepeatedScalarFieldContainer[int]
    hours_per_post: float
    replies: _post_pb2.Posts
    def __init__(self, tick: _Optional[_Union[Tick, _Mapping]] = ..., topic_ids: _Optional[bytes] = ..., words: _Optional[_Union[WordRows, _Mapping]] = ..., posts: _Optional[_Union[_post_pb2.Posts, _Mapping]] = ..., mixtures: _Optional[bytes] = ..., event_share: _Optional[float] = ..., repeats: _Optional[bytes] = ..., related: _Optional[bytes] = ..., notices: _Optional[_Iterable[int]] = ..., hours_per_post: _Optional[float] = ..., replies: _Optional[_Union[_post_pb2.Posts, _Mapping]] = ...) -> None: ...

class TreeGroups(_message.Message):
    __slots__ = ("tick", "nodes", "words", "embeddings", "posts", "post_leaves", "retired_leaves", "event_share", "lookalikes", "notices", "hours_per_post", "replies", "landmarks", "post_tags")
    TICK_FIELD_NUMBER: _ClassVar[int]
    NODES_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    EMBEDDINGS_FIELD_NUMBER: _ClassVar[int]
    POSTS_FIELD_NUMBER: _ClassVar[int]
    POST_LEAVES_FIELD_NUMBER: _ClassVar[int]
    RETIRED_LEAVES_FIELD_NUMBER: _ClassVar[int]
    EVENT_SHARE_FIELD_NUMBER: _ClassVar[int]
    LOOKALIKES_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    HOURS_PER_POST_FIELD_NUMBER: _ClassVar[int]
    REPLIES_FIELD_NUMBER: _ClassVar[int]
    LANDMARKS_FIELD_NUMBER: _ClassVar[int]
    POST_TAGS_FIELD_NUMBER: _ClassVar[int]
    tick: Tick
    nodes: bytes
    words: WordRows
    embeddings: bytes
    posts: _post_pb2.Posts
    post_leaves: bytes
    retired_leaves: bytes
    event_share: float
    lookalikes: bytes
    notices: _containers.RepeatedScalarFieldContainer[int]
    hours_per_post: float
    replies: _post_pb2.Posts
    landmarks: WordRows
    post_tags: _containers.RepeatedCompositeFieldContainer[PostTags]
    def __init__(self, tick: _Optional[_Union[Tick, _Mapping]] = ..., nodes: _Optional[bytes] = ..., words: _Optional[_Union[WordRows, _Mapping]] = ..., embeddings: _Optional[bytes] = ..., posts: _Optional[_Union[_post_pb2.Posts, _Mapping]] = ..., post_leaves: _Optional[bytes] = ..., retired_leaves: _Optional[bytes] = ..., event_share: _Optional[float] = ..., lookalikes: _Optional[bytes] = ..., notices: _Optional[_Iterable[int]] = ..., hours_per_post: _Optional[float] = ..., replies: _Optional[_Union[_post_pb2.Posts, _Mapping]] = ..., landmarks: _Optional[_Union[WordRows, _Mapping]] = ..., post_tags: _Optional[_Iterable[_Union[PostTags, _Mapping]]] = ...) -> None: ...

class PostTags(_message.Message):
    __slots__ = ("view", "rows")
    VIEW_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    view: str
    rows: WordRows
    def __init__(self, view: _Optional[str] = ..., rows: _Optional[_Union[WordRows, _Mapping]] = ...) -> None: ...
