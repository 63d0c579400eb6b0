"""The HTML that a notebook shows for a result, a story or an event. What strangers wrote stays text in it."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

# A notebook stores each output, so the report in it has less room than report.html.
REPORT_BYTES = 2_000_000
_REPORT_HEIGHT_PX = 720
# Notebooks typeset whatever lies between dollars or after a backslash, unless an element cuts it up.
_OPENS_MATHS = re.compile(r"[$\\]")
_NO_MATHS = "tex2jax_ignore mathjax_ignore"
# Without it, a link within the report would lead to the notebook's own address.
_OWN_BASE = '<head><base href="about:srcdoc">'


def brief_html(markdown: str) -> str:
    renderer = MarkdownIt("commonmark", {"html": False})
    renderer.add_render_rule("text", _render_text)
    return f'<div class="{_NO_MATHS}">{renderer.render(markdown)}</div>'


def report_html(summary: str, report: str) -> str:
    """Puts the report in a frame that has an origin of its own, and so cannot reach the notebook or its kernel."""
    # Its data is full of double quotes, which single ones around it leave short.
    document = escape(report.replace("<head>", _OWN_BASE, 1), quote=False).replace("'", "&#39;")
    return (
        f'<div class="{_NO_MATHS}"><p>{_as_text(summary)}</p>'
        '<iframe title="Rosewire report" '
        'sandbox="allow-scripts allow-forms allow-popups allow-popups-to-escape-sandbox" '
        f"style=\"width: 100%; height: {_REPORT_HEIGHT_PX}px; border: 0\" srcdoc='{document}'></iframe></div>"
    )


def _render_text(_: Any, tokens: Sequence[Token], place: int, *__: Any) -> str:
    return _as_text(tokens[place].content)


def _as_text(text: str) -> str:
    return _OPENS_MATHS.sub(r"<span>\g<0></span>", escape(text))
