"""How fast `rosewire detect` is, beside its peers, in one run. Linux only.

    python benchmarks/speed.py DATA_FOLDER [ROW ...]

Each command runs pinned to one core, unless the row is about two. "Start-up aside" subtracts the same command on
the file's first thousand posts. Each figure is the best of --repeats runs.
"""

import argparse
import gzip
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import stopwordsiso
from large_input import endless_posts, read_posts, write_posts

HEAD_POSTS = 1000
WORD = re.compile(r"\w+")
ROSEWIRE = Path(sys.executable).with_name("rosewire")


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_mb: float


def lines_of(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
        return file.read().splitlines()


def cpu_of(work, repeats):
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def against_tomotopy(path, own):
    """Gives tomotopy its fastest fair setting: the paper's fixed priors, and no stop words."""
    import tomotopy

    lines, stop_words = lines_of(path), stopwordsiso.stopwords("en")
    model = tomotopy.LDAModel(k=100, seed=0)
    model.optim_interval = 0
    for line in lines:
        if words := [
            word for word in WORD.findall(json.loads(line)["text"].lower()) if word not in stop_words
        ]:
            model.add_doc(words)
    lda_us = cpu_of(lambda: model.train(200, workers=1), 1) / len(lines) * 1e6
    yield f"tomotopy's LDA alone (K=100, 200 sweeps): {1e6 / lda_us:,.0f} posts/s"
    yield f"Rosewire: {1e6 / own.cpu_s:,.0f} posts/s, {own.peak_mb:,.0f} MB; {lda_us / own.cpu_s:.1f} times tomotopy"


class Benchmark:
    def __init__(self, folder, scratch, repeats):
        self.folder, self.scratch, self.repeats = folder, scratch, repeats

    def data(self, name):
        return self.folder / f"{name}.jsonl.gz"

    def command(self, *arguments, cores=1, repeats=None):
        pinned = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[-cores:]))]
        costs = []
        for _ in range(repeats or self.repeats):
            started = time.monotonic()
            process = subprocess.Popen(
                [*pinned, ROSEWIRE, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            _, process.returncode, usage = os.wait4(process.pid, 0)
            if process.returncode:
                sys.exit(f"rosewire {arguments} failed")
            costs.append(
                Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss / 1024)
            )
        return Cost(*map(min, zip(*costs, strict=True)))

    def detect(self, path, *options, **how):
        return self.command("detect", path, "--out", self.scratch / "out", *options, **how)

    def head_of(self, path):
        head = self.scratch / "head.jsonl"
        head.write_bytes(b"\n".join(lines_of(path)[:HEAD_POSTS]))
        return head

    def per_post(self, path, cores=1, options=()):
        """Gives the cost of a post in microseconds, start-up aside."""
        whole = self.detect(path, *options, cores=cores)
        # A tick as long as the file leaves little but start-up.
        start = self.detect(self.head_of(path), "--tick", "3650d", cores=cores)
        scale = 1e6 / (len(lines_of(path)) - HEAD_POSTS)
        return Cost(scale * (whole.cpu_s - start.cpu_s), scale * (whole.wall_s - start.wall_s), whole.peak_mb)

    @cached_property
    def noisy_cost(self):
        return self.per_post(self.data("noisy"))

    def start(self):
        self.detect(self.head_of(self.data("weibo")), repeats=1)  # Compiles, if need be.
        yield f"--help: {self.command('--help', cores=2).wall_s:.2f} s"
        sample = self.detect(files("rosewire") / "sample" / "posts.jsonl", cores=2)
        yield f"the sample: {sample.wall_s:.1f} s, and {sample.peak_mb:,.0f} MB in the larger process"
        for name in ("noisy", "event2012", "bulk-zh"):
            yield f"1,000 posts of {name}: {self.detect(self.head_of(self.data(name)), cores=2).wall_s:.1f} s"

    def noisy(self):
        yield from against_tomotopy(self.data("noisy"), self.noisy_cost)
        lines = lines_of(self.data("noisy"))

        def plain_loop():
            for line in lines:
                WORD.findall(json.loads(line)["text"])

        plain_us = cpu_of(plain_loop, self.repeats) / len(lines) * 1e6
        yield f"json.loads and one regex: {1e6 / plain_us:,.0f} posts/s"
        yield f"{self.noisy_cost.cpu_s / plain_us:.1f} times the plain loop's time"

    def stream(self):
        yield from against_tomotopy(self.data("stream-2015"), self.per_post(self.data("stream-2015")))

    def crawls(self):
        for name, tick in (("CameroonBrazil36", "10s"), ("charliehebdo", "5m")):
            cost = self.per_post(self.data(f"crawls/{name}"), options=("--tick", tick))
            yield f"{name} at {tick}: {cost.cpu_s / self.noisy_cost.cpu_s:.1f} times noisy's time per post"

    def chinese(self):
        import rjieba

        lines = lines_of(self.data("bulk-zh"))

        def segment():
            for line in lines:
                rjieba.cut(json.loads(line)["text"])

        alone_us, own = cpu_of(segment, self.repeats) / len(lines) * 1e6, self.per_post(self.data("bulk-zh"))
        yield f"{1e6 / own.cpu_s:,.0f} posts/s; {own.cpu_s / alone_us:.2f} times decoding and segmenting alone"

    def events(self):
        for name in ("event2012", "bulk-en"):
            yield f"{name}: {1e6 / self.per_post(self.data(name)).cpu_s:,.0f} posts/s"

    def ticks(self):
        fine, coarse = (self.detect(self.data("noisy"), "--tick", tick) for tick in ("5m", "2h"))
        yield f"{(fine.cpu_s - coarse.cpu_s) / (1728 - 72) * 1e3:.1f} ms for each further tick"

    def large(self):
        path = write_posts(self.scratch / "large.jsonl", islice(endless_posts(self.folder), 1_269_140))
        one, two = (self.per_post(path, cores) for cores in (1, 2))
        half = self.detect(
            write_posts(self.scratch / "half.jsonl", islice(endless_posts(self.folder), 634_570)), repeats=1
        )
        yield f"ten times noisy: {one.cpu_s / self.noisy_cost.cpu_s:.2f} times its time per post"
        yield f"memory: {half.peak_mb:,.0f} MB at five times, {one.peak_mb:,.0f} MB at ten"
        yield f"two cores against one: {one.wall_s / two.wall_s:.2f} times"
        yield f"the same on noisy: {self.noisy_cost.wall_s / self.per_post(self.data('noisy'), 2).wall_s:.2f} times"

    def giant(self):
        """5,700 posts a second. After ten seconds, two in three mix halves of posts on event2012's largest event."""
        posts, rng = read_posts(self.data("event2012")), random.Random(0)
        labels = [post["event"] for post in posts]
        largest = max(set(labels), key=labels.count)
        texts = [post["text"].split() for post in posts if post["event"] == largest]

        def half_and_half():
            for number, (_, text) in enumerate(islice(endless_posts(self.folder), 570_000)):
                first, second = rng.sample(texts, 2)
                mixed = " ".join(first[: len(first) // 2] + second[len(second) // 2 :])
                yield (
                    1_700_000_000_000 + number * 1000 // 5700,
                    mixed if number % 3 and number > 57_000 else text,
                )

        cost = self.detect(
            write_posts(self.scratch / "giant.jsonl", half_and_half()), "--tick", "10s", repeats=1
        )
        with open(self.scratch / "out" / "events.jsonl", encoding="utf-8") as events:
            size = max(json.loads(line)["size"] for line in events)
        yield f"{570_000 / cost.cpu_s:,.0f} posts/s, start-up included; its largest event has {size:,} of 570,000"

    def topics(self):
        from many_topics import time_one_tick

        yield time_one_tick(self.folder, 20_000)


ROWS = ("start", "noisy", "stream", "crawls", "chinese", "events", "ticks", "large", "giant", "topics")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; all by default")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(arguments.folder, Path(scratch), arguments.repeats)
        for row in arguments.rows or ROWS:
            for line in getattr(benchmark, row)():
                print(f"{row:<8} {line}", flush=True)


if __name__ == "__main__":
    main()
