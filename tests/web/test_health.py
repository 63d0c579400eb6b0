"""What the page makes of each state of a live system. tests/kafka/test_page_health.py has real ones."""

import pytest
from playwright.sync_api import expect

from gateway_messages import START_MS, LiveGateway


def pulse(*services):
    return {"rate": 0, "services": [("tokenizer", "ok", 0, None, START_MS), *services]}


@pytest.mark.parametrize(
    ("state", "mode", "said"),
    [
        (pulse(), "Live", ""),
        (None, "Checking…", ""),
        (
            pulse(("lda", "stalled", 9, "", START_MS + 60_000), ("mvbrt", "stalled", 9, "", START_MS)),
            "Needs attention",
            "The lda and mvbrt services are stuck, and have done nothing since 14 Nov 2023, 00:00.",
        ),
        (
            pulse(
                ("lda", "starting", 0, "", None), ("alerts", "refusing", 0, "<b>it is no JSON</b>", START_MS)
            ),
            "Needs attention",
            "The lda service is starting. The alerts service is refusing input: <b>it is no JSON</b>.",
        ),
    ],
)
def test_only_a_system_known_to_work_is_called_live(page, tmp_path, state, mode, said):
    with LiveGateway(tmp_path, pulse=lambda: state) as gateway:
        with page.expect_response("**/api/pulse*"):
            page.goto(gateway.server.url)
        expect(page.locator("#mode")).to_have_text(mode)
        expect(page.locator("#health")).to_have_text(said)


def test_a_state_that_stays_unknown_is_told(page, tmp_path):
    with LiveGateway(tmp_path, pulse=lambda: None) as gateway:
        page.goto(gateway.server.url)
        expect(page.locator("#health")).to_contain_text("The services could not be checked since")
