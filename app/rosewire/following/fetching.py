"""Fetches one document over HTTP, within limits of size and time."""

from http import HTTPStatus
from importlib.metadata import version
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


def new_session() -> aiohttp.ClientSession:
    """Opens a session that keeps no cookies. Callers limit how many requests run, so none waits on its timeout."""
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"User-Agent": USER_AGENT},
        timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS),
    )


async def fetch(session: aiohttp.ClientSession, url: str, headers: dict[str, str] | None = None) -> Answer:
    """Follows redirects, to http and https alone. Raises FetchError unless some status comes, with all its body."""
    proxy = proxy_for(url)
    try:
        async with session.get(
            url, headers=headers, proxy=proxy, max_redirects=_MAX_REDIRECTS + 1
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
