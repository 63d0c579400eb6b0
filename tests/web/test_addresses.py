"""What the reader has chosen lasts through Back, a reload, and a link that is opened after another run."""

import pytest
from playwright.sync_api import expect

from gateway_messages import post
from newsroom import BARRIER, FLOOD, HOUR_S, MATCH, QUAKE, copied, listed_posts, titles, told


def test_the_keyboard_reaches_an_event_and_comes_back_to_the_same_place(page, address):
    page.goto(address)
    expect(titles(page)).to_have_count(5)
    page.keyboard.press("/")
    page.keyboard.type("venice\n")
    expect(titles(page).locator("a").first).to_be_focused()
    for key in ("j", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1, name=BARRIER[0].text)).to_be_focused()
    page.keyboard.press("Escape")
    expect(titles(page).locator("a").last).to_be_focused()
    expect(titles(page)).to_have_count(2)


def test_two_enters_without_a_pause_open_the_match(page, address):
    waiting = []
    page.route("**/api/search?*", lambda route: waiting.append(route))
    page.goto(address)
    expect(titles(page)).to_have_count(5)
    page.keyboard.type("/barrier\n\n")
    page.unroute_all()
    expect(page.locator("h1")).to_have_text(BARRIER[0].text)


def test_back_undoes_a_dragged_period_and_then_a_whole_search(page, address):
    page.goto(address)
    search = page.get_by_role("searchbox")
    for typed, count in (("ven", 2), ("ice bar", 1)):
        search.press_sequentially(typed)
        expect(titles(page)).to_have_count(count)
    box = page.locator(".over-time").bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.5, box["y"] + 5)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 0.8, box["y"] + 5, steps=3)
    page.mouse.up()
    expect(page.get_by_text("No events match")).to_be_visible()
    dragged = page.url
    page.go_back()
    expect(titles(page)).to_have_text([BARRIER[0].text])
    page.go_back()
    expect(titles(page)).to_have_count(5)
    expect(search).to_have_value("")
    page.goto(dragged.replace("q=venice+bar", ""))
    expect(titles(page)).to_have_text([QUAKE[0].text])


def test_escape_after_a_reload_returns_to_the_filters(page, address):
    page.goto(address)
    page.get_by_label("Category").select_option("disaster")
    titles(page).last.click()
    expect(page.locator("h1")).to_have_text(QUAKE[0].text)
    page.reload()
    expect(page.locator("h1")).to_have_text(QUAKE[0].text)
    page.keyboard.press("Escape")
    expect(titles(page)).to_have_text([FLOOD[0].text, QUAKE[0].text])


def test_back_and_a_reload_keep_the_posts_their_order_and_the_place(page, address):
    page.goto(f"{address}#/story?id=flood")
    page.get_by_label("Order of posts").select_option("newest")
    expect(listed_posts(page).first).to_have_text(FLOOD[-1].text)
    page.get_by_text("Show more posts").click()
    read = page.locator(".all-posts").get_by_text(FLOOD[20].text)
    read.scroll_into_view_if_needed()
    top = read.bounding_box()["y"]
    page.locator(".related a").dispatch_event("click")
    expect(page.locator("h1")).to_have_text(BARRIER[0].text)
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(listed_posts(page)).to_have_count(60)
        expect(listed_posts(page).first).to_have_text(FLOOD[-1].text)
        assert read.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_a_day_is_chosen_by_keyboard_and_by_the_time_that_rows_show(page, address_of):
    def story(title, stray_hour, report_hour):
        hours = [stray_hour, report_hour, *[report_hour + 2] * 5]
        posts = [post(f"{title}{n}", title, hour * HOUR_S) for n, hour in enumerate(hours)]
        return told(title, posts, 100 - report_hour, first_report=posts[1])

    old = story("Old", -9000, -8999)
    page.goto(address_of([*old, *story("Eve", 22, 23), *story("Morning", 1, 30), *story("Later", 50, 60)]))
    expect(page.locator(".events .when").first).to_have_text("First report 4 Nov 2022, 01:00")
    page.get_by_label("Day").focus()
    page.keyboard.type("11152023")
    expect(titles(page)).to_have_text(["Morning"])
    expect(page.locator(".events .when")).to_have_text("First report 15 Nov, 06:00")
    expect(page.locator(".tally")).to_contain_text("Found 1 story first reported on 15 Nov 2023")
    page.get_by_label("until").fill("2023-11-16")
    page.reload()
    expect(titles(page)).to_have_text(["Morning", "Later"])
    page.get_by_label("Day").fill("")
    expect(titles(page)).to_have_count(4)


def test_a_link_finds_its_happening_after_another_run_or_gives_a_notice(page, address_of):
    address = address_of([*told("e1", FLOOD), *told("e2", BARRIER), *told("e3", QUAKE)])
    links = []
    for number, posts in enumerate((FLOOD, BARRIER, QUAKE), 1):
        page.goto(f"{address}#/event?id=e{number}")
        expect(page.locator("h1")).to_have_text(posts[0].text)
        links.append(copied(page, page.get_by_text("Copy link")))
        assert links[-1] == page.url

    # Where ids are the numbers of rows, another post can have the same one.
    namesake = [post(QUAKE[0].id, "A heatwave begins")]
    earlier = [post(f"early{n}", "Venice expects a flood", n) for n in range(3)]
    address_of([*told("e1", MATCH), *told("e2", earlier + FLOOD), *told("e3", namesake)])
    if address.startswith("file:"):
        page.reload()
    page.goto(links[0])
    expect(page.locator("h1")).to_have_text(earlier[0].text)
    for link, other in zip(links[1:], (earlier, namesake), strict=True):
        page.goto(link)
        expect(page.locator(".notice")).to_contain_text("The link was made from other results")
        expect(page.locator(".notice a")).to_have_text(other[0].text)


@pytest.mark.parametrize(
    "view",
    [
        "#/?area=1,2&day=soon&until=9&from=x&to=1e99&rows=-1&open=,&size=many&panel=%00&country=?&language=?",
        "#/?view=map&order=__proto__&status=constructor",
        "#/story?id=flood&from=99999999999999999999&shown=1e9&thread=gone&order=x",
    ],
)
def test_a_mistyped_address_still_gives_a_page(page, address, view):
    page.goto(address + view)
    expect(page.locator("h1")).to_be_visible()
    assert "NaN" not in page.inner_text("main")
