import csv
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from full_disk import run_with_room
from read_back import as_lines, as_table
from rosewire import export
from rosewire.cli import app
from rosewire.errors import UserError
from rosewire.outputs.drafts import draft_folder
from rosewire.outputs.spreadsheet import cell

LONG_ID = "1768201234567890123"
POST = {"id": LONG_ID, "text": '=HYPERLINK("x")\n成都地震', "time": "2024-03-14T21:05:00Z", "author": "小林"}
EVENT = {
    "id": "e1",
    "title": "成都地震 🔥",
    "keywords": [{"word": "地震", "weight": 1.0}, {"word": "成都", "weight": 0.5}],
    "size": 12,
    "burst": 7.25,
    "first_time": "2024-03-15T05:05:00+08:00",
    "last_time": None,
    "posts": [POST],
    "merged_into": None,
    "score": 2.5,
    "status": "new",
    "stream": "default",
    "detect_time": None,
    "first_post": None,
    "words": [],
}


@pytest.fixture
def results(save):
    save("out/assignments.jsonl", as_lines([{"id": LONG_ID, "event": "e1"}, {"id": "2", "event": None}]))
    save(
        "out/developments.jsonl", as_lines([{"id": "d1", "event": "e1", "post": POST, "keywords": ["余震"]}])
    )
    return save("out/events.jsonl", as_lines([EVENT])).parent


def sheet(path, separator=","):
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def test_the_command_writes_four_sheets(results):
    outcome = CliRunner().invoke(app, ["export", str(results)])
    assert outcome.output.split() == [
        f"{results / name}.csv" for name in ("events", "assignments", "developments", "stories")
    ]
    (event,) = sheet(results / "events.csv")
    assert (event["title"], event["keywords"], event["size"]) == ("成都地震 🔥", "地震, 成都", "12")
    assert (event["first_time"], event["last_time"], event["post_2"]) == ("2024-03-14 21:05:00", "", "")
    assert event["post_1"] == sheet(results / "developments.csv")[0]["text"] == "'" + POST["text"]
    assert sheet(results / "assignments.csv") == [
        {"id": f"{LONG_ID}\t", "event": "e1"},
        {"id": "2", "event": ""},
    ]


def test_places_are_flat_and_a_story_is_one_row_under_its_lead(results, save):
    place = {"name": "Lima", "country": "PE", "lat": -12.04, "lon": -77.03}
    lead = EVENT | {"place": place, "names": ["=cmd", "Humala"], "languages": ["es", "en"]}
    others = [
        EVENT | {"id": "e2", "score": 4},
        EVENT | {"id": "e3", "story": "e1", "score": 3, "first_time": "2024-03-01T00:00:00Z"},
        EVENT | {"id": "e4", "merged_into": "e1"},
    ]
    save("out/events.jsonl", as_lines([lead, *others]))
    export.to_csv(results)
    events, (first, second) = sheet(results / "events.csv"), sheet(results / "stories.csv")
    assert [event["story"] for event in events] == ["e1", "e2", "e1", "e1"]
    flat = {"id": "e1", "place": "Lima", "country": "PE", "lat": "-12.04", "names": "'=cmd, Humala"}
    assert flat.items() <= events[0].items()
    whole = {"events": "2", "size": "24", "score": "5.5", "first_time": "2024-03-01 00:00:00"}
    assert (flat | whole | {"languages": "es, en", "keywords": "地震, 成都"}).items() <= first.items()
    assert (second["id"], second["place"], second["events"]) == ("e2", "", "1")
    assert list(export.to_frame(results, "stories")["lon"]) == [-77.03, None]


