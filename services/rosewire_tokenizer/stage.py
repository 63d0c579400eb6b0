"""The tokenizer stage."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from rosewire_shared.durations import MINUTE_MS, milliseconds
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.knowledge.files import load_knowledge
from rosewire_shared.messages.feed import EARLIEST_TIME_MS, FeedBatch
from rosewire_shared.messages.notices import Notices, key_of, mark_of, wording_notices
from rosewire_shared.messages.posts import Posts, optional_column, text_column
from rosewire_shared.messages.rows import ANSWERING, FLOOD, ROW, UNTIMED
from rosewire_shared.messages.terms import Terms
from rosewire_shared.runtime.snapshot import check_profile, profile_of
from rosewire_shared.runtime.stage import Aftermath, Channel, Output, StatefulStage
from rosewire_shared.runtime.stream_clock import tick_end_of
from rosewire_shared.settings.detection import DEFAULT_STREAM, DetectionSettings
from rosewire_shared.text.analyser import Analyser
from rosewire_shared.text.characters import hash_texts
from rosewire_shared.v1.feeds_pb2 import Deletion
from rosewire_tokenizer.muting import Muting
from rosewire_tokenizer.sharding import seen_by_shard, shards_of
from rosewire_tokenizer.stored import TOKENIZER_SNAPSHOT

# Clocks differ by this much in good faith; a post dated further ahead of its arrival counts as undated.
CLOCK_SKEW_MS = 5 * MINUTE_MS


def default_analyser(settings: DetectionSettings) -> Analyser:
    return Analyser(settings.dictionary, settings.stop_words, knowledge=load_knowledge(settings.knowledge))


def _notices_in(batch: FeedBatch) -> list[Deletion]:
    """The batch's delete notices, each with the name of its stream."""
    return [
        Deletion(
            id=notice.id, author=notice.author, wording=notice.wording, stream=notice.stream or DEFAULT_STREAM
        )
        for notice in batch.feed.deletions
    ]


class TokenizerStage(StatefulStage[FeedBatch]):
    """Every batch, even an empty one, gives each shard a message, since it also tells how far the log has come."""

    def __init__(self, settings: DetectionSettings, analyser: Analyser | None = None) -> None:
        self._settings, self._shards = settings, settings.shards
        self._analyser = analyser or default_analyser(settings)
        self._muting = Muting(settings.muted_authors, settings.muted_phrases)
        self._notices = Notices()

    def process(self, message: FeedBatch) -> Iterator[Output]:
        for notice in _notices_in(message):
            yield Output(Channel.DELETES, key_of(notice), notice)
        shards = self._tokenize(message)
        yield from self._withdraw(shards)
        for terms in shards:
            yield Output(Channel.TERMS, str(terms.shard), terms)

    def _withdraw(self, shards: list[Terms]) -> Iterator[Output]:
        """Keeps a post whose notice has come out of the messages, and passes on the mark of its wording."""
        marks_by_stream = shards[0].notices  # All shards share it.
        self._notices.add(mark for marks in marks_by_stream.values() for mark in marks)
        for stream in shards[0].streams if self._notices else ():
            parts = [terms.streams[stream] for terms in shards]
            while len(wordings := np.concatenate([part.withdraw(stream, self._notices) for part in parts])):
                marks_by_stream.setdefault(stream, []).extend(wordings.tolist())
                yield from wording_notices(stream, wordings)

    def _tokenize(self, batch: FeedBatch) -> list[Terms]:
        notices: dict[str, list[int]] = {}
        for notice in _notices_in(batch):
            notices.setdefault(notice.stream, []).append(mark_of(notice))
        shards = [Terms(batch.position, shard, {}, notices) for shard in range(self._shards)]
        for stream, posts in self._by_stream(batch):
            for terms, seen in zip(shards, self._by_shard(posts), strict=True):
                terms.streams[stream] = seen
        return shards

    def _by_stream(self, batch: FeedBatch) -> Iterator[tuple[str, Posts]]:
        if not batch.feed:
            return
        posts, names = self._analyse(batch), batch.feed.streams
        if posts.has_links:
            posts.rows["flags"][posts.parents() != 0] |= ANSWERING
        if names.count(names[0]) == len(names):
            yield names[0] or DEFAULT_STREAM, posts
            return
        members = defaultdict(list)
        for index, name in enumerate(names):
            members[name or DEFAULT_STREAM].append(index)
        for name, indices in members.items():
            yield name, posts.take(np.array(indices))

    def _analyse(self, batch: FeedBatch) -> Posts:
        ids, authors = batch.feed.ids, batch.feed.authors
        analysis = batch.analysis or self._analyser.analyse(batch.feed.texts)
        rows = np.zeros(len(ids), ROW)
        rows["key"] = hash_texts(ids) + np.uint64(3) * analysis.hashes
        if any(identities := batch.feed.identities):
            rows["key"] = np.where(text_column(identities) != "", hash_texts(identities), rows["key"])
        rows["sequence"] = np.fromiter(batch.sequences, np.int64, len(ids))
        rows["opening"], rows["language"] = analysis.openings, analysis.languages
        rows["tokens"], rows["manner"], tokens = analysis.token_counts, analysis.manners, analysis.tokens
        author_column = text_column(authors)
        if any(authors):
            rows["author"] = np.where(author_column != "", hash_texts(authors), 0)
        times_ms = np.fromiter(batch.feed.times_ms, np.int64, len(ids))
        is_dated = (times_ms >= EARLIEST_TIME_MS) & (times_ms <= batch.received_ms + CLOCK_SKEW_MS)
        rows["flags"] = ~is_dated * UNTIMED
        if self._muting:
            # With no words a post joins no topic, and as part of a flood it counts in no rate.
            is_muted = self._muting.covers(analysis.texts, authors)
            tokens = tokens[~is_muted.repeat(rows["tokens"])]
            rows["tokens"][is_muted] = 0
            rows["flags"][is_muted] |= FLOOD
        # A post dated a little ahead must not close ticks that are still filling.
        tick_ms = milliseconds(self._settings.tick)
        rows["tick_end_ms"] = tick_end_of(np.minimum(times_ms, batch.received_ms), tick_ms)
        texts, references = text_column(analysis.texts), optional_column(batch.feed.references)
        return Posts(text_column(ids), texts, author_column, times_ms, rows, tokens, references)

    def _by_shard(self, posts: Posts) -> list[Posts]:
        if self._shards == 1:
            return [posts]
        owners: Array = shards_of(posts.tokens, posts.offsets, self._shards)
        return [seen_by_shard(posts, owners == shard) for shard in range(self._shards)]

    def carry_on_after_loss(self, aftermath: Aftermath) -> None:
        self._notices.add(aftermath.read_notices())

    def snapshot(self) -> bytes:
        """With the profile, so that the first stage is the first to refuse a change of it."""
        return TOKENIZER_SNAPSHOT.pack(
            {"profile": profile_of(self._settings), "notices": self._notices.state()}
        )

    def restore(self, snapshot: bytes) -> None:
        state = TOKENIZER_SNAPSHOT.unpack(snapshot)
        check_profile(state["profile"], self._settings)
        self._notices.restore(state["notices"])
