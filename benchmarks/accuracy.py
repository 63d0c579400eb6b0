"""The default's accuracy on every labelled set, through the command line, and four shards against one.

    python benchmarks/accuracy.py DATA

Prints Markdown tables, and fails if a figure is outside its bound.
"""

import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from comparison.data import file_of, load
from comparison.methods import score_events
from comparison.tables import cell, print_table

from rosewire.evaluation.agreement import Scores
from rosewire.evaluation.first_stories import score_first_stories, topics_of
from rosewire.evaluation.runs import read_answers, read_run

SHARDS, SHARD_TOLERANCE = 4, 0.03
LOWER_IS_BETTER = ("duplicates", "merged_after_alert", "median_posts_before_alert")


class Check(NamedTuple):
    name: str
    description: str
    bounds: dict[str, float]
    options: tuple[str, ...] = ()


FAST_TICK = ("--tick", "5m")
CHECKS = [
    Check("event2012", "daily AMI / ARI", {"block_ami": 0.93, "block_ari": 0.90}),
    Check("event2012", "whole stream, AMI / ARI", {"ami": 0.91, "ari": 0.84}),
    Check("event2018", "daily AMI / ARI", {"block_ami": 0.87, "block_ari": 0.83}),
    Check("trec-tweets", "NMI / ARI", {"nmi": 0.91, "ari": 0.78}),
    Check("weibo", "AMI / ARI", {"ami": 0.48, "ari": 0.40}),
    Check(
        "noisy", "precision / recall / post recall", {"precision": 0.88, "recall": 0.7, "post_recall": 0.65}
    ),
    Check("noisy", "duplicates / merged after their alert", {"duplicates": 0.10, "merged_after_alert": 0.25}),
    Check("noisy", "precision / recall", {"precision": 0.85, "recall": 0.68}, FAST_TICK),
    Check("noisy", "median posts before the alert", {"median_posts_before_alert": 15}, FAST_TICK),
    Check("timelines-2011", "F1 / AUC", {"f1": 0.78, "auc": 0.89}),
    Check("timelines-2015", "F1 / AUC", {"f1": 0.80, "auc": 0.89}),
]
SHARD_CHECKS = [
    ("event2012", "daily AMI", "block_ami"),
    ("noisy", "recall", "recall"),
    ("noisy", "precision", "precision"),
]


@cache
def measure(data: Path, name: str, options: tuple[str, ...], shards: int) -> Scores:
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
        return score_events(load(data, name), read_run(out))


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
