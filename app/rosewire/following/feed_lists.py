"""Reads which RSS and Atom feeds to follow: addresses, and files that list them."""

import html
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from rosewire.errors import UserError
from rosewire.readers.encoding import as_utf8

MAX_FEEDS = 5000
_MAX_LIST_BYTES = 8 << 20
# Feed readers write OPML with bare ampersands, which an XML parser would refuse.
_OPML_ADDRESS = re.compile(r"""(?is)<!--.*?(?:-->|\Z)|\sxmlUrl\s*=\s*(?:"([^"<]+)"|'([^'<]+)')""")
_XML_ESCAPE = re.compile(r"&(?:amp|quot|apos|#\d{1,6}|#x[0-9a-fA-F]{1,5});")


def feed_addresses(given: Iterable[str]) -> list[str]:
    """Gives each address once. What is no address is a file: one address a line, or a feed reader's OPML."""
    urls: list[str] = []
    for each in given:
        urls += [_checked(each, "--rss")] if "://" in each else _listed(Path(each))
    urls = list(dict.fromkeys(urls))
    if len(urls) > MAX_FEEDS:
        raise UserError(f"{len(urls):,} feeds are over the limit of {MAX_FEEDS:,}")
    return urls


def _listed(path: Path) -> list[str]:
    try:
        with path.expanduser().open("rb") as file:
            data = file.read(_MAX_LIST_BYTES + 1)
    except OSError as error:
        raise UserError(
            f"{path}: {error.strerror}; a feed's address starts with https:// or http://"
        ) from None
    if len(data) > _MAX_LIST_BYTES:
        raise UserError(f"{path} is over the limit of {_MAX_LIST_BYTES >> 20} MB for a list of feeds")
    text = b"".join(as_utf8(iter([data]), None)).decode(errors="replace").strip()
    if text.startswith("<"):
        found = filter(None, map("".join, _OPML_ADDRESS.findall(text)))
        lines = [_XML_ESCAPE.sub(lambda escape: html.unescape(escape[0]), each) for each in found]
    else:
        lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    if not lines:
        raise UserError(f"{path} lists no feeds. To publish a feed that is saved there, leave out --rss")
    return [_checked(line.strip(), f"{path}, feed {number}") for number, line in enumerate(lines, 1)]


def _checked(url: str, where: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if (
            parts.scheme in ("http", "https")
            and parts.hostname
            and parts.port != 0
            and not re.search(r"\s", url)
        ):
            return url
    raise UserError(f"{where}: a feed's address starts with https:// or http://, and has no spaces")
