"""Against local sites that serve RSS and Atom."""

import gzip
import time
from datetime import timedelta

import pytest

import synthetic
from live_servers import ago, rss, unheard_address, until_last, web_site
from rosewire.engine.pipeline import Pipeline
from rosewire.errors import UserError
from rosewire.following import fetching, polling
from rosewire.following.feed_lists import feed_addresses
from rosewire.following.rss import follow_rss
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.event_pb2 import Event

LAST = ("z", "last", None)


def follow(site, *paths, every_s=0.05):
    urls = [path if "://" in path else site.url + path for path in paths]
    return follow_rss(urls, timedelta(seconds=every_s), timedelta(days=3))


def asked(site, path):
    return [request for request in site.requests if request.path == path]


def test_each_item_comes_once_and_an_unchanged_feed_is_not_sent_again():
    first, modified = ("a", "Bridge shut", ago(hours=1)), "Tue, 13 May 2025 10:00:00 GMT"
    unchanged = (200, {"ETag": 'W/"1"', "Last-Modified": modified}, rss(first))
    changed = [rss(("b", "Ferry aground", ago(minutes=5))), rss(LAST, ("a", "Bridge shut again", first[2]))]
    with web_site({"/news": [unchanged, unchanged, unchanged, *changed]}) as site:
        feed = until_last(follow(site, "/news"))
    assert feed.texts == ["Bridge shut", "Ferry aground", "last"]
    assert feed.times_ms[0] == first[2].timestamp() * 1000
    assert [request.status for request in site.requests[:4]] == [200, 304, 304, 200]
    assert [request.headers["If-Modified-Since"] for request in site.requests[:5]] == [
        None,
        *3 * [modified],
        None,
    ]
    assert site.requests[0].headers["User-Agent"].startswith("Rosewire/")


def test_the_past_of_all_feeds_comes_in_order_and_no_date_moves_the_clock_ahead(caplog):
    atom = f"""<feed xmlns="http://www.w3.org/2005/Atom"><title>Wire</title>
    <entry><id>urn:3</id><title>third</title><updated>{ago(hours=3).isoformat()}</updated></entry>
    <entry><id>urn:1</id><title>первый</title><updated>{ago(days=2).isoformat()}</updated></entry></feed>"""
    news = rss(
        LAST,
        ("f", "next year", ago(days=-365)),
        ("u", "unreadable", "the other day"),
        ("v", "unclear", "01/02/2024 10:00"),
        ("b", "second", ago(days=1)),
        ("o", "old", ago(days=40)),
    )
    packed = {"Content-Type": "application/atom+xml; charset=koi8-r", "Content-Encoding": "gzip"}
    pages = {"/news": [news], "/moved": [(301, {"Location": "/atom"}, b"")]}
    with web_site(pages | {"/atom": [(200, packed, gzip.compress(atom.encode("koi8-r")))]}) as site:
        began_ms = int(time.time() * 1000)
        feed = until_last(follow(site, "/news", "/moved"))
    assert feed.texts == ["первый", "second", "third", "unclear", "unreadable", "next year", "last"]
    assert all(began_ms <= each <= time.time() * 1000 for each in feed.times_ms[3:])
    (warning,) = caplog.messages
    assert "/news), as older than 3d: 1 of its items" in warning


def test_events_in_the_feeds_past_keep_their_times_and_a_restart_adds_nothing_to_them():
    posts, shift = synthetic.planted(events=2, chatter_posts=400), ago(days=1) - synthetic.START
    items = [(post.id, post.text, post.time + shift) for post in reversed(posts)]
    pipeline, events = Pipeline(DetectionSettings()), {}
    pages = {f"/{number}": [rss(LAST, *items[number::10], outlet=f"Paper {number}")] for number in range(10)}
    with web_site(pages) as site:
        for _ in range(2):
            results = pipeline.feed(until_last(follow(site, *site.pages, every_s=60)), flush=True)
            events |= {each.id: each for each in results if isinstance(each, Event)}
    standing = [event for event in events.values() if not event.merged_into]
    assert [30 <= event.size <= 40 for event in standing] == [True, True]
    assert all(event.detect_time.seconds - event.first_time.seconds < 3600 for event in standing)


def test_feeds_that_are_dead_endless_or_no_feeds_hold_up_no_other(monkeypatch, caplog):
    monkeypatch.setattr(polling, "SETTLING_SECONDS", 0.25)
    monkeypatch.setattr(fetching, "MAX_DOCUMENT_BYTES", 1 << 20)
    with web_site({}) as site, unheard_address() as nowhere:
        site.pages |= {
            "/endless": [(200, {}, None)],
            "/page": [b"<!doctype html><html><body>Sign in</body></html>"],
            "/huge": [(200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * (4 << 20)))],
            "/loop": [(302, {"Location": "/loop"}, b"")],
            "/ftp": [(302, {"Location": f"ftp://{nowhere}/feed"}, b"")],
            "/gone": [(410, {}, b"")],
            "/news": [*10 * [rss(("a", "Bridge shut", ago(hours=1)))], rss(LAST)],
        }
        keyed = f"http://ann:sesame@{nowhere}/feed?key=sesame"
        feed = until_last(follow(site, *site.pages, "/missing", keyed))
    assert feed.texts == ["Bridge shut", "last"]
    assert len(asked(site, "/endless")) == len(asked(site, "/gone")) == 1
    assert 1 < len(asked(site, "/missing")) < len(asked(site, "/news"))
    for problem in (
        "/page): it is HTML",
        "/huge): it is over the limit of 1 MB",
        "/loop): it redirects more than 5 times",
        "/ftp): it redirects to something that is no http",
        "/gone): it answers HTTP 410; it is not asked again",
        "/missing): it answers HTTP 404",
        "/feed): cannot connect",
    ):
        assert problem in caplog.text
    assert "sesame" not in caplog.text


