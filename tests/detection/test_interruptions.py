"""Stages that lose input, streams that give way, and settings that change between two runs."""

import itertools
from collections import deque
from dataclasses import replace
from datetime import timedelta

import pytest

from rosewire.engine.profiles import profile_for
from rosewire.readers import to_feed
from rosewire_shared.messages.feed import FeedBatch
from rosewire_shared.messages.notices import mark_of
from rosewire_shared.runtime.snapshot import SnapshotError
from rosewire_shared.runtime.stage import Aftermath, Channel
from rosewire_shared.runtime.topology import STEPS
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.event_pb2 import Development, Event
from rosewire_shared.v1.feeds_pb2 import Deletion
from rosewire_shared.v1.pipeline_pb2 import Position, Tick, TopicTick, TreeGroups
from synthetic import chatter, event, in_time_order

NOW_MS = 1_750_000_000_000
READERS = {step.reads: step.name for step in STEPS}


class Chain:
    """The stages, joined as on Kafka, where each batch comes at a later value of the log's clock."""

    def __init__(self, **settings):
        self.settings = DetectionSettings(**{"tick": "10m", "shards": 2} | settings)
        self.stages = {
            name: self.new_stage(name) for name in ("lda0", "lda1", *READERS.values()) if name != "lda"
        }
        self.deaf = None  # The stage whose input expires unread.
        self.written = []  # Every message between the stages.
        self._clock_ms = itertools.count(NOW_MS, 250)

    def new_stage(self, name):
        return profile_for(self.settings).build(name.rstrip("01"))

    def send(self, posts, flush=True, released=()):
        position = Position(partitions=1, clock_ms=next(self._clock_ms), flush=flush, released=released)
        due, news = deque([("tokenizer", FeedBatch(to_feed(posts), position, NOW_MS, range(len(posts))))]), []
        while due:
            name, message = due.popleft()
            for channel, key, output, _ in self.stages[name].process(message) if name != self.deaf else ():
                output = output.to_message() if channel == Channel.TERMS else output
                self.written.append(output)
                news += [output] if isinstance(output, Event | Development) else []
                if reader := f"lda{key}" if channel == Channel.TERMS else READERS.get(channel):
                    due.append((reader, output))
        return news

    def snapshots(self):
        return {name: stage.snapshot() for name, stage in self.stages.items() if name != "transr"}

    def restore(self, snapshots):
        for name, snapshot in snapshots.items():
            self.stages[name] = self.new_stage(name)
            self.stages[name].restore(snapshot)


def day(number, stream=""):
    """Ten hours of chatter with an event, named after the day."""
    posts = in_time_order(
        chatter(800, 600, number, stream), event(f"day{number}", 40, 400, 60, stream=stream)
    )
    return [replace(post, time=post.time + timedelta(days=number)) for post in posts]


def announced(news):
    return [each.first_post.id.partition("-")[0] for each in news if getattr(each, "status", 0) == Event.NEW]


def assert_nothing_is_used_twice(news):
    versions = {}
    for each in news:
        version = each.version if isinstance(each, Event) else 1
        assert version > versions.get(each.id, 0), each.id
        versions[each.id] = version


@pytest.mark.parametrize("name", ["lda0", "mvbrt", "transr", "clusterer", "detector"])
@pytest.mark.parametrize("is_killed", [False, True])
def test_new_posts_give_events_after_a_stage_has_lost_input(name, is_killed):
    chain = Chain()
    news, saved = chain.send(day(0)), chain.snapshots()
    news += chain.send(day(1))
    if is_killed and name in saved:
        chain.restore({name: saved[name]})
    chain.deaf = name
    news += chain.send(day(2))
    chain.deaf = None
    if name in saved:
        chain.stages[name].carry_on_after_loss(Aftermath(1, list))
        chain.restore({name: chain.stages[name].snapshot()})
    later = chain.send(day(3))
    assert announced(later)[-1] == "day3"
    assert any(each.post.id.startswith("day3") for each in later if isinstance(each, Development))
    assert_nothing_is_used_twice(news + later)


