"""Fitting the judge, on the clusters that the pipeline itself makes of labelled streams."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from fitting.streams import Stream, streams
from fitting.training import Cases, Model, averaged, fit
from rosewire.api import detect_in
from rosewire.engine.profiles import Profile
from rosewire.engine.tick_choice import with_tick_for
from rosewire.readers import open_posts
from rosewire_clusterer.make_up import MakeUp
from rosewire_clusterer.newsworthiness import Judge
from rosewire_clusterer.stage import ClustererStage
from rosewire_clusterer.stream_events import ClustererParts
from rosewire_clusterer.tuning import JUDGED_POSTS
from rosewire_shared.settings.detection import DetectionSettings

# Which way each feature may move the judge, so that it stays sensible on streams unlike these. 0 is either way.
SIGNS = MakeUp(
    **dict.fromkeys(MakeUp._fields, 1)
    | dict.fromkeys(("templated", "promotion", "chatter", "trickle", "mentions"), -1)
    | dict.fromkeys(("independence", "hashtags", "unlisted", "untimed"), 0)
)
# An event is announced once it has this many posts, so that the pipeline goes on as it would in use.
_POSTS_BEFORE_ANNOUNCING = JUDGED_POSTS
# Among chatter, passing over an event of this many posts is as bad as a false alarm.
_TIMELY_POSTS = 14
# The harm of passing one over grows as this power of its size.
_HASTE = 1.3


@dataclass(frozen=True)
class _Recording(Profile):
    """Its judge knows the labels, and writes down each cluster that it is asked about."""

    labels: list[str | None] = field(default_factory=list)
    judged: list[tuple[MakeUp, bool, str]] = field(default_factory=list)

    def clusterer(self):
        labels, judged, firsts = self.labels, self.judged, {}

        class RecordingJudge(Judge):
            def is_news(self, words, posts):
                # A large cluster shows only its latest posts, and is known by the first that it ever showed.
                first = firsts.get(posts[0].id, posts[0].id) if len(posts) == JUDGED_POSTS else posts[0].id
                firsts.update((post.id, first) for post in posts)
                [(label, count)] = Counter(labels[int(post.id)] for post in posts).most_common(1)
                is_real = label is not None and 2 * count >= len(posts)
                judged.append((self.make_up_of(words, posts), is_real, first))
                return is_real and len(posts) >= _POSTS_BEFORE_ANNOUNCING

            def is_follow_up(self, waiting):
                return False

            def substance_of(self, words, posts):
                return 1.0

        return ClustererStage(self.settings, ClustererParts(judge=RecordingJudge))


def judged_in(stream: Stream, knowledge: Path) -> list[tuple[MakeUp, bool, str]]:
    """Gives each cluster's make-up, whether it is real, and the id of its first post."""
    with open_posts(stream.posts()) as source:
        # The folder has no judge yet, so it would not pass the setting's check.
        settings = with_tick_for(source, DetectionSettings(**stream.settings))
        settings = settings.model_copy(update={"knowledge": knowledge})
        detect_in(source, profile := _Recording(settings, [entry.label for entry in stream.entries]))
    return profile.judged


def cases_of(judged: list[tuple[MakeUp, bool, str]], weight: float) -> Cases:
    make_ups, is_real, firsts = zip(*judged, strict=True)
    # A cluster is judged each time that it grows, and must not outweigh the others for that.
    times = Counter(firsts)
    weights = np.array([times[first] ** -0.5 for first in firsts])
    # A false alarm cannot be taken back, while a small event that is passed over is judged again as it grows.
    posts, plainly_news = np.array(
        [(np.exp(each.posts), each.event_share * each.report) for each in make_ups]
    ).T
    weights *= np.where(is_real, (posts / _TIMELY_POSTS) ** (_HASTE * (1 - plainly_news)), 1)
    return Cases(np.array(make_ups), np.equal.outer(is_real, [False, True]), weight * weights / weights.sum())


def judged_clusters(data: Path, knowledge: Path) -> Cases:
    return Cases.joined([cases_of(judged_in(stream, knowledge), stream.weight) for stream in streams(data)])


def fit_news(cases: Cases) -> Model:
    layers = averaged([fit(cases, 32, 1500, 2e-4, signs=np.array(SIGNS), seed=seed) for seed in range(8)])
    return Model(MakeUp._fields, ["chatter", "news"], layers)
