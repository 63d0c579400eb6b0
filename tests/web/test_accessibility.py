"""axe-core finds no serious fault in any view."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from gateway_messages import LiveGateway, post
from newsroom import BARRIER, FLOOD, day_of_news, titles, told, write_run

PREFERENCES = """
localStorage.setItem("rosewire-watchlist", '["Venice"]');
localStorage.setItem("rosewire-muted-authors", '["author-f3"]');
"""
# Each view, with something that it shows last.
VIEWS = {
    "#/?open=fire&panel=watchlist": ".story-events",
    "#/?q=basilica&panel=filters&category=disaster": ".mention",
    "#/?panel=map&area=-20,30,40,60": ".world-mark",
    "#/?panel=chart&q=zeppelin": ".notice",
    "#/story?id=fire&find=smoke": ".owner",
    "#/event?id=tide&from=0": ".muted-count",
    "#/story?id=game&thread=*": ".thread[aria-pressed=true]",
    "#/event?id=ash": ".part-of",
    "#/event?id=nothing": ".notice",
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    fire = [post("x", "Smoke over Lyon " * 60, url="https://example.org/1"), post("y", "Smoke", 5)]
    known = {
        "first_report": fire[0],
        "figures": [{"kind": "DEAD", "value": 2, "sources": 1, "post": fire[1], "earlier": [{"value": 1}]}],
        "place": {"name": "Lyon", "country": "FR", "lat": 45.7, "lon": 4.8},
    }
    messages = [*day_of_news(), *told("fire", fire, **known), *told("ash", [post("z", "Ash")], story="fire")]
    messages += told(
        "game", [post(f"g{n}", {0: "Goal", 1: "Foul"}.get(n % 6, "") + " derby", n) for n in range(30)]
    )
    return write_run(tmp_path_factory.mktemp("views"), messages)


def serious_faults(page):
    violations = Axe().run(page).response["violations"]
    return [
        (violation["id"], node["target"], node["failureSummary"])
        for violation in violations
        for node in violation["nodes"]
        if node["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (1200, "dark"), (380, "light")])
def test_every_view_of_a_run(page, address, width, scheme):
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme=scheme)
    page.add_init_script(PREFERENCES)
    for view, last in VIEWS.items():
        page.goto(address + view)
        expect(page.locator(last).first).to_be_visible()
        assert serious_faults(page) == [], view


def test_every_view_that_only_a_live_page_has(page, tmp_path):
    with LiveGateway(tmp_path, token="sesame") as gateway:
        page.goto(gateway.server.url)
        page.get_by_label("Access token").fill("sesame")
        assert serious_faults(page) == []
        page.keyboard.press("Enter")
        expect(page.get_by_text("No events yet")).to_be_visible()
        assert serious_faults(page) == []
        gateway.apply(*told("flood", FLOOD))
        expect(titles(page)).to_have_count(1)
        gateway.apply(*told("barrier", BARRIER))
        expect(page.get_by_text("Show 1 new story")).to_be_visible()
        assert serious_faults(page) == []


def test_the_check_can_find_a_fault(page, report):
    page.goto(report.as_uri())
    page.get_by_role("button", name="Watchlist").evaluate("button => button.replaceChildren()")
    assert [fault[0] for fault in serious_faults(page)] == ["button-name"]
