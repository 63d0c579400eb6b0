"""The topics that a released version left mid-stream, with unread records in each, taken over by this one."""

from contextlib import closing

import pytest
from kafka import OffsetAndMetadata, TopicPartition

from kafka_cluster import Cluster
from released import POSTS, RELEASES, specimen
from rosewire.client import Publisher, QueryClient
from rosewire_shared.runtime.kafka.connection import new_consumer
from rosewire_shared.runtime.kafka.topics import ALL_SERVICES, DEAD_LETTERS, full_name
from rosewire_shared.v1.event_pb2 import Development
from webhook_receiver import SECRET, receiving


def put_back(topics, old):
    for name, records in old["records"].items():
        assert records, f"the specimen has no record of {name}"
        topic = full_name(topics.kafka, name)
        sent = [
            topics.producer.send(topic, value, key, list(map(tuple, headers)), partition)
            for partition, key, value, headers in records
        ]
        for future in sent:
            future.get()
    for group, offsets in old["offsets"].items():
        with closing(new_consumer(topics.kafka, group_id=group)) as consumer:
            consumer.commit({TopicPartition(*row[:2]): OffsetAndMetadata(*row[2:]) for row in offsets})


@pytest.mark.parametrize("release", RELEASES)
def test_the_services_carry_on_with_the_same_events(release, new_topics, tmp_path, monkeypatch):
    old = specimen(release, "kafka_topics")
    topics = new_topics(**old["sections"])
    put_back(topics, old)
    assert all(each.lag for each in topics.status().values())
    (tmp_path / "replicas").mkdir()
    with receiving() as receiver, closing(Cluster(topics, tmp_path / "replicas")) as cluster:
        webhook = f'webhooks.desk = {{url = "{receiver.url}", secret = "{SECRET}"}}'
        (tmp_path / "rules.toml").write_text(f'[alerts]\n{webhook}\nrules.all.webhook = "desk"')
        monkeypatch.setenv("ROSEWIRE_CONFIG", str(tmp_path / "rules.toml"))
        with Publisher(topics.kafka) as publisher:
            publisher.publish(POSTS[old["sent"] :])
        replicas = {name: cluster.start(name) for name in ALL_SERVICES}
        with QueryClient(replicas["gateway"].wait_for_log("serving gRPC")["address"]) as gateway:
            cluster.wait_for(
                lambda: {event.id: event.size for event in gateway.events()} == old["sizes"], "the events"
            )
            cluster.wait_for(
                lambda: not any(each.lag for each in topics.status().values()), "the lag to clear"
            )
            homes = {post.id: event for event in old["sizes"] for post in gateway.posts(event)}
            told = {each.id: each.post.id for event in old["sizes"] for each in gateway.developments(event)}
        alerted = old["alerted"] + [request.json["event"]["id"] for request in receiver.requests]
    assert homes == {post: event for post, event in old["assignments"].items() if event}
    # What the release told stays. What is told after it is chosen by today's rule.
    stored = {Development.FromString(value).id for _, _, value, _ in old["records"]["developments"]}
    assert told.items() > {(each, old["developments"][each]) for each in stored}
    assert len(set(told.values())) == len(told)
    assert old["alerted"]
    assert len(alerted) == len(set(alerted))
    assert old["sizes"].keys() <= set(alerted)
    assert len(topics.records(DEAD_LETTERS)) == len(old["records"][DEAD_LETTERS])
