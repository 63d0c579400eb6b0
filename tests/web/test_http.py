import json
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

import pytest

from gateway_messages import LiveGateway, post

DATA_PATHS = [
    "/api/events",
    "/api/story?id=flood",
    "/api/posts?id=flood",
    "/api/search?q=flood",
    "/api/pulse",
]


def get(url, path, **headers):
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request(
            "GET", path, headers={name.replace("_", "-"): text for name, text in headers.items()}
        )
        response = connection.getresponse()
        response.body = response.read()
    return response


@pytest.mark.parametrize("host", ["news.example", "127.0.0.1.example:80", "localhost.example", "[", ""])
def test_without_a_token_only_loopback_names_are_answered(served, host):
    assert {get(served, path, Host=host).status for path in ["/", *DATA_PATHS]} == {403}


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8080", "[::1]:8080", "127.0.0.1:1"])
def test_a_forwarded_port_works(served, host):
    assert {get(served, path, Host=host).status for path in ["/", *DATA_PATHS]} == {200}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://news.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_another_site_may_link_to_the_page_but_not_read_its_data(served, headers):
    assert {get(served, path, **headers).status for path in DATA_PATHS} == {403}
    response = get(served, "/", **headers)
    assert response.status == 200
    assert b"Venice" not in response.body
    policy = response.getheader("Content-Security-Policy")
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy


def test_a_token_guards_all_data_under_any_name(tmp_path):
    with LiveGateway(tmp_path, token="sesame") as gateway:
        gateway.add("flood", [post("1", "flood in venice")])
        for offered, status in (("", 401), ("Bearer sesam", 401), ("Bearer é", 401), ("Bearer sesame", 200)):
            asked = {"Authorization": offered, "Host": "news.example"}
            assert {get(gateway.server.url, path, **asked).status for path in DATA_PATHS} == {status}


@pytest.mark.parametrize(
    ("path", "status", "reason"),
    [
        ("/api/events?since=soon", 400, b"cursor"),
        (f"/api/events?since={'9' * 30}", 400, b"cursor"),
        ("/api/story", 400, b"missing"),
        ("/api/story?id=%ff%00", 404, b"no event"),
        ("/api/posts?id=flood&skip=%e9", 400, b"skip is not a whole number"),
        ("/api/story?id=flood&post=00000000-f0", 404, b"post that this link names"),
        (f"/api/search?q={quote('😀' * 501)}", 400, b"limit"),
        ("/rosewire.db", 404, b"Not Found"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(served, path, status, reason):
    response = get(served, path)
    assert (response.status, response.getheader("X-Content-Type-Options")) == (status, "nosniff")
    assert reason in response.body


def test_a_cursor_gives_only_what_has_changed(tmp_path):
    with LiveGateway(tmp_path) as gateway:

        def changed(since):
            answer = json.loads(get(gateway.server.url, f"/api/events?since={since}").body)
            return answer["cursor"], sorted(entry["id"] for entry in answer["events"])

        cursor = 0
        # The cursor's own second is sent again, as more may have come within it.
        for name, expected in (("a", ["a"]), ("b", ["a", "b"]), ("c", ["b", "c"])):
            gateway.now_s += 10
            gateway.add(name, [post(name, "flood in venice")])
            cursor, found = changed(cursor)
            assert found == expected


def test_writing_a_report_loads_no_server():
    check = "import sys, rosewire.outputs.folder; print(sorted({'aiohttp', 'grpc', 'kafka'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "[]\n"
