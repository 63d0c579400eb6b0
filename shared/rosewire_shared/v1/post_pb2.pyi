import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Post(_message.Message):
    __slots__ = ("id", "text", "time", "author", "stream", "identity", "url", "reply_to", "quote_of", "repost_of", "links", "is_credited")
    ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    AUTHOR_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    IDENTITY_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    REPLY_TO_FIELD_NUMBER: _ClassVar[int]
    QUOTE_OF_FIELD_NUMBER: _ClassVar[int]
    REPOST_OF_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    IS_CREDITED_FIELD_NUMBER: _ClassVar[int]
    id: str
    text: str
    time: _timestamp_pb2.Timestamp
    author: str
    stream: str
    identity: str
    url: str
    reply_to: str
    quote_of: str
    repost_of: str
    links: _containers.RepeatedScalarFieldContainer[str]
    is_credited: bool
    def __init__(self, id: _Optional[str] = ..., text: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., author: _Optional[str] = ..., stream: _Optional[str] = ..., identity: _Optional[str] = ..., url: _Optional[str] = ..., reply_to: _Optional[str] = ..., quote_of: _Optional[str] = ..., repost_of: _Optional[str] = ..., links: _Optional[_Iterable[str]] = ..., is_credited: _Optional[bool] = ...) -> None: ...

class Posts(_message.Message):
    __slots__ = ("ids", "texts", "authors", "times_ms", "rows", "tokens", "urls", "replies_to", "quotes_of", "reposts_of", "links")
    IDS_FIELD_NUMBER: _ClassVar[int]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    AUTHORS_FIELD_NUMBER: _ClassVar[int]
    TIMES_MS_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    TOKENS_FIELD_NUMBER: _ClassVar[int]
    URLS_FIELD_NUMBER: _ClassVar[int]
    REPLIES_TO_FIELD_NUMBER: _ClassVar[int]
    QUOTES_OF_FIELD_NUMBER: _ClassVar[int]
    REPOSTS_OF_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[str]
    texts: _containers.RepeatedScalarFieldContainer[str]
    authors: _containers.RepeatedScalarFieldContainer[str]
    times_ms: _containers.RepeatedScalarFieldContainer[int]
    rows: bytes
    tokens: bytes
    urls: _containers.RepeatedScalarFieldContainer[str]
    replies_to: _containers.RepeatedScalarFieldContainer[str]
    quotes_of: _containers.RepeatedScalarFieldContainer[str]
    reposts_of: _containers.RepeatedScalarFieldContainer[str]
    links: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, ids: _Optional[_Iterable[str]] = ..., texts: _Optional[_Iterable[str]] = ..., authors: _Optional[_Iterable[str]] = ..., times_ms: _Optional[_Iterable[int]] = ..., rows: _Optional[bytes] = ..., tokens: _Optional[bytes] = ..., urls: _Optional[_Iterable[str]] = ..., replies_to: _Optional[_Iterable[str]] = ..., quotes_of: _Optional[_Iterable[str]] = ..., reposts_of: _Optional[_Iterable[str]] = ..., links: _Optional[_Iterable[str]] = ...) -> None: ...
