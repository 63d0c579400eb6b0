"""Retake docs/images/overview.png from a run on the bundled sample.

It needs Chromium, and fonts such as Debian's fonts-inter, fonts-sil-charis and fonts-wqy-microhei.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
WIDTH = 1200
sys.path.append(str(ROOT / "tests"))
from chromium import headless_chromium  # noqa: E402

with tempfile.TemporaryDirectory() as folder:
    sample = ROOT / "app/rosewire/sample/posts.jsonl"
    subprocess.run([sys.executable, "-m", "rosewire", "detect", sample, "--out", folder], check=True)
    with headless_chromium() as browser:
        page = browser.new_page(viewport={"width": WIDTH, "height": 1000}, timezone_id="UTC")
        page.goto(Path(folder, "report.html").as_uri())
        page.wait_for_selector(".over-time .label")
        rows = page.locator(".events").bounding_box()
        to_last_row = {"x": 0, "y": 0, "width": WIDTH, "height": rows["y"] + rows["height"]}
        page.screenshot(path=ROOT / "docs/images/overview.png", full_page=True, clip=to_last_row)
