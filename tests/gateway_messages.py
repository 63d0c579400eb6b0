"""Messages as the pipeline would send them to the gateway, and a live gateway to send them to."""

from collections import Counter
from contextlib import ExitStack
from datetime import timedelta
from functools import cache

import grpc
import numpy as np
import pytest

from rosewire.client.queries import GatewayError, QueryClient
from rosewire_gateway.queries.store import Store
from rosewire_gateway.server import GatewayServer
from rosewire_gateway.store.records import PlacedMessage, Source
from rosewire_gateway.store.writer import StoreWriter
from rosewire_shared.messages.posts import Posts, text_column
from rosewire_shared.messages.references import write_references
from rosewire_shared.messages.rows import ROW, UNTIMED
from rosewire_shared.records.references import references_of
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.settings.gateway import GatewaySettings
from rosewire_shared.text.analyser import Analyser
from rosewire_shared.text.characters import hash_texts
from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts, Keyword
from rosewire_shared.v1.gateway_pb2_grpc import GatewayStub
from rosewire_shared.v1.post_pb2 import Post

START_MS = 1_700_000_000_000 // 86_400_000 * 86_400_000
analyser = cache(Analyser)


def post(post_id, text, second=0, stream="default", **fields):
    """With `second` None, it has no time."""
    made = Post(id=post_id, text=text, author=f"author-{post_id}", stream=stream, **fields)
    if second is not None:
        made.time.FromMilliseconds(START_MS + second * 1000)
    return made


def event_posts(event_id, posts, version=1, dictionary=()):
    analysis = analyser(dictionary).analyse([each.text for each in posts])
    post_ids = [each.id for each in posts]
    rows = np.zeros(len(posts), ROW)
    rows["key"], rows["tokens"] = hash_texts(post_ids), analysis.token_counts
    rows["flags"] = [0 if each.HasField("time") else UNTIMED for each in posts]
    times_ms = np.array([each.time.ToMilliseconds() or 1000 * index for index, each in enumerate(posts)])
    authors = text_column([each.author for each in posts])
    columns = Posts(
        text_column(post_ids), text_column(analysis.texts), authors, times_ms, rows, analysis.tokens
    )
    message = columns.to_message()
    write_references(message, list(map(references_of, posts)))
    return EventPosts(event_id=event_id, stream=posts[0].stream, version=version, posts=message)


def event(event_id, posts, /, version=1, **fields):
    """Described by its posts, of which it quotes the first three."""
    counts, spellings = Counter(), {}
    for each in posts:
        analysis = analyser(()).analyse([each.text])
        for term, start, length in analysis.tokens[["term", "start", "length"]].tolist():
            counts[term] += 1
            spellings[term] = analysis.texts[0][start : start + length]
    words = [
        Keyword(word=spellings[term], term=term, weight=count / counts.total())
        for term, count in counts.most_common(8)
    ]
    described = {
        "stream": posts[0].stream,
        "status": Event.MERGED if "merged_into" in fields else Event.NEW if version == 1 else Event.UPDATED,
        "title": posts[0].text[:100],
        "size": len(posts),
        "first_post": posts[0],
        "posts": posts[:3],
        "words": words,
        "keywords": words[:2],
    }
    if posts[0].HasField("time"):
        described |= {"first_time": posts[0].time, "last_time": posts[-1].time}
    return Event(id=event_id, version=version, **described | fields)


def development(event_id, first):
    return Development(
        id=f"{event_id}/{first.id}",
        event_id=event_id,
        stream=first.stream,
        post=first,
        keywords=first.text.split()[-1:],
    )


class Log:
    """Gives messages places, as a broker would: a topic for each type, and two partitions by event."""

    def __init__(self):
        self._next = Counter()

    def records(self, *messages):
        made = []
        for message in messages:
            key = getattr(message, "event_id", "") or getattr(message, "id", "")
            source = Source(type(message).__name__, sum(key.encode()) % 2)
            made.append(PlacedMessage(message, source, self._next[source]))
            self._next[source] += 1
        return made


class LiveGateway(ExitStack):
    """A writer, a server on a free loopback port, and a client. `now_s` is the writer's clock."""

    def __init__(self, folder, detection=None, publish=None, pulse=None, origin="", **settings):
        super().__init__()
        folder.mkdir(exist_ok=True)
        self.path, self.now_s, self.log = folder / "rosewire.db", 1e9, Log()
        self.writer = self.enter_context(
            StoreWriter(
                self.path, detection or DetectionSettings(), timedelta(days=30), lambda: self.now_s, origin
            )
        )
        self.store = self.enter_context(Store(self.path, detection and detection.knowledge))
        self.server = GatewayServer(self.store, GatewaySettings(**{"port": 0} | settings), publish, pulse)
        self.callback(lambda: self.server.stop(grace_s=0.5))
        self.client = self.enter_context(QueryClient(self.server.address, token=settings.get("token")))

    def apply(self, *messages):
        self.writer.apply(self.log.records(*messages))

    def add(self, event_id, posts, **fields):
        self.apply(event(event_id, posts, **fields), event_posts(event_id, posts))

    def stub(self):
        """For what the client hides: page tokens, and requests that it cannot make."""
        return GatewayStub(self.enter_context(grpc.insecure_channel(self.server.address)))


def status_of(call):
    """The status code with which a call fails."""
    with pytest.raises((GatewayError, grpc.RpcError)) as failure:
        call()
    return failure.value.code if isinstance(failure.value, GatewayError) else failure.value.code()


def ids(items):
    return [item.id for item in items]
