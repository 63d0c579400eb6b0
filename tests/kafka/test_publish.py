"""What `rosewire publish` and the client send, and what they say of it."""

import json
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

import rosewire
import synthetic
from kafka_harness import invoke, running, wait_for
from read_back import as_lines
from rosewire.client import Post, Publisher
from rosewire.engine.profiles import Profile
from rosewire.errors import UserError
from rosewire.publishing.replay import dated_like_neighbours
from rosewire.readers import to_feed
from rosewire_lda.assembly import TickAssembler
from rosewire_shared.messages.terms import Terms
from rosewire_shared.runtime.stage import Channel
from rosewire_shared.v1.feeds_pb2 import Deletion, PostBatch
from rosewire_shared.v1.pipeline_pb2 import TermBatch
from rosewire_tokenizer.feeds.runner import FeedRunner


@pytest.fixture
def publish(tmp_path):
    def publish(topics, records, *options):
        (tmp_path / "posts.jsonl").write_text(as_lines(records, default=str))
        return invoke("publish", tmp_path / "posts.jsonl", *options, topics=topics)

    return publish


def tokenizing(topics):
    return running(
        topics.settings,
        lambda monitor: FeedRunner(topics.settings, monitor, Profile(topics.settings.detection).tokenizer),
    )


def published(topics):
    return [post for batch in topics.messages("feeds", PostBatch) for post in batch.posts]


def test_refused_posts_are_an_error_and_are_not_called_published(new_topics, publish):
    topics = new_topics(kafka={"max_streams": 1, "feeds_partitions": 1})
    with tokenizing(topics) as runner:
        wait_for(lambda: runner.owned, "the tokenizer")
        assert publish(topics, ["a post"] * 20, "--stream=busy").stderr.splitlines()[1:] == [
            "Published 20 posts."
        ]
        with pytest.raises(UserError, match=r"^3 posts were refused.*kafka.max_streams"):
            publish(topics, ["a post"] * 3, "--stream=new")


def test_the_sample_gets_in_after_as_many_one_post_streams_as_are_allowed(new_topics):
    topics = new_topics(detection={"idle": "500ms"})
    names = [f"stream {number}" for number in range(topics.kafka.max_streams)]
    for partition in (0, 1):
        topics.send(
            "feeds", [json.dumps({"text": "a", "stream": name}).encode() for name in names], partition
        )

    def sample_in_ticks():
        assembler = TickAssembler(topics.settings.detection)
        batches = map(Terms.from_message, topics.messages(Channel.TERMS, TermBatch))
        return sum(
            len(tick.posts) for batch in batches for tick in assembler.add(batch) if tick.stream == "default"
        )

    with tokenizing(topics) as runner:
        wait_for(lambda: runner.owned, "the tokenizer")
        sample = Path(rosewire.__file__).parent / "sample" / "posts.jsonl"
        taken, published = invoke("publish", sample, topics=topics).stderr.splitlines()
        assert (taken.startswith("Took the text from 'text'"), published) == (True, "Published 674 posts.")
        wait_for(lambda: sample_in_ticks() == 674, "the sample")
    assert any(batch.position.released for batch in topics.messages(Channel.TERMS, TermBatch))


def test_without_a_tokenizer_it_says_that_nothing_is_confirmed(new_topics, publish):
    assert "The tokenizer has yet to read" in publish(new_topics(), ["a post"]).stderr


def test_notices_find_the_posts_of_an_earlier_run_in_their_stream(new_topics, publish):
    topics = new_topics()
    edited = {"id": "12", "text": "word", "edit_history_tweet_ids": ["11", "12"], "author_id": "5"}
    page = {"data": [edited], "includes": {"users": [{"id": "5", "username": "ann"}]}}

    def deletes():
        return {(each.stream, each.id or each.author) for each in topics.messages("deletes", Deletion)}

    with tokenizing(topics) as runner:
        wait_for(lambda: runner.owned, "the tokenizer")
        publish(topics, [page], "--stream=x")
        wait_for(lambda: deletes() == {("x", "11")}, "the replaced version to be withdrawn")
        notices = [
            {"data": {"user_delete": {"user": {"id": "5"}}}},
            {"delete": 11},
            {"delete": 7, "stream": "y"},
        ]
        assert "0 posts and 3 delete notices" in publish(topics, notices, "--stream=x").stderr
        with Publisher(topics.kafka, stream="z") as publisher:
            publisher.delete_author("bob")
            publisher.publish({"delete": "8"})
        expected = {*(("x", name) for name in ("5", "ann", "11", "12")), ("y", "7"), ("z", "bob"), ("z", "8")}
        wait_for(lambda: deletes() == expected, "the notices")


def test_one_call_keeps_its_order_in_one_partition_with_its_identities(new_topics):
    topics = new_topics()
    posts = [Post(str(number), "word", identity=f"i{number}") for number in range(5000)]
    with Publisher(topics.kafka) as publisher:
        publisher.publish(posts)
    assert [post.identity for post in published(topics)] == [post.identity for post in posts]


def test_a_posts_url_parents_and_links_are_published(new_topics):
    topics, links = new_topics(), ("https://a.example", "https://b.example")
    with Publisher(topics.kafka) as publisher:
        publisher.publish(
            [
                Post("1", "word"),
                Post("2", "word", None, "", "", "", "https://c.example/2", "1", "8", "9", links),
            ]
        )
    fields = [
        (each.url, each.reply_to, each.quote_of, each.repost_of, *each.links) for each in published(topics)
    ]
    assert fields == [("", "", "", ""), ("https://c.example/2", "1", "8", "9", *links)]


def test_the_versions_of_a_post_meet_in_one_partition(new_topics):
    topics = new_topics(kafka={"partitions": 3})
    with Publisher(topics.kafka) as publisher:
        for number in range(4):
            publisher.publish(Post(str(number), f"version {number}", identity="one"))
    assert [record.partition for record in topics.records(Channel.FEEDS)] == [0] * 4


@pytest.mark.parametrize("options", [(), ("--rate=500",)])
@pytest.mark.parametrize("is_dated", [False, True])
def test_a_second_run_gives_the_same_ids_and_times(new_topics, publish, is_dated, options):
    topics = new_topics()
    records = [
        {"text": post.text, "time": post.time if is_dated and number % 3 else None}
        for number, post in enumerate(synthetic.chatter(100, 14_400))
    ]
    publish(topics, records, *options)
    first = {post.SerializeToString() for post in published(topics)}
    publish(topics, records, "--allow-late", *options)
    assert {post.SerializeToString() for post in published(topics)} == first


def test_undated_posts_do_not_take_a_stray_date():
    times = [1_700_000_000, 1_700_000_060, None, 1_730_000_000, None]
    (feed,) = dated_like_neighbours([to_feed([{"text": "a", "time": each} for each in times])], np.empty(0))
    assert feed.times_ms[2] == feed.times_ms[4] == 1_700_000_060_000


def test_stray_dates_in_a_stream_do_not_make_a_file_late(new_topics, publish):
    topics = new_topics()
    posts = synthetic.chatter(40, 60)
    for place in (5, 12, 19):
        posts[place] = replace(posts[place], time=posts[place].time + timedelta(days=365))
    records = [{"text": post.text, "time": post.time} for post in posts]
    topics.send("feeds", [json.dumps(record, default=str).encode() for record in records[:20]])
    assert "Published 20 posts" in publish(topics, records[20:]).stderr