def test_no_id_is_used_again_after_the_clusterer_has_lost_its_snapshot_twice():
    chain, news = Chain(), []
    for losses in (1, 2):
        chain.stages["clusterer"] = chain.new_stage("clusterer")
        chain.stages["clusterer"].carry_on_after_loss(Aftermath(losses, list))
        news += chain.send(day(losses))
    assert announced(news) == ["day1", "day2"]
    assert_nothing_is_used_twice(news)


def is_written(chain, post):
    return any(post.text.encode() in message.SerializeToString() for message in chain.written)


@pytest.mark.parametrize("name", ["tokenizer", "lda0", "clusterer"])
def test_a_notice_that_a_stage_has_lost_is_read_again(name):
    chain, posts = Chain(shards=1), day(0)
    gone, kept = [post for post in posts if post.id.startswith("day0")][:2]
    chain.stages[name].carry_on_after_loss(Aftermath(1, lambda: [mark_of(Deletion(id=gone.id))]))
    chain.written = chain.send(posts)
    assert (is_written(chain, gone), is_written(chain, kept)) == (False, True)


def test_a_post_that_follows_its_notice_is_in_no_message_between_the_stages():
    chain, posts = Chain(), day(0)
    gone, kept = [post for post in posts if post.id.startswith("day0")][:2]
    chain.send([{"delete": gone.id}])
    chain.restore(chain.snapshots())
    chain.send([*posts, replace(posts[-1], id="repost", text=f"RT @someone: {gone.text}")])
    assert (is_written(chain, gone), is_written(chain, kept)) == (False, True)


def test_a_notice_that_only_one_shard_has_passed_on_holds_for_the_others_posts():
    chain, posts = Chain(), day(0)
    told = [post for post in posts if post.id.startswith("day0")]
    notices = [mark_of(Deletion(id=post.id)) for post in told[1:]]
    list(chain.stages["mvbrt"].process(TopicTick(tick=Tick(stream="default"), notices=notices)))
    chain.send(posts)
    chain.written = [message for message in chain.written if isinstance(message, TreeGroups)]
    assert [post for post in told if is_written(chain, post)] == told[:1]


def test_a_stream_that_gives_way_ends_its_events_and_is_forgotten():
    chain = Chain()
    empty = sum(map(len, chain.snapshots().values()))
    news = chain.send(day(0, "quiet"), flush=False) + chain.send([], flush=False, released=["quiet"])
    assert [each.status for each in news if isinstance(each, Event)][-1] == Event.ENDED
    assert sum(map(len, chain.snapshots().values())) < empty + 2000
    later = chain.send(day(1, "quiet"))
    assert announced(later) == ["day1"]
    assert_nothing_is_used_twice(news + later)


@pytest.mark.parametrize("is_tick_open", [False, True])
def test_a_shorter_tick_takes_effect_at_once(is_tick_open):
    before, after, posts = Chain(tick="1d"), Chain(tick="10m"), day(0)
    before.send(posts[:400], flush=not is_tick_open)
    after.restore(before.snapshots())
    after.send([])
    assert announced(after.send(posts[400:], flush=False)) == ["day0"]


@pytest.mark.parametrize("max_topics", [1000, 50_000])
def test_another_max_topics_carries_on_where_the_topics_fit(max_topics):
    before, after, unbroken = Chain(max_topics=2000), Chain(max_topics=max_topics), Chain(max_topics=2000)
    posts = day(0)
    cut = next(place for place, post in enumerate(posts) if post.id == "day0-3")
    before.send(posts[:cut])
    unbroken.send(posts[:cut])
    after.restore(before.snapshots())
    after.send([])
    assert after.send(posts[cut:]) == unbroken.send(posts[cut:]) != []


def test_too_low_a_max_topics_is_refused_with_the_least_that_will_do():
    chain = Chain()
    chain.send(chatter(5000, 600))
    with pytest.raises(
        SnapshotError, match=r"need a detection.max_topics of [\d,]+ or more, and it is now 1,000"
    ):
        Chain(max_topics=1000).restore(chain.snapshots())


def test_every_stage_refuses_the_state_of_another_profile():
    for name, snapshot in Chain().snapshots().items():
        with pytest.raises(SnapshotError, match="made with the profile default"):
            Chain(profile="paper", shards=1).restore({name: snapshot})
