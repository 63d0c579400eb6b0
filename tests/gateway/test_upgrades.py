"""Databases of the first release, which wrote both specimens from the bundled sample at a tick of 30 minutes.

gateway.tar.xz holds a live store that was also given notices for the posts "p0081" and "yet-to-come", and
answers.json: what that release gave for `answers_of` on this store, and on the database in out.tar.xz.
"""

import hashlib
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

import stored_answers
from gateway_messages import LiveGateway, analyser, event, event_posts, ids, post
from rosewire_gateway.errors import SetupError
from rosewire_gateway.queries.store import Store
from rosewire_gateway.store import marks
from rosewire_gateway.store.documents import spell_terms
from rosewire_gateway.store.records import PlacedMessage, Source
from rosewire_gateway.store.upgrades import VERSION, version_of
from rosewire_gateway.store.writer import StoreWriter
from rosewire_shared.messages.trees import EMBEDDING_SIZE, WORD_AXES
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.feeds_pb2 import Deletion

SPECIMENS = Path(__file__).parents[1] / "specimens/bf78f73"
DATABASES = {"live": "gateway/live.db", "out": "out/rosewire.db"}
# Never change an entry. Add a step in upgrades.py, and an entry for the new version.
FINGERPRINTS = {2: "cdd8e7e308df8521"}


