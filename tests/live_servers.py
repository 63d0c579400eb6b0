"""Servers on loopback that act as Jetstream, Mastodon and news sites do, going by their documentation."""

import json
import socket
import threading
import time
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from rosewire_shared.records.columns import join

TOKEN = "a-token_for.the-tests"
# In a script of messages: the connection breaks here, and the next one carries on.
BREAK = object()


def until_last(feeds, last="last"):
    """Everything up to the post with this text, and what comes before the next quiet second."""
    seen, deadline = [], time.monotonic() + 60
    with closing(feeds):
        while last not in join(seen).texts or seen[-1] or seen[-1].deletions:
            seen.append(next(feeds))
            assert time.monotonic() < deadline
    return join(seen)


def ago(**length):
    return datetime.now(UTC).replace(microsecond=0) - timedelta(**length)


@contextmanager
def socket_server(messages_for, refusal_for):
    """`refusal_for` may answer a request with a status, a body and headers. Else `messages_for` gives a script."""
    requests, open_connections = [], set()

    def admit(connection, request):
        parts = urlsplit(request.path)
        connection.asked = SimpleNamespace(
            path=parts.path, query=parse_qs(parts.query), headers=request.headers, at=time.monotonic()
        )
        requests.append(connection.asked)
        if refusal := refusal_for(connection.asked):
            response = connection.respond(*refusal[:2])
            response.headers.update(*refusal[2:])
            return response

    def play(connection):
        open_connections.add(connection)
        with suppress(ConnectionClosed):
            for each in messages_for(connection.asked):
                if each is BREAK:
                    connection.socket.shutdown(socket.SHUT_WR)
                    break
                connection.send(each if isinstance(each, str) else json.dumps(each))
            connection.recv()
        open_connections.remove(connection)

    with serve(play, "127.0.0.1", 0, process_request=admit) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield SimpleNamespace(url=f"ws://127.0.0.1:{server.socket.getsockname()[1]}", requests=requests)
        deadline = time.monotonic() + 30
        while open_connections:
            assert time.monotonic() < deadline, "closing the follower must disconnect it"
            time.sleep(0.02)


def status(number, text, made=None, **fields):
    return {
        "id": str(number),
        "uri": f"https://one.example/users/u{number}/statuses/{number}",
        "created_at": f"{made or ago(seconds=5):%Y-%m-%dT%H:%M:%S}.000Z",
        "visibility": "public",
        "language": "en",
        "spoiler_text": "",
        "reblog": None,
        "content": f"<p>{text}</p>",
        "account": {"acct": f"u{number}"},
    } | fields


def streamed(event, payload):
    text = payload if isinstance(payload, str) else json.dumps(payload)
    return {"stream": ["public"], "event": event, "payload": text}


def mastodon(messages, refusal_for=lambda request: None):
    """Mastodon has no cursor, so each message is sent once."""
    remaining = iter(messages)

    def refusal(request):
        if request.path != "/api/v1/streaming":
            return 404, "Not found"
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, "Invalid access token"
        return refusal_for(request)

    return socket_server(
        lambda request: remaining if request.query == {"stream": ["public"]} else (), refusal
    )


def rss(*items, outlet="News"):
    """Each item is its guid, its title, and its date or None."""

    def item(guid, title, date):
        written = format_datetime(date, usegmt=True) if isinstance(date, datetime) else date
        dated = f"<pubDate>{written}</pubDate>" if date else ""
        return f"<item><guid>tag:news.example,{guid}</guid><title>{title}</title>{dated}</item>"

    listed = "".join(item(*each) for each in items)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>{outlet}</title>{listed}</channel></rss>'.encode()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        request = SimpleNamespace(path=path, headers=self.headers, at=time.monotonic())
        earlier = sum(each.path == path for each in self.server.requests)
        self.server.requests.append(request)
        answers = self.server.pages.get(path, [(404, {}, b"")])
        answer = answers[min(earlier, len(answers) - 1)]
        code, headers, body = (200, {}, answer) if isinstance(answer, bytes) else answer
        if "ETag" in headers and self.headers["If-None-Match"] == headers["ETag"]:
            code, body = 304, b""
        request.status = code
        with suppress(OSError):
            self.send_response(code)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body or b"")
            while body is None and not self.server.is_closing.wait(0.05):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass


@contextmanager
def web_site(pages):
    """Gives each path's answers in turn, and its last for ever. A body of None trickles without end."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.pages, server.requests, server.is_closing = pages, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.is_closing.set()
            server.shutdown()


@contextmanager
def unheard_address():
    """A port of ours on which nothing listens."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unheard.getsockname()[1]}"
