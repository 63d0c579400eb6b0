import time

from kafka_harness import wait_for
from rosewire_gateway.web.pulse import KafkaPulse
from rosewire_shared.runtime.kafka.topics import FEEDS, SERVICES
from rosewire_shared.v1.feeds_pb2 import PostBatch


def test_the_dashboards_strip_counts_posts_within_batches_and_shows_each_lag(new_topics):
    topics = new_topics()
    pulse, started = KafkaPulse(topics.settings, lambda: 0), time.monotonic()
    first = wait_for(pulse, "the first figures")
    assert first == {
        "rate": None,
        "services": [(name, "down", 0, "no replica is running", None) for name in SERVICES],
    }

    topics.send(FEEDS, [PostBatch(posts=[{"id": str(number), "text": "flood"} for number in range(3000)])])
    later = wait_for(lambda: (figures := pulse()) and figures["rate"] and figures, "a rate")
    assert 3000 / (time.monotonic() - started) <= later["rate"] <= 3000 / 5
    assert later["services"][0][:3] == ("tokenizer", "down", 1)
