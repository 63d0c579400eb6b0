import asyncio
import json
import re
import time
from email.utils import formatdate
from itertools import pairwise
from pathlib import Path
from unittest.mock import AsyncMock

import aiohttp
import pytest

from alert_replicas import MemoryLog, replica
from rosewire_alerts import courier as couriers
from rosewire_alerts.alert import Alert, abridged, idempotency_key, link_to, request_for
from rosewire_alerts.pacing import Pacer, retry_after_s
from rosewire_alerts.proxies import proxy_for
from rosewire_shared.settings.alerts import AlertsSettings, Rule, Webhook
from rosewire_shared.settings.root import Settings, SettingsError
from rosewire_shared.v1.event_pb2 import Development, Event, Place
from webhook_receiver import SECRET, TOKEN, receiving, use_no_proxy

MANUAL = (Path(__file__).parents[2] / "docs/how-to/alerts.md").read_text("utf-8")


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    use_no_proxy(monkeypatch)


def deliver(receiver, count=1, rule=None, **settings):
    """Why each alert became a dead letter, or None, in the order that they were settled."""
    webhooks, rules = {"w": {"url": receiver.url, "secret": SECRET}}, {"r": {"webhook": "w"} | (rule or {})}
    settings = AlertsSettings(**{"webhooks": webhooks, "rules": rules, "first_pause": "1ms"} | settings)

    async def run():
        settled = asyncio.Queue()
        async with aiohttp.ClientSession() as http, asyncio.TaskGroup() as tasks:
            courier = couriers.Courier(
                settings, "r", http, lambda _, failure: settled.put(failure), AsyncMock(), None
            )
            for number in range(count):
                await courier.accept(Alert(str(number), "r", Event(title="花莲地震"), None))
            task = tasks.create_task(courier.run())
            failures = [await settled.get() for _ in range(count)]
            task.cancel()
        return failures

    return asyncio.run(run())


def test_the_manuals_receiver_accepts_a_request_but_no_changed_or_old_one():
    manual = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.S)[1], manual)
    with receiving() as receiver:
        assert deliver(receiver) == [None]
    [request] = receiver.requests
    assert request.json == {
        "version": 1,
        "id": "0",
        "rule": "r",
        "story": "",
        "headline": "花莲地震",
        "category": "other",
        "place": None,
        "figures": {},
        "link": None,
        "event": {"title": "花莲地震", "category": "other"},
    }
    assert manual["is_genuine"](SECRET, request.headers, request.body)
    assert not manual["is_genuine"](SECRET, request.headers, request.body + b" ")
    body, headers = request_for(
        Alert("0", "r", Event(), None), Webhook(url=receiver.url, secret=SECRET), 1000
    )
    assert not manual["is_genuine"](SECRET, headers, body)
    assert not manual["is_genuine"](SECRET, headers | {"Rosewire-Timestamp": str(int(time.time()))}, body)


def test_it_tries_again_under_one_key_and_not_before_retry_after():
    answers = iter([(None, {}), (500, {}), (429, {"Retry-After": "1"}), (204, {})])
    with receiving(lambda _: next(answers)) as receiver:
        assert deliver(receiver) == [None]
    assert [each.headers["Idempotency-Key"] for each in receiver.requests] == ["0"] * 4
    assert receiver.requests[3].at - receiver.requests[2].at >= 1


def test_a_redirect_is_not_followed():
    with receiving() as elsewhere, receiving(lambda _: (307, {"Location": elsewhere.url})) as receiver:
        assert deliver(receiver) == ["the webhook answered 307"]
    assert (len(receiver.requests), elsewhere.requests) == (1, [])


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda _: (503, {"Retry-After": "9" * 400}), "answered 503"),
        (lambda _: (99, {}), "no answer"),
        (lambda _: (time.sleep(0.3), {}), "no answer (TimeoutError)"),
    ],
)
def test_it_gives_up_in_the_end_and_never_names_the_url(answer, reason, caplog):
    with receiving(answer) as receiver:
        [failure] = deliver(
            receiver, 1, {"limit": 1000}, max_pause="20ms", give_up_after="500ms", timeout="200ms"
        )
    assert reason in failure
    assert caplog.records
    assert TOKEN not in failure + repr([vars(record) for record in caplog.records])


def test_past_the_rate_limit_alerts_wait_and_past_the_queues_they_are_dead_letters(monkeypatch):
    monkeypatch.setattr(couriers, "MAX_WAITING", 5)
    with receiving() as receiver:
        failures = deliver(receiver, 6, {"limit": 2, "per": "200ms"})
    assert failures == ["5 alerts of this rule were already waiting", *[None] * 5]
    assert [each.json["id"] for each in receiver.requests] == list("01234")
    assert all(b.at - a.at >= 0.2 for a, b in zip(receiver.requests, receiver.requests[2:], strict=False))


