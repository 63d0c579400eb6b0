"""Categories in what `detect` gives. The events' categories are set by their ids, so no classifier is tested."""

import csv
import json
import re

import pytest
from typer.testing import CliRunner

import rosewire
from rosewire.cli import app
from rosewire.export import exports_in, to_csv, to_frame
from rosewire_clusterer.stage import ClustererStage
from rosewire_shared.messages.categories import category_of
from rosewire_shared.runtime.stage import Channel
from rosewire_shared.v1.event_pb2 import Event
from streaming import SAMPLE, TICK

KINDS = {"e1": "disaster", "e2": "crime"}


@pytest.fixture
def _known_categories(monkeypatch):
    process = ClustererStage.process

    def labelled(stage, message):
        for output in process(stage, message):
            if isinstance(output.message, Event):
                output.message.category = KINDS.get(output.message.id, "sport").upper()
                output.message.story = ""
            yield output

    monkeypatch.setattr(ClustererStage, "process", labelled)


def detect(*arguments):
    return CliRunner().invoke(app, ["detect", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.mark.usefixtures("_known_categories")
def test_the_command_prints_the_categories_asked_for_and_writes_them_all(tmp_path):
    whole, out = tmp_path / "whole", tmp_path / "out"
    assert " sport " in detect(SAMPLE, "--out", whole)
    printed = detect(SAMPLE, "--out", out, "--category", "Crime,health", "--category", "disaster", "--top", 2)
    assert sorted(re.findall(r"^ +(disaster|crime|sport) ", printed, re.M)) == ["crime", "disaster"]
    assert "2 stories in crime or health or disaster; the files have every category" in printed
    for name in ("events.jsonl", "assignments.jsonl", "developments.jsonl"):
        assert (out / name).read_bytes() == (whole / name).read_bytes()

    events = list(map(json.loads, (out / "events.jsonl").read_bytes().splitlines()))
    expected = [KINDS.get(event["id"], "sport") for event in events]
    assert [event["category"] for event in events] == list(to_frame(out, "events")["category"]) == expected
    assert to_csv(out) == exports_in(out)
    with (out / "events.csv").open(encoding="utf-8-sig", newline="") as sheet:
        assert [row["category"] for row in csv.DictReader(sheet)] == expected


@pytest.mark.usefixtures("_known_categories")
def test_python_gives_the_events_of_a_category_with_what_belongs_to_them():
    whole, found = (rosewire.detect(SAMPLE, categories=wanted) for wanted in (None, "crime"))
    assert [(event.id, event.category) for event in found] == [("e2", "crime")]
    assert [story.id for story in found.stories] == ["e2"]
    assert found.developments == [each for each in whole.developments if each.event == "e2"] != []
    assert found.assignments.keys() == whole.assignments.keys()
    assert [event for event in found.assignments.values() if event] == ["e2"] * found[0].size


def test_a_misspelt_category_is_refused_before_anything_is_read(tmp_path):
    message = r"no category 'disasters' \(did you mean disaster\?\); choose from disaster, crime, .*, other"
    with pytest.raises(rosewire.UserError, match=message):
        detect(tmp_path / "missing.jsonl", "--category", "disasters")
    with pytest.raises(rosewire.UserError, match=message):
        rosewire.detect(tmp_path / "missing.jsonl", categories=["sport", "disasters"])


def test_the_clusterer_sends_an_events_posts_with_its_category(monkeypatch):
    """Alert rules and subscribers judge a development by the category that came with these posts."""
    process, told, delivered = ClustererStage.process, {}, []

    def noted(stage, message):
        outputs = list(process(stage, message))
        told.update(
            (each.key, category_of(each.message)) for each in outputs if each.channel == Channel.EVENTS
        )
        for each in outputs:
            if each.channel == Channel.EVENT_POSTS:
                delivered.append((category_of(each.message), told[each.key]))
        return outputs

    monkeypatch.setattr(ClustererStage, "process", noted)
    rosewire.detect(SAMPLE, tick=TICK)
    assert delivered
    assert all(ours == events for ours, events in delivered)