@pytest.fixture
def specimens(tmp_path):
    for name in ("gateway", "out"):
        with tarfile.open(SPECIMENS / f"{name}.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def released_answers(specimens):
    return json.loads((specimens / "gateway/answers.json").read_text("utf-8"))


def answers_of(path):
    """Gives the answers less what the first release could not give: stories, and matches by meaning."""

    def released(value):
        if isinstance(value, list):
            return [released(each) for each in value if not (isinstance(each, dict) and "byMeaning" in each)]
        if isinstance(value, dict):
            return {name: released(each) for name, each in value.items() if name != "story"}
        return value

    return released(stored_answers.answers_of(path))


def open_writer(path):
    return StoreWriter(path, DetectionSettings(), timedelta(days=30), lambda: 1e9)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def schema_of(path):
    with closing(sqlite3.connect(path)) as db:
        statements = db.execute(
            "SELECT sql FROM sqlite_schema WHERE sql NOT NULL AND name NOT LIKE '%\\_index\\_%' ESCAPE '\\'"
        )
        return sorted(re.sub(r"\s", "", statement) for (statement,) in statements)


def test_what_is_stored_changes_only_with_the_version(tmp_path):
    open_writer(tmp_path / "new.db").close()
    stored = [
        schema_of(tmp_path / "new.db"),
        marks.spelt_marks(("news", "7", "RT @ann: Earthquakes hit the Café", "bob")),
        spell_terms(analyser(()).analyse(["Earthquakes hit the Café"]).tokens["term"]),
    ]
    assert hashlib.sha256(json.dumps(stored).encode()).hexdigest()[:16] == FINGERPRINTS[VERSION]


@pytest.mark.parametrize("kind", DATABASES)
def test_a_reader_gives_the_released_answers_and_writes_nothing(specimens, released_answers, kind):
    path = specimens / DATABASES[kind]
    before = files_in(path.parent)
    path.parent.chmod(0o500)
    try:
        assert answers_of(path) == released_answers[kind]
    finally:
        path.parent.chmod(0o700)
    assert len(released_answers[kind]) == 1 + 6 * 7
    assert files_in(path.parent) == before


@pytest.mark.parametrize("kind", DATABASES)
def test_a_writer_upgrades_in_place_to_what_a_new_database_has(specimens, released_answers, kind):
    path = specimens / DATABASES[kind]
    for each in (path, specimens / "new.db"):
        open_writer(each).close()
    assert (version_of(path), schema_of(path)) == (VERSION, schema_of(specimens / "new.db"))
    assert answers_of(path) == released_answers[kind]


def test_an_upgraded_store_carries_on_with_its_old_notices_and_takes_new_ones(specimens, released_answers):
    shutil.move(specimens / DATABASES["live"], specimens / "gateway/rosewire.db")
    with LiveGateway(specimens / "gateway") as gateway:
        client = gateway.client
        assert len(ids(client.events(categories="other"))) == 6
        assert ids(client.events(categories="disaster")) == []
        assert gateway.writer.positions()[Source("rosewire.events", 0)] == 35
        watch = client.watch(cursor=released_answers["live"]["watch"]["cursor"])
        next(watch)
        gateway.writer.apply(
            [PlacedMessage(event("next", [post("n", "volcano")]), Source("rosewire.events", 0), 35)]
        )
        assert [change.event.id for change in next(watch).changes] == ["next"]
        first, earlier = client.event("e1").first_post, ids(client.posts("e1"))
        assert (first.id, first.author, len(earlier)) == ("p0076", "user0227", 57)

        gateway.apply(Deletion(author=first.author))
        assert first.text not in f"{client.event('e1')}{list(client.posts('e1'))}"
        added = [post(name, f"Ellery afterword {name}") for name in ("p0081", "yet-to-come", "new")]
        gateway.apply(event_posts("e1", added, 99), event("e1", added, 99))
        assert set(ids(client.posts("e1"))) == {*earlier, "new"} - {first.id}
        assert ids(client.event("e1").posts) == ["new"]
        assert [result.event.id for result in client.search("afterword")] == ["e1"]
    assert first.text.encode() not in gateway.path.read_bytes()


def test_old_events_are_stories_that_new_ones_can_join_and_are_found_as_related_and_by_meaning(specimens):
    shutil.move(specimens / DATABASES["live"], specimens / "gateway/rosewire.db")
    with LiveGateway(specimens / "gateway") as gateway:
        client = gateway.client
        alone = [(each.id, 1, each.size) for each in client.events()]
        assert [(each.id, each.event_count, each.size) for each in client.stories()] == alone
        found = next(client.search("séisme"))
        old = client.event(found.event.id)
        assert found.by_meaning
        assert "地震" in old.title

        wider = np.zeros(EMBEDDING_SIZE)
        wider[WORD_AXES], wider[-1] = 0.8 * np.array(old.embedding), 0.6
        gateway.add("new", [post("n", "volcano")], embedding=wider, story=old.id)
        assert ids(client.story("new").top_events) == [old.id, "new"]
        for asked, expected in ((old.id, "new"), ("new", old.id)):
            nearest = client.related(asked)[0]
            assert (nearest.event.id, nearest.similarity) == (expected, pytest.approx(1))


@pytest.mark.parametrize("dying", ["upgrades.ask_for_checks", "marks.index_marks"])
def test_an_upgrade_that_is_killed_loses_nothing(specimens, released_answers, dying):
    path = specimens / DATABASES["live"]
    code = f"""
import os, pathlib, sys
from rosewire_gateway.store import marks, upgrades, writer
writer._CACHE_KIB = 1  # So that pages reach the disk before the transaction ends.
{dying} = lambda *_, **__: os._exit(9)
writer._open(pathlib.Path(sys.argv[1]))
"""
    assert subprocess.run([sys.executable, "-c", code, path], check=False).returncode == 9
    assert path.with_name("live.db-wal").stat().st_size
    assert version_of(path) == (1 if dying.startswith("upgrades") else VERSION)
    assert answers_of(path) == released_answers["live"]
    open_writer(path).close()
    assert answers_of(path) == released_answers["live"]
    with closing(sqlite3.connect(path)) as db:
        assert marks.is_mark_index_whole(db)


@pytest.mark.parametrize("kind", DATABASES)
@pytest.mark.parametrize("opener", [Store, open_writer])
def test_a_newer_database_is_refused_and_left_untouched(specimens, kind, opener):
    path = specimens / DATABASES[kind]
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"PRAGMA user_version = {VERSION + 1}")
    before = files_in(path.parent)
    with pytest.raises(SetupError, match=r"from a newer release.*upgrade Rosewire"):
        opener(path)
    assert files_in(path.parent) == before
