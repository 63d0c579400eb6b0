"""One shard's topic model of one stream, in bounded memory."""

from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from rosewire_lda import gate
from rosewire_lda.background import (
    TOTALS,
    WORD_STATE,
    Background,
    hours_per_post,
    posts_per_second,
    worth_keeping,
)
from rosewire_lda.event_share import EventShare
from rosewire_lda.gibbs import sample_topics
from rosewire_lda.post_places import places_in
from rosewire_lda.seeding import NO_SLOT, seed_topics
from rosewire_lda.topic_table import POSTING, TABLE_TOTALS, TOPIC, TopicTable, close_topics, renumber_words
from rosewire_lda.tuning import (
    EXPIRIES_PER_HORIZON,
    POSTINGS,
    ROW_WORDS,
    WAITING_PER_TOPIC_SLOT,
    WORDS_PER_TOPIC_SLOT,
    LdaTuning,
)
from rosewire_lda.waiting_room import WaitingRoom
from rosewire_lda.weighting import weigh_posts
from rosewire_shared.durations import HOUR_MS
from rosewire_shared.kernels.compiled import Array, aligned_zeros, kernel
from rosewire_shared.kernels.key_table import new_table, table_of
from rosewire_shared.messages.posts import Posts
from rosewire_shared.messages.rows import CERTAIN, CHATTER, FLOOD, PROMOTION, REPORT
from rosewire_shared.messages.word_rows import WordRows
from rosewire_shared.places.gazetteer import Gazetteer
from rosewire_shared.runtime.snapshot import SnapshotError, State, typed

_SHARD_ID_BITS = 48


class Passed(NamedTuple):
    """Topics past the gate, the weight that their words have gained, and their posts not sent before."""

    topic_ids: Array
    words: WordRows
    posts: Posts
    mixtures: Array


