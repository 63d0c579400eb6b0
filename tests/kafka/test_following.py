"""`rosewire publish` on live sources, as a user types it."""

import os
import signal
import subprocess
from contextlib import contextmanager

import pytest

from kafka_cluster import ROSEWIRE
from kafka_harness import PATIENCE_S, invoke, wait_for
from live_servers import TOKEN, ago, mastodon, rss, status, streamed, web_site
from rosewire.errors import UserError
from rosewire_shared.v1.feeds_pb2 import PostBatch


@contextmanager
def publishing(topics, *options, **variables):
    """Runs the command until the block ends, and then gives it Ctrl-C. The list gets what it printed."""
    variables |= {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    variables |= {
        "ROSEWIRE_KAFKA_PREFIX": topics.kafka.prefix,
        "ROSEWIRE_KAFKA_BROKERS": topics.kafka.brokers,
    }
    printed = []
    with subprocess.Popen(
        [*ROSEWIRE, "publish", *options],
        env=variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            yield printed
        finally:
            process.send_signal(signal.SIGINT)
            printed.append(process.communicate(timeout=PATIENCE_S)[0])
    assert "Traceback" not in printed[0]


def sent(topics, kind):
    return [each for batch in topics.messages("feeds", PostBatch) for each in getattr(batch, kind)]


def test_mastodons_statuses_and_deletes_reach_kafka_and_its_token_is_not_shown(new_topics):
    topics = new_topics()
    with (
        mastodon([streamed("update", status(1, "Bridge shut")), streamed("delete", "1")]) as server,
        publishing(
            topics, "--mastodon", server.url, "--stream=toots", ROSEWIRE_MASTODON_TOKEN=TOKEN
        ) as printed,
    ):
        wait_for(lambda: sent(topics, "posts") and sent(topics, "deletions"), "a status and its notice")
    ((post,), (notice,)) = sent(topics, "posts"), sent(topics, "deletions")
    assert (post.text, post.stream, notice.id, notice.stream) == ("Bridge shut", "toots", post.id, "toots")
    assert TOKEN not in printed[0]


def test_a_feeds_items_get_a_stream_of_their_own_and_the_same_identities_in_a_second_run(new_topics):
    topics, first = new_topics(), ("a", "Bridge shut", ago(days=5))
    with web_site({"/news": [rss(first), rss(("b", "Ferry aground", None), first)]}) as site:
        for total in (1, 3):
            with publishing(topics, "--rss", f"{site.url}/news", "--oldest=7d"):
                wait_for(lambda total=total: len(sent(topics, "posts")) == total, "the items")
    earlier, again, new = sent(topics, "posts")
    assert (again, earlier.stream) == (earlier, "rss")
    assert "" != earlier.identity != new.identity


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--bluesky", "--mastodon=a.example"], "give either files"),
        (["--rss=list.txt", "--language=en"], "--language goes with"),
        (["--rss=list.txt", "--every=5s"], "at least 1m"),
        (["--rss=list.txt", "--oldest=soon"], "--oldest: 'soon' is not a length"),
        (["--rss=file:///news.xml"], "starts with https"),
        (["posts.csv", "--token-file=token"], "goes with --mastodon"),
    ],
)
def test_mistaken_options_are_refused_before_anything_is_asked(options, message):
    with pytest.raises(UserError, match=message):
        invoke("publish", *options)
