"""A brief is the same from the command, Python and gRPC."""

import subprocess
import sys
import tarfile
from pathlib import Path

import grpc
import pytest
from typer.testing import CliRunner

import rosewire
from gateway_messages import LiveGateway, development, event, post, status_of
from rosewire.cli import app
from rosewire.detection.keepers import InMemory
from rosewire.engine.running import Run
from rosewire.export import to_frame
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.feeds_pb2 import Deletion
from streaming import SAMPLE

SPECIMEN = Path(__file__).parents[1] / "specimens" / "bf78f73" / "out.tar.xz"
BLAST = post("blast", "Explosion at a plant in West", 60, url="https://example.org/blast")
RUMOUR = post("rumour", "70 dead, says a doctor", 120)
TOLL = post("toll", "Police confirm 14 dead", 7200)
AID = post("aid", "A shelter has opened", 600)
WEST = {"name": "Waco", "country": "US", "lat": 31.549, "lon": -97.147}
FIGURES = [
    {
        "kind": "DEAD",
        "value": 14,
        "sources": 9,
        "post": TOLL,
        "earlier": [{"value": 70, "sources": 1, "time": RUMOUR.time}],
    },
    {"kind": "MAGNITUDE", "value": 2.1, "sources": 1},
]
EXPECTED = """\
# Explosion at a plant in West

*This is what posts report. None of it has been verified.*

- **Place:** Waco (US)
- **Category:** disaster
- **First reported:** 14 Nov 2023 00:01 UTC
- **Period:** 14 Nov 2023 00:01 UTC to 14 Nov 2023 02:00 UTC
- **Support:** 4 posts in 2 events, from at least 12 sources
- **Story:** e1

## Reported figures

- **Dead: 14** (9 sources)
  - “Police confirm 14 dead” — author-toll, 14 Nov 2023 02:00 UTC
  - Reported earlier: 70 (one source only, 14 Nov 2023 00:02 UTC)
- **Magnitude: 2.1** (one source only)

## First report

> “Explosion at a plant in West” — author-blast, 14 Nov 2023 00:01 UTC, [example.org](https://example.org/blast)

## Timeline

- **14 Nov 2023 00:02 UTC** “70 dead, says a doctor” — author-rumour (one source only)
- **14 Nov 2023 00:10 UTC** “A shelter has opened” — author-aid (said in 3 posts)
- **14 Nov 2023 02:00 UTC** “Police confirm 14 dead” — author-toll (said in 9 posts)
"""


def said(event_id, first, support):
    made = development(event_id, first)
    made.support = support
    return made


def messages():
    reported = {"first_report": BLAST, "sources": 12, "figures": FIGURES}
    untimed = [post(name, f"Goal by {name}", None) for name in ("Zico", "Ada")]
    return [
        event("e1", [BLAST, RUMOUR], score=5, category="DISASTER", place=WEST, **reported),
        event("e2", [AID, TOLL], score=2, story="e1"),
        event("e3", [AID], merged_into="e2"),
        event("e4", untimed, score=6, category="SPORT"),
        event("e5", [post("vote", "The vote is in")], score=6, category="POLITICS"),
        *(said("e2", TOLL, 9), said("e3", AID, 3), said("e1", RUMOUR, 1), said("e1", TOLL, 2)),
        *(said("e4", each, 2) for each in untimed),
    ]


def write_run(folder, steps):
    run = Run(DetectionSettings())
    for step in steps:
        run.journal.add(step)
    InMemory(run).save(folder)
    return folder


def command(*arguments):
    result = CliRunner().invoke(app, ["brief", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def headlines(markdown):
    return [line for line in markdown.splitlines() if line.startswith(("# ", "## "))]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_run(tmp_path_factory.mktemp("out"), messages())


@pytest.fixture
def live(tmp_path):
    with LiveGateway(tmp_path / "gateway") as gateway:
        gateway.apply(*messages())
        yield gateway


@pytest.mark.parametrize("event_id", ["e1", "e2", "e3"])
def test_any_event_gives_its_whole_story(folder, live, event_id):
    assert command(folder, event_id) == EXPECTED
    assert rosewire.brief(folder, event_id) == live.client.brief(event_id) == EXPECTED


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (
            {},
            [
                "# Top stories",
                "## 1. Explosion at a plant in West",
                "## 2. Goal by Zico",
                "## 3. The vote is in",
            ],
        ),
        ({"top": 1}, ["# Top stories", "## 1. Explosion at a plant in West"]),
        ({"categories": "Sport,crime"}, ["# Top stories: sport, crime", "## 1. Goal by Zico"]),
        ({"place": "Texas"}, ["# Top stories in Texas (US)", "## 1. Explosion at a plant in West"]),
        ({"place": "Ohio"}, ["# Top stories in Ohio (US)"]),
    ],
)
def test_the_top_stories_are_chosen_alike_everywhere(folder, live, options, expected):
    markdown = command(folder, *(f"--{name.replace('ies', 'y')}={value}" for name, value in options.items()))
    assert headlines(markdown) == expected
    assert ("No story was found." in markdown) == (len(expected) == 1)
    assert rosewire.brief(folder, **options) == live.client.brief(**options) == markdown


