"""The default's accuracy on every labelled set, through the command line, and four shards against one.

    python benchmarks/accuracy.py DATA

Prints Markdown tables, and fails if a figure is outside its bound.
"""

import json
import math
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from datetime import datetime
from functools import cache
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from comparison.data import file_of, load
from comparison.methods import largest_story, score_events, without_borderline
from comparison.tables import cell, print_table

from rosewire.evaluation.agreement import Scores
from rosewire.evaluation.detection import LEAST_POSTS, score_detection
from rosewire.evaluation.first_stories import score_first_stories, topics_of
from rosewire.evaluation.runs import Run, read_answers, read_run
from rosewire_shared.places.distance import kilometres

SHARDS, SHARD_TOLERANCE = 4, 0.03
LOWER_IS_BETTER = (
    "developments",
    "delay_s",
    "duplicates",
    "merged_after_alert",
    "median_posts_before_alert",
    "unassigned",
    "story_duplicates",
)
TOP_EVENTS = 20
NEAR_KM = 300
MATCH_POSTS = 40_000  # Only the football crawls are so large.


class Check(NamedTuple):
    name: str
    description: str
    bounds: dict[str, float]
    options: tuple[str, ...] = ()


FAST_TICK = ("--tick", "5m")
CHECKS = [
    Check("stream-2015", "precision / recall", {"precision": 0.65, "recall": 0.40}),
    Check("stream-2015", "precision of the top 20", {"top_precision": 0.85}),
    Check(
        "stream-2015", "stories' precision / duplicates", {"story_precision": 0.6, "story_duplicates": 0.12}
    ),
    Check("articles-zh", "unassigned / story AMI", {"unassigned": 0.15, "story_ami": 0.87}),
    Check("crises", "AMI / ARI", {"ami": 0.88, "ari": 0.82}),
    Check("crises", "story AMI / ARI", {"story_ami": 0.88, "story_ari": 0.82}),
    Check(
        "news crawls",
        "kept / country / within 300 km",
        {"kept": 0.88, "country": 0.9, "near": 0.75},
        FAST_TICK,
    ),
    Check("match crawls", "kept", {"kept": 0.85}, ("--tick", "10s")),
    Check(
        "news crawls",
        "facts told, fitted on these / developments",
        {"facts_told": 0.6, "developments": 35},
        FAST_TICK,
    ),
    Check("news crawls", "first report / deaths", {"first_report": 0.75, "deaths": 0.75}, FAST_TICK),
    Check(
        "match crawls",
        "facts told, fitted on these / developments / delay in seconds",
        {"facts_told": 0.85, "developments": 45, "delay_s": 35},
        ("--tick", "10s"),
    ),
    Check("crises", "category", {"category": 0.85}),
    Check("event2012", "category, fitted on these events", {"category": 0.78}),
    Check("event2012", "daily AMI / ARI", {"block_ami": 0.93, "block_ari": 0.90}),
    Check("event2012", "whole stream, AMI / ARI", {"ami": 0.91, "ari": 0.84}),
    Check("event2012", "story AMI", {"story_ami": 0.85}),
    Check("event2018", "daily AMI / ARI", {"block_ami": 0.87, "block_ari": 0.83}),
    Check("trec-tweets", "NMI / ARI", {"nmi": 0.91, "ari": 0.78}),
    Check("weibo", "AMI / ARI / story AMI", {"ami": 0.48, "ari": 0.40, "story_ami": 0.63}),
    Check(
        "noisy", "precision / recall / post recall", {"precision": 0.88, "recall": 0.7, "post_recall": 0.65}
    ),
    Check("noisy", "duplicates / merged after their alert", {"duplicates": 0.10, "merged_after_alert": 0.25}),
    Check("noisy", "precision / recall", {"precision": 0.85, "recall": 0.68}, FAST_TICK),
    Check("noisy", "median posts before the alert", {"median_posts_before_alert": 11}, FAST_TICK),
    Check("timelines-2011", "F1 / AUC", {"f1": 0.78, "auc": 0.89}),
    Check("timelines-2015", "F1 / AUC", {"f1": 0.80, "auc": 0.89}),
]
SHARD_CHECKS = [
    ("event2012", "daily AMI", "block_ami"),
    ("crises", "story AMI", "story_ami"),
    ("crawls/sydneysiege", "kept", "kept"),
    ("noisy", "recall", "recall"),
    ("noisy", "precision", "precision"),
]


def score_categories(data: Path, name: str, run: Run, out: Path) -> float | None:
    """Of the labels that have an event mostly their own, gives the share whose event has a right category."""
    if not (truth := data / f"{name}.truth.json").exists():
        return None
    known, sizes, homes = (
        json.loads(truth.read_bytes()),
        Counter(run.assignments.values()),
        defaultdict(Counter),
    )
    events = events_in(out)
    for post in load(data, name):
        if post.label in known and run.assignments.get(post.id):
            homes[post.label][run.assignments[post.id]] += 1
    return fmean(
        events[event]["category"] in known[label]["category"].split("|")
        for label, counts in homes.items()
        for event, count in counts.most_common(1)
        if count >= LEAST_POSTS and 2 * count >= sizes[event]
    )


