"""Stories in what a run hands over, from messages that the tests build."""

import io
import re
from types import SimpleNamespace

from rich.console import Console

from rosewire.engine.findings import Findings
from rosewire.engine.journal import Journal
from rosewire.outputs.terminal import show_findings, show_news
from rosewire.results import Place, to_event, to_stories
from rosewire_shared.v1 import event_pb2
from rosewire_shared.v1.feeds_pb2 import Deletion


def event(name, score=1.0, story="", **fields):
    fields = {
        "status": "MERGED" if "merged_into" in fields else "NEW",
        "size": 10,
        "stream": "default",
    } | fields
    return event_pb2.Event(id=name, score=score, story=story, **fields)


def findings_of(*messages):
    journal = Journal()
    for message in messages:
        journal.add(message)
    return Findings(journal.steps())


def leads(*messages):
    return {record["id"]: record["story"] for record in findings_of(*messages).events}


def test_a_story_is_followed_through_chains_merges_and_former_leads():
    found = leads(
        event("old", status="ENDED"),
        event("witness", story="old", status="ENDED"),
        event("kept", story="lead"),
        event("gone", story="elsewhere", merged_into="kept"),
        event("follower", story="gone"),
        event("elsewhere"),
        event("lead", former_leads=["old"]),
        event("lead", status="UPDATED"),
    )
    assert found.pop("elsewhere") == "elsewhere"
    assert set(found.values()) == {"lead"}


def test_a_dangling_chain_ends_at_the_last_known_event():
    assert leads(event("a", story="b"), event("b", story="unknown")) == {"a": "b", "b": "b"}


def test_a_loop_is_led_by_its_best_event_that_has_not_merged():
    found = leads(
        event("outside", 9, "a"), event("a", 1, "b"), event("b", 2, "c"), event("c", 5, merged_into="a")
    )
    assert set(found.values()) == {"b"}


def test_leads_come_first_by_the_scores_of_their_stories():
    findings = findings_of(
        event("quake", 5),
        event("match", 3, first_time={"seconds": 50}, last_time={"seconds": 60}),
        event("card", 1, "match", first_time={"seconds": 40}, last_time={"seconds": 45}),
        event("goal", 4, "match", first_time={"seconds": 55}, last_time={"seconds": 70}),
        event("echo", 9, merged_into="quake"),
    )
    assert [record["id"] for record in findings.events] == ["match", "quake", "goal", "card", "echo"]
    match, quake = to_stories(map(to_event, findings.events))
    assert [each.id for each in match.events] == ["match", "goal", "card"]
    assert (match.id, match.lead.id, match.size, match.score, quake.score) == ("match", "match", 30, 8, 5)
    assert (match.first_time.timestamp(), match.last_time.timestamp(), quake.last_time) == (40, 70, None)


def test_an_event_has_its_place_names_and_languages():
    place = {"name": "Lima", "country": "PE", "lat": -12.04, "lon": -77.03}
    [record] = findings_of(event("a", place=place, names=["Humala"], languages=["es", "en"])).events
    found = to_event(record)
    assert (found.place, found.names, found.languages) == (Place(**place), ("Humala",), ("es", "en"))


def test_a_quoted_post_has_its_links():
    posts = [{"url": "https://example.com/1", "reply_to": "0", "links": ["https://example.com/a"]}, {}]
    [record] = findings_of(event("a", posts=posts)).events
    linked = to_event(record).posts[0]
    assert (linked.url, linked.reply_to, linked.links) == (
        "https://example.com/1",
        "0",
        ("https://example.com/a",),
    )
    assert list(record["posts"][1]) == ["id", "text", "time", "author", "stream", "url", "reply_to"]


def test_a_match_of_many_events_is_one_row_with_its_best_inside(capsys):
    goals = [event(f"g{n}", n, "match", title=f"Goal {n} [red]\x1b[2J" + " again" * 30) for n in range(79)]
    match = event("match", 99, title="Cup final", place={"name": "Rio", "country": "BR"})
    findings = findings_of(*goals, event("quake", 200, title="Quake"), match)
    show_findings(findings, SimpleNamespace(skipped=0, problems=[]), 20, (), "")
    printed = capsys.readouterr().out
    assert re.findall(r"^(\d) +(\d+) ", printed, re.M) == [("1", "800"), ("2", "10")]
    assert re.search(r"Rio \(BR\).*\n.*Cup final.*\n.*80 events", printed)
    assert re.findall(r"10 posts: Goal (\d+) \[red\]\[2J.*…", printed) == ["78", "77", "76"]
    assert "in 81 events, 0 chatter, 0 skipped. That makes 2 stories." in printed


def test_live_lines_give_the_place_and_mark_an_event_of_anothers_story():
    console = Console(file=io.StringIO(), force_terminal=True)
    for each in (
        event(
            "e1", story="e1", place={"name": "Lima", "country": "PE"}, title="[red]\x1b[2J", category="CRIME"
        ),
        event("e2", story="e1", category="CRIME"),
        event("e2", story="e1", category="CRIME", status="UPDATED"),
        event("e3", category="SPORT"),
    ):
        show_news(console, each, ("crime",))
    lead, member = console.file.getvalue().splitlines()
    assert lead.endswith("10 posts in Lima (PE) [] [red] [2J")
    assert "10 posts, part of story e1 [" in member


def test_a_late_notice_reaches_a_first_report_that_reposts_a_later_events_post():
    text = "A plant has exploded in West"
    lead = event("lead", first_report={"id": "repost", "text": text, "author": "ann", "is_credited": True})
    other = event("other", story="lead", first_post={"id": "original", "text": text, "author": "ann"})
    assert text in str(findings_of(lead, other).events)
    assert text not in str(findings_of(lead, other, Deletion(id="original")).events)
