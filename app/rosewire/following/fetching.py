"""Fetches one document over HTTP, within limits of size and time."""

import asyncio
from http import HTTPStatus
from importlib.metadata import version
from ipaddress import ip_address
from typing import NamedTuple

import aiohttp
from multidict import CIMultiDictProxy

from rosewire_alerts.pacing import retry_after_s
from rosewire_alerts.proxies import proxy_for

USER_AGENT = f"Rosewire/{version('rosewire')}"
MAX_DOCUMENT_BYTES = 8 << 20  # Once it is unpacked.
TIMEOUT_SECONDS = 30.0
_MAX_REDIRECTS = 5
# A longer Retry-After is taken for a mistake.
_LONGEST_ASKED_SECONDS = 24 * 3600.0


class FetchError(Exception):
    """No usable answer came. The message has no address in it, as an address can hold a secret."""


class Answer(NamedTuple):
    status: int
    headers: CIMultiDictProxy[str]
    body: bytes  # Empty unless the status is 200.
    charset: str | None


class _RedirectGuard:
    """Sees each request of one fetch, and keeps a public site from sending it on to the user's own network."""

    def __init__(self) -> None:
        self._last_host: str | None = None

    async def __call__(
        self, request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        origin, host = self._last_host, request.url.raw_host or ""
        if origin and origin != host and await _leads_inwards(origin, host):
            raise FetchError("it redirects from a public address to a private one")
        self._last_host = host
        return await send(request)


async def _leads_inwards(origin: str, target: str) -> bool:
    """Says whether the target may be private while the origin may be public, as one with no known address may."""
    if all(map(_is_public, await _addresses_of(target))):
        return False
    origins = await _addresses_of(origin)
    return not origins or any(map(_is_public, origins))


def _is_public(address: str) -> bool:
    parsed = ip_address(address)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_global


async def _addresses_of(host: str) -> list[str]:
    try:
        return [str(found[4][0]) for found in await asyncio.get_running_loop().getaddrinfo(host, None)]
    except OSError:  # Behind a proxy, this machine may be unable to look up public names.
        return []


def new_session() -> aiohttp.ClientSession:
    """Opens a session that keeps no cookies. Callers limit how many requests run, so none waits on its timeout."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"User-Agent": USER_AGENT},
        timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS),
    )


async def fetch(session: aiohttp.ClientSession, url: str, headers: dict[str, str] | None = None) -> Answer:
    """Raises FetchError unless some status comes, with all its body.

    It follows redirects to http and https alone, and never from a public address to a private one.
    """
    proxy = proxy_for(url)
    try:
        async with session.get(
            url,
            headers=headers,
            proxy=proxy,
            max_redirects=_MAX_REDIRECTS + 1,
            middlewares=[_RedirectGuard()],
        ) as response:
            body = bytearray()
            while response.status == HTTPStatus.OK and (block := await response.content.readany()):
                body += block
                if len(body) > MAX_DOCUMENT_BYTES:
                    raise FetchError(f"it is over the limit of {MAX_DOCUMENT_BYTES >> 20} MB")
            return Answer(response.status, response.headers, bytes(body), response.charset)
    except TimeoutError:
        raise FetchError(f"it took over {TIMEOUT_SECONDS:g} s") from None
    except aiohttp.TooManyRedirects:
        raise FetchError(f"it redirects more than {_MAX_REDIRECTS} times") from None
    except aiohttp.RedirectClientError:
        raise FetchError("it redirects to something that is no http or https address") from None
    except aiohttp.ClientConnectorError as error:
        raise FetchError(f"cannot connect: {error.os_error}") from None
    except (aiohttp.ClientError, OSError, ValueError) as error:
        raise FetchError(f"the connection failed ({type(error).__name__})") from None


def asked_wait_s(retry_after: str) -> float:
    return min(retry_after_s(retry_after), _LONGEST_ASKED_SECONDS)
