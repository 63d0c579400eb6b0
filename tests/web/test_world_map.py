"""The world map zooms and filters the list, by mouse, keyboard and fingers."""

import pytest
from playwright.sync_api import expect

from gateway_messages import LiveGateway, post
from newsroom import titles, told, write_run
from rosewire_shared.v1.feeds_pb2 import Deletion

PLACES = {
    "Tokyo": ("JP", 35.7, 139.7),
    "London": ("GB", 51.5, -0.1),
    "Paris": ("FR", 48.9, 2.3),
    "Lima": ("PE", -12.0, -77.0),
    "Lagos": ("NG", 6.5, 3.4),
}
EVERYWHERE = [*PLACES, "Nowhere"]


def story_in(name):
    """Its title is the name of its place. Those listed first are the larger and the better."""
    size = len(EVERYWHERE) - EVERYWHERE.index(name)
    place = name in PLACES and dict(zip(("country", "lat", "lon"), PLACES[name], strict=True), name=name)
    posts = [post(f"{name}{number}", name, number) for number in range(size)]
    return told(name, posts, size, place=place or None)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write_run(tmp_path_factory.mktemp("map"), [each for name in EVERYWHERE for each in story_in(name)])


@pytest.fixture
def phone(context):
    viewport = {"width": 380, "height": 700}
    with context.browser.new_context(viewport=viewport, has_touch=True, is_mobile=True) as small:
        yield small.new_page()


def mark(page, name):
    return page.locator(f'.world-mark[data-key="{name}"] .disc')


def middle(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def slide(page, *fingers):
    """Moves each finger from its first point to its second, all at once."""
    screen = page.context.new_cdp_session(page)
    for step in range(11):
        points = [
            {"id": finger, "x": x + (to_x - x) * step / 10, "y": y + (to_y - y) * step / 10}
            for finger, ((x, y), (to_x, to_y)) in enumerate(fingers)
        ]
        kind = "touchMove" if step else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    # Fingers that lift while they move start a fling, and the next tap would only stop that.
    page.wait_for_timeout(300)
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_each_mark_lies_on_land_and_stories_without_a_place_are_counted(page, address):
    page.goto(address)
    expect(page.locator(".world-mark")).to_have_text(["", "2", "", ""])
    expect(page.locator(".map-panel .hint")).to_contain_text("Not shown: 1 story without a place.")
    is_on_land = """([x, y]) => document.elementsFromPoint(x, y).some((each) => each.matches(".land"))"""
    page.goto(f"{address}#/?area=-10,42,12,58")
    expect(titles(page)).to_have_text(["London", "Paris"])
    (london_x, london_y), (paris_x, paris_y) = (middle(mark(page, name)) for name in ("London", "Paris"))
    assert london_x < paris_x
    assert london_y < paris_y
    channel = [london_x, (london_y + paris_y) / 2]
    on_land = [page.evaluate(is_on_land, at) for at in ([london_x, london_y], channel, [paris_x, paris_y])]
    assert on_land == [True, False, True]


def test_a_pile_opens_to_its_stories_and_the_whole_world_lists_all_again(page, address):
    page.goto(address)
    mark(page, "London").hover()
    expect(page.locator(".world .tooltip p")).to_have_text(["London", "Paris"])
    mark(page, "London").click()
    expect(titles(page)).to_have_text(["London", "Paris"])
    expect(page.locator(".overview .tally")).to_contain_text("Found 2 stories in this part of the map")
    mark(page, "Paris").click()
    expect(page.locator("h1")).to_have_text("Paris")
    page.keyboard.press("Escape")
    expect(titles(page)).to_have_text(["London", "Paris"])
    page.get_by_role("button", name="Whole world").click()
    expect(titles(page)).to_have_text(EVERYWHERE)


def test_the_mouse_zooms_and_drags_and_one_back_undoes_it_all(page, address):
    page.goto(address)
    x, y = middle(mark(page, "Lima"))
    page.mouse.move(x + 20, y)
    page.keyboard.down("Control")
    for _ in range(4):
        page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    expect(titles(page)).to_have_text(["Lima"])
    box = page.locator(".world-surface").bounding_box()
    page.mouse.move(box["x"] + box["width"] - 10, y)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 3, y, steps=5)
    page.mouse.up()
    expect(titles(page)).to_have_text(["Lagos"])
    page.reload()
    expect(titles(page)).to_have_text(["Lagos"])
    page.go_back()
    expect(titles(page)).to_have_text(EVERYWHERE)


