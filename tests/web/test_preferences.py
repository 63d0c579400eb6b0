"""The watchlist and muting."""

import pytest
from playwright.sync_api import expect

from gateway_messages import development, post
from newsroom import BARRIER, FLOOD, MATCH, QUAKE, listed_posts, titles, told


@pytest.fixture(autouse=True)
def forgetful(page):
    yield
    page.evaluate("try { localStorage.clear() } catch {}")


def watch(page, phrase):
    page.get_by_label("A name, place or phrase to watch").fill(phrase)
    page.keyboard.press("Enter")


def test_the_watchlist_lifts_and_marks_whole_names_places_and_phrases(page, address_of):
    headlines = [
        "Canada asks who will pay for the cross red tape",
        "Réunion à l’Élysée",
        "WHO and the Red Cross send help",
        "北京今天发生地震",
        "A harbour closes",
    ]
    stories = [told(f"e{n}", [post(f"p{n}", text)], 9 - n) for n, text in enumerate(headlines[:-1])]
    stories.append(told("port", [post("port", headlines[-1])], place={"name": "Arica", "country": "CL"}))
    page.goto(address_of([message for story in stories for message in story]))
    page.get_by_role("button", name="Watchlist").click()
    for phrase in ("ana", "WHO", "red cross", "elysee", "地震", "Chile", "(.*"):
        watch(page, phrase)
    page.reload()
    expect(titles(page)).to_have_text([*headlines[1:], headlines[0]])
    expect(page.locator(".events :is(h2, .place) mark")).to_have_text(
        ["Élysée", "WHO", "Red Cross", "地震", "Chile"]
    )
    expect(page.locator(".watching").nth(1)).to_have_text("Watching WHO, red cross")
    page.get_by_label("Stop watching elysee").click()
    expect(titles(page).last).to_have_text(headlines[1])
    titles(page).first.click()
    expect(listed_posts(page).locator("mark")).to_have_text(["WHO", "Red Cross"])


def test_a_muted_story_is_hidden_and_counted_and_can_come_back(page, address):
    page.goto(address)
    page.get_by_label(f"Mute: {FLOOD[0].text}").click()
    page.reload()
    expect(titles(page).first).to_have_text(QUAKE[0].text)
    page.get_by_role("button", name="1 muted story").click()
    expect(titles(page)).to_have_text([FLOOD[0].text])
    titles(page).click()
    page.get_by_text("Unmute story").click()
    page.goto(address)
    expect(titles(page)).to_have_count(5)


def test_muting_a_story_spares_the_one_that_gets_its_id_in_another_run(page, address_of):
    page.goto(address_of([*told("e1", FLOOD), *told("e2", BARRIER)]))
    page.get_by_label(f"Mute: {FLOOD[0].text}").click()
    expect(titles(page)).to_have_count(1)
    address_of(told("e1", MATCH))
    page.reload()
    expect(titles(page)).to_have_text([MATCH[0].text])


def test_a_muted_author_is_hidden_wherever_a_post_is_quoted(page, address_of):
    loud = FLOOD[1]
    address = address_of([*told("flood", FLOOD[:5], first_report=loud), development("flood", loud)])
    page.goto(f"{address}#/story?id=flood")
    expect(page.get_by_text(loud.text)).to_have_count(4)
    page.get_by_label(f"Mute {loud.author}").first.click()
    page.reload()
    expect(listed_posts(page)).to_have_count(4)
    expect(page.get_by_text(loud.text)).to_have_count(0)
    page.get_by_role("link", name="muted authors").click()
    page.get_by_label(f"Unmute {loud.author}").click()
    page.go_back()
    expect(page.get_by_text(loud.text)).to_have_count(4)


@pytest.mark.parametrize(
    "trouble",
    [
        "localStorage.setItem('rosewire-watchlist', '{')",
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked') } })",
    ],
)
def test_the_watchlist_works_where_storage_is_damaged_or_refused(page, report, trouble):
    page.add_init_script(trouble)
    page.goto(f"{report.as_uri()}#/?panel=watchlist")
    watch(page, "barrier")
    expect(titles(page).first).to_have_text(BARRIER[0].text)
