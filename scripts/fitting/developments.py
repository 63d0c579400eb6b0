"""Fitting the editor, on the aspects that the detector itself finds in crawls whose key facts are known."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from fitting.training import Cases, Model, network_of
from rosewire.api import detect_in
from rosewire.engine.profiles import Profile
from rosewire.readers import open_posts
from rosewire_detector.editor import Editor
from rosewire_detector.model import StoryModel
from rosewire_detector.news import Appraisal, appraise
from rosewire_detector.stage import DetectorStage
from rosewire_detector.tuning import JOINING_ODDS
from rosewire_shared.runtime.stage import Stage
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.v1.event_pb2 import EventPosts

# Which way each feature may move the editor. None is either way, and 0 leaves it to the editor's own pacing.
SIGNS = Appraisal(
    **dict.fromkeys(Appraisal._fields, 1)
    | dict.fromkeys(("voices", "news_share", "novelty", "pace"))
    | {"repeated": 0, "fatigue": 0, "haste": 0}
)
_ROUNDS = 3  # What is told changes what is new, so each round replays the crawls with the last round's model.
_NEGATIVES = 500  # A crawl's other aspects weigh as this many at most.
_DECAY = 3.0


class Fact(NamedTuple):
    from_ms: float
    until_ms: float
    patterns: list[str]

    def is_told_by(self, text: str, time_ms: int) -> bool:
        is_timely = self.from_ms <= time_ms <= self.until_ms
        return is_timely and all(re.search(pattern, text, re.IGNORECASE) for pattern in self.patterns)


class Crawl(NamedTuple):
    name: str
    is_match: bool
    messages: list[EventPosts]  # Of its largest story.
    facts: list[Fact]


class Replay(NamedTuple):
    told: float
    developments: int
    delay_s: float  # The median, from a fact's first post to the end of the tick that told it.
    cases: Cases


@dataclass(frozen=True)
class _Recording(Profile):
    messages: list[EventPosts] = field(default_factory=list)

    def detector(self):
        messages = self.messages

        class Recorder(Stage):
            def process(self, message):
                messages.append(message)
                return iter(())

        return Recorder()


def crawls_in(data: Path) -> list[Crawl]:
    crawls = []
    for truth in sorted(data.glob("crawls/*.truth.json")):
        [(name, known)] = json.loads(truth.read_bytes()).items()
        if not known["facts"]:
            continue
        is_match = known["category"] == "sport"
        profile = _Recording(DetectionSettings(tick="10s" if is_match else "5m"))
        with open_posts(truth.with_name(f"{name}.jsonl.gz")) as source:
            found = detect_in(source, profile)
        largest = max(found.stories, key=lambda story: story.size).id
        events = {event.id for event in found.events + found.merged if event.story == largest}
        facts = [Fact(_ms(fact["time"]), _ms(fact["until"]), fact["all"]) for fact in known["facts"]]
        crawls.append(
            Crawl(name, is_match, [each for each in profile.messages if each.event_id in events], facts)
        )
    return crawls


def _ms(time: str) -> float:
    return datetime.fromisoformat(time).timestamp() * 1000


def replay(crawl: Crawl, editor, joining_odds: float = JOINING_ODDS) -> Replay:
    """Runs the detector on a crawl, and notes for each aspect appraised whether its post gives a fact not yet told."""
    appraised, told, delays_s = [], set(), {}

    def facts_in(text: str, time_ms: int) -> set[int]:
        return {number for number, fact in enumerate(crawl.facts) if fact.is_told_by(text, time_ms)}

    class Noting(StoryModel):
        def _is_news(self, aspect, slot, latest):
            facts = facts_in(self._posts[slot][1], self._memory.posts["time_ms"][slot])
            appraised.append(
                (appraise(self._memory, aspect, slot), min(facts - told, default=None), bool(facts))
            )
            is_news = super()._is_news(aspect, slot, latest)
            told.update(facts if is_news else ())
            return is_news

    stage, count = DetectorStage(DetectionSettings(), lambda posts: Noting(editor, posts, joining_odds)), 0
    for output in (output for message in crawl.messages for output in stage.process(message)):
        post, now_ms = output.message.post, output.message.detect_time.ToMilliseconds()
        for fact in facts_in(post.text, post.time.ToMilliseconds()):
            told.add(fact)
            delays_s.setdefault(fact, (now_ms - crawl.facts[fact].from_ms) / 1000)
        count += 1
    appraisals, fresh, is_fact = zip(*appraised, strict=True)
    # A fact that is long passed over must not outweigh the others for that. A repeat looks just like its fact, so it
    # is left out here, and left to the editor's pacing.
    times = Counter(fresh)
    other = min(_NEGATIVES / times[None], 1)
    weights = [
        other * (not is_known) if fact is None else times[fact] ** -0.5
        for fact, is_known in zip(fresh, is_fact, strict=True)
    ]
    allowed = np.equal.outer([fact is not None for fact in fresh], [False, True])
    cases = Cases(np.array(appraisals), allowed, np.array(weights))
    return Replay(len(delays_s) / len(crawl.facts), count, np.median([*delays_s.values()] or [0]), cases)


class _FirstGuess:
    def would_tell(self, appraisal: Appraisal, is_legible: bool) -> bool:
        return appraisal.prominence > -3.5 and appraisal.telling > 0.8 and appraisal.haste < 4


def fit_editor(
    crawls: list[Crawl], joining_odds: float = JOINING_ODDS
) -> tuple[Model, dict[str, list[Cases]]]:
    """Gives the model, and the cases that it was fitted on, by crawl."""
    editor, cases = _FirstGuess(), {crawl.name: [] for crawl in crawls}
    for _ in range(_ROUNDS):
        for crawl in crawls:
            cases[crawl.name].append(replay(crawl, editor, joining_odds).cases)
        model = fit_logistic(cases)
        editor = Editor(network_of(model))
    return model, cases


def fit_logistic(by_crawl: dict[str, list[Cases]]) -> Model:
    """So few facts bear no hidden layer, so its two units only pass on the log odds and their negative."""
    features, allowed, weights = Cases.joined([cases for each in by_crawl.values() for cases in each])
    mean, spread, sides = features.mean(axis=0), features.std(axis=0) + 1e-6, 2.0 * allowed[:, 1] - 1
    inputs = np.column_stack([(features - mean) / spread, np.ones(len(features))])

    def loss(slopes):
        margins, decayed = sides * (inputs @ slopes), np.append(slopes[:-1], 0)
        gradient = _DECAY * decayed - inputs.T @ (weights * sides * expit(-margins))
        return _DECAY / 2 * decayed @ decayed - weights @ log_expit(margins), gradient

    bounds = [{1: (0, None), -1: (None, 0), 0: (0, 0), None: (None, None)}[sign] for sign in (*SIGNS, None)]
    *slopes, bias = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    odds = np.append(slopes / spread, bias - mean / spread @ slopes)
    output = np.array([[0.0, 1.0], [0.0, -1.0], [0.0, 0.0]])
    return Model(Appraisal._fields, ["other", "fact"], [np.column_stack([odds, -odds]), output])
