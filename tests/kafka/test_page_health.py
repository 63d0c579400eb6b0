"""A real gateway's page, on a phone, while a service freezes and while the broker is away."""

import re
import signal
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from chromium import headless_chromium
from kafka_cluster import Cluster
from kafka_harness import PATIENCE_S, Topics
from rosewire.cluster.broker import LocalBroker, free_port
from rosewire_shared.runtime.kafka.topics import SERVICES

PATIENT = {"timeout": PATIENCE_S * 1000}
PHONE = {"width": 360, "height": 640}


@pytest.fixture
def own_broker(tmp_path_factory):
    with LocalBroker(tmp_path_factory.mktemp("kafka"), free_port()) as broker:
        yield broker


def expect_trouble(page, words, began):
    """The page names the trouble where it can be read, with the minute of the last sign of life before it."""
    alert = page.get_by_role("alert").filter(has_text=words)
    expect(alert).to_be_visible(**PATIENT)
    expect(alert).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    minutes = {f"{began + timedelta(seconds=seconds):%H:%M}" for seconds in (-30, 0, 10)}
    assert re.search(r"since .*?(\d\d:\d\d)", alert.inner_text())[1] in minutes
    expect(page.get_by_text("Live", exact=True)).to_have_count(0)


def expect_live(page):
    expect(page.get_by_text("Live", exact=True)).to_be_visible(**PATIENT)
    expect(page.locator("#health")).to_be_empty()


def test_the_page_says_what_is_wrong_and_since_when(own_broker, tmp_path):
    with (
        closing(Topics(own_broker.address)) as topics,
        closing(Cluster(topics, tmp_path)) as cluster,
        headless_chromium() as browser,
    ):
        replicas = {name: cluster.start(name) for name in SERVICES}
        page = browser.new_page(viewport=PHONE, timezone_id="UTC")
        page.goto(replicas["gateway"].wait_for_log("serving gRPC")["dashboard"])
        expect_live(page)

        for name, words in (
            ("mvbrt", "The mvbrt service is stopped or frozen"),
            ("gateway", "has not answered"),
        ):
            replicas[name].process.send_signal(signal.SIGSTOP)
            expect_trouble(page, words, datetime.now(UTC))
            replicas[name].process.send_signal(signal.SIGCONT)
            expect_live(page)

        stopped = datetime.now(UTC)
        own_broker.stop()
        expect_trouble(page, "Kafka has been out of reach", stopped)
        page.reload()  # A reader who comes later is told the same.
        expect_trouble(page, "Kafka has been out of reach", stopped)
        own_broker.start()
        expect_live(page)
