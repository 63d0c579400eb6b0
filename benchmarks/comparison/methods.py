"""Running a method on a labelled set, and scoring it. A method is a function from posts to scores."""

import time
from collections import Counter
from collections.abc import Callable
from statistics import fmean

import msgspec
import numpy as np

import rosewire
from comparison.data import Posts, is_mostly_chatter, unlabelled
from comparison.event_peers import OUTLIER
from rosewire.api import detect_in
from rosewire.engine.profiles import profile_for
from rosewire.engine.tick_choice import with_tick_for
from rosewire.evaluation.agreement import Scores, score_agreement
from rosewire.evaluation.detection import LEAST_POSTS, score_detection
from rosewire.evaluation.first_stories import Topic, score_first_stories, topics_of
from rosewire.evaluation.labels import by_block
from rosewire.evaluation.runs import Announcement, Answer, Run
from rosewire.evaluation.stories import as_stories, score_stories
from rosewire.novelty import score_source
from rosewire.readers import open_posts
from rosewire_shared.settings.detection import DetectionSettings

Method = Callable[[Posts], Scores]
_WARM_UP_POSTS = 300


def _timed(work, posts):
    """Gives the result and its CPU seconds, after a short run that takes the imports and the compiling."""
    work(posts[:_WARM_UP_POSTS])
    start = time.process_time()
    result = work(posts)
    return result, {"cpu": time.process_time() - start}


def score_events(posts: Posts, run: Run) -> Scores:
    return score_agreement(posts, run.assignments) | score_detection(posts, run) | score_stories(posts, run)


def without_borderline(posts: Posts, run: Run) -> tuple[Posts, Run]:
    """An event of mostly "borderline" posts counts neither way. In any other event, such a post is chatter."""
    sizes = Counter(run.assignments.values())
    unsure = Counter(run.assignments.get(post.id) for post in posts if post.label == "borderline")
    events = [event for event in run.events if not 2 * unsure[event.id] >= sizes[event.id] > 0]
    posts = [post._replace(label="") if post.label == "borderline" else post for post in posts]
    return posts, run._replace(events=events)


def largest_story(posts: Posts, run: Run) -> tuple[str | None, float]:
    """Gives the lead of the story with the most labelled posts, and its share of them."""
    stories = as_stories(run).assignments
    labelled = [stories.get(post.id) for post in posts if post.label]
    [(lead, kept)] = Counter(filter(None, labelled)).most_common(1) or [(None, 0)]
    return lead, kept / len(labelled)


def rosewire_events(new_profile=profile_for, **settings) -> Method:
    def detect(posts: list[rosewire.Post]):
        with open_posts(posts) as source:
            return detect_in(source, new_profile(with_tick_for(source, DetectionSettings(**settings))))

    def method(posts: Posts) -> Scores:
        found, cost = _timed(detect, unlabelled(posts))
        events = msgspec.convert(found.events + found.merged, list[Announcement], from_attributes=True)
        run = Run(found.assignments, events)
        return score_events(*without_borderline(posts, run)) | cost | {"kept": largest_story(posts, run)[1]}

    return method


def peer_events(cluster, *settings: dict) -> Method:
    """Makes a method of a clustering peer. Of several settings, it takes the one that scores best on this very set."""

    def assign(posts: Posts, setting: dict) -> dict[str, str | None]:
        return {
            post.id: None if number == OUTLIER else f"{post.block}/{number}"
            for block in by_block(posts)
            for post, number in zip(block, cluster(block, **setting), strict=True)
        }

    def attempt(posts: Posts, setting: dict) -> Scores:
        assignments, cost = _timed(lambda some: assign(some, setting), posts)
        # A peer has no notion of news, so each of its clusters that is large enough counts as announced.
        sizes = Counter(filter(None, assignments.values()))
        run = Run(assignments, [Announcement(each) for each, size in sizes.items() if size >= LEAST_POSTS])
        scores = score_detection(*without_borderline(posts, run)) | score_agreement(posts, assignments)
        stories = {"story_ami": scores["ami"], "story_ari": scores["ari"]}
        return scores | stories | cost | {"setting": setting}

    def method(posts: Posts) -> Scores:
        figure = "f_measure" if is_mostly_chatter(posts) else "block_ami" if posts[0].block else "ami"
        return max(
            (attempt(posts, setting) for setting in settings or [{}]), key=lambda scores: scores[figure]
        )

    return method


def rosewire_developments(new_profile=profile_for, **settings) -> Method:
    def answer(posts: list[rosewire.Post]):
        with open_posts(posts) as source:
            batches = score_source(source, new_profile(DetectionSettings(**settings)))
            return {each.id: each for scores in batches for each in scores}

    def method(posts: Posts) -> Scores:
        answers, cost = _timed(answer, unlabelled(posts, blocks_as_streams=True))
        topics = topics_of(posts, answers)
        return score_first_stories(topics) | cost | {"best_f1": _best_f1(topics)}

    return method


def peer_developments(novelties, *settings: dict) -> Method:
    """Makes a method of a novelty peer. A peer has no threshold of its own, so only its best F1 counts."""

    def answer(posts: Posts, setting: dict) -> dict[str, Answer]:
        return {
            post.id: Answer(post.id, post.block, novelty, True)
            for topic in by_block(posts)
            for post, novelty in zip(topic, novelties(topic, **setting), strict=True)
        }

    def attempt(posts: Posts, setting: dict) -> Scores:
        answers, cost = _timed(lambda some: answer(some, setting), posts)
        topics = topics_of(posts, answers)
        return (
            score_first_stories(topics) | cost | {"f1": None, "best_f1": _best_f1(topics), "setting": setting}
        )

    return lambda posts: max((attempt(posts, each) for each in settings or [{}]), key=lambda got: got["auc"])


def _best_f1(topics: list[Topic]) -> float:
    """Gives the F1 at the best single threshold for the whole set."""
    thresholds = np.quantile(np.concatenate([topic.novelties for topic in topics]), np.linspace(0, 1, 201))
    return max(
        fmean(
            2 * (first & (novelties >= threshold)).sum() / (first.sum() + (novelties >= threshold).sum())
            for first, _, novelties in topics
        )
        for threshold in thresholds
    )
