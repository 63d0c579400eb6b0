"""Output folders as stored data: those of earlier releases open whole, and those of later ones are left alone."""

import csv
import json
import re
import shutil
import sqlite3
import tarfile
from collections import Counter
from contextlib import closing
from datetime import datetime
from functools import partial
from pathlib import Path

import pytest
from typer.testing import CliRunner

from read_back import as_lines, read, texts
from rosewire.cli import app
from rosewire.engine.findings import Findings
from rosewire.errors import UserError
from rosewire.evaluation.runs import read_run
from rosewire.export import exports_in, to_frame
from rosewire.outputs import layout as output_layout
from rosewire.outputs.layout import RESUME_FILE, TABLE_FILES, VERSION, VERSION_FILE
from rosewire_shared.messages.quotations import quoted_posts
from rosewire_shared.v1.event_pb2 import Development, Event
from rosewire_shared.v1.post_pb2 import Post
from streaming import SAMPLE

SPECIMEN = Path(__file__).parents[1] / "specimens" / "bf78f73" / "out.tar.xz"
TIME = r"\d{4}-\d\d-\d\dT[\d:.]+Z"
POST = {"id": "str", "text": "str", "time": "time", "author": "str", "stream": "str"}
WORDS = [{"word": "str", "weight": "float"}]
# A released version's entry never changes. To change a file, add a step to UPGRADES and an entry here.
LAYOUTS = {
    1: {
        "events": {
            **dict.fromkeys(("id", "title", "status", "merged_into", "stream"), "str"),
            **dict.fromkeys(("first_time", "last_time", "detect_time"), "time"),
            **{"size": "int", "burst": "float", "score": "float", "keywords": WORDS, "words": WORDS},
            **{"first_post": POST, "posts": [POST]},
        },
        "assignments": {"id": "str", "event": "str"},
        "developments": {
            **{"id": "str", "event": "str", "stream": "str", "post": POST, "keywords": ["str"]},
            **{"detect_time": "time", "novelty": "float", "support": "int"},
        },
    }
}
LINKED_POST = POST | {
    "url": "str",
    "reply_to": "str",
    "quote_of": "str",
    "repost_of": "str",
    "links": ["str"],
}
FIGURE = {
    "value": "int",
    "sources": "int",
    "post": LINKED_POST,
    "earlier": [{"value": "int", "sources": "int", "time": "time"}],
}
LAYOUTS[2] = LAYOUTS[1] | {
    "events": LAYOUTS[1]["events"]
    | {"category": "str", "story": "str", "names": ["str"], "languages": ["str"]}
    | {"place": {"name": "str", "country": "str", "lat": "float", "lon": "float"}}
    | {"first_post": LINKED_POST, "posts": [LINKED_POST]}
    | {"first_report": LINKED_POST, "sources": "int", "figures": {"dead": FIGURE}},
    "developments": LAYOUTS[1]["developments"] | {"post": LINKED_POST},
}


