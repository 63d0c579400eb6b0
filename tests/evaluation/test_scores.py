"""Every expected value is worked out here, from the definition."""

import math
from datetime import UTC, datetime
from itertools import combinations, permutations
from statistics import fmean

import pytest

from rosewire.errors import UserError
from rosewire.evaluation.agreement import score_agreement
from rosewire.evaluation.coherence import score_coherence
from rosewire.evaluation.detection import score_detection
from rosewire.evaluation.first_stories import score_first_stories, topics_of
from rosewire.evaluation.labels import LabelledPost
from rosewire.evaluation.runs import Announcement, Answer, Run
from rosewire.evaluation.stories import score_stories
from rosewire_shared.text.analyser import Analyser

START_S = 1_700_000_000


def posts_of(labels, blocks=None):
    """A post a minute. A dot is chatter."""
    return [
        LabelledPost(str(at), "", (START_S + 60 * at) * 1000, label.strip("."), blocks[at] if blocks else "")
        for at, label in enumerate(labels)
    ]


def assigned(events):
    return {str(at): None if event == "." else event for at, event in enumerate(events)}


def told(event, minute, merged_into=None):
    return Announcement(event, datetime.fromtimestamp(START_S + 60 * minute, UTC), merged_into)


def information(first, second):
    pairs = list(zip(first, second, strict=True))
    return fmean(
        math.log(pairs.count(pair) * len(pairs) / first.count(pair[0]) / second.count(pair[1]))
        for pair in pairs
    )


def test_a_story_is_scored_as_one_event_with_the_posts_of_all_its_events():
    events = [Announcement(name, story=story) for name, story in zip("wxyzv", "wwyzv", strict=True)]
    scores = score_stories(posts_of("aaaabbbb.."), Run(assigned("wwxxyyzzvv"), events))
    together = score_agreement(posts_of("aaaabbbb"), assigned("wwwwyyzz"))
    assert scores == {
        "stories": 4,
        "story_ami": together["ami"],
        "story_ari": together["ari"],
        "story_precision": 3 / 4,
        "story_top_20_precision": 3 / 4,
        "story_duplicates": 1 / 3,
    }


def test_agreement_follows_the_definitions_with_unassigned_posts_apart():
    scores = score_agreement(posts_of("aaabbb."), assigned("xxyy..x"))

    labels, events = "aaabbb", "xxyy12"
    mutual, entropies = information(labels, events), [information(each, each) for each in (labels, events)]
    by_chance = fmean(information(labels, shuffled) for shuffled in permutations(events))
    assert scores == pytest.approx(
        {
            "ami": (mutual - by_chance) / (fmean(entropies) - by_chance),
            # Of 15 pairs, 6 share a label, 2 an event, and 1 both.
            "ari": (1 - 6 * 2 / 15) / ((6 + 2) / 2 - 6 * 2 / 15),
            "nmi": mutual / math.sqrt(math.prod(entropies)),
            "unassigned": 2 / 6,
        }
    )


def test_blocks_are_scored_apart_and_averaged():
    scores = score_agreement(posts_of("aabbccdd", blocks="11112222"), assigned("xxyyxyxy"))
    assert scores["block_ari"] == pytest.approx((1 - 0.5) / 2)


def test_detection_tells_real_duplicate_false_early_and_merged_events_apart():
    labels = "aaaaa.bbb...cccd"
    events = "ppqq.rrs.tttuuu."
    announced = [
        told("p", 1.5),
        told("q", 4),  # A duplicate of p.
        told("s", 9),
        told("t", 12),  # Chatter.
        told("u", 11),  # Before its first post.
        told("v", 3, merged_into="p"),
        told("w", 3),  # Left with no posts.
    ]
    scores = score_detection(posts_of(labels), Run(assigned(events), announced), least_posts=3)
    assert scores == pytest.approx(
        {
            "events": 6,
            "precision": 3 / 6,
            "recall": 2 / 3,  # d is too small to be wanted.
            "f_measure": 4 / 7,
            "post_recall": 5 / 12,
            "duplicates": 1 / 3,
            "merged_after_alert": 1 / 7,
            "consistency": 2 / (4 + 6 - 2 + 1 + 1),
            "median_posts_before_alert": (2 + 3) / 2,
            "median_minutes_to_alert": (1.5 + 3) / 2,
        }
    )


@pytest.mark.parametrize(("labels", "precision"), [("aa..", 1), ("aab.", 1), ("aa...", 0), ("aabcd", 0)])
def test_an_event_is_real_from_half_its_posts(labels, precision):
    run = Run(assigned("x" * len(labels)), [told("x", 9)])
    assert score_detection(posts_of(labels), run)["precision"] == precision


def test_what_cannot_be_measured_is_null():
    untimed = [post._replace(time_ms=0) for post in posts_of("aaa")]
    run = Run(assigned("xxx"), [Announcement("x")])
    scores = score_detection(untimed, run, least_posts=3)
    assert (scores["recall"], scores["median_minutes_to_alert"]) == (1, None)
    assert score_detection(untimed, run, least_posts=4)["recall"] is None
    assert score_coherence(["ferry aground"], [["ferry", "zebra"]], Analyser()) == {"pmi": None, "npmi": None}


def test_coherence_counts_the_posts_that_hold_both_words():
    texts = [
        "Ferries aground",
        "ferry aground Oban",
        "ferry Oban",
        "ferry",
        "Oban aground",
        "cake",
        "tea",
        "🙂",
    ]
    scores = score_coherence(texts, [["ferry", "Aground", "zebra", "Oban"]], Analyser())

    alone = [4, 3, 3]  # Of 8 posts; every pair is in 2.
    lifts = [8 / (first * second) for first, second in combinations(alone, 2)]
    assert scores["pmi"] == pytest.approx(fmean(math.log(3 * lift) for lift in lifts))
    assert scores["npmi"] == pytest.approx(fmean(math.log(2 * lift) / -math.log(2 / 8) for lift in lifts))


def test_first_stories_are_scored_by_topic_with_one_threshold():
    novelties = [0.9, 0.6, 0.4, 0.1, 0.8, 0.7, 0.2]
    answers = {
        str(at): Answer(str(at), topic, novelty, novelty >= 0.5)
        for at, (topic, novelty) in enumerate(zip("ssssttt", novelties, strict=True))
    }
    # The first posts are the 1st and 3rd of one topic, and the 1st and 2nd of the other.
    scores = score_first_stories(topics_of(posts_of("aabbaca"), answers, least_posts=3))
    assert scores == pytest.approx(
        {
            "topics": 2,
            "f1": (0.5 + 1) / 2,
            "auc": (3 / 4 + 1) / 2,
            "cost": (0.5 + 4.9 * 0.5) / 2,
            "min_cost": 0.25,
        }
    )
    with pytest.raises(UserError, match="no topic has 10 labelled posts"):
        topics_of(posts_of("aabbaca"), answers)