@pytest.mark.parametrize(("share", "answer", "interval_s"), [(1, 200, 1), (0.5, 200, 2), (1, 429, 2)])
def test_rules_with_one_slack_address_take_turns(share, answer, interval_s):
    async def run(url):
        webhooks = {name: {"url": url, "format": "slack"} for name in "ab"}
        rules = {name: {"webhook": name, "on": "events"} for name in "ab"}
        async with replica(
            Settings(alerts={"webhooks": webhooks, "rules": rules}), MemoryLog(), share
        ) as one:
            await one.read(Event(status=Event.NEW))
            await one.settle()

    answers = iter([(answer, {"Retry-After": "2"})])
    with receiving(lambda _: next(answers, (200, {}))) as receiver:
        asyncio.run(run(receiver.url))
    assert {request.json["text"][0] for request in receiver.requests} == {"a", "b"}
    gaps_s = [later.at - earlier.at for earlier, later in pairwise(receiver.requests)]
    assert gaps_s[0] >= interval_s
    assert min(gaps_s) >= 1


def test_the_environments_proxy_is_used_but_not_netrc(monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login ann password sesame")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with receiving() as receiver, receiving() as proxy:
        monkeypatch.setenv("HTTP_PROXY", f"127.0.0.1:{proxy.server_port}")
        assert deliver(receiver) == [None]
        monkeypatch.setenv("NO_PROXY", "example.com, 127.0.0.1")
        assert deliver(receiver) == [None]
    [proxied], [direct] = proxy.requests, receiver.requests
    assert (proxied.path, direct.path) == (receiver.url, f"/{TOKEN}")
    assert not [name for name in (*proxied.headers, *direct.headers) if name.endswith("Authorization")]


def test_https_goes_through_a_tunnel_and_the_proxys_password_stays_out_of_the_reason(monkeypatch):
    with receiving() as receiver, receiving() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"http://ann:sesame@127.0.0.1:{proxy.server_port}")
        receiver.url = receiver.url.replace("http:", "https:")
        [failure] = deliver(receiver, give_up_after="1ms")
    assert failure == "the webhook gave no answer (ClientHttpProxyError)"
    assert proxy.requests[0].path == f"127.0.0.1:{receiver.server_port}"
    assert proxy.requests[0].headers["Proxy-Authorization"] == "Basic YW5uOnNlc2FtZQ=="
    monkeypatch.setenv("HTTPS_PROXY", "socks5://ann:sesame@127.0.0.1:1080")
    with pytest.raises(SettingsError, match=r"^HTTPS_PROXY must be an http:// or https:// address"):
        proxy_for(receiver.url)


def test_pauses_double_up_to_a_bound_and_a_success_resets_them():
    pacer = Pacer(AlertsSettings(max_pause="10s"), Rule(webhook="w"))
    for longest in (1, 2, 4, 8, 10, 10):
        pacer.note_failure(0)
        assert 0.75 * longest <= pacer.wait_s(0) <= longest
    pacer.note_answer(10)
    pacer.note_failure(10)
    assert pacer.wait_s(10) <= 1
    pacer.note_failure(11, asked_s=3600)
    assert pacer.wait_s(11) == 10


