"""From `rosewire up` and the command that it prints, through an alert, to the event's page in a browser."""

import re
import shlex
import subprocess
from importlib.resources import files

from playwright.sync_api import expect

from chromium import headless_chromium
from kafka_cluster import ROSEWIRE
from kafka_harness import PATIENCE_S, invoke, wait_for
from rosewire.cluster.broker import free_port
from webhook_receiver import SECRET, receiving, use_no_proxy

SAMPLE = files("rosewire") / "sample" / "posts.jsonl"
RULES = """
[gateway]
port = 0
[alerts.webhooks.desk]
url = "{url}"
secret = "{secret}"
[alerts.rules.whale]
webhook = "desk"
keywords = ["whale"]
[alerts.rules.fire]
webhook = "desk"
on = "developments"
keywords = ["Ellery"]
"""


def test_up_says_how_to_publish_and_each_alerts_link_opens_its_event(tmp_path, monkeypatch):
    def printed():
        assert up.poll() is None, output.read_text()
        return re.search(r"The dashboard is at (\S+)\n.*: rosewire (publish .*) FILE\n", output.read_text())

    def first_alert(rule):
        return next((each.json for each in receiver.requests if each.json["rule"] == rule), None)

    use_no_proxy(monkeypatch)
    config, output = tmp_path / "my rules.toml", tmp_path / "output"
    with receiving() as receiver, output.open("w") as written, headless_chromium() as browser:
        config.write_text(RULES.format(url=receiver.url, secret=SECRET))
        options = [f"--config={config}", f"--data={tmp_path}", f"--broker-port={free_port()}", "--tick=30m"]
        up = subprocess.Popen([*ROSEWIRE, "up", *options], stdout=written, stderr=subprocess.STDOUT)
        try:
            address, publish = wait_for(printed, "the start").groups()
            assert invoke(*shlex.split(publish), SAMPLE).exit_code == 0
            for rule, named in (("whale", "whale|humpback"), ("fire", "Ellery|grain")):
                alert = wait_for(lambda rule=rule: first_alert(rule), f"an alert of {rule}")
                assert re.search(named, alert["headline"], re.IGNORECASE)
                assert alert["link"].startswith(address)
                page = browser.new_page()
                page.goto(alert["link"])
                expect(page.get_by_role("heading", level=1)).to_contain_text(
                    re.compile(named, re.IGNORECASE), timeout=PATIENCE_S * 1000
                )
        finally:
            up.terminate()
            up.wait(PATIENCE_S)
