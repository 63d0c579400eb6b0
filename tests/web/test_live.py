import re

import pytest
from playwright.sync_api import expect

from gateway_messages import LiveGateway, development, event, event_posts, post
from newsroom import BARRIER, FLOOD, TIDE, titles, told
from rosewire_gateway.server import GatewayServer
from rosewire_shared.settings.gateway import GatewaySettings
from rosewire_shared.v1.feeds_pb2 import Deletion

PULSE = {"rate": 1234.4, "services": [("lda", "ok", 7), ("detector", "down", 4000)]}


@pytest.fixture
def live(tmp_path):
    with LiveGateway(tmp_path, pulse=lambda: PULSE) as gateway:
        yield gateway


def test_news_is_offered_and_moves_nothing(page, live):
    page.goto(live.server.url)
    expect(page.get_by_text("No events yet")).to_be_visible()
    live.apply(*told("flood", FLOOD[:5]), *told("tide", TIDE, 0.1))
    expect(titles(page)).to_have_text([FLOOD[0].text, TIDE[0].text])
    expect(page.locator("#pulse")).to_contain_text("About 1,234 posts a second")
    expect(page.locator(".step")).to_have_text(["Sifting 7", "Developments 4,000, stopped"])
    places = [title.bounding_box() for title in titles(page).all()]

    live.now_s += 5
    live.apply(
        event("flood", FLOOD, 2, title="A longer title " * 7, score=1),
        event_posts("flood", FLOOD[5:], 2),
        development("flood", FLOOD[40]),
        event("tide", TIDE, 2, merged_into="flood"),
        *told("barrier", BARRIER, 50),
    )
    expect(page.locator(".figures").first).to_have_text("70 posts1 development")
    expect(titles(page)).to_have_text([FLOOD[0].text, TIDE[0].text])
    assert [title.bounding_box() for title in titles(page).all()] == places
    page.get_by_text("Show 1 new event").click()
    expect(titles(page)).to_have_text([BARRIER[0].text, "A longer title " * 7])


def test_an_open_event_follows_its_story_and_outlasts_a_restart(page, live):
    live.apply(*told("flood", FLOOD[:5]))
    page.goto(f"{live.server.url}#/event?id=flood")
    expect(page.locator(".all-posts .text")).to_have_count(5)
    live.server.stop()
    expect(page.locator("#mode")).to_contain_text("No connection")

    live.apply(event("flood", FLOOD, 2), development("flood", FLOOD[40]), Deletion(id="f1"))
    port = int(re.findall(r"\d+", live.server.url)[-1])
    live.server = GatewayServer(live.store, GatewaySettings(port=0, web_port=port))
    expect(page.locator(".facts dd").first).to_have_text("70")
    expect(page.locator("#mode")).not_to_contain_text("No connection")
    expect(page.locator(".story .text")).to_have_count(1)
    page.get_by_text("Show 1 new development").click()
    expect(page.locator(".story .text").last).to_have_text(FLOOD[40].text)
    expect(page.locator(".all-posts .text")).to_have_count(4)


def test_the_page_asks_for_the_token_and_keeps_it_out_of_the_address(page, tmp_path):
    with LiveGateway(tmp_path, token="sesame") as gateway:
        gateway.add("a", [post("1", "flood in venice")])
        page.goto(f"{gateway.server.url}#/event?id=a")
        for token, shown in (("sesam", "not accepted"), ("sesame", "Typical posts")):
            assert "venice" not in page.content()
            page.get_by_label("Access token").fill(token)
            page.keyboard.press("Enter")
            expect(page.get_by_text(shown)).to_be_visible()
        page.reload()
        expect(page.locator("h1")).to_have_text("flood in venice")
        assert "sesame" not in page.url


def test_a_failure_to_load_is_explained_and_can_be_retried(page, served):
    page.route("**/api/events*", lambda route: route.abort(), times=1)
    page.goto(served)
    expect(page.get_by_text("The server is not answering")).to_be_visible()
    page.get_by_text("Try again").click()
    expect(titles(page)).to_have_count(5)
