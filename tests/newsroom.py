"""A small day of news for the page to show, with something of every kind."""

from contextlib import contextmanager

import numpy as np

from gateway_messages import START_MS, development, event, event_posts, post
from rosewire_gateway.page.report import write_report
from rosewire_gateway.queries.latest_run import LatestRun
from rosewire_gateway.server import GatewayServer
from rosewire_gateway.store.bulk import BulkWriter
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.settings.gateway import GatewaySettings
from rosewire_shared.v1.event_pb2 import Event
from rosewire_shared.v1.feeds_pb2 import Deletion

HOUR_S = 3600
_DETAILS = {40: ": the basilica is shut", 50: " secret", 60: ": water fills a gondola"}
FLOOD = [post(f"f{n}", f"Flood in Venice, report {n}" + _DETAILS.get(n, ""), 60 * n) for n in range(70)]
TIDE = [post(f"t{n}", "High tide covers the square", 600 + n) for n in range(5)]
BARRIER = [post(f"b{n}", "Venice raises its barrier", 3 * HOUR_S + n) for n in range(12)]
QUAKE = [
    post(f"q{n}", "北京今天发生地震" if n < 5 else "学校停课了", 6 * HOUR_S + n, "中文") for n in range(8)
]
MATCH = [post(f"m{n}", "فاز الفريق بالمباراة النهائية", 9 * HOUR_S + n) for n in range(6)]
STRIKE = [post(f"s{n}", f"Rail strike, day {n}", None, "archive") for n in range(9)]


def told(event_id, posts, score=1, direction=None, **fields):
    """An event and its posts. Events lie at right angles unless given one direction."""
    embedding = np.eye(128)[sum(event_id.encode()) % 128 if direction is None else direction]
    if posts[0].HasField("time"):
        fields["detect_time"] = {"seconds": START_MS // 1000 + (posts[0].time.seconds + 10) % 86400}
    return [event(event_id, posts, score=score, embedding=embedding, **fields), event_posts(event_id, posts)]


def day_of_news():
    return [
        *told("flood", FLOOD, 50, 0, size=75, status=Event.ENDED, category="DISASTER"),
        *told("tide", TIDE, 99, merged_into="flood"),
        *told("barrier", BARRIER, 20, 0, category="POLITICS"),
        *told("quake-中文", QUAKE, 30, category="DISASTER"),
        *told("match", MATCH, 10, category="SPORT"),
        *told("strike", STRIKE, 5),
        *(development("flood", FLOOD[n]) for n in (40, 50)),
        development("tide", TIDE[0]),
        development("strike", STRIKE[4]),
        Deletion(id="f50"),
    ]


def write_run(folder, messages, **limits):
    """The path of its report."""
    folder.mkdir(exist_ok=True)
    with BulkWriter(folder / "rosewire.db", DetectionSettings()) as database:
        for message in messages:
            database.add(message)
    write_report(folder / "rosewire.db", folder / "report.html", **limits)
    return folder / "report.html"


@contextmanager
def serving(report):
    """The address of a server on the report's folder, as `rosewire serve` makes it."""
    with (
        LatestRun(report.with_name("rosewire.db"), lambda: None) as store,
        GatewayServer(store, GatewaySettings(port=0)) as server,
    ):
        yield server.url


def listed_posts(page):
    return page.locator(".all-posts .text")


def copied(page, button):
    """Presses a button, and gives what it put on the clipboard."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("document.getElementById('toast').replaceChildren()")
    button.click()
    page.locator("#toast", has_text="copied").wait_for()
    return page.evaluate("navigator.clipboard.readText()")


def titles(page):
    return page.locator(".events h2")
