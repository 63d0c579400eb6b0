"""Takes withdrawn posts out of the messages that were kept before their notices came."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from rosewire_gateway.store.documents import spell_terms
from rosewire_gateway.store.words import drop_shown, shown_words, strike_off
from rosewire_shared.messages.notices import Notices, marks_on, wording_mark
from rosewire_shared.messages.quotations import quoted_texts, scrub
from rosewire_shared.messages.rows import TOKEN
from rosewire_shared.v1.event_pb2 import Development, Event, EventPosts

Quoting = Event | EventPosts | Development


class Withdrawal:
    """Indexes messages by the marks on their posts, so that a notice touches only those that it concerns.

    The messages stay with the caller. `read` gives the one at a place, or None if it has gone, and `write` replaces it.
    """

    def __init__(self, read: Callable[[int], Quoting | None], write: Callable[[int, Quoting], None]) -> None:
        self._read, self._write = read, write
        self._marks, self._places = np.zeros(0, np.uint64), np.zeros(0, np.int64)
        self._versions: defaultdict[str, list[int]] = defaultdict(list)
        self._deliveries: defaultdict[str, list[int]] = defaultdict(list)
        self._merges: defaultdict[str, list[str]] = defaultdict(list)  # In both directions.

    def index(self, places: Iterable[int]) -> None:
        marks, owners = [self._marks], [self._places]
        for place, message in self._messages(places):
            own = {mark for post in _posts_in(message) for mark in marks_on(message.stream, *post)}
            marks.append(np.fromiter(own, np.uint64, len(own)))
            owners.append(np.full(len(own), place))
            if isinstance(message, EventPosts):
                self._deliveries[message.event_id].append(place)
            elif isinstance(message, Event):
                self._versions[message.id].append(place)
                if message.merged_into:
                    self._merges[message.id].append(message.merged_into)
                    self._merges[message.merged_into].append(message.id)
        self._marks, self._places = np.concatenate(marks), np.concatenate(owners)

    def apply(self, notices: Notices) -> set[tuple[str, int]]:
        """Scrubs the indexed messages, and gives the stream and the wording's mark of each post that goes.

        A post that one message loses may be reposted in another, so this goes in rounds.
        """
        wordings: set[tuple[str, int]] = set()
        lost_texts: defaultdict[str, set[str]] = defaultdict(set)
        while len(known := notices.known(self._marks)):
            is_hit = np.isin(self._marks, known)
            for place, message in self._messages(np.unique(self._places[is_hit]).tolist()):
                before = {text for _, text, _ in _posts_in(message)}
                if scrub(message, notices):
                    self._write(place, message)
                    event_id = message.id if isinstance(message, Event) else message.event_id
                    lost = before - {text for _, text, _ in _posts_in(message)}
                    lost_texts[event_id] |= lost
                    wordings |= {(message.stream, wording_mark(message.stream, text)) for text in lost}
            self._marks, self._places = self._marks[~is_hit], self._places[~is_hit]
        while lost_texts:
            family = self._merged_with(next(iter(lost_texts)))
            self._drop_lost_words(family, {text for each in family for text in lost_texts.pop(each, ())})
        # A report that passes on another post is lost without that post's wording being withdrawn.
        return {each for each in wordings if len(notices.known(np.array(each[1:], np.uint64)))}

    def _merged_with(self, event_id: str) -> list[str]:
        family = [event_id]
        for member in family:
            family += [each for each in self._merges.get(member, ()) if each not in family]
        return family

    def _drop_lost_words(self, family: list[str], lost_texts: set[str]) -> None:
        """Takes off some events the words that only the lost texts had."""
        places = (place for each in family for place in self._versions[each])
        versions = {place: each for place, each in self._messages(places) if isinstance(each, Event)}
        words = shown_words(list(versions.values()))
        strike_off(unaffected := dict(words), [(0, text, "") for text in lost_texts])
        words = {word: term for word, term in words.items() if word not in unaffected}
        for _, delivery in self._messages(place for each in family for place in self._deliveries[each]):
            assert isinstance(delivery, EventPosts)
            terms = spell_terms(np.frombuffer(delivery.posts.tokens, TOKEN)["term"])
            strike_off(words, [(0, "\n".join(delivery.posts.texts), terms)])
            if not words:
                return
        for place, version in versions.items():
            drop_shown(version, words)
            self._write(place, version)

    def _messages(self, places: Iterable[int]) -> Iterator[tuple[int, Quoting]]:
        return ((place, message) for place in places if (message := self._read(place)) is not None)


def _posts_in(message: Quoting) -> list[tuple[str, str, str]]:
    """Gives the id, text and author of each post in a message that has not been withdrawn."""
    posts = quoted_texts(message)
    for columns in (message.posts, message.inherited) if isinstance(message, EventPosts) else ():
        posts += (post for post in zip(columns.ids, columns.texts, columns.authors, strict=True) if post[1])
    return posts