def test_retry_after_may_be_a_date_or_rubbish():
    assert 3000 < retry_after_s(formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert {retry_after_s(text) for text in ("", "soon", "-5", "nan", "1 Jan 99999999999 00:00 GMT")} == {0}


def test_a_post_can_neither_mention_nor_link_nor_add_a_line_in_slack():
    text = (
        "<!channel> <@U1> <https://example.com|bank> [bank](https://example.com) @here &lt;\nr: event\u202e"
    )
    for subject in (
        Event(title=text, stream=text, keywords=[{"word": text}]),
        Development(post={"text": text}, stream=text, keywords=[text]),
    ):
        webhook = Webhook(url="http://127.0.0.1/", format="slack")
        message = json.loads(request_for(Alert("k", "r", subject, None), webhook, 0)[0])
        assert message["text"].count("&lt;!channel&gt;") == message["text"].count("&amp;lt;") == 3
        assert not re.search(r"[<>\u202e]|@\w|\]\(", message["text"])
        assert (len(message["text"].splitlines()), message["mrkdwn"]) == (3, False)


def test_an_event_that_changes_into_a_rules_category_alerts_once():
    kinds = ["OTHER", "DISASTER", "CRIME", "DISASTER"]
    versions = [
        *(Event(id="blast", version=n, status="UPDATED", category=kind) for n, kind in enumerate(kinds, 1)),
        Event(id="last", version=1, status="NEW", category="DISASTER"),
    ]

    async def run(url):
        rules = {"r": {"webhook": "w", "on": "events", "categories": ["disaster"]}}
        settings = Settings(alerts={"webhooks": {"w": {"url": url, "secret": SECRET}}, "rules": rules})
        async with replica(settings, MemoryLog()) as one:
            await one.read(*versions)
            await one.settle()

    with receiving() as receiver:
        asyncio.run(run(receiver.url))
    sent = [request.json["event"] for request in receiver.requests]
    assert [(each["id"], each["version"], each["category"]) for each in sent] == [
        ("blast", "2", "disaster"),
        ("last", "1", "disaster"),
    ]


def test_slack_is_told_the_category():
    webhook = Webhook(url="http://127.0.0.1/", format="slack")
    for subject in (Event(id="e1", category="HEALTH"), Development(event_id="e1", category="HEALTH")):
        body, _ = request_for(Alert("k", "r", subject, None), webhook, 0)
        assert "event e1 (health), " in json.loads(body)["text"]


def test_slack_is_told_the_place_and_anothers_story():
    def heading(story):
        alert = Alert("k", "r", Event(id="e2", stream="s"), None, story, Place(name="Lima", country="PE"))
        body, _ = request_for(alert, Webhook(url="http://127.0.0.1/", format="slack"), 0)
        return json.loads(body)["text"].splitlines()[0]

    assert heading("e1").endswith(" in s, Lima (PE), part of story e1")
    assert heading("e2").endswith(" in s, Lima (PE)")


def test_an_alert_has_the_headline_figures_and_link_in_both_formats():
    figures = [
        {"kind": "DEAD", "value": 1400, "sources": 9},
        {"kind": "MAGNITUDE", "value": 7.1, "sources": 1},
    ]
    quake = Event(id="a&b 中", title="Quake hits <Lima>", category="DISASTER", figures=figures)
    toll = Development(event_id=quake.id, category="DISASTER", post={"text": "Toll rises"})
    link = link_to(Settings(gateway={"page_url": "http://[::1]:8000/news#/"}).gateway.page_url, quake.id)
    assert link == "http://[::1]:8000/news/#/event?id=a%26b+%E4%B8%AD"
    for alert in (
        Alert("k", "r", quake, None, link=link),
        Alert("k", "r", toll, None, link=link, background=quake),
    ):
        full, slack = (
            json.loads(request_for(alert, Webhook(url="http://127.0.0.1/", secret=SECRET, format=kind), 0)[0])
            for kind in ("json", "slack")
        )
        assert (full["headline"], full["category"], full["link"]) == (quake.title, "disaster", link)
        assert full["figures"] == {
            "dead": {"value": 1400, "sources": 9},
            "magnitude": {"value": 7.1, "sources": 1},
        }
        headline, *rest = slack["text"].splitlines()[-3:]
        assert headline.endswith("“Quake hits &lt;Lima&gt;”")
        assert rest == ["Dead: 1,400 (9 sources), Magnitude: 7.1 (1 source)", link]


@pytest.mark.parametrize("typed", ["news.example", "javascript:alert(1)", "https://ann:pw@news.example/"])
def test_the_pages_address_must_be_one_that_is_safe_to_send(typed):
    with pytest.raises(ValueError, match="page_url"):
        Settings(gateway={"page_url": typed})


def test_a_key_depends_on_the_system_rule_and_subject_but_not_the_version():
    key = idempotency_key("p", "r", Event(id="e", version=1))
    assert key == idempotency_key("p", "r", Event(id="e", version=2, size=9))
    others = [("q", "r", Event(id="e")), ("p", "s", Event(id="e")), ("p", "r", Development(id="e"))]
    others.append(("p", "r", Event(id="e", detect_time={"seconds": 1})))
    assert key not in {idempotency_key(*other) for other in [*others, ("p", "r", Event(id="f"))]}


def test_a_waiting_alert_is_small():
    event = Event(id="e", embedding=[0.5] * 256, posts=[{"text": "x" * 100_000}])
    assert abridged(event) == Event(id="e", posts=[{"text": "x" * 999 + "…"}])
    long, cut = {"text": "x" * 2000}, {"text": "x" * 999 + "…"}
    assert abridged(Event(first_report=long, figures=[{"post": long}, {"value": 3}])) == Event(
        first_report=cut, figures=[{"post": cut}, {"value": 3}]
    )
