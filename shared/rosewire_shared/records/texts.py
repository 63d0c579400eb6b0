"""Puts a post's text together from its parts.

>>> joined("Bridge shut", None, "bridge shut", "Police close the bridge")
'Bridge shut\\nPolice close the bridge'
"""

from typing import Any

_REMOVED = frozenset(["[removed]", "[deleted]", "[deleted by user]", "[ Removed by Reddit ]"])


def joined(*parts: Any) -> str:
    """Gives each part a line of its own. A part that is no text, or that the earlier ones hold, is left out."""
    text = ""
    for part in parts:
        if isinstance(part, str) and (part := part.strip()):
            if not text:
                text = part
            elif len(part) > len(text) or part.casefold() not in text.casefold():
                text = f"{text}\n{part}"
    return text


def titled(title: str, body: str) -> str:
    """Puts a title above its body, unless the body opens with it."""
    return body if body.startswith(title.strip().rstrip(".…")) and body.strip() else joined(title, body)


def without_removed(values: list[str]) -> list[str]:
    """Blanks what Reddit writes in place of a text or an author that is gone."""
    return ["" if value in _REMOVED else value for value in values]