def test_events_and_stories_with_a_place_are_points_on_a_map(results, save):
    lima = {"name": "Lima", "country": "PE", "lat": -12.04, "lon": -77.03}
    dead = {"dead": {"value": 3, "sources": 2, "post": POST, "earlier": []}}
    events = [
        EVENT | {"place": lima, "category": "disaster", "figures": dead, "first_report": POST, "sources": 4},
        EVENT | {"id": "e2", "place": lima | {"lat": 0, "lon": 0}, "story": "e1"},
        EVENT | {"id": "e3", "place": lima, "merged_into": "e1"},
        EVENT | {"id": "e4"},
    ]
    save("out/events.jsonl", as_lines(events))
    written = CliRunner().invoke(app, ["export", str(results), "--geojson"]).output.split()[-2:]
    assert written == [str(results / "events.geojson"), str(results / "stories.geojson")]
    mapped, stories = (json.loads((results / name).read_bytes().decode("utf-8")) for name in written)
    assert mapped["type"] == stories["type"] == "FeatureCollection"
    assert [(each["type"], each["id"], each["geometry"]) for each in mapped["features"]] == [
        ("Feature", "e1", {"type": "Point", "coordinates": [-77.03, -12.04]}),
        ("Feature", "e2", {"type": "Point", "coordinates": [0, 0]}),
    ]
    flat = {"category": "disaster", "dead": 3, "dead_sources": 2, "sources": 4, "first_report": POST["text"]}
    properties = mapped["features"][0]["properties"]
    assert (flat | {"first_time": "2024-03-14T21:05:00Z", "injured": None}).items() <= properties.items()
    assert list(properties) == list(sheet(results / "events.csv")[0])
    assert [(each["id"], each["properties"]["events"]) for each in stories["features"]] == [("e1", 2)]
    save("out/events.jsonl", "")
    assert json.loads(export.to_geojson(results)[0].read_bytes())["features"] == []


def test_semicolons_come_with_decimal_commas(results, tmp_path):
    assert sheet(export.to_csv(results, tmp_path / "new", ";")[0], ";")[0]["burst"] == "7,25"


def test_a_table_too_long_for_a_sheet_goes_on_in_another(results, monkeypatch):
    monkeypatch.setattr(export, "MAX_ROWS", 2)
    parts = [path for path in export.to_csv(results) if "assignments" in path.name]
    assert [[row["event"] for row in sheet(path)] for path in parts] == [["e1"], [""]]
    assignments = results / "assignments.jsonl"
    assignments.write_text(assignments.read_text().splitlines()[0])
    assert set(export.to_csv(results)) == set(results.glob("*.csv"))
    assert not parts[1].exists()


@pytest.mark.parametrize("name", ["events-2.csv", "events-2025.csv"])
def test_a_copy_with_a_number_in_its_name_is_the_users_own(results, name):
    export.to_csv(results)
    (copy := results / name).write_bytes((results / "events.csv").read_bytes())
    export.to_csv(results)
    assert copy.exists()
    assert copy not in export.exports_in(results)


def test_a_failure_replaces_nothing(results, save):
    save("out/events.csv", "earlier")
    save("out/developments.jsonl", "[1]\n")
    with pytest.raises(UserError, match=r"developments\.jsonl, line 1"):
        export.to_csv(results)
    assert (results / "events.csv").read_text() == "earlier"
    with pytest.raises(UserError, match=r"has no events\.jsonl"):
        export.to_csv(results.parent)


def test_a_full_disk_is_named_in_one_line_and_leaves_nothing(results):
    before = set(results.iterdir())
    full = run_with_room(100, "export", results)
    assert (full.returncode, full.stderr) == (1, f"rosewire: {results}: File too large\n")
    assert set(results.iterdir()) == before


def test_an_export_clears_abandoned_drafts_and_nothing_else(results, save):
    save("out/.export-k1lled_1/events.csv", "half")
    save("out/.draft-k1lled_2/rosewire.db.partial", "half")
    notes = save("out/.draft-notes/plan.txt", "mine").parent
    with draft_folder(results, "export") as in_use:
        export.to_csv(results)
        assert set(results.glob(".*")) == {notes, in_use}


@settings(derandomize=True, max_examples=300)
@given(st.text('=+-@,;"\t\r\n\0 a', max_size=8), st.sampled_from(",;"), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(text, written_with, read_with):
    saved = as_table([["x", cell(text, written_with)]], delimiter=written_with, lineterminator="\r\n")
    cells = [each for row in csv.reader(saved.splitlines(True), delimiter=read_with) for each in row]
    assert not any(each.startswith(tuple("=+-@")) for each in cells)


def test_an_article_is_cut_to_what_a_cell_holds():
    assert cell("🔥" * 20_000, ",") == "🔥" * 16_383 + "…"


@pytest.mark.parametrize("library", ["polars", "pandas"])
def test_frames_are_typed_and_their_text_untouched(results, save, library):
    events = export.to_frame(results, "events", library)
    assert (events["size"][0], events["post_1"][0]) == (12, POST["text"])
    assert events["first_time"][0] == datetime(2024, 3, 14, 21, 5, tzinfo=UTC)
    assert list(export.to_frame(results, "assignments", library)["id"]) == [LONG_ID, "2"]
    save("out/events.jsonl", "")
    assert list(export.to_frame(results, "events", library).columns) == list(events.columns)
