import re

import pytest
from playwright.sync_api import expect

from gateway_messages import development, post
from newsroom import BARRIER, FLOOD, MATCH, QUAKE, STRIKE, day_of_news, listed_posts, titles, told, write_run

RANKED = [posts[0].text for posts in (FLOOD, QUAKE, BARRIER, MATCH, STRIKE)]
# Spacing widens whichever fonts the machine has. The page's policy allows no style element.
WIDEN_FONTS = """spacing => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`* { letter-spacing: ${spacing} !important }`);
    document.adoptedStyleSheets = [sheet];
}"""
# Where the page ends, or its furthest text outside the plots, which may be cut off.
RIGHT_EDGE = """() => Math.max(
    document.documentElement.scrollWidth,
    ...[...document.querySelectorAll("main :not(.plot *)")]
        .flatMap((element) => [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE))
        .map((text) => {
            const range = new Range();
            range.selectNode(text);
            return range.getBoundingClientRect().right;
        }),
)"""


def test_the_overview_ranks_filters_and_searches(page, address):
    page.goto(address)
    expect(titles(page)).to_have_text(RANKED)
    expect(page.locator(".events .status")).to_have_text(["Ended", "Quiet", "Quiet", "New", "Active"])
    expect(page.locator(".figures").first).to_have_text("75 posts")
    expect(page.get_by_text("Not shown: 1 event without times")).to_be_visible()

    page.get_by_label("Order").select_option("now")
    expect(titles(page).first).to_have_text(MATCH[0].text)
    page.get_by_label("Feed").select_option("default")
    expect(titles(page)).to_have_text([MATCH[0].text, BARRIER[0].text, FLOOD[0].text])
    page.get_by_label("Size").select_option("50")
    page.reload()
    expect(titles(page)).to_have_text([FLOOD[0].text])
    page.get_by_text("Clear filters").click()
    expect(titles(page)).to_have_count(5)

    for query, title, mention in (("BASÍLICA", FLOOD[0], FLOOD[40]), ("停课", QUAKE[0], QUAKE[5])):
        page.get_by_role("searchbox").fill(query)
        expect(titles(page)).to_have_text([title.text])
        expect(page.locator(".mention")).to_have_text(mention.text)
    page.get_by_role("searchbox").fill("secret")
    expect(page.get_by_text("No events match")).to_be_visible()


def test_events_show_their_category_and_are_filtered_by_it(page, address):
    page.goto(address)
    expect(page.locator(".events .category")).to_have_text(["Disaster", "Disaster", "Politics", "Sport"])
    page.get_by_label("Category").select_option("other")
    expect(titles(page)).to_have_text([STRIKE[0].text])
    page.get_by_label("Category").select_option("disaster")
    page.reload()
    expect(titles(page)).to_have_text([FLOOD[0].text, QUAKE[0].text])
    page.get_by_role("searchbox").fill("basilica")
    expect(titles(page)).to_have_text([FLOOD[0].text])
    titles(page).first.click()
    expect(page.locator(".kicker .category")).to_have_text("Disaster")

    page.goto(f"{address}#/?category=weather&q=venice")
    expect(page.get_by_text("No events match")).to_be_visible()
    page.get_by_text("Clear filters").click()
    expect(titles(page)).to_have_count(5)


def test_the_plot_names_like_events_by_the_words_that_part_them(page, address_of):
    shared, messages = ["Honduras", "Swiss"], []
    for hour, own in enumerate(["kickoff", "penalty", "whistle"]):
        keywords = [{"word": word} for word in (*shared, own)]
        messages += told(own, [post(own, "Football", 3600 * hour)], 9 - hour, keywords=keywords)
    page.goto(address_of(messages))
    names = [f"Honduras, {word}" for word in ("Swiss", "penalty", "whistle")]
    expect(page.locator(".over-time .label")).to_have_text(names)


def test_a_row_repeats_no_word(page, address_of):
    keywords = [{"word": word} for word in ("senate", "vote")]
    page.goto(address_of(told("a", FLOOD[:3], names=["U.S. Senate", "S. Senate"], keywords=keywords)))
    expect(page.locator(".top-words bdi")).to_have_text(["U.S. Senate", "vote"])


def test_a_merged_id_leads_to_the_whole_story(page, address):
    page.goto(f"{address}#/event?id=tide")
    expect(page.locator("h1")).to_have_text(FLOOD[0].text)
    expect(page.get_by_text("turned out to be part of this one")).to_be_visible()
    expect(page.locator(".story .text")).to_have_text(
        ["High tide covers the square", FLOOD[40].text, "This post has been deleted."]
    )
    page.get_by_label("Go to development 2").click()
    expect(page.locator("#development-2")).to_be_focused()
    expect(page.locator(".typical .text")).to_have_text([each.text for each in FLOOD[:3]])

    posts = page.locator(".all-posts .text")
    for count in (30, 60):
        expect(posts).to_have_count(count)
        page.get_by_text("Show more posts").click()
    expect(posts).to_have_count(74)
    expect(page.get_by_text("Show more posts")).to_be_hidden()
    assert "secret" not in page.content()
    page.get_by_label("Order of posts").select_option("newest")
    expect(posts.first).to_have_text(FLOOD[-1].text)

    expect(page.locator(".related a")).to_have_text([BARRIER[0].text])
    page.locator(".related a").click()
    expect(page).to_have_title(f"{BARRIER[0].text} · Rosewire")

    page.goto(f"{address}#/event?id=nothing")
    expect(page.get_by_text("This event is not here")).to_be_visible()


