"""Rosewire's services as real processes, and what they should produce."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

import synthetic
from dispatches import CHINESE_QUAKE, CUP_FINAL, QUAKE, told
from kafka_harness import PATIENCE_S, metric, wait_for
from rosewire.detection.math_threads import one_math_thread
from rosewire.engine.pipeline import Pipeline
from rosewire.readers import to_feed
from rosewire_shared.runtime.kafka.topics import SERVICES
from rosewire_shared.runtime.topology import PUBLIC_MESSAGES
from rosewire_shared.settings.root import variable_of
from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts

ROSEWIRE = [sys.executable, "-m", "rosewire"]


def story(stream, minutes=300):
    """Chatter, and overlapping events that each take a turn halfway, so that every tick has work for all."""
    groups = [synthetic.chatter(3 * minutes, minutes, seed=stream, stream=stream)]
    for start in range(40, minutes - 20, 30):
        name = f"{stream}{start}"
        words, later = synthetic.event_words(name), synthetic.event_words(f"{name} later")
        groups.append(synthetic.event(name, 40, start, 30, words, stream))
        groups.append(synthetic.event(f"{name}b", 20, start + 30, 20, words[:4] + later[:3], stream))
    # These give places, two languages, a story of several events, and replies.
    abroad = [
        *told(QUAKE, "Chengdu", f"{stream}en", 20, 85, 50),
        *told(CHINESE_QUAKE, "成都", f"{stream}zh", 20, 85, 50),
        *told(CUP_FINAL, "Glasgow", f"{stream}home", 15, 85, 40),
        *told(CUP_FINAL, "Istanbul", f"{stream}away", 15, 85, 40),
    ]
    replies = [
        replace(
            post,
            id=f"re-{post.id}",
            text="so sorry",
            time=post.time + timedelta(minutes=25),
            reply_to=post.id,
        )
        for post in abroad[::4]
    ]
    return synthetic.in_time_order(*groups, [replace(post, stream=stream) for post in abroad + replies])


def outcome(messages):
    """Every version of every event, its posts and its developments. A redelivery must be an exact repeat."""
    found = {}
    for message in messages:
        if isinstance(message, EventPosts):
            # Not the packed rows, which hold each post's place in its partition.
            key = (message.stream, "posts", message.event_id, message.version)
            content = (message.posts.ids[:], message.posts.texts[:], message.inherited.ids[:], message.closed)
        elif isinstance(message, Event):
            key, content = (message.stream, "event", message.id, message.version), message
        elif isinstance(message, Development):
            key, content = (message.stream, "development", message.id, 0), message
        else:
            continue
        assert found.setdefault(key, content) == content
    return found


@one_math_thread()
def in_one_process(settings, posts):
    """Runs on one thread, as every interface does. With more, an embedding's last bit can differ."""
    return outcome(Pipeline(settings.detection).feed(to_feed(posts), flush=True))


@dataclass
class Replica:
    service: str
    process: subprocess.Popen
    folder: Path

    def logged(self, message):
        lines = (self.folder / "log").read_text().splitlines(keepends=True)
        entries = [json.loads(line) for line in lines if line.startswith("{") and line.endswith("\n")]
        return [entry for entry in entries if entry["message"] == message]

    def wait_for_log(self, message):
        def look():
            assert self.process.poll() is None, (self.folder / "log").read_text()
            return self.logged(message)

        return wait_for(look, f"{self.service} to log {message!r}")[-1]

    @property
    def address(self):
        return self.wait_for_log("starting")["monitor"]

    def records_read(self):
        return metric(self.address, "rosewire_records_read_total")


class Cluster:
    def __init__(self, topics, folder):
        self.topics = topics
        self.replicas = []
        self._folder = folder

    def start(self, service):
        """With an empty disk of its own."""
        folder = self._folder / f"{service}-{len(list(self._folder.iterdir()))}"
        folder.mkdir()
        variables = {
            variable_of(section, name): str(value)
            for section, fields in self.topics.values.items()
            for name, value in fields.items()
        }
        variables |= {"ROSEWIRE_SERVICE_DATA_DIR": str(folder), "ROSEWIRE_GATEWAY_PORT": "0"}
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(
                [*ROSEWIRE, "run", service], env=os.environ | variables, cwd=folder, stderr=log
            )
        self.replicas.append(Replica(service, process, folder))
        return self.replicas[-1]

    def of(self, service):
        return [replica for replica in self.replicas if replica.service == service]

    def kill(self, replica):
        replica.process.kill()
        replica.process.wait()
        self.replicas.remove(replica)

    def stop(self, replica):
        replica.process.terminate()
        assert replica.process.wait(PATIENCE_S) == 0
        self.replicas.remove(replica)

    def wait_for(self, condition, what):
        def look():
            for replica in self.replicas:
                assert replica.process.poll() is None, (replica.folder / "log").read_text()
            return condition()

        return wait_for(look, what)

    def wait_until_formed(self, services=SERVICES):
        def is_formed():
            statuses = self.topics.status()
            return all(
                statuses[name].health == "ok"
                and statuses[name].replicas == sorted(replica.address for replica in self.of(name))
                for name in services
            )

        self.wait_for(is_formed, "the groups to form")

    def published(self, streams):
        messages = (
            each for name, kind in PUBLIC_MESSAGES.items() for each in self.topics.messages(name, kind)
        )
        return outcome(message for message in messages if message.stream in streams)

    def settled_outcome(self, expected):
        """What these streams gave, once it is as much as expected and no service has work left."""
        streams = {key[0] for key in expected}
        self.wait_for(lambda: len(self.published(streams)) >= len(expected), "the expected results")
        self.wait_for(lambda: not any(each.lag for each in self.topics.status().values()), "the lag to clear")
        return self.published(streams)

    def close(self):
        for replica in list(self.replicas):
            self.kill(replica)
