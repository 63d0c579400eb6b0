"""Stored data cannot change its layout without a new version.

specimens/layouts has a file for each kind and version. If a test here fails, add an upgrade step, which raises
the version, and run this file as a script to record the new layout. It never overwrites a recorded one.
"""

import io
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from output_folders import contents
from rosewire import Detector
from rosewire.engine.journal import read_blocks
from rosewire.engine.post_keys import PostKeys
from rosewire.engine.steps import KINDS
from rosewire.engine.stored import RUN_SNAPSHOT
from rosewire.outputs.layout import RESUME_FILE
from rosewire.readers import to_feed
from rosewire_clusterer.stage import ClustererStage
from rosewire_lda.stage import LdaStage
from rosewire_mvbrt.stage import MvbrtStage
from rosewire_shared.messages import rows, topics, trees, word_rows
from rosewire_shared.messages.layouts import LAYOUT
from rosewire_shared.messages.notices import marks_on
from rosewire_shared.runtime.snapshot import StoredKind
from rosewire_shared.runtime.stage import Channel
from rosewire_shared.settings.root import Settings
from rosewire_shared.text.analyser import Analyser
from rosewire_shared.v1 import event_pb2, feeds_pb2, pipeline_pb2, post_pb2, snapshot_pb2
from rosewire_shared.v1.pipeline_pb2 import TopicTick, TreeGroups
from rosewire_tokenizer.feeds.worker import FeedWorker
from streaming import SAMPLE

RECORDED = Path(__file__).parent / "specimens" / "layouts"
TEXT = "RT @name: #Floods closed 3 roads in Venice, 威尼斯洪水"


def describe(value, path, lines):
    if isinstance(value, dict):
        for name, item in value.items():
            describe(item, f"{path}.{name}", lines)
    elif isinstance(value, list):
        for item in value:
            describe(item, f"{path}[]", lines)
    elif isinstance(value, np.ndarray):
        lines.add(f"{path}: array {value.shape[1:]} of {value.dtype}")
    else:
        lines.add(f"{path}: {type(value).__name__}")


def detector_snapshots(**settings):
    """Mid-stream, with a notice remembered, events merged or ended, a live figure, and a post held back."""
    posts = list(map(json.loads, SAMPLE.read_text("utf-8").splitlines()))[:600]
    posts = [post | {"url": f"https://example.org/{post['id']}"} for post in posts]
    for post in posts:
        if "Aldermoor Museum" in post["text"]:
            post["text"] += ". Two guards injured"
    detector = Detector(**settings)
    detector.add({"delete": {"status": {"id_str": "1"}}})
    detector.add([{"delete": "gone"}, *posts, posts[-1] | {"id": "ahead", "time": "2025-06-01T00:00:00Z"}])
    with tempfile.TemporaryDirectory() as folder:
        detector.save(Path(folder, "state"))
        data = Path(folder, "state").read_bytes()
        detector.result().save(folder)
        header = next(read_blocks(io.BytesIO(contents(Path(folder))[RESUME_FILE])))
    return [data, header, *state_in(data)["pipeline"]["stages"].values()]


def kafka_snapshots():
    """What only Kafka leaves in a snapshot: messages that wait for others, and streams that gave way."""
    settings = Settings(detection={"shards": 2})
    worker, lda = FeedWorker(settings, 0, 2), LdaStage(settings.detection)
    records = [
        SimpleNamespace(partition=0, offset=offset, timestamp=10**12, value=value, headers=[])
        for offset, value in enumerate([b'{"text": "a flood"}', b'{"delete": "gone"}'])
    ]
    for output in worker.handle(records):
        if (output.channel, output.key) == (Channel.TERMS, "0"):
            list(lda.process(output.message))
    mvbrt, clusterer = MvbrtStage(settings.detection), ClustererStage(settings.detection)
    for stage, kind in ((mvbrt, TopicTick), (clusterer, TreeGroups)):
        list(stage.process(kind(tick={"stream": "waiting", "serial": 1, "parts": 2})))
        list(stage.process(kind(tick={"stream": "gone", "serial": 1, "parts": 1, "last": True})))
    list(mvbrt.process(TopicTick(tick={"stream": "waiting"}, notices=[1])))
    snapshots = [each.snapshot() for each in (worker, lda, mvbrt, clusterer)]
    return [*snapshots, state_in(snapshots[0])["stage"]]


def state_in(data):
    stored = snapshot_pb2.Snapshot.FromString(data)
    return StoredKind(stored.kind, (dict,) * (stored.version - 1)).unpack(data)


def present_layouts():
    layouts = defaultdict(set)
    paper = detector_snapshots(tick="4h", profile="paper", paper={"topics": 6})
    for data in detector_snapshots(tick="10m", horizon="2h") + paper + kafka_snapshots():
        stored = snapshot_pb2.Snapshot.FromString(data)
        describe(state_in(data), "state", layouts[f"{stored.kind}-{stored.version}"])
    records = layouts[f"records-{LAYOUT}"]
    for module in (rows, topics, trees, word_rows):
        constants = {name: value for name, value in vars(module).items() if name.isupper()}
        records |= {
            f"{name}: {value}" for name, value in constants.items() if isinstance(value, np.dtype | int)
        }
    # Stored terms and marks are hashes, so the way they are made is part of the layout.
    records.add(f"terms: {Analyser().analyse([TEXT]).tokens['term'].tolist()}")
    records.add(f"marks: {marks_on('stream', 'id', TEXT, 'author')}")
    run = layouts[f"run-{RUN_SNAPSHOT.version}"]
    run |= {
        f"frame {code}: {kind.__name__}{getattr(kind, '__struct_fields__', '')}"
        for code, kind in enumerate(KINDS)
    }
    keys = PostKeys.of(to_feed([{"id": "id", "text": TEXT, "author": "author", "time": 10**9}]))
    run |= {f"post keys: {keys.exact().tolist()} {keys.repeating().tolist()}", f"records: {LAYOUT}"}
    return layouts


def message_fields():
    modules = (event_pb2, feeds_pb2, pipeline_pb2, post_pb2, snapshot_pb2)
    messages = (message for module in modules for message in module.DESCRIPTOR.message_types_by_name.values())
    return {
        f"{field.full_name} = {field.number}, of type {field.type}{', repeated' * field.is_repeated}"
        for message in messages
        for field in message.fields
    }


def recorded(name):
    return set((RECORDED / f"{name}.txt").read_text("utf-8").splitlines())


@pytest.fixture(scope="module")
def layouts():
    return present_layouts()


@pytest.mark.parametrize(
    "kind", ["pipeline", "run", "feeds", "tokenizer", "lda", "mvbrt", "clusterer", "detector", "records"]
)
def test_a_layout_is_the_one_recorded_for_its_version(layouts, kind):
    [name] = [name for name in layouts if name.startswith(f"{kind}-")]
    assert layouts[name] == recorded(name)


def test_messages_only_gain_fields_within_a_layout():
    assert recorded(f"messages-{LAYOUT}") <= message_fields()


if __name__ == "__main__":
    for name, lines in (present_layouts() | {f"messages-{LAYOUT}": message_fields()}).items():
        if not (path := RECORDED / f"{name}.txt").exists():
            path.write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8")
