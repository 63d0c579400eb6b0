from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from chromium import headless_chromium
from newsroom import day_of_news, serving, write_run

expect.set_options(timeout=30_000)


# Not for the whole session, as Playwright keeps an event loop running in this thread.
@pytest.fixture(scope="module")
def context():
    with headless_chromium() as browser:
        yield browser.new_context(timezone_id="UTC")


@pytest.fixture
def page(context):
    """Fails the test on any script error or breach of the page's policy."""
    faults = []
    with context.new_page() as opened:
        opened.on("pageerror", lambda error: faults.append(error.stack))
        opened.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        yield opened
    assert faults == []


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    return write_run(tmp_path_factory.mktemp("run"), day_of_news())


@pytest.fixture(scope="module")
def served(report):
    with serving(report) as url:
        yield url


@pytest.fixture(params=["report", "served"])
def address(request):
    """Both must show the same."""
    where = request.getfixturevalue(request.param)
    return where if request.param == "served" else where.as_uri()


@pytest.fixture(params=["report", "served"])
def address_of(request, tmp_path):
    """Writes a run of some messages, and gives its address. A later run takes the folder and the address over."""
    with ExitStack() as opened:
        urls = []

        def address_of(messages):
            report = write_run(tmp_path, messages)
            if not urls:
                urls.append(
                    opened.enter_context(serving(report)) if request.param == "served" else report.as_uri()
                )
            return urls[0]

        yield address_of
