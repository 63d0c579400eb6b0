"""Retake docs/images/overview.png from a run on the bundled sample.

It needs Chromium, and fonts such as Debian's
fonts-inter, fonts-sil-charis and fonts-wqy-microhei.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from chromium import headless_chromium  # noqa: E402

with tempfile.TemporaryDirectory() as folder:
    sample = ROOT / "app/rosewire/sample/posts.jsonl"
    subprocess.run([sys.executable, "-m", "rosewire", "detect", sample, "--out", folder], check=True)
    with headless_chromium() as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 1000}, timezone_id="UTC")
        page.goto(Path(folder, "report.html").as_uri())
        page.wait_for_selector(".over-time .label")
        page.screenshot(path=ROOT / "docs/images/overview.png")