def test_a_long_timeline_keeps_its_best_supported_points_in_order_and_says_so(folder, live):
    markdown = command(folder, "e1", "--points", 2)
    timeline = markdown.partition("## Timeline\n\n")[2].splitlines()
    assert timeline == [
        "Cut to 2 of 3 points: the latest new numbers, and the best supported.",
        "",
        *EXPECTED.splitlines()[-2:],
    ]
    assert live.client.brief("e1", points=2) == markdown


def test_a_story_without_times_is_told_in_order_of_announcement(folder):
    markdown = command(folder, "e4")
    assert "UTC" not in markdown
    assert markdown.endswith(
        "- “Goal by Zico” — author-Zico (said in 2 posts)\n- “Goal by Ada” — author-Ada (said in 2 posts)\n"
    )


def test_deleted_posts_are_in_no_brief_and_no_file(live, tmp_path):
    notices = [Deletion(id="toll"), Deletion(author="author-blast")]
    live.apply(*notices)
    out = write_run(tmp_path / "out", [*messages(), *notices])
    markdown = command(out, "e1")
    assert markdown == live.client.brief("e1")
    assert "**Dead: 14** (9 sources)" in markdown
    everything = markdown.encode() + b"".join(path.read_bytes() for path in out.iterdir())
    assert not [
        sign for sign in (TOLL.text, BLAST.text, BLAST.url, TOLL.author) if sign.encode() in everything
    ]


@pytest.mark.parametrize(
    ("event_id", "options", "message", "code"),
    [
        ("e9", {}, "no event 'e9'", "NOT_FOUND"),
        ("e1", {"top": 2}, "not both", "INVALID_ARGUMENT"),
        (None, {"place": "Xqzzy"}, "no place is known", "INVALID_ARGUMENT"),
        (None, {"points": -1}, "1 or more", "INVALID_ARGUMENT"),
    ],
)
def test_a_bad_request_is_refused(folder, live, event_id, options, message, code):
    with pytest.raises(rosewire.UserError, match=message):
        rosewire.brief(folder, event_id, **options)
    assert status_of(lambda: live.client.brief(event_id, **options)) == grpc.StatusCode[code]


def test_what_holds_no_results_is_refused(tmp_path):
    with pytest.raises(rosewire.UserError, match=r"has no events\.jsonl"):
        rosewire.brief(tmp_path)
    with pytest.raises(rosewire.UserError, match="from an output folder"):
        rosewire.brief([])


def test_the_command_does_not_load_numba(folder):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rosewire", "brief", folder],
        capture_output=True,
        check=True,
    )
    assert b"briefs.writer" in run.stderr
    assert b"numba" not in run.stderr


def test_the_first_releases_folder_is_briefed(tmp_path):
    with tarfile.open(SPECIMEN) as archive:
        for name in ("events.jsonl", "developments.jsonl"):
            (tmp_path / name).write_bytes(archive.extractfile(f"out/{name}").read())
    markdown = command(tmp_path, "--top", 10)
    assert markdown.count("### Earliest post") == 6
    assert "### Timeline" in markdown


def test_what_detect_returns_is_briefed_like_its_folder(tmp_path):
    CliRunner().invoke(app, ["detect", str(SAMPLE), "--out", str(tmp_path)], catch_exceptions=False)
    found = rosewire.detect(SAMPLE)
    assert found.brief() == rosewire.brief(found) == command(tmp_path)
    lead = found.stories[0].lead
    narrowed = rosewire.detect(SAMPLE, categories=lead.category)
    assert narrowed.brief(lead) == found.brief(found.stories[0]) == command(tmp_path, lead.id)


@pytest.mark.parametrize("table", ["events", "stories"])
def test_figures_and_the_first_report_are_flat_columns(folder, table):
    row = to_frame(folder, table).row(0, named=True)
    expected = {"dead": 14, "dead_sources": 9, "injured": None, "magnitude": 2.1, "sources": 12}
    assert (expected | {"first_report": BLAST.text, "first_report_url": BLAST.url}).items() <= row.items()
