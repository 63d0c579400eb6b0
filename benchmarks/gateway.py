"""gRPC latency on a million stored posts, at rest and while ingesting, and what storing a post costs.

    python benchmarks/gateway.py DATA_FOLDER [--posts 1000000] [--seconds 30]

The real posts of noisy, bulk-en and bulk-zh are analysed once, then drawn at random and stored under new ids
and times. They are dealt to 5,000 events of uneven sizes, one of which is in every batch. It leads a story
of a fifth of them, and the others are in stories of four. Queries are one or two words of a random post, so words
are asked for as often as they are used. One client, in its own process, sends one call at a time.
Ingest is 5,700 posts, 150 event versions and 50 deletes a second, of which five are of whole accounts.
"""

import argparse
import gzip
import json
import multiprocessing
import os
import random
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import grpc
import numpy as np

from rosewire_gateway.queries.store import Store
from rosewire_gateway.server import GatewayServer
from rosewire_gateway.store.bulk import BulkWriter
from rosewire_gateway.store.records import PlacedMessage, Source
from rosewire_gateway.store.writer import StoreWriter
from rosewire_shared.messages.posts import Posts, text_column
from rosewire_shared.messages.rows import ROW
from rosewire_shared.messages.trees import EMBEDDING_SIZE
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.settings.gateway import GatewaySettings
from rosewire_shared.text.analyser import Analyser
from rosewire_shared.v1 import gateway_pb2 as api
from rosewire_shared.v1.event_pb2 import Event, EventPosts, Keyword, Place
from rosewire_shared.v1.feeds_pb2 import Deletion
from rosewire_shared.v1.gateway_pb2_grpc import GatewayStub

EVENTS = 5000
EVENTS_PER_BATCH = 30
POSTS_PER_SECOND = 5700
BATCHES_PER_SECOND = 5
DELETES_PER_BATCH = 10
BULK_NOTICES = 10_000
AUTHORS = 100_003
START_MS = 1_700_000_000_000
SOURCE = Source("live", 0)
COUNTRIES = ("US", "CN", "GB", "BR", "JP", "FR", "IN", "CL")
LANGUAGES = ("en", "zh", "es", "fr", "ar")
FOREIGN_WORDS = ("séisme", "terremoto", "incendie", "inondation", "выборы", "guerra", "futebol", "musique")


def read_posts(folder, name):
    with gzip.open(folder / f"{name}.jsonl.gz") as lines:
        analysis = Analyser().analyse([json.loads(line)["text"] for line in lines])
    rows = np.zeros(len(analysis.texts), ROW)
    rows["tokens"] = analysis.token_counts
    blank = text_column([""] * len(rows))
    return Posts(
        blank, text_column(analysis.texts), blank, np.zeros(len(rows), np.int64), rows, analysis.tokens
    )


def words_of(posts, index):
    text, tokens = posts.texts[index], posts.tokens_of(index)[["term", "start", "length"]].tolist()
    return [(term, text[start : start + length]) for term, start, length in tokens]


