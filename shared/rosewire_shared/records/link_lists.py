"""Finds the addresses in a cell or a JSON value that lists a post's links.

>>> links_in("https://a.example/1,2|https://b.example")
['https://a.example/1,2', 'https://b.example']
>>> links_in([{"url": "https://t.co/x", "expanded_url": "https://a.example"}])
['https://a.example']
"""

import re
from contextlib import suppress
from typing import Any

from rosewire_shared.records.json_text import decode_json
from rosewire_shared.records.options import BadRecordError
from rosewire_shared.records.values import string

# Where an object stands for a link. The most expanded comes first.
_INNER_NAMES = ("unwound_url", "expanded_url", "long_url", "url", "uri")
_SEPARATOR = re.compile(r"[\s|;,](?=https?://)")
# Python writes a list with either kind of quotes.
_QUOTED = re.compile(r"""['"](?<=(.))(https?://(?:(?!\1)\S)*)""")
_EXPANDED = re.compile(r"""'expanded_url': (['"])((?:(?!\1)\S)*)""")


def links_in(value: Any) -> list[str]:
    """Gives the links as they are written, for the caller to check."""
    if isinstance(value, str):
        return _written_links(string(value).strip()) if "http" in value else []
    if isinstance(value, dict):  # A tweet's entities.
        value = value.get("urls")
    if hasattr(value, "tolist"):  # pandas reads Parquet's lists as arrays.
        value = value.tolist()
    return list(map(_link, value)) if isinstance(value, list | tuple) else []


def _link(value: Any) -> str:
    if isinstance(value, dict):
        value = next((value[name] for name in _INNER_NAMES if value.get(name)), None)
    return string(value).strip() if isinstance(value, str) else ""


def _written_links(text: str) -> list[str]:
    if text.startswith(("[", "{", "(")):
        if "'" not in text[:3]:
            with suppress(BadRecordError):
                return links_in(decode_json(text.encode()))
        if quoted := _EXPANDED.findall(text) or _QUOTED.findall(text):
            return [link for _, link in quoted]
        text = text[1:-1]
    return [link.strip(" \t\r\n|;,") for link in _SEPARATOR.split(text)]
