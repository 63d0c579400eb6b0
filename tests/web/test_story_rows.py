import re

import numpy as np
import pytest
from playwright.sync_api import expect

from gateway_messages import LiveGateway, development, event, post
from newsroom import copied, listed_posts, titles, told, write_run
from rosewire_gateway.queries.briefs import get_brief
from rosewire_gateway.queries.store import Store
from rosewire_shared.messages.trees import EMBEDDING_SIZE, WORD_AXES
from rosewire_shared.v1.event_pb2 import Event
from rosewire_shared.v1.feeds_pb2 import Deletion
from rosewire_shared.v1.gateway_pb2 import GetBriefRequest

URL = "https://example.org/posts/1?a=b&c=d"
QUAKE = [
    post("q0", "Strong earthquake shakes Santiago", 0, url=URL),
    *(post(f"q{n}", "The ground is moving", n) for n in (1, 2)),
]
AID = [post(f"a{n}", "Llega la ayuda a los damnificados", 7200 + n) for n in range(4)]
VOTE = [post(f"v{n}", "Parliament votes on the budget", 3600 + n) for n in range(5)]
SANTIAGO = {"name": "Santiago", "country": "CL", "lat": -33.5, "lon": -70.6}
LONDON = {"name": "London", "country": "GB", "lat": 51.5, "lon": -0.1}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    earlier = [{"value": 7, "sources": 2, "time": QUAKE[0].time}, {"value": 70, "sources": 1}]
    known = {
        "figures": [
            {"kind": "DEAD", "value": 1400, "sources": 1, "post": QUAKE[1], "earlier": earlier},
            {"kind": "MAGNITUDE", "value": 8.3, "sources": 3},
        ],
        "first_report": QUAKE[0],
        "sources": 3,
        "names": ["Red Cross", "Ana Rojas"],
    }
    messages = [
        *told("quake", QUAKE, 4, 0, place=SANTIAGO, languages=["en", "zh"], **known),
        *told("aid", AID, 5, 0, place={"name": "Chile", "country": "CL"}, languages=["es"], story="quake"),
        *told("vote", VOTE, 7, category="POLITICS", place=LONDON),
        development("quake", QUAKE[0]),
        development("aid", AID[0]),
    ]
    return write_run(tmp_path_factory.mktemp("stories"), messages)


def test_a_story_is_one_row_that_opens_to_its_events(page, address):
    page.goto(address)
    expect(titles(page)).to_have_text([QUAKE[0].text, VOTE[0].text])
    expect(page.locator(".summary")).to_contain_text("2 stories3 events")
    expect(page.locator(".figures")).to_have_text(["7 posts3+ sources", "5 posts"])
    expect(page.locator(".kicker .place")).to_have_text(["Santiago, Chile", "London, United Kingdom"])
    expect(page.locator(".tolls li")).to_have_text(["1,400 dead one source only", "Magnitude 8.3 3 sources"])
    expect(page.locator(".top-words").first.locator("bdi")).to_contain_text(["Red Cross", "Ana Rojas"])
    page.get_by_role("button", name="2 events").click()
    page.reload()
    expect(page.locator(".story-events a")).to_have_text([QUAKE[0].text, AID[0].text])
    page.locator(".story-events a").last.click()
    expect(page.locator("h1")).to_have_text(AID[0].text)
    expect(listed_posts(page)).to_have_count(4)
    expect(page.locator(".related a")).to_have_count(0)
    page.locator(".part-of a").click()
    expect(page.locator("h1")).to_have_text(QUAKE[0].text)
    expect(listed_posts(page)).to_have_text([each.text for each in QUAKE + AID])


def test_a_storys_page_leads_with_what_is_known_now(page, address):
    page.goto(f"{address}#/story?id=aid")
    expect(page.locator(".lead h2")).to_have_text(["Reported figures", "First report", "Timeline"])
    expect(page.locator(".facts dd")).to_have_text(
        ["14 Nov 2023, 00:00", "14 Nov 2023, 02:00", "7", "3+", "2"]
    )
    dead = page.locator(".ledger > li").first
    expect(dead.locator(".value")).to_have_text("1,400 dead one source only")
    expect(dead.locator(".text")).to_have_text(QUAKE[1].text)
    expect(dead.locator(".earlier li")).to_have_text(["7 2 sources 14 Nov, 00:00", "70 one source only"])
    expect(page.locator(".first-report .text")).to_have_text(QUAKE[0].text)
    expect(page.locator(".story .text")).to_have_text([QUAKE[0].text, AID[0].text])
    expect(page.locator(".members .count")).to_have_text(["3 posts", "4 posts"])
    expect(page.locator(".languages a")).to_have_text(["English", "Chinese", "Spanish"])


def test_a_long_timeline_has_its_latest_development_that_still_stands_at_the_top(page, address_of):
    goals = [post(f"g{number}", f"The score is {number}-0", 60 * number) for number in range(7)]
    messages = [*told("match", goals), *(development("match", goal) for goal in goals), Deletion(id="g6")]
    page.goto(f"{address_of(messages)}#/story?id=match")
    expect(page.locator(".latest .text")).to_have_text(goals[5].text)
    page.locator(".latest").get_by_role("button", name="Mute").click()
    expect(page.locator(".latest .text")).to_have_text(goals[4].text)
    page.get_by_text("Undo").click()


def test_the_briefing_that_is_copied_is_the_gateways(page, address, report):
    with Store(report.with_name("rosewire.db")) as store, store.reading() as reading:
        markdown = get_brief(reading, GetBriefRequest(event_id="quake")).markdown
    assert "**Dead: 1,400**" in markdown
    for view in ("story?id=quake", "event?id=aid"):
        page.goto(f"{address}#/{view}")
        expect(page.locator("h1")).to_have_text(AID[0].text if "aid" in view else QUAKE[0].text)
        assert copied(page, page.get_by_text("Copy briefing")) == markdown