def test_an_event_without_times_shows_none(page, address):
    page.goto(f"{address}#/event?id=strike")
    expect(page.locator(".all-posts .text")).to_have_count(9)
    expect(page.locator(".mark")).to_have_count(1)
    expect(page.locator(".axis text").first).to_have_text("post 0")
    expect(page.locator("time")).to_have_count(0)
    assert not re.search(r"1970|Jan|NaN|null", page.inner_text("main"))


def awkward_news():
    arabic = post("ar", "@news_desk_international https://example.org/a فاز الفريق بالمباراة النهائية", 0)
    tall = post("tall", "Top" + "\nline" * 300, 1, url=f"https://{'long' * 15}.example.org/1")
    blank = post("blank", "Above" + "\n" * 300 + "below", 2)
    english = post("en", "مبروك is what the fans of the winning team are saying", 3)
    known = {
        "first_report": tall,
        "figures": [
            {"kind": "INJURED", "value": 123456, "sources": 1, "post": tall, "earlier": [{"value": 5}]}
        ],
        "place": {"name": "Llanfairpwllgwyngyllgogerychwyrndrobwll", "country": "GB", "lat": 53, "lon": -4},
        "languages": ["ar", "en"],
    }
    posts = [arabic, tall, blank, english]
    return [
        *day_of_news(),
        *told("odd", posts, 99, **known),
        development("odd", tall),
        *told("part", MATCH[:1], story="odd"),
    ]


@pytest.mark.parametrize("width", [340, 840])
def test_no_view_runs_off_a_narrow_screen_however_wide_the_fonts(page, address_of, width):
    page.set_viewport_size({"width": width, "height": 700})
    address = address_of(awkward_news())
    panels = [f"#/?open=odd&panel={panel}" for panel in ("filters", "chart", "map", "watchlist")]
    for view in (*panels, "#/event?id=flood&from=0", "#/story?id=odd", "#/event?id=part"):
        page.goto("about:blank")
        page.goto(address + view)
        expect(page.locator(".events h2, .all-posts .text").first).to_be_visible()
        for spacing in ("0", "0.2em", "0.6em"):
            page.evaluate(WIDEN_FONTS, spacing)
            assert page.evaluate(RIGHT_EDGE) <= width, (view, spacing)


def test_a_phone_in_the_dark_shows_arabic_from_the_right_and_keeps_tall_posts_short(page, address_of):
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.goto(f"{address_of(awkward_news())}#/event?id=odd")
    expect(page.locator("h1")).to_have_css("direction", "rtl")
    expect(listed_posts(page).first).to_have_css("direction", "rtl")
    expect(listed_posts(page).last).to_have_css("direction", "ltr")
    expect(page.locator("html")).to_have_css("background-color", "rgb(22, 21, 24)")
    posts = page.locator(".all-posts .post")
    assert max(each.bounding_box()["height"] for each in posts.all()) < 400
    posts.locator("summary").click()
    assert posts.nth(1).bounding_box()["height"] > 3000


def test_posts_stay_text_and_the_report_loads_nothing(page, tmp_path):
    markup = "</script><!--<script><img src=x onerror=alert(1)> $script \u2028\x00 &amp;lt;"
    said = post(markup, markup, 0, markup)
    messages = told(markup, [said], keywords=[{"word": markup}], first_report=said)
    report = write_run(tmp_path, [*messages, development(markup, said), *told("other", MATCH, 0)])
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    page.goto(report.as_uri())
    titles(page).first.click()
    expect(page.locator(".all-posts .text")).to_have_count(1)
    for place in ("h1", ".stream", ".story .text", ".typical .text", ".first-report .text", ".words a"):
        assert page.locator(place).text_content() == markup
    expect(page.locator("img")).to_have_count(0)
    assert loaded == [report.as_uri()]


def test_a_run_without_events_says_why(page, tmp_path):
    page.goto(write_run(tmp_path, []).as_uri())
    expect(page.get_by_text("No events were found")).to_be_visible()
    expect(page.get_by_role("searchbox")).to_be_hidden()


def test_a_report_stays_within_its_size_and_says_what_it_leaves_out(page, tmp_path):
    limit = 100_000
    long = [post(f"p{n}", "flood " + "<" * 40, n) for n in range(300)]
    messages = [*told("large", long, 1000), *(development("large", each) for each in long[:50])]
    for number in range(200):
        messages += told(f"e{number}", [post(f"e{number}", "rail strike", number)])
    report = write_run(tmp_path, messages, max_bytes=limit)
    bare = write_run(tmp_path / "bare", [])
    assert 0.5 * limit < report.stat().st_size - bare.stat().st_size <= limit

    page.goto(report.as_uri())
    expect(page.locator(".partial")).to_have_text(
        re.compile(r"holds only the \d+ most important of 201 events")
    )
    page.get_by_text("Show more").click()
    expect(titles(page).nth(40).locator("a")).to_be_focused()
    titles(page).first.click()
    expect(page.locator(".partial")).to_have_text(
        [
            re.compile(r"latest \d+ of 50 developments"),
            re.compile(r"only the first \d+ of this event's 300 posts"),
        ]
    )
    expect(page.locator(".story .number").last).to_have_text("50")
