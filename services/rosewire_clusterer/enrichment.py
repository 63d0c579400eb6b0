"""The one step that works out what an event is about: its category, keywords, title, names, languages and place."""

from collections.abc import Iterable
from typing import NamedTuple, cast

import numpy as np

from rosewire_clusterer.category import chances_of, meaning_of
from rosewire_clusterer.clusters import EmbeddedTrees
from rosewire_clusterer.description import describe, describe_without
from rosewire_clusterer.gist import Gist
from rosewire_clusterer.headline import headline_post
from rosewire_clusterer.names import names_in
from rosewire_clusterer.newsworthiness import Judge
from rosewire_clusterer.singles import Single, quotable, quote, records_of, restored_singles, singles_state
from rosewire_clusterer.sketch import Sketch
from rosewire_clusterer.story_tuning import GROWTH_TO_REGROUP
from rosewire_clusterer.subject import scaled, subject_of
from rosewire_clusterer.tuning import GROWTH_TO_ENRICH, JUDGED_POSTS, LANGUAGE_SHARE, NEWS_VALUES
from rosewire_clusterer.typical import typical_posts
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.knowledge.vectors import DIMENSIONS
from rosewire_shared.messages.categories import CATEGORIES, CATEGORY_NUMBERS
from rosewire_shared.messages.quotations import drop_borrowed_words, title_for
from rosewire_shared.messages.trees import EMBEDDING_SIZE
from rosewire_shared.messages.word_rows import WORD
from rosewire_shared.places.choice import place_of
from rosewire_shared.places.gazetteer import COUNTRY, REGION
from rosewire_shared.runtime.snapshot import State, typed
from rosewire_shared.v1.event_pb2 import Event
from rosewire_shared.views.meaning import languages_among
from rosewire_shared.views.places import mentions_among

# However large an event is, it is enriched after this many posts, so that a match's title keeps up with its score.
_MOST_UNDESCRIBED = 2000


class Evidence(NamedTuple):
    """What is known of an event in one tick."""

    words: Array  # Its word distribution, heaviest first.
    leaves: Iterable[int]
    parts: list[EmbeddedTrees]  # The trees that this tick rebuilt.
    judge: Judge


def locate(event: Event, sketch: Sketch, knowledge: Knowledge) -> None:
    """Sets the place that the sketch's posts support, or none."""
    event.ClearField("place")
    # In sport, a country's name stands for its team.
    widest = REGION if event.category == Event.SPORT else COUNTRY
    if place := place_of(knowledge.gazetteer, mentions_among(sketch.tags), sketch.size, widest):
        event.place.CopyFrom(place)


def keep_names_in(event: Event, recent: list[Single], knowledge: Knowledge) -> None:
    """After a delete notice: finds the names afresh, unless the standing posts still bear them all out."""
    standing = "\n".join(post.text for post in recent)
    if not all(name in standing for name in event.names):
        event.names[:] = names_in(recent, knowledge.gazetteer)


