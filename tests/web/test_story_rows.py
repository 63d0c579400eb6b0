import numpy as np
import pytest
from playwright.sync_api import expect

from gateway_messages import LiveGateway, development, event, post
from newsroom import titles, told, write_run
from rosewire_shared.messages.trees import EMBEDDING_SIZE, WORD_AXES
from rosewire_shared.v1.event_pb2 import Event

URL = "https://example.org/posts/1?a=b&c=d"
QUAKE = [
    post("q0", "Strong earthquake shakes Santiago", 0, url=URL),
    *(post(f"q{n}", "The ground is moving", n) for n in (1, 2)),
]
AID = [post(f"a{n}", "Llega la ayuda a los damnificados", 7200 + n) for n in range(4)]
VOTE = [post(f"v{n}", "Parliament votes on the budget", 3600 + n) for n in range(5)]
SANTIAGO = {"name": "Santiago", "country": "CL"}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    messages = [
        *told("quake", QUAKE, 4, 0, place=SANTIAGO, names=["Red Cross", "Ana Rojas"], languages=["en", "zh"]),
        *told("aid", AID, 5, 0, place={"name": "Chile", "country": "CL"}, languages=["es"], story="quake"),
        *told("vote", VOTE, 7, category="POLITICS"),
        development("quake", QUAKE[0]),
    ]
    return write_run(tmp_path_factory.mktemp("stories"), messages)


def test_a_story_is_one_row_that_opens_to_its_events(page, address):
    page.goto(address)
    expect(titles(page)).to_have_text([QUAKE[0].text, VOTE[0].text])
    expect(page.locator(".summary")).to_contain_text("3 eventsin 2 stories")
    expect(page.locator(".figures")).to_have_text(["7 posts1 development", "5 posts"])
    expect(page.locator(".particulars dd")).to_have_text(
        ["Santiago, Chile", "Red Cross, Ana Rojas", "English, Chinese, Spanish"]
    )
    page.locator("summary", has_text="2 events").click()
    expect(page.locator(".story-events a")).to_have_text([QUAKE[0].text, AID[0].text])
    page.locator(".story-events a").last.click()
    expect(page.locator("h1")).to_have_text(AID[0].text)
    expect(page.locator(".particulars dd")).to_have_text(["Chile", "Spanish"])
    expect(page.locator(".story-events a")).to_have_text([QUAKE[0].text])
    expect(page.locator(".related a")).to_have_count(0)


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
    expect(page.locator(".particulars dd")).to_have_text([f"{markup}, <b>", markup, markup])
    expect(page.locator("img, .original")).to_have_count(0)


def test_an_events_page_has_its_figures_sources_and_first_report(page, tmp_path):
    figures = [{"kind": "DEAD", "value": 1400, "sources": 1, "earlier": [{"value": 70}]}]
    reported = {"first_report": post("r", "<b>Quake</b>"), "sources": 12, "figures": figures}
    page.goto(write_run(tmp_path, told("a", QUAKE, **reported)).as_uri())
    titles(page).click()
    expect(page.locator(".facts")).to_contain_text("Sources12Dead, as reported1,400 (one source only)")
    expect(page.locator(".first-report .text")).to_have_text("<b>Quake</b>")


def test_an_ended_event_follows_its_lead_into_another_story(page, tmp_path):
    with LiveGateway(tmp_path) as live:
        live.apply(*told("aid", AID, story="quake", status=Event.ENDED), *told("quake", QUAKE, 3))
        live.now_s += 5
        live.apply(*told("vote", VOTE, 2))
        page.goto(f"{live.server.url}#/?order=top")
        expect(titles(page)).to_have_text([QUAKE[0].text, VOTE[0].text])
        live.now_s += 5
        live.apply(event("quake", QUAKE, 2, story="vote"))
        page.get_by_text("Show the latest").click()
        expect(titles(page)).to_have_text([VOTE[0].text])
        expect(page.locator(".events summary")).to_have_text("3 events")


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
