"""The page as one HTML document, whose policy lets nothing run or load but its own script and style."""

import base64
import hashlib
import re
from collections.abc import Iterable
from importlib.resources import files
from string import Template
from typing import NamedTuple

import msgspec

_FOLDER = files("rosewire_gateway.page")
_STYLES = ("base", "header", "health", "overview", "plots", "map", "event", "posts", "print")
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w-]+)\.js";\n', re.MULTILINE)
_ENCODER = msgspec.json.Encoder()
_EXPORT = re.compile(r"^export ((?:async )?(?:function\*?|class|const) (\w+))", re.MULTILINE)


class Document(NamedTuple):
    html: bytes
    policy: str


def embeddable(value: object) -> bytes:
    """Encodes a value as JSON without a `<`, so that no text in it can end the element that holds it."""
    return _escaped(_ENCODER.encode(value))


def embeddable_lines(values: Iterable[object]) -> bytes:
    return _escaped(_ENCODER.encode_lines(values))


def _escaped(encoded: bytes) -> bytes:
    return encoded.replace(b"<", rb"\u003c")


def render(report: object = None) -> Document:
    """Builds the page with a report's data inside, or else as the dashboard, which fetches its own."""
    modules: dict[str, str] = {}
    _gather("main", modules)
    script = "\n".join(["const modules = {};", *modules.values()])
    style = "\n".join(_read(f"styles/{name}.css") for name in _STYLES)
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    if report is None:
        policy += "; connect-src 'self'"
    before, after = (
        Template(part).substitute(policy=policy, style=style, script=script).encode()
        for part in _read("index.html").split("$report")
    )
    return Document(b"".join([before, embeddable(report), after]), policy)


def _gather(name: str, modules: dict[str, str]) -> None:
    """Adds a module to `modules`, after those that it imports, as a page opened from disk may import no files.

    Each becomes a block, which keeps its names to itself. No imports may form a cycle.
    """
    if name not in modules:
        source = _read(f"scripts/{name}.js")
        for _, imported in _IMPORT.findall(source):
            _gather(imported, modules)
        exported = ", ".join(each for _, each in _EXPORT.findall(source))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];\n', source))
        modules[name] = f'{{\n{body}modules["{name}"] = {{ {exported} }};\n}}'


def _read(name: str) -> str:
    return _FOLDER.joinpath(name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
