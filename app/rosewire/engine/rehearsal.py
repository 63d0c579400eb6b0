"""Takes stages through their kernels on made-up input, so that two processes can compile or load them at once."""

from collections.abc import Sequence

import numpy as np

from rosewire.engine.batches import Batcher
from rosewire.engine.chain import Chain
from rosewire.engine.profiles import Profile
from rosewire_shared.messages.feed import Feed
from rosewire_shared.messages.rows import CAPITALISED, CERTAIN, REPORT, ROW, TOKEN
from rosewire_shared.runtime.stage import Channel, Output
from rosewire_shared.runtime.topology import Step, steps_until
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.event_pb2 import EventPosts
from rosewire_shared.v1.pipeline_pb2 import Tick, TopicTick
from rosewire_shared.v1.post_pb2 import Posts

_WORDS = ("Dam", "bursts", "near", "Oslo", "early", "today")
_POSTS = 16


def _profile() -> Profile:
    return Profile(DetectionSettings(max_topics=1000))


def rehearse_words(steps: Sequence[Step]) -> None:
    """Runs these steps, of which the first is the tokenizer."""
    feed = Feed()
    feed.add("1", " ".join(_WORDS), 0, "", "")
    list(Chain(_profile(), steps).feed(Batcher().batch(feed, flush=True)))


def rehearse_events() -> None:
    """Runs mvbrt, transr and the clusterer on two topics that make one event."""
    # These import numba, which would hold up the start of the other process.
    from rosewire_shared.messages.topics import MIXTURE
    from rosewire_shared.messages.word_rows import WordRows

    terms = np.tile(np.arange(1, len(_WORDS) + 1, dtype=np.uint64), 2)
    words = WordRows.of_terms(terms).words
    words["burst"], words["background"] = 10, 1e-4
    mixtures = np.zeros(_POSTS, MIXTURE)
    mixtures["topic"] = 1 + np.arange(_POSTS) % 2
    topics = TopicTick(
        tick=Tick(number=1, serial=1, parts=1),
        topic_ids=np.array([1, 2], np.uint64).tobytes(),
        words=WordRows(len(_WORDS) * np.arange(3), words).to_message(),
        posts=_reports(),
        mixtures=mixtures.tobytes(),
        event_share=1,
    )
    steps = steps_until("clusterer")[len(steps_until("lda")) :]
    list(Chain(_profile(), steps).route(Output(Channel.TOPICS, "", topics)))


def rehearse_telling() -> None:
    """Runs what a run needs last: finding names, comparing stories, the detector, and the report's word lists."""
    from rosewire_clusterer.names import names_in
    from rosewire_clusterer.singles import singles_of
    from rosewire_gateway.page.vocabulary import common_words
    from rosewire_shared.knowledge.files import load_knowledge
    from rosewire_shared.views import DEFAULT_VIEWS
    from rosewire_shared.views.asking import panel_of, similarities_among
    from rosewire_shared.views.groups import Group, as_leaves

    knowledge = load_knowledge()
    names_in(singles_of(_reports(), ""), knowledge.gazetteer)
    similarities_among(panel_of(DEFAULT_VIEWS, as_leaves([Group(1, b"", {})], knowledge)), 1)
    list(_profile().detector().process(EventPosts(event_id="e1", version=1, posts=_reports())))
    common_words()


def _reports() -> Posts:
    """Makes analysed posts without the tokenizer. They share their first words, and each has as many of its own."""
    rows, tokens = np.zeros(_POSTS, ROW), np.zeros((_POSTS, len(_WORDS)), TOKEN)
    rows["key"] = rows["opening"] = rows["author"] = 1 + np.arange(_POSTS)
    rows["tokens"], rows["language"], rows["manner"][:, REPORT] = len(_WORDS), 1, CERTAIN
    tokens["term"] = 1 + np.arange(len(_WORDS))
    tokens["term"][:, len(_WORDS) // 2 :] += np.uint64(2 * len(_WORDS)) * rows["key"][:, None]
    tokens["length"], tokens["zipf"], tokens["flags"] = list(map(len, _WORDS)), 35, CAPITALISED
    tokens["start"][:, 1:] = (tokens["length"][:, :-1] + 1).cumsum(axis=1)
    names = list(map(str, range(_POSTS)))
    return Posts(
        ids=names,
        texts=[" ".join(_WORDS)] * _POSTS,
        authors=names,
        times_ms=[0] * _POSTS,
        rows=rows.tobytes(),
        tokens=tokens.tobytes(),
    )
