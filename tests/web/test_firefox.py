"""The main flows in Firefox, served and as a report. Each finds things by role and text alone."""

import pytest

from firefox import ENTER, ESCAPE, TAB, eventually, headless_firefox
from gateway_messages import LiveGateway
from newsroom import BARRIER, FLOOD, MATCH, QUAKE, STRIKE, told

RANKED = [posts[0].text for posts in (FLOOD, QUAKE, BARRIER, MATCH, STRIKE)]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with headless_firefox(tmp_path_factory.mktemp("profile")) as firefox:
        yield firefox


@pytest.fixture
def firefox(browser):
    """Fails the test on any script error."""
    browser.errors.clear()
    yield browser
    browser.text()
    assert browser.errors == []


def expect_stories(firefox, titles):
    eventually(lambda: [text for text in firefox.texts("heading") if text in RANKED], titles)


def expect_headline(firefox, title):
    eventually(lambda: firefox.texts("heading")[:1], [title])


def expect_text(firefox, text, is_shown=True):
    eventually(lambda: text in firefox.text(), is_shown)


def test_the_overview_is_filtered_and_back_undoes_that(firefox, address):
    firefox.open(address)
    expect_stories(firefox, RANKED)
    firefox.choose("Category", "D")
    expect_stories(firefox, RANKED[:2])
    firefox.reload()
    expect_stories(firefox, RANKED[:2])
    firefox.back()
    expect_stories(firefox, RANKED)


@pytest.mark.parametrize(
    ("query", "found", "mention", "marked"),
    [("Basílicas", FLOOD[0], FLOOD[40], "basilica"), ("停课", QUAKE[0], QUAKE[5], "停课")],
    ids=["latin", "chinese"],
)
def test_a_search_marks_its_match_and_enter_opens_it(firefox, address, query, found, mention, marked):
    firefox.open(address)
    expect_stories(firefox, RANKED)
    firefox.type(f"/{query}")
    expect_stories(firefox, [found.text])
    expect_text(firefox, mention.text)
    eventually(lambda: firefox.texts("mark"), [marked])
    firefox.type(ENTER * 2)
    expect_headline(firefox, found.text)
    expect_text(firefox, mention.text)


def test_a_story_opens_loads_its_posts_and_is_left_again(firefox, address):
    firefox.open(address)
    firefox.choose("Category", "D")
    expect_stories(firefox, RANKED[:2])
    firefox.click("link", FLOOD[0].text)
    expect_headline(firefox, FLOOD[0].text)
    for later in (FLOOD[45], FLOOD[69]):
        expect_text(firefox, "Show more posts")
        assert later.text not in firefox.text()
        firefox.click("button", "Show more posts")
        expect_text(firefox, later.text)
    expect_text(firefox, "Show more posts", False)

    firefox.back()
    expect_stories(firefox, RANKED[:2])
    firefox.click("link", FLOOD[0].text)
    firefox.click("searchbox", "Search these posts")
    firefox.type("gondolas")
    expect_text(firefox, "Found 1 post.")
    expect_text(firefox, FLOOD[60].text)
    firefox.type(TAB + ESCAPE)
    expect_stories(firefox, RANKED[:2])


def test_the_map_zooms_filters_the_list_and_opens_a_story(firefox, address_of):
    venice = {"name": "Venice", "country": "IT", "lat": 45.4, "lon": 12.3}
    beijing = {"name": "Beijing", "country": "CN", "lat": 39.9, "lon": 116.4}
    firefox.open(address_of([*told("flood", FLOOD, 2, place=venice), *told("quake", QUAKE, place=beijing)]))
    expect_stories(firefox, RANKED[:2])
    firefox.click("button", "Zoom in")
    firefox.click("button", "Zoom in")
    expect_stories(firefox, RANKED[:1])
    firefox.click("button", "Whole world")
    expect_stories(firefox, RANKED[:2])
    # The focus is now on the map, and the next stops are its marks.
    firefox.type(TAB * 2 + ENTER)
    expect_headline(firefox, QUAKE[0].text)


def test_a_live_page_follows_the_news(firefox, tmp_path):
    with LiveGateway(tmp_path) as gateway:
        firefox.open(gateway.server.url)
        expect_text(firefox, "No events yet")
        gateway.apply(*told("flood", FLOOD))
        expect_stories(firefox, [FLOOD[0].text])
        assert "Live" in firefox.texts("status")
