"""Chooses posts by the languages that their authors tagged them with."""

from collections.abc import Iterable


class Languages:
    """Takes tags such as en or pt-BR, or lists of them with commas. None at all means every language."""

    def __init__(self, tags: Iterable[str]) -> None:
        listed = tags if isinstance(tags, str) else ",".join(tags)
        self._prefixes = tuple(f"{tag}-" for tag in listed.lower().replace(",", " ").split())

    def include(self, tags: object) -> bool:
        """Says whether a post with this list of tags is wanted. `en` includes `en-GB`."""
        if not self._prefixes:
            return True
        return isinstance(tags, list) and any(f"{tag}-".lower().startswith(self._prefixes) for tag in tags)
