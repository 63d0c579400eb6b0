"""How soon the overview is usable at 5,000 events, and what the report of a real run costs.

    python benchmarks/dashboard.py DATA_FOLDER [RUN_FOLDER ...]

The events are those of gateway.py, made of the posts of noisy. The overview counts as usable once its list
and its time axis are drawn. The time runs from the request for the page, in a new tab of headless Chromium.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from gateway import Traffic, read_posts
from rosewire_gateway.page.report import REPORT_NAME, write_report
from rosewire_gateway.queries.store import Store
from rosewire_gateway.server import GatewayServer
from rosewire_gateway.store.bulk import BulkWriter
from rosewire_gateway.store.schema import DATABASE_NAME
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.settings.gateway import GatewaySettings

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from chromium import headless_chromium

BATCHES = 1500  # Enough to reach every event.
REPEATS = 5
DRAWN = (
    """() => document.querySelector(".events li") && document.querySelector(".dots") && performance.now()"""
)


def time_report(database, path):
    seconds = []
    for _ in range(REPEATS):
        started = time.process_time()
        write_report(database, path)
        seconds.append(time.process_time() - started)
    megabytes = path.stat().st_size / 1e6
    print(f"{database}: a report of {megabytes:.2f} MB in {statistics.median(seconds):.3f} CPU s")


def time_overview(browser, name, address):
    samples = []
    for _ in range(REPEATS):
        with browser.new_page() as page:
            inspector = page.context.new_cdp_session(page)
            inspector.send("Performance.enable", {"timeDomain": "threadTicks"})
            started = time.process_time()
            page.goto(address, wait_until="commit")
            wall_ms = page.wait_for_function(DRAWN).json_value()
            server_s = time.process_time() - started
            metrics = {
                each["name"]: each["value"] for each in inspector.send("Performance.getMetrics")["metrics"]
            }
            samples.append((wall_ms / 1000, server_s, metrics["TaskDuration"]))
            summary = " ".join(page.inner_text(".summary").split())
    wall_s, server_s, page_s = map(statistics.median, zip(*samples, strict=True))
    print(f"{name}: {wall_s:.2f} s; CPU {server_s:.2f} s here and {page_s:.2f} s in the page ({summary})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path, nargs="*")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        database, report = Path(folder, DATABASE_NAME), Path(folder, REPORT_NAME)
        for run in options.runs:
            time_report(run / DATABASE_NAME, report)
        traffic = Traffic(read_posts(options.data, "noisy"), posts_per_batch=100)
        with BulkWriter(database, DetectionSettings()) as writer:
            for _ in range(BATCHES):
                for message in traffic.batch():
                    writer.add(message)
        time_report(database, report)
        with (
            Store(database) as store,
            GatewayServer(store, GatewaySettings(port=0)) as server,
            headless_chromium() as browser,
        ):
            time_overview(browser, "Dashboard", server.url)
            time_overview(browser, "Report", report.as_uri())


if __name__ == "__main__":
    main()
