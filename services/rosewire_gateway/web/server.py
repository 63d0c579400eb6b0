"""The dashboard's HTTP server, on a thread of its own."""

import asyncio
import logging
import socket
import sqlite3
import ssl
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from rosewire_gateway.access import Access
from rosewire_gateway.errors import InvalidRequestError, NotFoundError, SetupError
from rosewire_gateway.page.document import render
from rosewire_gateway.queries.store import Readable
from rosewire_gateway.web import answers, search
from rosewire_gateway.web.guard import guard, protect_responses

# Gives the state of the services, or None while it is not known. It must not block.
Pulse = Callable[[], object]
# Half of the store's connections, which leaves the others to gRPC.
_QUERY_THREADS = 4
# Requests that may wait for a thread; more are refused at once.
_WAITING_REQUESTS = 64
# A query of 500 characters of four bytes, each byte percent-encoded, fits twice.
_MAX_LINE_BYTES = 16 * 1024
_GRACE_S = 1
_log = logging.getLogger(__name__)


class WebServer:
    """Serves the dashboard on the listening socket until `stop`."""

    def __init__(
        self,
        store: Readable,
        access: Access,
        listener: socket.socket,
        tls: ssl.SSLContext | None,
        pulse: Pulse | None,
    ) -> None:
        self._store, self._pulse, self._document = store, pulse, render()
        self._threads = ThreadPoolExecutor(_QUERY_THREADS, "dashboard")
        self._places = asyncio.Semaphore(_QUERY_THREADS + _WAITING_REQUESTS)
        application = web.Application(middlewares=[guard(access)])
        protect_responses(application, self._document.policy)
        application.add_routes(
            [
                web.get("/", self._page),
                web.get("/api/events", self._handler(partial(answers.events, has_pulse=pulse is not None))),
                web.get("/api/story", self._handler(answers.story)),
                web.get("/api/posts", self._handler(answers.posts)),
                web.get("/api/search", self._handler(search.events)),
                web.get("/api/search-posts", self._handler(search.posts)),
                web.get("/api/pulse", self._read_pulse),
            ]
        )
        self._runner = web.AppRunner(
            application, access_log=None, shutdown_timeout=_GRACE_S, max_line_size=_MAX_LINE_BYTES
        )
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="dashboard", daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(listener, tls), self._loop).result()

    def stop(self) -> None:
        if not self._loop.is_closed():
            asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
            self._threads.shutdown(cancel_futures=True)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    async def _start(self, listener: socket.socket, tls: ssl.SSLContext | None) -> None:
        await self._runner.setup()
        await web.SockSite(self._runner, listener, ssl_context=tls).start()

    async def _page(self, _: web.Request) -> web.Response:
        return web.Response(body=self._document.html, content_type="text/html", charset="utf-8")

    async def _read_pulse(self, _: web.Request) -> web.Response:
        body = msgspec.json.encode(self._pulse() if self._pulse else None)
        return web.Response(body=body, content_type="application/json")

    def _handler(self, answer: answers.Answer) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            if self._places.locked():
                raise web.HTTPServiceUnavailable(text="too many questions are waiting; try again")
            async with self._places:
                body = await self._loop.run_in_executor(self._threads, self._answer, answer, request.query)
            return web.Response(body=body, content_type="application/json")

        return handle

    def _answer(self, answer: answers.Answer, parameters: answers.Parameters) -> bytes:
        try:
            with self._store.reading() as reading:
                return msgspec.json.encode(answer(reading, parameters))
        except InvalidRequestError as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        except NotFoundError as error:
            raise web.HTTPNotFound(text=str(error)) from None
        except (TimeoutError, SetupError) as error:
            raise web.HTTPServiceUnavailable(text=str(error)) from None
        except sqlite3.Error:
            _log.exception("the store could not be read")
            raise web.HTTPInternalServerError(text="the store could not be read; see the log") from None