class Enrichment:
    """Writes into one event's message, and remembers what that needs from one time to the next."""

    def __init__(self) -> None:
        self.typical: list[Single] = []
        self.worth = 0.0  # The event's score for each of its posts.
        self.size = 0  # The event's posts, but for followers, which do not say what it is about.
        # That number at the last `apply`, and at the last `sketch`.
        self._described_size = self._sketched_size = 0
        self._substance = 0.0
        self._meaning = np.zeros(DIMENSIONS, np.float32)
        self._subject = b""
        self._spellings: dict[int, str] = {}
        self._gist = Gist()

    @property
    def is_due(self) -> bool:
        growth = self.size - self._described_size
        return self.size >= (1 + GROWTH_TO_ENRICH) * self._described_size or growth >= _MOST_UNDESCRIBED

    def apply(self, event: Event, evidence: Evidence, recent: list[Single]) -> None:
        if sample := (recent or self.typical)[-JUDGED_POSTS:]:
            self._assess(event, evidence, sample)
        posts, self._described_size = quotable(self.typical + recent), self.size
        self._gist.follow(evidence.words, self.size)
        is_new = self._choose_typical(event, evidence.words, posts)
        describe(event, evidence.words, evidence.leaves, evidence.parts, posts, self._spellings, self.typical)
        if is_new:
            self._entitle(event)

    def correct_title(self, event: Event, recent: list[Single]) -> None:
        """Chooses the title again, after another event of the story has changed this one's figures."""
        posts = quotable(self.typical + recent)
        if posts and (first := self._headline_post(event, posts)) not in self.typical[:1]:
            self._quote(event, [first, *(post for post in self.typical[1:] if post != first)])
            drop_borrowed_words(event)
            self._entitle(event)

    def _assess(self, event: Event, evidence: Evidence, sample: list[Single]) -> None:
        """Sets the category, the worth and the subject. Each sample speaks for the posts since the last."""
        new_share, knowledge = 1 - self._described_size / self.size, evidence.judge.knowledge
        tokens = records_of(sample)[1]
        self._substance += new_share * (evidence.judge.substance_of(evidence.words, sample) - self._substance)
        self._meaning += new_share * (meaning_of(tokens, knowledge.vectors) - self._meaning)
        self._subject = subject_of(tokens, len(sample), self._subject, new_share)
        chances = chances_of(self._meaning, knowledge.category)
        category = cast("Event.Category", CATEGORY_NUMBERS[CATEGORIES[chances.argmax()]])
        if (category == Event.SPORT) != (event.category == Event.SPORT):
            self._sketched_size = 0  # Its place is chosen by another rule now.
        event.category = category
        self.worth = self._substance * float(chances.dot(NEWS_VALUES))

    @property
    def is_due_for_story(self) -> bool:
        return self.size >= (1 + GROWTH_TO_REGROUP) * self._sketched_size

    def sketch(
        self,
        event: Event,
        tags: dict[str, bytes],
        recent: list[Single],
        span_ms: tuple[int, int],
        knowledge: Knowledge,
    ) -> Sketch:
        """Sets the names and the languages, and gives what the event's story is found by."""
        event.names[:] = names_in(recent, knowledge.gazetteer)
        event.languages[:] = languages_among(tags, LANGUAGE_SHARE)
        size = self._sketched_size = self.size
        embedding = np.zeros(EMBEDDING_SIZE, np.float32)
        embedding[: len(event.embedding)] = event.embedding  # Those of version 1 are shorter.
        categories = chances_of(self._meaning, knowledge.category)
        return Sketch(size, scaled(self._subject, size), tags, size * embedding, size * categories, *span_ms)

    def withdraw(self, event: Event, words: Array, recent: list[Single], texts: list[str]) -> None:
        """Takes out what came from posts that have just been withdrawn, which had these texts."""
        posts = quotable(self.typical + recent)
        describe_without(event, words, posts, self._spellings, texts)
        is_whole = self.typical and all(post.text for post in self.typical)
        if not is_whole and self._choose_typical(event, words, posts):
            drop_borrowed_words(event)
            self._entitle(event)

    def _choose_typical(self, event: Event, words: Array, posts: list[Single]) -> bool:
        """Chooses the posts to quote, and says whether the title must be made afresh."""
        before = self.typical[:1] if event.posts else []
        self._quote(event, typical_posts(words, posts, self._headline_post(event, posts)) if posts else [])
        return not (before and event.title) or self.typical[:1] != before

    def _headline_post(self, event: Event, posts: list[Single]) -> Single:
        # After a merge, the first typical post may be that of the other event, and not the title's.
        is_titled = self.typical and event.posts and event.posts[0].id == self.typical[0].id
        return headline_post(event, self._gist.words, posts, self.typical[0] if is_titled else None)

    def _quote(self, event: Event, typical: list[Single]) -> None:
        self.typical = typical
        del event.posts[:]
        for post in self.typical:
            quote(post, event.stream, event.posts.add())

    def _entitle(self, event: Event) -> None:
        event.title = title_for(event, self.typical[0].text if self.typical else "")

    def absorb(self, other: "Enrichment") -> None:
        """Takes over from an event that has merged into this one, which is then due again."""
        self._spellings = other._spellings | self._spellings
        self.typical, self.size = self.typical + other.typical, self.size + other.size
        self._described_size = self._sketched_size = 0

    def state(self) -> State:
        return {
            "typical": singles_state(self.typical),
            "terms": np.array(list(self._spellings), np.uint64),
            "spellings": list(self._spellings.values()),
            "size": self.size,
            "described_size": self._described_size,
            "sketched_size": self._sketched_size,
            "subject": np.frombuffer(self._subject, WORD),
            "substance": self._substance,
            "meaning": self._meaning,
            "worth": self.worth,
            "gist": self._gist.state(),
        }

    def restore(self, state: State, stream: str) -> None:
        self.typical = restored_singles(state["typical"], stream)
        self.size, self.worth = state["size"], state["worth"]
        self._described_size, self._sketched_size = state["described_size"], state["sketched_size"]
        if state["gist"]:  # Version 1 had none.
            self._gist.restore(state["gist"])
        self._subject = typed(state["subject"], WORD).tobytes()
        self._substance, self._meaning = state["substance"], typed(state["meaning"], np.float32)
        self._spellings = dict(
            zip(typed(state["terms"], np.uint64).tolist(), state["spellings"], strict=True)
        )
