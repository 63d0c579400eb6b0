"""Reads RSS and Atom with feedparser, and refuses any other markup."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from rosewire.readers.limits import CHUNK_POSTS, LINE_TOO_LONG, MAX_LINE_BYTES
from rosewire_shared.messages.feed import MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS
from rosewire_shared.records.options import UnclearInputError
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.records.reader import RecordReader
from rosewire_shared.records.statuses import PlatformStatus, without_tags
from rosewire_shared.records.texts import titled
from rosewire_shared.records.values import fingerprint, string

# A line of text may open with a name in angle brackets, as in a chat log, so one tag alone is not enough.
_MARKUP = re.compile(
    rb"(?i)(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*<(?:\?xml|!doctype|!--|(?:html|head|body|rss|feed|rdf:RDF)[\s>]"
    rb"|[\w:.-]+\s[^<>]*xmlns|[\w:.-]+(?:\s[^<>]*)?>\s*<[\w!])"
)
_COMMENT_OR_ELEMENT = re.compile(rb"(?s)<!--.*?(?:-->|\Z)|<(?:[\w.-]+:)?(\w+)")
_MARKED_ENCODINGS = {codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
_FEED_ROOTS = (b"rss", b"feed", b"rdf")


def is_markup(head: bytes) -> bool:
    """Tells whether a file opens like XML or HTML, in UTF-16 too."""
    return bool(_MARKUP.match(head.replace(b"\0", b"")))


def read_news_feed(blocks: Iterable[bytes], reader: RecordReader) -> Iterator[ReadBatch]:
    document = bytearray()
    for block in blocks:
        document += block
        if len(document) > MAX_LINE_BYTES:
            break
    records = news_records(bytes(document), reader.options.encoding)
    for start in range(0, len(records), CHUNK_POSTS):
        some = records[start : start + CHUNK_POSTS]
        yield reader.read(some, range(start + 1, start + 1 + len(some)))


def news_records(document: bytes, encoding: str | None = None) -> list[PlatformStatus]:
    """Gives a record for each item of an RSS or Atom document, for a `RecordReader`.

    An item has the same id and identity in every copy of its feed. `encoding` overrides the document's own, as
    an HTTP charset does. Nothing is fetched. Raises UnclearInputError if the document is no feed, or too large.
    """
    import feedparser

    # feedparser would take bare bytes for the name of a file to open.
    stream = io.BytesIO(_from_root(document, encoding))
    try:
        parsed = feedparser.parse(stream, resolve_relative_uris=False)
    except Exception as error:  # Its parser for broken feeds lets errors of many kinds through.
        raise UnclearInputError(f"it cannot be read as RSS or Atom ({str(error)[:100]})") from None
    if not parsed.entries and (parsed.bozo or not parsed.version):
        raise UnclearInputError("it cannot be read as RSS or Atom")
    uses = Counter(map(_key, parsed.entries))
    return [_status(entry, parsed.feed, is_keyed=uses[_key(entry)] == 1) for entry in parsed.entries]


def _from_root(document: bytes, encoding: str | None) -> bytes:
    """Gives the feed in UTF-8, from its root element on. Its DOCTYPE is thus gone, and no entity is defined."""
    from feedparser.encodings import convert_to_utf8

    encoding = _MARKED_ENCODINGS.get(document[:2], encoding)
    headers = {"content-type": f"application/xml; charset={encoding}"} if encoding else {}
    try:
        text: bytes = convert_to_utf8(headers, document.lstrip(), {})
    except ValueError as error:
        raise UnclearInputError(f"its encoding cannot be read ({error})") from None
    root = next((found for found in _COMMENT_OR_ELEMENT.finditer(text) if found[1]), None)
    if not root or root[1].lower() not in _FEED_ROOTS:
        raise UnclearInputError("it is HTML or XML, but not RSS or Atom; save its posts as CSV or JSON")
    if len(document) > MAX_LINE_BYTES:
        raise UnclearInputError(LINE_TOO_LONG)
    return text[root.start() :]


def _key(entry: Any) -> str:
    return string(entry.get("id") or entry.get("link"))


def _status(entry: Any, feed: Any, is_keyed: bool) -> PlatformStatus:
    """Makes an item's status. Some feeds give all their items one link, which then identifies none."""
    title, outlet = _text(entry.get("title_detail")), _text(feed.get("title_detail"))
    summary = _text(entry.get("summary_detail")) or _text(next(iter(entry.get("content", ())), None))
    text = string(titled(title, summary)[:MAX_TEXT_CHARACTERS])
    post_id = (is_keyed and _key(entry)) or fingerprint(text, 0, _key(entry))
    if len(post_id) > MAX_NAME_CHARACTERS:
        post_id = fingerprint(post_id, 0, "")
    # An address means the same in every feed, but a bare number does not.
    identity = "rss:" + fingerprint(post_id, 0, "" if ":" in post_id else string(feed.get("link", outlet)))
    author = entry.get("author") or entry.get("source", {}).get("title") or outlet
    category = next((tag.get("term") for tag in entry.get("tags", ())), None)
    record = {"title": title, "summary": summary, "feed": outlet, "category": category}
    published, updated = _time(entry, "published"), _time(entry, "updated")
    fields = text, published or updated, post_id, string(author)[:MAX_NAME_CHARACTERS], record
    references = entry.get("link"), None, None, None, None
    return PlatformStatus(*fields, identity, str(updated or published or 0), references=references)


def _text(detail: Any) -> str:
    if not detail:
        return ""
    text: str = detail.get("value", "")
    return without_tags(text) if "html" in detail.get("type", "") else text.strip()


def _time(entry: Any, name: str) -> datetime | str | None:
    """Gives a time as feedparser reads it or, where that would assume UTC or fails, as it is written."""
    if name not in entry.keys():  # noqa: SIM118  # feedparser's own `in` takes `published` for `updated`.
        return None
    written: str = entry[name]
    with suppress(ValueError):
        return datetime.fromisoformat(written)
    with suppress(TypeError, ValueError):
        year, month, day, hour, minute, second, *_ = entry.get(f"{name}_parsed")
        if re.search(r"(?:[A-Za-z]|[+-]\d\d:?\d\d)\)?$", written):
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC)
    return written
