"""Keeps only the latest edit of each post, in input that is read whole."""

from collections.abc import Iterable
from typing import NamedTuple

from rosewire_shared.messages.feed import Feed
from rosewire_shared.messages.references import pack, unpack
from rosewire_shared.records.columns import take
from rosewire_shared.records.read_batch import ReadBatch
from rosewire_shared.v1.aliases_pb2 import Alias


class _Latest(NamedTuple):
    edition: str
    id: str
    text_hash: int


class LatestEditions:
    """Remembers the latest version of each edited post. Few posts are edited, so all fit in memory."""

    def __init__(self) -> None:
        self._latest: dict[tuple[str, str], _Latest] = {}
        self._later_ids: dict[tuple[str, str], str] = {}  # By stream and the id of a replaced version.

    def note(self, batch: ReadBatch) -> None:
        feed = batch.feed
        self._note_ids(feed.aliases if batch.editions else ())
        for index, edition in batch.editions.items():
            key = feed.streams[index], feed.identities[index]
            if key not in self._latest or edition >= self._latest[key].edition:
                self._latest[key] = _Latest(edition, feed.ids[index], hash(feed.texts[index]))

    def latest_of(self, feed: Feed) -> Feed:
        """Returns the feed without the versions that were replaced."""
        replaced = self._replacements(feed) if self._latest else None
        return (
            take(feed, [index for index in range(len(feed)) if index not in replaced]) if replaced else feed
        )

    def replaced(self, feeds: Iterable[Feed]) -> tuple[int, list[Alias]]:
        """Returns how many posts are replaced, and an alias from each one's id to that of its replacement."""
        count, aliases = 0, []
        for feed in feeds if self._latest else ():
            for index, latest_id in self._replacements(feed).items():
                count += 1
                if feed.ids[index] != latest_id:
                    aliases.append(Alias(stream=feed.streams[index], name=feed.ids[index], meaning=latest_id))
        self._note_ids(aliases)
        return count, aliases

    def redirect(self, feed: Feed) -> None:
        """Makes a post that refers to a replaced version refer to the latest. Call `replaced` first."""
        for index, packed in enumerate(feed.references) if self._later_ids else ():
            url, *parents, links = unpack(packed)
            if any(parents):
                stream = feed.streams[index]
                reply_to, quote_of, repost_of = (self._latest_id(stream, each) for each in parents)
                feed.references[index] = pack(url, reply_to, quote_of, repost_of, " ".join(links))

    def _note_ids(self, aliases: Iterable[Alias]) -> None:
        self._later_ids |= {(each.stream, each.name): each.meaning for each in aliases if not each.is_account}

    def _latest_id(self, stream: str, post_id: str) -> str:
        """A version that the input lacks leads to one that it has, and that to the latest."""
        later_id = self._later_ids.get((stream, post_id), post_id)
        return self._later_ids.get((stream, later_id), later_id)

    def _replacements(self, feed: Feed) -> dict[int, str]:
        """Maps the index of each replaced post to the id of its latest version."""
        versions = map(self._latest.get, zip(feed.streams, feed.identities, strict=True))
        return {
            index: latest.id
            for index, latest in enumerate(versions)
            if latest and (latest.id, latest.text_hash) != (feed.ids[index], hash(feed.texts[index]))
        }