def test_the_buttons_zoom_towards_a_story_and_out_again(page, address):
    page.goto(f"{address}#/?country=JP")
    for _ in range(3):
        page.get_by_label("Zoom in").click()
    expect(page.locator(".overview .tally")).to_contain_text("Found 1 story in this part of the map")
    for _ in range(3):
        page.get_by_label("Zoom out").click()
    expect(page.locator(".overview .tally")).to_contain_text("Found 1 story.")


def test_a_bare_wheel_scrolls_the_page(page, address):
    page.goto(address)
    page.locator(".world-surface").hover()
    page.mouse.wheel(0, 200)
    page.wait_for_function("() => scrollY > 0")
    expect(titles(page)).to_have_text(EVERYWHERE)


def test_the_keyboard_zooms_moves_and_opens_a_story(page, address):
    page.goto(address)
    page.locator(".world-surface").focus()
    for keys, listed in (
        (["+", "+"], ["Lagos"]),
        (["ArrowUp"] * 3, ["London", "Paris"]),
        (["0"], EVERYWHERE),
        (["Tab", "Tab", "Enter"], ["London", "Paris"]),
    ):
        for key in keys:
            page.keyboard.press(key)
        expect(titles(page)).to_have_text(listed)
    expect(page.locator(".world").get_by_role("link", name="London")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Paris")


def test_other_filters_take_marks_off_the_map(page, address):
    page.goto(address)
    page.get_by_label("Country").select_option(label="France")
    expect(page.locator(".world-mark")).to_have_count(1)
    expect(mark(page, "Paris")).to_be_visible()


def test_on_a_phone_fingers_scroll_the_page_then_pinch_and_drag_the_map_and_tap_a_story(phone, address):
    phone.goto(address)
    phone.get_by_role("button", name="Map", exact=True).tap()
    x, y = middle(mark(phone, "Lagos"))
    slide(phone, ((x, y + 40), (x, y - 20)))
    phone.wait_for_function("() => scrollY > 0")
    phone.reload()
    expect(titles(phone)).to_have_text(EVERYWHERE)

    x, y = middle(mark(phone, "Lagos"))
    slide(phone, ((x - 20, y), (x - 60, y)), ((x + 20, y), (x + 60, y)))
    expect(titles(phone)).to_have_text(["Lagos"])
    slide(phone, ((x - 100, y), (x + 100, y - 20)))
    expect(titles(phone)).to_have_text(["Lima"])
    mark(phone, "Lima").tap()
    expect(phone.locator("h1")).to_have_text("Lima")


def test_news_adds_a_mark_and_leaves_the_view_and_its_tip_where_they_are(page, tmp_path):
    with LiveGateway(tmp_path) as live:
        live.apply(*story_in("London"), *story_in("Lima"))
        page.goto(f"{live.server.url}#/?area=-10,42,12,58")
        before = middle(mark(page, "London"))
        mark(page, "London").hover()
        live.now_s += 5
        live.apply(*story_in("Paris"), *story_in("Tokyo"))
        expect(page.locator(".world-mark")).to_have_count(2)
        assert middle(mark(page, "London")) == before
        tip = page.locator(".world .tooltip", has_text="London")
        expect(tip).to_be_visible()
        live.now_s += 5
        live.apply(*(Deletion(id=f"London{number}") for number in range(5)))
        expect(tip).to_be_hidden()