class Traffic:
    def __init__(self, pool, posts_per_batch=POSTS_PER_SECOND // BATCHES_PER_SECOND):
        self._posts_per_batch = posts_per_batch
        self._pool, self._chance = pool, np.random.default_rng(0)
        self._versions, self._sizes = Counter(), Counter()
        self.made = 0

    def batch(self):
        """Makes a fifth of a second's messages."""
        numbers = np.append(0, 1 + self._chance.choice(EVENTS - 1, EVENTS_PER_BATCH - 1, replace=False))
        shares = (numbers + 1) ** -0.5
        counts = 1 + self._chance.multinomial(self._posts_per_batch - len(numbers), shares / shares.sum())
        return [
            each for number, count in zip(numbers, counts, strict=True) for each in self._news(number, count)
        ]

    def deletes(self):
        first, *others = self._chance.integers(self.made, size=DELETES_PER_BATCH)
        return [
            Deletion(author=f"user{first % AUTHORS}"),
            *(Deletion(id=post_id(number)) for number in others),
        ]

    def _news(self, number, count):
        serials = np.arange(self.made, self.made + count)
        self.made += int(count)
        posts = self._pool.take(self._chance.integers(len(self._pool), size=count))
        posts.rows["key"] = serials
        posts = replace(
            posts,
            ids=text_column(list(map(post_id, serials))),
            authors=text_column([f"user{serial % AUTHORS}" for serial in serials]),
            times_ms=START_MS + 250 * serials,
        )
        event_id = f"event-{number}"
        self._versions[number] += 1
        self._sizes[number] += int(count)
        quoted = [posts.post(index, "default") for index in range(min(count, 5))]
        words = [
            Keyword(term=term, word=word, weight=0.02)
            for index in range(len(quoted))
            for term, word in words_of(posts, index)
        ]
        embedding = self._chance.normal(size=EMBEDDING_SIZE)
        version = self._versions[number]
        yield EventPosts(event_id=event_id, version=version, posts=posts.to_message())
        yield Event(
            id=event_id,
            version=version,
            status=Event.NEW if version == 1 else Event.UPDATED,
            title=quoted[0].text[:100],
            size=self._sizes[number],
            score=self._chance.random(),
            last_time=quoted[-1].time,
            first_post=quoted[0],
            posts=quoted,
            keywords=words[:10],
            words=words[:40],
            embedding=embedding / np.linalg.norm(embedding),
            story=f"event-{number - number % 5 + 1 if number % 5 else 0}",
            place=Place(
                country=COUNTRIES[number % len(COUNTRIES)], lat=number % 120 - 60, lon=number % 359 - 179
            ),
            languages=[LANGUAGES[number % len(LANGUAGES)]],
        )


def post_id(number):
    """Makes an id that is long and in no order, as ids often are."""
    return str(int(number) * 0x9E3779B97F4A7C15 % 2**63)


def fill(traffic, posts, store_batch):
    """Stores this many posts, and gives the CPU seconds spent in `store_batch`."""
    spent = 0.0
    while traffic.made < posts:
        messages = traffic.batch()
        started = time.thread_time()
        store_batch(messages)
        spent += time.thread_time() - started
    return spent


def bulk_cost_us(pool, posts, path, notices=0):
    traffic, writer = Traffic(pool), BulkWriter(path, DetectionSettings())
    spent = fill(traffic, posts, lambda messages: list(map(writer.add, messages)))
    for _ in range(notices // DELETES_PER_BATCH):
        for notice in traffic.deletes():
            writer.add(notice)
    started = time.thread_time()
    writer.close()
    return (spent + time.thread_time() - started) / traffic.made * 1e6, traffic


def ask(address, queries, event_ids, seconds):
    """Calls the gateway for so many seconds, and gives the latencies in milliseconds, by method."""
    chance, latencies = random.Random(0), defaultdict(list)
    requests = {
        "ListEvents": lambda: api.ListEventsRequest(order=chance.randint(1, 3)),
        "GetEvent": lambda: api.GetEventRequest(id=chance.choice(event_ids)),
        "ListPosts": lambda: api.ListPostsRequest(
            event_id=chance.choice(["event-0", chance.choice(event_ids)])
        ),
        "SearchPosts": lambda: api.SearchPostsRequest(query=chance.choice(queries)),
        "SearchEvents": lambda: api.SearchEventsRequest(query=chance.choice(queries)),
        "SearchEvents by words": lambda: api.SearchEventsRequest(
            query=chance.choice(queries), words_only=True
        ),
        "SearchEvents by meaning": lambda: api.SearchEventsRequest(query=chance.choice(FOREIGN_WORDS)),
        "MatchText": lambda: api.MatchTextRequest(text=" ".join(chance.sample(queries, 5))),
        "ListStories": lambda: api.ListStoriesRequest(order=chance.randint(1, 3)),
        "ListStories in a language": lambda: api.ListStoriesRequest(
            filter={"languages": chance.sample(LANGUAGES, 1)}
        ),
        "GetStory": lambda: api.GetStoryRequest(id=chance.choice(event_ids)),
        "ListEvents of a story": lambda: api.ListEventsRequest(filter={"story": chance.choice(event_ids)}),
        "ListEvents in a country": lambda: api.ListEventsRequest(
            filter={"countries": chance.sample(COUNTRIES, 1)}
        ),
        "ListEvents near a point": lambda: api.ListEventsRequest(
            filter={
                "near": {"lat": chance.uniform(-60, 60), "lon": chance.uniform(-180, 180), "radius_km": 500}
            }
        ),
    }
    with grpc.insecure_channel(address) as channel:
        stub, end = GatewayStub(channel), time.monotonic() + seconds
        while time.monotonic() < end:
            for method, make in requests.items():
                request, started = make(), time.perf_counter()
                getattr(stub, method.split()[0])(request)
                latencies[method].append(1000 * (time.perf_counter() - started))
    return latencies


def ingest(path, batches, seconds):
    """Applies the batches at the traffic's pace, or as near as it can."""
    with StoreWriter(path, DetectionSettings(), timedelta(days=36500)) as writer:
        started, cpu = time.monotonic(), time.thread_time()
        for number, messages in enumerate(batches):
            time.sleep(max(started + number / BATCHES_PER_SECOND - time.monotonic(), 0))
            writer.apply(
                [PlacedMessage(each, SOURCE, 1000 * number + index) for index, each in enumerate(messages)]
            )
        posts = len(batches) * POSTS_PER_SECOND / BATCHES_PER_SECOND
        rate = posts / max(time.monotonic() - started, seconds)
        cost_us = (time.thread_time() - cpu) / posts * 1e6
    return f"ingested {rate:,.0f} posts/s, at {cost_us:.0f} CPU µs a post"


def make_queries(pool, store):
    chance, queries = random.Random(0), []
    while len(queries) < 3000:
        words = [word for _, word in words_of(pool, chance.randrange(len(pool)))]
        query = " ".join(chance.sample(words, min(len(words), chance.randint(1, 2))))
        if len(store.analyse(query).tokens):
            queries.append(query)
    return queries


def report(name, latencies):
    print(f"{name} (load average {os.getloadavg()[0]:.1f})")
    for method, times in latencies.items():
        median, p99 = np.percentile(times, [50, 99])
        print(f"  {method:25} {len(times):6} calls  p50 {median:5.1f} ms  p99 {p99:5.1f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=1_000_000)
    parser.add_argument("--seconds", type=int, default=30)
    options = parser.parse_args()
    pools = {name: read_posts(options.data, name) for name in ("noisy", "bulk-en", "bulk-zh")}
    pool = Posts.joined(list(pools.values()))

    with tempfile.TemporaryDirectory() as scratch, multiprocessing.get_context("spawn").Pool(1) as client:
        path = Path(scratch, "rosewire.db")
        cost_us, _ = bulk_cost_us(pool, options.posts, path, BULK_NOTICES)
        print(f"Bulk, with {BULK_NOTICES:,} notices: {cost_us:.1f} CPU µs a post")
        cost_us, traffic = bulk_cost_us(pool, options.posts, path)
        print(f"Bulk: {cost_us:.1f} CPU µs and {path.stat().st_size / traffic.made:.0f} bytes a post")
        StoreWriter(path, DetectionSettings(), timedelta(days=36500)).close()
        batches = [
            [*traffic.batch(), *traffic.deletes()] for _ in range(options.seconds * BATCHES_PER_SECOND)
        ]
        with Store(path) as store, GatewayServer(store, GatewaySettings(port=0)) as server:
            with store.reading() as reading:
                event_ids = [
                    event_id for (event_id,) in reading.db.execute("SELECT id FROM events WHERE version")
                ]
            questions = (server.address, make_queries(pool, store), event_ids, options.seconds)
            report("At rest", client.apply(ask, questions))
            answers = client.apply_async(ask, questions)
            outcome = ingest(path, batches, options.seconds)
            report(f"While the server's process {outcome}", answers.get())


if __name__ == "__main__":
    main()