class TopicModel:
    def __init__(
        self, shard: int, max_topics: int, horizon_ms: int, tuning: LdaTuning, gazetteer: Gazetteer
    ) -> None:
        self._tuning, self._horizon_ms, self._gazetteer = tuning, horizon_ms, gazetteer
        max_words = WORDS_PER_TOPIC_SLOT * max_topics
        # The most that one call of `learn` may bring, so that pruning beforehand always makes room.
        self.most_posts, self.most_tokens = min(max_topics // 4, 4096), max_words // 4
        # Zeroed memory costs nothing until it is written.
        self._background = Background(
            new_table(1), aligned_zeros((max_words,), WORD_STATE), np.zeros(1, TOTALS)
        )
        self._table = TopicTable(
            topics=np.zeros(max_topics, TOPIC),
            words=aligned_zeros((max_topics, ROW_WORDS), np.int32),
            weights=aligned_zeros((max_topics, ROW_WORDS), np.float32),
            sent=aligned_zeros((max_topics, ROW_WORDS), np.float32),
            postings=aligned_zeros((max_words, POSTINGS), POSTING),
            free_slots=np.zeros(max_topics, np.int32),
            touched_slots=np.zeros(max_topics, np.int32),
            marks=np.zeros(max_words, np.uint8),
            totals=np.zeros(1, TABLE_TOTALS),
        )
        self._table.totals["next_id"] = (shard << _SHARD_ID_BITS) + 1
        self._votes = np.zeros(max_topics, np.float32)
        self.waiting = WaitingRoom(WAITING_PER_TOPIC_SLOT * max_topics)
        self._expired_ms = 0
        self._event_share = EventShare()
        self._strictest_gate = 0.0

    @property
    def event_share(self) -> float:
        return self._event_share.value(posts_per_second(self._background), self._tuning)

    @property
    def hours_per_post(self) -> float:
        return hours_per_post(self._background)

    def learn(self, posts: Posts, times_ms: Array) -> Passed:
        """Take in posts, given in time order with their times brought within the tick."""
        self._expire(int(times_ms[0]))
        self._make_room(len(posts), len(posts.tokens))
        table, background, tuning = self._table, self._background, self._tuning
        vectors, risen, salience = weigh_posts(
            background, posts.rows, posts.offsets, posts.tokens, times_ms, tuning
        )
        places = places_in(self._gazetteer, posts)
        candidates = seed_topics(table, vectors, places, times_ms, self._votes, tuning)
        homes, mixtures = sample_topics(
            table, background, vectors, candidates, posts.rows["key"].copy(), tuning
        )

        if len(housed := np.flatnonzero(homes != NO_SLOT)):
            waiting = self.waiting
            waiting.admit(posts.take(housed), mixtures.take(housed))
            is_counted = posts.rows["flags"] & FLOOD == 0
            manners = posts.rows["manner"] / CERTAIN
            reports = manners[:, REPORT] * is_counted
            topical = (1 - manners[:, PROMOTION] - manners[:, CHATTER]) * is_counted
            first_number = waiting.next_number - len(housed)
            gate.enrol_posts(
                table, homes[housed], times_ms[housed], topical[housed], first_number, waiting.earlier
            )
            counted = housed[is_counted[housed]]
            sizes = table.topics["size"][homes[counted]]
            self._event_share.count(salience[counted], reports[counted], sizes, int(times_ms[-1]), tuning)
        gate.touch_topics_of(table, risen)
        return self._pass_topics()

    def _pass_topics(self) -> Passed:
        table, waiting = self._table, self.waiting
        least_share = self._tuning.gate_share * (1 - self.event_share)
        self._strictest_gate = max(self._strictest_gate, least_share)
        if least_share < self._strictest_gate - 0.15 or least_share == 0 < self._strictest_gate:
            gate.touch_all(table)
            self._strictest_gate = least_share
        tuning = self._tuning.at_rate(posts_per_second(self._background))
        slots = gate.pass_topics(table, self._background, least_share, tuning)
        words = WordRows(*gate.take_new_words(table, self._background, slots, self._tuning))
        posts, mixtures = waiting.fetch(
            gate.take_waiting(table, slots, waiting.earlier, waiting.oldest_number)
        )
        return Passed(table.topics["id"][slots], words, posts, mixtures)

    def _live_topics(self) -> Array:
        return self._table.topics[: self._table.totals["slots_used"][0]]

    def _expire(self, now_ms: int) -> None:
        if now_ms - self._expired_ms < self._horizon_ms // EXPIRIES_PER_HORIZON:
            return
        self._expired_ms = now_ms
        topics = self._live_topics()
        chatter_ms = min(self._horizon_ms, int(self._tuning.chatter_hours * HOUR_MS))
        lives_ms = np.where(topics["passed"], self._horizon_ms, chatter_ms)
        close_topics(
            self._table, np.flatnonzero((topics["id"] != 0) & (now_ms - topics["last_ms"] > lives_ms))
        )
        self.waiting.forget_before(now_ms - self._horizon_ms)

    def _make_room(self, posts: int, tokens: int) -> None:
        table, background = self._table, self._background
        topics = self._live_topics()
        if len(topics) - table.totals["free"][0] + posts > len(table.topics):
            live = np.flatnonzero(topics["id"])
            quiet_ms = background.totals["now_ms"][0] - topics["last_ms"][live] + 1
            worth = topics["size"][live] * (1 + 3 * topics["passed"][live]) / quiet_ms
            close_topics(table, live[_least(worth, len(table.topics) // 4)])
        if (used := background.totals["words"][0]) + tokens > len(background.words):
            kept = _least(-worth_keeping(background), len(background.words) // 2)
            new_slots = np.full(used, -1, np.int32)
            new_slots[kept] = np.arange(len(kept))
            renumber_words(table, new_slots)
            for rows in (background.words, table.postings):
                _keep_rows(rows[:used].view(np.uint64).reshape(used, -1), kept)
            background.totals["words"] = len(kept)
            self._index_words(len(background.words))
        # A hash table is written all over, so at full size it would cost the smallest stream many megabytes.
        if 2 * (needed := int(background.totals["words"][0]) + tokens) > len(self._background.table):
            self._index_words(needed)

    def _index_words(self, capacity: int) -> None:
        words = self._background.words[: self._background.totals["words"][0]]
        self._background = self._background._replace(table=table_of(words["term"], capacity))

    def state(self) -> State:
        table, topics, words = self._table, self._live_topics(), self._background.totals["words"][0]
        in_rows, passed = _in_rows(topics)
        postings = table.postings[:words]
        posted = postings["strength"] > 0
        return {
            "vocabulary": self._background.words[:words],
            "vocabulary_totals": self._background.totals,
            "posting_counts": posted.sum(axis=1, dtype=np.uint8),
            "postings": postings.view(np.uint64)[posted].view(POSTING),
            "topics": topics,
            "topic_totals": table.totals,
            "words": table.words[: len(topics)][in_rows],
            "weights": table.weights[: len(topics)][in_rows],
            "sent": table.sent[: len(topics)][passed],
            "free_slots": table.free_slots[: table.totals["free"][0]],
            "waiting": self.waiting.state(),
            "expired_ms": self._expired_ms,
            "event_share": asdict(self._event_share),
            "strictest_gate": self._strictest_gate,
        }

    def restore(self, state: State) -> None:
        table, topics = self._table, typed(state["topics"], TOPIC)
        words = len(state["vocabulary"])
        if (needed := max(len(topics), -(-words // WORDS_PER_TOPIC_SLOT))) > len(table.topics):
            raise SnapshotError(
                f"the stored topics and words need a detection.max_topics of {needed:,} or more, and it is now "
                f"{len(table.topics):,}; raise it, or take a new kafka.prefix"
            )
        self._background.words[:words] = typed(state["vocabulary"], WORD_STATE)
        posted = np.arange(POSTINGS) < state["posting_counts"][:, None]
        table.postings[:words].view(np.uint64)[posted] = typed(state["postings"], POSTING).view(np.uint64)
        self._background.totals[:] = typed(state["vocabulary_totals"], TOTALS)
        self._index_words(words)
        table.topics[: len(topics)], table.totals[:] = topics, typed(state["topic_totals"], TABLE_TOTALS)
        in_rows, passed = _in_rows(topics)
        table.words[: len(topics)][in_rows] = state["words"]
        table.weights[: len(topics)][in_rows] = state["weights"]
        table.sent[: len(topics)][passed] = state["sent"]
        table.free_slots[: len(state["free_slots"])] = state["free_slots"]
        self.waiting.restore(state["waiting"])
        self._expired_ms = state["expired_ms"]
        self._event_share, self._strictest_gate = EventShare(**state["event_share"]), state["strictest_gate"]


@kernel
def _keep_rows(rows: Array, kept: Array) -> None:
    """Move these rows, which are in rising order, to the front, and zero the rest."""
    for place in range(len(kept)):
        for column in range(rows.shape[1]):
            rows[place, column] = rows[kept[place], column]
    rows[len(kept) :] = 0


def _least(values: Array, count: int) -> Array:
    """The positions of so many least values, in order of position. Of equal ones, the first are taken."""
    bound = np.partition(values, count - 1)[count - 1]
    chosen = values < bound
    chosen[np.flatnonzero(values == bound)[: count - np.count_nonzero(chosen)]] = True
    return np.flatnonzero(chosen)


def _in_rows(topics: Array) -> tuple[Array, Array]:
    """Masks of the places in use: in all rows, and in the rows of passed topics."""
    in_rows = np.arange(ROW_WORDS) < topics["length"][:, None]
    return in_rows, in_rows & (topics["passed"][:, None] != 0)
