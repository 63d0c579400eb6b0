"""Against a local server that speaks Mastodon's streaming protocol."""

import json
from datetime import timedelta
from itertools import count, pairwise

import pytest

from live_servers import BREAK, TOKEN, ago, mastodon, status, streamed, unheard_address, until_last, web_site
from rosewire.errors import UserError
from rosewire.following import sockets
from rosewire.following.mastodon import TOKEN_VARIABLE, follow_mastodon, read_token
from rosewire_shared.records.aliases import Aliases

LAST = streamed("update", status(99, "last"))


def follow(server, token=TOKEN, languages=()):
    return follow_mastodon(server, token, timedelta(days=3), languages)


def instance(streaming):
    return {"/api/v2/instance": [json.dumps({"configuration": {"urls": {"streaming": streaming}}}).encode()]}


def test_public_statuses_are_posts_and_nothing_else_is():
    messages = [
        streamed("update", status(1, "Fire at the <b>terminal</b>")),
        streamed("update", status(2, "For followers", visibility="private")),
        streamed("update", status(3, "For one", visibility="direct")),
        streamed("update", status(4, "Feu", language="fr")),
        streamed("update", status(5, "Untagged", language=None)),
        streamed("conversation", {"last_status": status(6, "A private talk")}),
        {"stream": ["user"], "event": "filters_changed"},
        *(streamed("update", "{"), "not JSON", '{"text": "no event"}', "7"),
        streamed("delete", "1"),
        LAST,
    ]
    with mastodon(messages) as server:
        feed = until_last(follow(server.url, languages=["en"]))
    assert (feed.ids, feed.texts) == (["1", "99"], ["Fire at the terminal", "last"])
    assert [(notice.id, notice.stream) for notice in feed.deletions] == [("1", "")]


def test_an_edit_withdraws_the_wording_that_it_replaces_and_an_old_status_is_no_news():
    edited = {"edited_at": ago(seconds=1).isoformat()}
    messages = [
        *(streamed("update", status(number, "Two hurt")) for number in (1, 2, 3)),
        streamed("status.update", status(1, "Three hurt", **edited)),
        streamed("status.update", status(2, "Two hurt", **edited)),
        streamed("status.update", status(3, "Deux blessés", language="fr", **edited)),
        streamed("status.update", status(4, "Last year's, reworded", ago(days=400), **edited)),
        streamed("update", status(5, "Last year's, from a slow server", ago(days=400))),
        LAST,
    ]
    with mastodon(messages) as server:
        feed = until_last(follow(server.url, languages=["en"]))
    Aliases().resolve(feed)
    assert sorted(notice.id for notice in feed.deletions) == ["1", "3", "4"]
    assert set(feed.ids) == {"1", "2", "3", "99"}
    assert len(set(feed.identities)) == 4


def test_it_asks_where_the_streams_are_and_sends_the_token_only_there():
    with mastodon([LAST]) as server, web_site(instance(server.url)) as site:
        assert until_last(follow(site.url + "/@ann")).texts == ["last"]
    assert [request.headers["Authorization"] for request in site.requests] == [None]
    assert [request.query for request in server.requests] == [{"stream": ["public"]}]


def test_it_reconnects_ever_more_slowly_and_as_late_as_it_is_asked_to(monkeypatch, caplog):
    monkeypatch.setattr(sockets, "FIRST_RETRY_SECONDS", 0.05)
    refusals = {1: (502, f"No route for {TOKEN}"), 2: (502, ""), 3: (429, "", {"Retry-After": "1"})}
    attempts = count()
    messages = [streamed("update", status(1, "first")), BREAK, LAST]
    with mastodon(messages, lambda request: refusals.get(next(attempts))) as server:
        assert until_last(follow(server.url)).texts == ["first", "last"]
    waits = [later.at - earlier.at for earlier, later in pairwise(server.requests)]
    assert all(wait >= least for wait, least in zip(waits, (0.05, 0.1, 0.2, 1), strict=True))
    assert "HTTP 502 No route for [token]" in caplog.text
    assert TOKEN not in caplog.text


def test_a_subscription_that_fails_is_not_waited_on():
    with mastodon([{"error": "Error: Redis is away"}, BREAK, LAST]) as server:
        assert until_last(follow(server.url)).texts == ["last"]
    scopes = {"error": "Access token does not have the required scopes", "status": 401}
    with mastodon([scopes]) as server, pytest.raises(UserError, match="read:statuses"):
        until_last(follow(server.url))


def test_a_wrong_or_revoked_token_ends_the_run():
    with mastodon([]) as server, pytest.raises(UserError, match=r"refuses the token \(HTTP 401\)"):
        until_last(follow(server.url, "another"))
    answers = iter([None, (401, "Invalid access token")])
    with (
        mastodon([BREAK], lambda request: next(answers)) as server,
        pytest.raises(UserError, match="refuses"),
    ):
        until_last(follow(server.url))


def test_the_token_never_crosses_a_network_in_the_clear(monkeypatch):
    # The server that the test runs stands for one elsewhere.
    monkeypatch.setattr("rosewire.following.mastodon.is_loopback", lambda host: False)
    with mastodon([LAST]) as server, web_site(instance(server.url)) as site:
        for address in (server.url, site.url, site.url.replace("127.0.0.1", "localhost")):
            with pytest.raises(UserError, match="so the token is not sent"):
                follow(address)
    assert (len(server.requests), len(site.requests)) == (0, 1)


def test_a_server_that_is_not_there_is_named():
    with unheard_address() as address:
        with pytest.raises(UserError, match=f"cannot follow Mastodon at {address}: cannot connect"):
            follow(address)
        for mistaken in (f"ann@{address}", f"ftp://{address}", "https://["):
            with pytest.raises(UserError, match="is given by its name"):
                follow(mistaken)


def test_the_token_comes_from_a_file_or_the_environment_and_no_error_shows_it(tmp_path, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "from-the-environment")
    (file := tmp_path / "token").write_text(f"\ufeff{TOKEN}\r\n")
    assert (read_token(None), read_token(file)) == ("from-the-environment", TOKEN)
    file.write_text(f"{TOKEN}\nX-Other: header")
    monkeypatch.delenv(TOKEN_VARIABLE)
    for source in (None, file, tmp_path / TOKEN):
        with pytest.raises(UserError, match="--token-file") as refusal:
            read_token(source)
        assert TOKEN not in str(refusal.value)
