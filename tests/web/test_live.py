import re

import pytest
from playwright.sync_api import expect

from gateway_messages import LiveGateway, development, event, event_posts, post
from newsroom import BARRIER, FLOOD, MATCH, TIDE, listed_posts, titles, told
from rosewire_gateway.server import GatewayServer
from rosewire_shared.settings.gateway import GatewaySettings
from rosewire_shared.v1.feeds_pb2 import Deletion

PULSE = {"rate": 1234.4, "services": [("lda", "ok", 7), ("detector", "down", 4000)]}


@pytest.fixture
def live(tmp_path):
    with LiveGateway(tmp_path, pulse=lambda: PULSE) as gateway:
        yield gateway


def test_an_empty_page_says_how_to_publish_and_fills_by_itself(page, live):
    page.goto(live.server.url)
    expect(page.locator(".notice code").first).to_have_text("rosewire publish FILE")
    live.apply(*told("flood", FLOOD[:5]), *told("tide", TIDE, 0.1))
    expect(titles(page)).to_have_text([FLOOD[0].text, TIDE[0].text])
    expect(page.locator("#pulse")).to_contain_text("About 1,234 posts a second")
    expect(page.locator(".step")).to_have_text(["Sifting 7", "Developments 4,000, stopped"])
    live.now_s += 5
    live.apply(*told("barrier", BARRIER, 50))
    expect(page.locator(".summary")).to_contain_text("3 stories3 events · 22 posts")


def test_rows_follow_the_news_in_place_and_new_ones_wait(page, live):
    live.apply(*told("flood", FLOOD[:5], 2), *told("match", MATCH, 1), *told("tide", TIDE, 0.1))
    page.goto(f"{live.server.url}#/?order=top")
    link = titles(page).locator("a").first
    link.focus()
    live.now_s += 5
    live.apply(
        event("flood", FLOOD, 2, title="Venice is under water", score=0.5),
        event_posts("flood", FLOOD[5:], 2),
        event("tide", TIDE, 2, merged_into="flood"),
        *told("barrier", BARRIER, 50),
    )
    expect(titles(page)).to_have_text(["Venice is under water", MATCH[0].text])
    expect(page.locator(".figures").first).to_have_text("70 posts")
    expect(link).to_be_focused()
    page.get_by_text("Show 1 new story").click()
    expect(titles(page)).to_have_text([BARRIER[0].text, MATCH[0].text, "Venice is under water"])


def test_an_open_search_finds_an_event_that_arrives(page, live):
    live.apply(*told("tide", TIDE))
    page.goto(f"{live.server.url}#/?q=basilica")
    expect(page.get_by_text("No events match")).to_be_visible()
    live.now_s += 5
    live.apply(*told("flood", FLOOD))
    expect(page.locator(".mention")).to_have_text(FLOOD[40].text)


def test_a_merge_arrives_on_an_open_page(page, live):
    live.apply(*told("flood", FLOOD[:5]), *told("tide", TIDE))
    page.goto(f"{live.server.url}#/event?id=tide")
    expect(listed_posts(page)).to_have_count(5)
    live.now_s += 5
    live.apply(event("tide", TIDE, 2, merged_into="flood"), event("flood", FLOOD[:5], 2, size=10))
    expect(page.locator("h1")).to_have_text(FLOOD[0].text)
    expect(listed_posts(page)).to_have_count(10)
    expect(page.get_by_text("turned out to be part of this one")).to_be_visible()