def rosewire(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def records(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def contents(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def layout_of(values):
    """The one type that the values have, nulls aside. Values that are all null count as strings."""
    values = [value for value in values if value is not None]
    [kind] = set(map(type, values)) or {str}
    if kind is dict:
        [names] = set(map(frozenset, values))
        return {name: layout_of(value[name] for value in values) for name in names}
    if kind is list:
        return [layout_of(item for value in values for item in value)]
    return "time" if values and all(re.fullmatch(TIME, str(value)) for value in values) else kind.__name__


def layout_in(folder):
    return {path.stem: layout_of(records(path)) for path in folder.glob("*.jsonl")}


@pytest.fixture
def released(tmp_path):
    with tarfile.open(SPECIMEN) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (tmp_path / member.name).parent.mkdir(exist_ok=True)
            (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    return tmp_path / "out"


@pytest.fixture
def labelled(released):
    """The sample, labelled with the specimen's own events."""
    homes = {row["id"]: row["event"] for row in records(released / "assignments.jsonl")}
    path = released.with_name("labelled.jsonl")
    path.write_text(as_lines(post | {"event": homes[post["id"]]} for post in records(SAMPLE)))
    return path


def test_the_files_have_the_layout_of_their_version(released, monkeypatch):
    def add_with_every_field(findings, result):
        if isinstance(result, Event):
            result.place.name = "Lima"
            result.first_report.CopyFrom(result.first_post)
            del result.figures[:]
            earlier = {"value": 70, "sources": 1, "time": result.first_time}
            result.figures.add(kind="DEAD", value=14, sources=2, post=result.first_post, earlier=[earlier])
        if isinstance(result, Event | Development):
            for post in quoted_posts(result):
                post.MergeFrom(Post(quote_of="1", repost_of="2", links=["https://example.com/"]))
        add(findings, result)

    add = Findings.add
    monkeypatch.setattr(Findings, "add", add_with_every_field)
    assert layout_in(released) == LAYOUTS[1]
    rosewire("detect", SAMPLE, "--out", released)
    assert json.loads((released / VERSION_FILE).read_text()) == {"version": VERSION}
    assert layout_in(released) == LAYOUTS[VERSION]
    assert set(contents(released)) == {
        VERSION_FILE,
        RESUME_FILE,
        "report.html",
        "rosewire.db",
        *TABLE_FILES.values(),
    }


@pytest.mark.parametrize("library", ["polars", "pandas"])
def test_the_first_releases_folder_opens_whole_as_frames(released, library):
    events, assignments, developments = (to_frame(released, table, library) for table in TABLE_FILES)
    stored = records(released / "events.jsonl")
    assert (len(events), len(assignments)) == (6, 674)
    for name in ("id", "title", "size", "burst", "score", "stream"):
        assert list(events[name]) == [event[name] for event in stored]
    assert list(events["detect_time"]) == [datetime.fromisoformat(event["detect_time"]) for event in stored]
    assert list(events["first_post"]) == [event["first_post"]["text"] for event in stored]
    assert set(events["category"]) == {"other"}
    assert set(events["sources"]) == {0}
    assert list(events["story"]) == list(to_frame(released, "stories", library)["id"]) == list(events["id"])
    sizes = Counter(assignments["event"])
    assert [sizes[event["id"]] for event in stored] == list(events["size"])
    assert list(zip(developments["id"], developments["event"], developments["text"], strict=True)) == [
        (each["id"], each["event"], each["post"]["text"]) for each in records(released / "developments.jsonl")
    ]


def test_the_first_releases_folder_is_exported_and_evaluated_whole_and_unchanged(
    released, labelled, tmp_path
):
    before = contents(released)
    rosewire("export", released, "--out", tmp_path / "sheets")
    for table, name in TABLE_FILES.items():
        with (tmp_path / "sheets" / f"{table}.csv").open(encoding="utf-8-sig", newline="") as sheet:
            assert [row["id"] for row in csv.DictReader(sheet)] == [
                row["id"] for row in records(released / name)
            ]
    scores = json.loads(rosewire("evaluate", labelled, released))
    expected = {"posts": 674, "missing_posts": 0, "events": 6, "ami": 1, "f_measure": 1, "story_ami": 1}
    assert {name: scores[name] for name in expected} == expected
    assert contents(released) == before


def test_the_first_releases_exports_are_known_for_what_they_are(tmp_path):
    headings = {
        "events.csv": "id,title,keywords,size,burst,score,first_time,last_time,detect_time,merged_into,stream,"
        "first_post,post_1,post_2,post_3",
        "assignments.csv": "id;event",
        "developments.csv": "id,event,time,text,keywords,novelty,support,detect_time,post_id,author",
    }
    for name, heading in headings.items():
        (tmp_path / name).write_bytes(f"{heading}\r\n".encode("utf-8-sig"))
    assert [path.name for path in exports_in(tmp_path)] == list(headings)


def test_readers_take_a_folder_through_the_steps_after_its_version(released, monkeypatch):
    def mark_ids(mark, tables):
        return tables | {"events": (event | {"id": event["id"] + mark} for event in tables["events"])}

    monkeypatch.setattr(output_layout, "UPGRADES", [partial(mark_ids, "a"), partial(mark_ids, "b")])
    assert to_frame(released, "events")["id"][0] == read_run(released).events[0].id == "e4ab"
    (released / VERSION_FILE).write_text('{"version": 2}')
    assert to_frame(released, "events")["id"][0] == "e4b"


@pytest.mark.parametrize(
    ("stamp", "message"),
    [
        (json.dumps({"version": VERSION + 1, "more": []}), "newer release"),
        ('{"version": 0}', "damaged"),
        ("", "damaged"),
    ],
)
def test_a_folder_of_an_unknown_version_is_refused_and_left_untouched(
    released, labelled, tmp_path, stamp, message
):
    known = shutil.copytree(released, tmp_path / "known")
    (released / VERSION_FILE).write_text(stamp)
    before = contents(released), released.stat().st_mtime_ns
    for arguments in (
        ["export", released],
        ["export", known, "--out", released],
        ["evaluate", labelled, released],
        ["detect", SAMPLE, "--out", released],
    ):
        with pytest.raises(UserError, match=message):
            rosewire(*arguments)
    with pytest.raises(UserError, match=message):
        to_frame(released, "events")
    assert (contents(released), released.stat().st_mtime_ns) == before


def test_detect_refuses_to_replace_a_newer_database_but_replaces_a_damaged_one(released):
    with closing(sqlite3.connect(released / "rosewire.db")) as database:
        database.execute("PRAGMA user_version = 1000")
    before = contents(released)
    with pytest.raises(UserError, match="newer release"):
        rosewire("detect", SAMPLE, "--out", released)
    assert contents(released) == before
    (released / "rosewire.db").write_text("damaged")
    assert "Read 674 posts" in rosewire("detect", SAMPLE, "--out", released)


def test_output_folders_of_any_version_are_not_read_as_posts(released, tmp_path):
    (tmp_path / "later").mkdir()
    (tmp_path / "later" / VERSION_FILE).write_text(json.dumps({"version": VERSION + 1}))
    (tmp_path / "later" / "stories.jsonl").write_text('{"text": "a result"}\n')
    (tmp_path / "posts.txt").write_text("a post\n")
    assert texts(read(tmp_path)) == ["a post"]