def tells(post: dict | None, fact: dict) -> bool:
    is_timely = bool(post) and fact["time"] <= post["time"][:19] + "Z" <= fact["until"]
    return is_timely and all(re.search(pattern, post["text"], re.IGNORECASE) for pattern in fact["all"])


def score_crawl(data: Path, name: str, run: Run, out: Path) -> Scores:
    """Scores the largest story of one search: how much of it that story keeps, its lead, and its timeline."""
    [known] = json.loads((data / f"{name}.truth.json").read_bytes()).values()
    story, kept = largest_story(load(data, name), run)
    events, developments = (
        events_in(out),
        map(json.loads, (out / "developments.jsonl").read_bytes().splitlines()),
    )
    lead, timeline = events[story], [each for each in developments if events[each["event"]]["story"] == story]
    scores, place, dead = (
        {"kept": kept, "developments": len(timeline)},
        lead["place"],
        lead["figures"].get("dead"),
    )
    if "country" in known:
        scores["country"] = bool(place) and place["country"] == known["country"]
        scores["near"] = (
            bool(place) and kilometres(place["lat"], place["lon"], known["lat"], known["lon"]) <= NEAR_KM
        )
    if known.get("deaths"):
        scores["deaths"] = bool(dead) and known["deaths"][0] <= dead["value"] <= known["deaths"][1]
    if facts := known["facts"]:
        told = [
            (fact, [each["detect_time"] for each in timeline if tells(each["post"], fact)]) for fact in facts
        ]
        delays = [
            datetime.fromisoformat(min(times)) - datetime.fromisoformat(fact["time"])
            for fact, times in told
            if times
        ]
        scores["facts_told"], scores["first_report"] = (
            len(delays) / len(facts),
            tells(lead["first_report"], facts[0]),
        )
        scores["delay_s"] = median(delay.total_seconds() for delay in delays) if delays else math.inf
    return scores


def events_in(out: Path) -> dict[str, dict]:
    return {event["id"]: event for event in map(json.loads, (out / "events.jsonl").read_bytes().splitlines())}


def mean_over_crawls(data: Path, are_matches: bool, options: tuple[str, ...]) -> Scores:
    names = [
        f"crawls/{path.name.removesuffix('.jsonl.gz')}" for path in sorted(data.glob("crawls/*.jsonl.gz"))
    ]
    rows = [
        measure(data, name, options, 1)
        for name in names
        if (len(load(data, name)) >= MATCH_POSTS) == are_matches
    ]
    return {figure: fmean(row[figure] for row in rows if figure in row) for figure in set().union(*rows)}


@cache
def measure(data: Path, name: str, options: tuple[str, ...], shards: int) -> Scores:
    if name.endswith(" crawls"):
        return mean_over_crawls(data, name == "match crawls", options)

    def rosewire(command: str, *arguments) -> bytes:
        return subprocess.check_output(
            [sys.executable, "-m", "rosewire", command, file_of(data, name), *options, *arguments],
            env=os.environ | {"ROSEWIRE_DETECTION_SHARDS": str(shards)},
        )

    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "out")
        if name.startswith("timelines"):
            out.write_bytes(rosewire("developments"))
            return score_first_stories(topics_of(load(data, name), read_answers(out)))
        rosewire("detect", "--out", out)
        if name.startswith("crawls/"):
            return score_crawl(data, name, read_run(out), out)
        posts, run = without_borderline(load(data, name), read_run(out))
        top = score_detection(posts, run._replace(events=run.events[:TOP_EVENTS]))
        extra = {"top_precision": top["precision"], "category": score_categories(data, name, run, out)}
        return score_events(posts, run) | extra


def main(data: Path) -> None:
    misses = []

    def default_row(check: Check) -> list[str]:
        scores, label = measure(data, check.name, check.options, 1), " ".join([check.name, *check.options])
        for figure, bound in check.bounds.items():
            if scores[figure] > bound if figure in LOWER_IS_BETTER else scores[figure] < bound:
                misses.append(f"{label}: {figure}")
        return [label, check.description, cell(scores, check.bounds), cell(check.bounds, check.bounds)]

    def shard_row(name: str, description: str, figure: str) -> list[str]:
        one, several = (measure(data, name, (), shards) for shards in (1, SHARDS))
        if several[figure] < one[figure] - SHARD_TOLERANCE:
            misses.append(f"{name} with {SHARDS} shards: {figure}")
        return [name, description, cell(one, [figure]), cell(several, [figure])]

    print_table("The default", ["Set", "Figures", "Measured", "Bound"], map(default_row, CHECKS))
    headings = ["Set", "Figure", "1 shard", f"{SHARDS} shards"]
    print_table("Shards", headings, (shard_row(*check) for check in SHARD_CHECKS))
    if misses:
        sys.exit("\n  ".join(["Outside its bound:", *misses]))


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