@pytest.mark.parametrize(
    "view", ["#/", "#/?q=basilica", "#/story?id=flood", "#/story?id=flood&find=basilica", "#/event?id=tide"]
)
def test_a_deleted_post_leaves_every_open_view_without_waiting_for_the_whole_catalogue(page, live, view):
    doomed = post("doomed", "Vaporetto sinks by the basilica", 30)
    figures = [{"kind": "DEAD", "value": 3, "sources": 1, "post": doomed}]
    live.apply(
        *told("flood", [doomed, *FLOOD[:5]], first_report=doomed, figures=figures),
        development("flood", doomed),
        *told("tide", TIDE, story="flood"),
    )
    # So that the story is not among the latest changes, which every answer repeats.
    live.now_s += 5
    live.apply(*told("match", MATCH))
    page.goto(live.server.url + view)
    expect(page.get_by_text(doomed.text).first).to_be_visible()
    page.wait_for_event("response", lambda response: "since=" in response.url)
    page.route(re.compile(r"/api/events\?$"), lambda route: route.abort())
    live.now_s += 5
    live.apply(Deletion(id="doomed"))
    expect(page.locator("html")).not_to_contain_text(doomed.text)
    assert "Vaporetto sinks" not in page.content()
    expect(page.locator(".notice", has_text="not here")).to_have_count(0)


def test_a_post_that_is_only_listed_goes_too(page, live):
    live.apply(*told("flood", FLOOD))
    live.now_s += 5
    live.apply(*told("match", MATCH))
    page.goto(f"{live.server.url}#/story?id=flood&shown=60")
    expect(page.get_by_text(FLOOD[50].text)).to_be_visible()
    for _ in range(3):
        page.wait_for_event("response", lambda response: "since=" in response.url)
    page.route(re.compile(r"/api/events\?$"), lambda route: route.abort())
    live.now_s += 5
    live.apply(Deletion(id="f50"))
    expect(page.get_by_text(FLOOD[50].text)).to_have_count(0)


def test_showing_new_posts_keeps_the_order_the_loaded_posts_and_the_place(page, live):
    live.apply(*told("flood", FLOOD[:65]))
    page.goto(f"{live.server.url}#/story?id=flood&order=newest")
    page.get_by_text("Show more posts").click()
    expect(listed_posts(page)).to_have_count(60)
    read = page.locator(".all-posts").get_by_text(FLOOD[20].text)
    read.scroll_into_view_if_needed()
    top = read.bounding_box()["y"]
    live.now_s += 5
    live.apply(event("flood", FLOOD, 2), event_posts("flood", FLOOD[65:], 2))
    offer = page.get_by_text("Show 5 new posts")
    expect(offer).to_be_visible()
    expect(listed_posts(page).first).to_have_text(FLOOD[64].text)
    offer.click()
    expect(listed_posts(page)).to_have_text([each.text for each in FLOOD[:4:-1]])
    assert read.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_an_open_event_follows_its_story_and_outlasts_a_restart(page, live):
    live.apply(*told("flood", FLOOD[:5]), development("flood", FLOOD[0]))
    page.goto(f"{live.server.url}#/event?id=flood")
    expect(listed_posts(page)).to_have_count(5)
    live.server.stop()
    expect(page.locator("#mode")).to_contain_text("No connection")
    page.get_by_label("Order of posts").select_option("newest")
    expect(page.locator(".problem")).to_have_text("The server is not answering.")

    live.apply(event("flood", FLOOD, 2), development("flood", FLOOD[40]), Deletion(id="f1"))
    port = int(re.findall(r"\d+", live.server.url)[-1])
    live.server = GatewayServer(live.store, GatewaySettings(port=0, web_port=port))
    expect(page.locator(".facts")).to_contain_text("Posts70")
    expect(page.locator(".problem")).to_have_count(0)
    expect(listed_posts(page)).to_have_count(4)
    expect(page.locator("#mode")).not_to_contain_text("No connection")
    expect(page.locator(".story .text")).to_have_count(1)
    page.get_by_text("Show 1 new development").click()
    expect(page.locator(".story .text").last).to_have_text(FLOOD[40].text)


def test_a_link_that_comes_before_its_event_opens_when_that_arrives(page, live):
    page.goto(f"{live.server.url}#/event?id=flood")
    expect(page.get_by_text("This event is not here")).to_be_visible()
    live.apply(*told("flood", FLOOD[:5]))
    expect(page.locator("h1")).to_have_text(FLOOD[0].text)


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
