"""Finding a moment or a thread among an event's thousands of posts."""

import pytest
from playwright.sync_api import expect

from gateway_messages import development, post
from newsroom import listed_posts, told, write_run
from rosewire_shared.v1.feeds_pb2 import Deletion

TOPICS = ["referee penalty", "keeper injured", "crowd", "球迷", "referee keeper", *[""] * 8]
FINAL = [post(f"p{n}", f"Final {TOPICS[n % 13]} {n}" + " streaker" * (n == 2222), 2 * n) for n in range(3000)]
PARADE = [post(f"a{n}", "Parade passes the streaker", 9000 + n) for n in range(3)]
ARCHIVE = [post(f"u{n}", f"Strike, note {n}", None, "archive") for n in range(100)]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    messages = [
        *told("final", FINAL, 5),
        *told("parade", PARADE, story="final"),
        *told("archive", ARCHIVE),
        development("final", FINAL[1500]),
        development("archive", ARCHIVE[80]),
        Deletion(id="p7"),
    ]
    return write_run(tmp_path_factory.mktemp("final"), messages)


def test_a_search_within_an_event_leads_to_the_moment(page, address):
    page.goto(f"{address}#/event?id=final")
    expect(listed_posts(page)).to_have_count(30)
    page.keyboard.type("/streaker\n")
    expect(listed_posts(page)).to_have_text([FINAL[2222].text])
    expect(page.locator(".all-posts mark")).to_have_text("streaker")
    page.locator(".all-posts").get_by_text("Posts from here").click()
    expect(listed_posts(page)).to_have_text([each.text for each in FINAL[2222:2252]])
    page.go_back()
    expect(listed_posts(page)).to_have_count(1)


def test_a_search_within_a_story_goes_through_its_events(page, address):
    page.goto(f"{address}#/story?id=final&find=streaker")
    expect(listed_posts(page)).to_have_text([each.text for each in (FINAL[2222], *PARADE)])
    expect(page.locator(".owner a")).to_have_text([FINAL[0].text, PARADE[0].text])
    expect(page.locator(".all-posts .tally")).to_have_text("Found 4 posts, event by event.")


@pytest.mark.parametrize(("event_id", "first"), [("final", FINAL[1500]), ("archive", ARCHIVE[80])])
def test_a_development_leads_to_its_moment(page, address, event_id, first):
    page.goto(f"{address}#/event?id={event_id}")
    page.get_by_text("Posts from here").click()
    expect(listed_posts(page).first).to_have_text(first.text)
    expect(listed_posts(page).first).to_be_in_viewport()


def test_a_bar_of_the_chart_leads_to_its_moment_by_pointer_and_by_keyboard(page, address):
    page.goto(f"{address}#/event?id=final")
    chart = page.get_by_role("slider")
    chart.click(position={"x": chart.bounding_box()["width"] / 2 + 2, "y": 30})
    expect(listed_posts(page).first).to_have_text(FINAL[1500].text)
    for key in ("End", "ArrowLeft", "Enter"):
        chart.press(key)
    expect(listed_posts(page).first).to_have_text(FINAL[-60].text)
    page.get_by_role("button", name="From 14 Nov, 01:38: remove").click()
    expect(listed_posts(page).first).to_have_text(FINAL[0].text)


def test_threads_open_to_their_posts_with_sums_that_agree_and_labels_that_differ(page, address):
    page.goto(f"{address}#/event?id=final")
    expect(page.locator(".thread.absent")).to_have_text("Deleted or not stored1")
    labels = page.locator(".thread bdi").all_inner_texts()
    counts = page.locator(".thread .count").all_inner_texts()
    assert len(set(labels)) == len(labels) == 6
    assert sum(int(count.replace(",", "")) for count in counts) == len(FINAL)

    left = [each.text for each in FINAL if each.id != "p7"]
    for thread, label, count in zip(page.locator("button.thread").all(), labels, counts, strict=False):
        word = "" if label == "Other posts" else label.split(",")[0]
        own, left = [text for text in left if word in text], [text for text in left if word not in text]
        thread.click()
        expect(listed_posts(page)).to_have_text(own[:30])
        expect(page.locator(".all-posts .tally > span")).to_have_text(f"{len(own):,} posts")
        assert count == f"{len(own):,}"
    assert left == []
