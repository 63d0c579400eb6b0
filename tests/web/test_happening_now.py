import pytest
from playwright.sync_api import expect

from gateway_messages import post
from newsroom import HOUR_S, titles, told

NOW_S = 20 * HOUR_S


@pytest.fixture
def open_run(page, address_of):
    """Opens "Happening now" on a run of these stories. Each is a title, its posts' seconds and a score."""

    def open_run(stories):
        messages = []
        for number, (title, seconds, score) in enumerate(stories):
            posts = [post(f"{number}-{n}", title, second) for n, second in enumerate(seconds)]
            messages += told(f"e{number}", posts, score)
        page.goto(f"{address_of(messages)}#/?order=now")

    return open_run


def trickling(hours_old):
    """A burst of 600 posts in half an hour, and a post every two minutes since."""
    start = NOW_S - hours_old * HOUR_S
    return [*range(start, start + 1800, 3), *range(start + 1800, NOW_S + 1, 120)]


@pytest.mark.parametrize(
    "score_of", [lambda size: size**0.5 / 100, lambda size: size * 100], ids=["root", "linear"]
)
def test_a_breaking_story_comes_before_larger_ones_that_trickle_on(page, open_run, score_of):
    stories = {f"{hours} hours old, number {n}": trickling(hours) for hours in (5, 10) for n in range(3)}
    stories["Breaking"] = range(NOW_S - 600, NOW_S - 60, 30)
    open_run((title, seconds, score_of(len(seconds))) for title, seconds in stories.items())
    expect(titles(page)).to_have_count(7)
    expect(titles(page).first).to_have_text("Breaking")
    page.get_by_label("Order").select_option("top")
    expect(titles(page).last).to_have_text("Breaking")


def test_a_large_story_in_full_flow_stays_above_a_small_new_one_and_news_value_counts(page, open_run):
    flowing, small = range(NOW_S - 2 * HOUR_S, NOW_S, 6), range(NOW_S - 300, NOW_S, 60)
    open_run([("Episode", small, 1), ("Crash", small, 2), ("Earthquake", flowing, len(flowing) ** 0.5)])
    expect(titles(page)).to_have_text(["Earthquake", "Crash", "Episode"])


def test_stories_that_are_weeks_old_go_by_their_latest_posts(page, open_run):
    days = {"Oldest": 0, "Older": 20, "Latest": 60}
    open_run((title, [day * 24 * HOUR_S], 100 - day) for title, day in days.items())
    expect(titles(page)).to_have_text(["Latest", "Older", "Oldest"])