PUBLIC = "192.0.0.9"  # It is only ever the answer of a stand-in for DNS. Every request goes to loopback.


@pytest.mark.parametrize(
    ("origin", "target", "is_followed"),
    [
        ([PUBLIC], ["127.0.0.1"], False),
        ([PUBLIC], [PUBLIC, "10.0.0.7"], False),
        ([PUBLIC], ["::ffff:192.168.0.7"], False),
        ([PUBLIC], ["fe80::7%2"], False),
        (["10.0.0.7", PUBLIC], ["::1"], False),
        ([], ["127.0.0.1"], False),
        ([PUBLIC], [PUBLIC], True),
        ([], [], True),
        (["10.0.0.7"], ["127.0.0.1"], True),
    ],
    ids=str,
)
def test_a_public_feed_cannot_redirect_to_a_private_address(monkeypatch, origin, target, is_followed):
    async def addresses_of(host):
        return origin if host == "127.0.0.1" else target

    monkeypatch.setattr(fetching, "_addresses_of", addresses_of)
    with web_site({"/old": [(301, {"Location": "/moved"}, b"")], "/news": [rss(LAST)]}) as site:
        site.pages["/moved"] = [(302, {"Location": f"http://localhost:{site.server_port}/news"}, b"")]
        if is_followed:
            assert until_last(follow(site, "/old")).texts == ["last"]
        else:
            with pytest.raises(UserError, match="from a public address to a private one"):
                until_last(follow(site, "/old"))
    assert asked(site, "/moved")
    assert bool(asked(site, "/news")) == is_followed


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "[::ffff:127.0.0.1]"])
def test_nor_can_one_that_is_fetched_through_a_proxy(monkeypatch, host):
    async def addresses_of(name, look_up=fetching._addresses_of):
        return [PUBLIC] if name == "news.example" else await look_up(name)

    monkeypatch.setattr(fetching, "_addresses_of", addresses_of)
    with web_site({}) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        proxy.pages["/old"] = [(302, {"Location": f"http://{host}:{proxy.server_port}/news"}, b"")]
        with pytest.raises(UserError, match="from a public address to a private one"):
            until_last(follow(proxy, "http://news.example/old"))
    assert not asked(proxy, "/news")


def test_a_feed_is_left_alone_for_as_long_as_it_asks():
    with web_site({"/news": [(429, {"Retry-After": "1"}, b""), rss(LAST)]}) as site:
        assert until_last(follow(site, "/news")).texts == ["last"]
    assert site.requests[1].at - site.requests[0].at >= 1


def test_it_is_an_error_if_no_feed_can_be_read_at_the_start_or_all_are_gone(monkeypatch):
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 1)
    with web_site({"/endless": [(200, {}, None)], "/news": [rss(), (410, {}, b"")]}) as site:
        with pytest.raises(UserError, match=r"no feed can be read; feed 1 .*it took over 1 s"):
            until_last(follow(site, "/endless", "/missing"))
        with pytest.raises(UserError, match="all the feeds are gone"):
            until_last(follow(site, "/news"))


def test_requests_go_through_the_proxy(monkeypatch):
    with web_site({"/news": [rss(LAST)]}) as proxy, unheard_address() as address:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert until_last(follow(proxy, f"http://{address}/news")).texts == ["last"]


def test_closing_stops_the_polling():
    with web_site({"/news": [rss(LAST)]}) as site:
        until_last(follow(site, "/news"))
        time.sleep(1)
        count = len(site.requests)
        time.sleep(0.5)
    assert len(site.requests) == count


def test_feeds_are_listed_as_addresses_lines_or_opml(tmp_path):
    a, b, c = "https://a.example/rss", "http://b.example/?x=1&copy=2&y=3", "https://c.example/atom"
    (tmp_path / "list.txt").write_text(f"# Mine\r\n{a}\r\n\r\n {c} \r\n", "utf-16")
    (tmp_path / "list.opml").write_text(
        '<?xml version="1.0"?><opml><body><!-- <outline xmlUrl="https://dropped.example/"/> -->'
        '<outline text="B & co" xmlUrl="http://b.example/?x=1&copy=2&amp;y=3" htmlUrl="https://b.example/"/>'
    )
    assert feed_addresses([a, str(tmp_path / "list.opml"), str(tmp_path / "list.txt")]) == [a, b, c]


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ("file:///news.xml", "feed 1: a feed's address starts with https"),
        ("https://a.example/\na.example/rss", "feed 2"),
        ("https://a.example:port/", "feed 1"),
        (rss(LAST).decode(), "lists no feeds"),
        ("\n".join(f"https://a.example/{number}" for number in range(5001)), "over the limit of 5,000"),
    ],
    ids=["file", "bare", "port", "feed", "many"],
)
def test_a_faulty_list_is_refused(tmp_path, listed, message):
    (tmp_path / "list").write_text(listed)
    with pytest.raises(UserError, match=message):
        feed_addresses([str(tmp_path / "list")])
