import pytest
from playwright.sync_api import expect

from chromium import headless_chromium
from newsroom import day_of_news, write_run
from rosewire_gateway.queries.store import Store
from rosewire_gateway.server import GatewayServer
from rosewire_shared.settings.gateway import GatewaySettings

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
    with (
        Store(report.with_name("rosewire.db")) as store,
        GatewayServer(store, GatewaySettings(port=0)) as server,
    ):
        yield server.url


@pytest.fixture(params=["report", "served"])
def address(request):
    """Both must show the same."""
    where = request.getfixturevalue(request.param)
    return where if request.param == "served" else where.as_uri()