def test_a_citation_has_a_link_an_id_a_year_and_a_zone(page, address):
    page.goto(f"{address}#/story?id=quake")
    cite = page.locator(".all-posts").get_by_role("button", name="Cite")
    credit = "author-q0, 14 Nov 2023, 00:00:00 UTC, post q0."
    assert copied(page, cite.first) == f"“{QUAKE[0].text}” — {credit} {URL}"
    # This post has no address of its own.
    page.goto(copied(page, cite.last).split()[-1])
    expect(listed_posts(page)).to_have_text([AID[-1].text])
    expect(listed_posts(page)).to_be_in_viewport()


def test_a_citation_says_when_its_id_is_a_reposts(page, address_of):
    page.goto(address_of(told("a", QUAKE, first_report=post("r", "A quake", is_credited=True))))
    titles(page).click()
    assert "UTC, seen in repost r. " in copied(page, page.locator(".first-report").get_by_text("Cite"))


def test_without_a_clipboard_the_text_is_given_to_copy(page, address):
    page.add_init_script("delete Navigator.prototype.clipboard")
    page.goto(f"{address}#/story?id=quake")
    page.get_by_text("Copy briefing").click()
    expect(page.get_by_role("textbox", name="Briefing")).to_have_value(re.compile("^# Strong earthquake"))
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator("h1")).to_have_text(QUAKE[0].text)


def test_a_printed_story_has_its_facts_and_links_and_no_controls(page, address):
    page.emulate_media(media="print", color_scheme="dark")
    page.goto(f"{address}#/story?id=quake")
    for kept in ("h1", ".ledger", ".first-report", ".volume", ".story"):
        expect(page.locator(kept)).to_be_visible()
    expect(page.locator(":is(button, input, select, .all-posts):visible")).to_have_count(0)
    expect(page.locator("html")).to_have_css("background-color", "rgb(255, 255, 255)")
    after = page.locator(".first-report .original").evaluate(
        "link => getComputedStyle(link, '::after').content"
    )
    assert URL in after


def test_stories_are_filtered_by_country_and_language(page, address):
    page.goto(address)
    page.get_by_label("Country").select_option(label="United Kingdom")
    expect(titles(page)).to_have_text([VOTE[0].text])
    page.get_by_text("Clear filters").click()
    page.get_by_label("Language").select_option(label="Spanish")
    expect(titles(page)).to_have_text([AID[0].text])
    expect(page.locator(".fold")).to_have_text("1 of 2 events")


def test_a_new_event_does_not_make_an_old_story_new(page, address):
    page.goto(f"{address}#/event?id=aid")
    expect(page.locator(".status")).to_have_text("New")
    page.locator(".part-of a").click()
    expect(page.locator(".status")).to_have_text("Active")


def test_a_search_shows_the_events_of_a_story_that_match(page, address):
    for query, shown in (("ayuda", AID), ("rojas", QUAKE)):
        page.goto(f"{address}#/?q={query}")
        expect(titles(page)).to_have_text([shown[0].text])
        expect(page.locator(".figures")).to_contain_text(f"{len(shown)} posts")


def test_a_post_links_to_its_url(page, address):
    page.goto(f"{address}#/event?id=quake")
    expect(page.locator(".all-posts .post")).to_have_count(3)
    for place in (".story", ".typical", ".all-posts"):
        link = page.locator(f"{place} .original")
        expect(link).to_have_text("Open on example.org")
        assert (link.get_attribute("href"), link.get_attribute("rel")) == (URL, "noopener noreferrer")


def test_places_and_names_stay_text_and_only_web_addresses_are_links(page, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    urls = ("javascript:alert(1)//https://example.org", "data:text/html,x", "https://[")
    posts = [post(url, "flood", url=url) for url in urls]
    described = {"place": {"name": markup, "country": "<b>"}, "names": [markup], "languages": [markup]}
    page.goto(write_run(tmp_path, told("a", posts, **described)).as_uri())
    titles(page).click()
    expect(page.locator(".typical .post")).to_have_count(3)
    expect(page.locator(".particulars dd")).to_have_text([markup, "flood", markup])
    expect(page.locator(".kicker .place")).to_have_text(f"{markup}, <b>")
    expect(page.locator("img, .original")).to_have_count(0)


def test_an_ended_event_follows_its_lead_into_another_story(page, tmp_path):
    with LiveGateway(tmp_path) as live:
        live.apply(*told("aid", AID, story="quake", status=Event.ENDED), *told("quake", QUAKE, 3))
        live.now_s += 5
        live.apply(*told("vote", VOTE, 2))
        page.goto(f"{live.server.url}#/?order=top")
        expect(titles(page)).to_have_text([QUAKE[0].text, VOTE[0].text])
        live.now_s += 5
        live.apply(event("quake", QUAKE, 2, story="vote"))
        expect(titles(page)).to_have_text([VOTE[0].text])
        expect(page.locator(".events .fold")).to_have_text("3 events")


def test_related_events_are_found_across_both_widths_of_embedding(page, tmp_path):
    own, unlike = np.random.default_rng(0).normal(size=(2, EMBEDDING_SIZE))
    messages = [
        event(name, [post(name, name)], embedding=embedding / np.linalg.norm(embedding))
        for name, embedding in {
            "own": own,
            "old": own[WORD_AXES],
            "near": own + unlike,
            "far": unlike,
        }.items()
    ]
    page.goto(f"{write_run(tmp_path, messages).as_uri()}#/event?id=own")
    expect(page.locator(".related a")).to_have_text(["old", "near"])
