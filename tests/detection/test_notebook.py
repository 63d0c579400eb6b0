"""The example notebook in a real kernel, and what a result shows in a browser."""

import html
import io
import re
import sys
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import expect

import rosewire
from chromium import headless_chromium
from newsroom import titles
from output_folders import records
from streaming import SAMPLE

EXAMPLE = Path(__file__).parents[2] / "examples" / "data_frame.ipynb"
NOTEBOOK = "http://localhost/lab"
MARKUP = """'"></iframe></script><img src=x onerror=alert(1)> **bold** [link](javascript:1) $x$ \\(y\\)"""
LONG_RUN = """
rosewire.outputs.progress._UPDATES_PER_S = 1e9
rosewire.readers.ordering.CHUNK_POSTS = rosewire.detection.detector.CHUNK_POSTS = 100
"""


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    """For each cell's source, its outputs and every line of progress that it showed."""
    notebook, shown = nbformat.read(EXAMPLE, 4), {}
    more = [
        LONG_RUN,
        "rosewire.detect(df);",
        "rosewire.Detector().add(df);",
        "rosewire.detect(df, progress=False);",
    ]
    notebook.cells += map(nbformat.v4.new_code_cell, more)

    class Watched(NotebookClient):
        def process_message(self, message, cell, index):
            if message["content"].get("transient"):
                shown.setdefault(index, []).append(message["content"]["data"].get("text/html"))
            return super().process_message(message, cell, index)

    Watched(notebook, resources={"metadata": {"path": tmp_path_factory.mktemp("notebook")}}).execute()
    return {
        cell.source: (cell.get("outputs", []), shown.get(index, []))
        for index, cell in enumerate(notebook.cells)
    }


def output_of(cells, source, kind):
    [outputs] = [outputs for whole, (outputs, _) in cells.items() if whole.endswith(source)]
    return outputs[-1]["text"] if kind == "printed" else outputs[-1]["data"][kind]


def test_the_example_shows_what_it_says(cells):
    assert [each for outputs, _ in cells.values() for each in outputs if each.get("name") == "stderr"] == []
    assert output_of(cells, "found", "text/plain").startswith("<Detection: 6 events")
    assert "<iframe" in output_of(cells, "found", "text/html")
    assert "<h2>Timeline</h2>" in output_of(cells, "found[0]", "text/html")
    assert "地震" in output_of(cells, 'search("earthquake")', "text/plain")
    assert "whale" in output_of(cells, 'on the beach?")', "text/plain")
    earlier, later = (
        re.findall(r"<Event (\w+)", output_of(cells, source, "printed"))
        for source in ('"out"))', "result())")
    )
    assert set() < set(earlier) < set(later)


@pytest.mark.parametrize("source", ["rosewire.detect(df);", "rosewire.Detector().add(df);"])
def test_a_cell_shows_progress_which_goes_at_the_end(cells, source):
    outputs, shown = cells[source]
    assert re.fullmatch(
        r'<progress value="600" max="674"></progress> Detecting: 600 posts, \d+ events?', shown[-2]
    )
    assert [each["data"] for each in outputs] == [{"text/plain": ""}]
    assert cells["rosewire.detect(df, progress=False);"] == ([], [])


@pytest.mark.parametrize(("is_terminal", "is_wanted"), [(True, True), (True, False), (False, True)])
def test_a_script_shows_progress_only_on_a_terminal(monkeypatch, capsys, is_terminal, is_wanted):
    monkeypatch.setattr(sys, "stderr", errors := io.StringIO())
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(is_terminal)))
    monkeypatch.setenv("TERM", "xterm")
    rosewire.detect(SAMPLE, progress=is_wanted)
    assert (
        ("674 posts, 6 events" in errors.getvalue()) == bool(errors.getvalue()) == (is_terminal and is_wanted)
    )
    assert capsys.readouterr().out == ""


@pytest.fixture(scope="module")
def marked_up():
    """The sample, with markup in every text and author."""
    posts = records(SAMPLE)
    return rosewire.detect(
        [
            post | {"text": f"{post['text']} {MARKUP}", "author": post["author"] + MARKUP[:30]}
            for post in posts
        ]
    )


@pytest.fixture(scope="module")
def browser():
    with headless_chromium() as launched:
        yield launched


@pytest.fixture
def show(browser):
    """Puts an output in a page as a notebook does, and fails the test on a dialog, an error or any other request."""
    faults = []
    with browser.new_page() as page:
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.route("**/*", lambda route: (faults.append(route.request.url), route.abort()))
        page.route(
            NOTEBOOK, lambda route: route.fulfill(body="<main></main>", content_type="text/html"), times=1
        )
        page.goto(NOTEBOOK)

        def show(thing):
            page.locator("main").evaluate("(main, html) => main.innerHTML = html", thing._repr_html_())
            return page

        yield show
    assert faults == []


def test_the_report_works_inside_a_notebook_and_cannot_reach_it(show, marked_up):
    page = show(marked_up)
    report = page.frame_locator("iframe")
    expect(titles(report)).to_have_count(len(marked_up.stories), timeout=30_000)
    report.get_by_role("searchbox").fill("humpback")
    expect(titles(report)).to_have_count(1, timeout=30_000)
    titles(report).click()
    expect(report.get_by_text(MARKUP).first).to_be_visible(timeout=30_000)
    page.keyboard.press("Escape")
    expect(report.get_by_role("searchbox")).to_have_value("humpback", timeout=30_000)
    assert page.url == NOTEBOOK
    assert page.locator("main img").count() == report.locator("main img").count() == 0
    assert page.frames[1].evaluate("origin") == "null"


@pytest.mark.parametrize("kind", ["event", "story"])
def test_a_brief_keeps_posts_as_text(show, marked_up, kind):
    page = show(marked_up[0] if kind == "event" else marked_up.stories[0])
    elements = page.locator("main *").evaluate_all("all => all.map(each => each.localName)")
    assert set(elements) <= {"div", "h1", "h2", "p", "ul", "li", "blockquote", "strong", "em", "span"}
    assert MARKUP in page.locator("main").inner_text()
    assert "bold" not in page.locator("strong").all_inner_texts()
    # Notebooks find formulas within one run of text.
    runs = map(html.unescape, re.split("<[^>]*>", page.locator("main").inner_html()))
    assert {run for run in runs if "$" in run or "\\" in run} == {"$", "\\"}


def test_an_event_shows_its_own_developments_and_a_story_those_of_all_its_events():
    found = rosewire.detect(SAMPLE)
    lead, other = found[:2]
    own, others = (
        [each.post.author for each in found.developments if each.event == event.id] for event in (lead, other)
    )
    both = replace(found.stories[0], lead=lead, events=(lead, other))
    assert [author in lead._repr_html_() for author in (own[-1], others[-1])] == [True, False]
    assert [author in both._repr_html_() for author in (own[-1], others[-1])] == [True, True]
    assert "First report" in replace(lead, size=1)._repr_html_()  # Like a Detector's, a copy has no timeline.
