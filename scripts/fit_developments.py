"""Fits the bundled model of which aspects are worth announcing, in a few minutes.

    pip install '.[torch]'
    python scripts/fit_developments.py DATA [FOLDER]

It reads the crawls in DATA whose key facts are known, and prints how many of those facts are told: by the model, by
models that each crawl was left out of, and without the HDP's aspects. The model goes into FOLDER, for the setting
detection.knowledge, or else replaces the bundled one.
"""

import math
import sys
from pathlib import Path
from statistics import fmean

from fitting.developments import Crawl, Replay, crawls_in, fit_editor, fit_logistic, replay
from fitting.training import network_of, write_models

from rosewire_detector.editor import Editor
from rosewire_shared.knowledge.files import BUNDLED


def report(title: str, crawls: list[Crawl], results: list[Replay]) -> None:
    for is_match, kind in enumerate(("news", "matches")):
        own = [result for crawl, result in zip(crawls, results, strict=True) if crawl.is_match == is_match]
        told, count, delay_s = map(fmean, zip(*(each[:3] for each in own), strict=True))
        print(f"{title}, {kind}: {told:.2f} of the facts in {count:.0f} developments, after {delay_s:.0f} s")


def main(data: Path, folder: Path = BUNDLED) -> None:
    crawls = crawls_in(data)
    model, cases = fit_editor(crawls)
    folder.mkdir(parents=True, exist_ok=True)
    write_models(folder, development=model)
    report("Fitted on all", crawls, [replay(crawl, Editor(network_of(model))) for crawl in crawls])
    others = [fit_logistic({name: cases[name] for name in cases if name != crawl.name}) for crawl in crawls]
    report("Each left out", crawls, list(map(replay, crawls, map(Editor, map(network_of, others)))))
    # With these odds no post joins an aspect, so only its copies can support it.
    network = network_of(fit_editor(crawls, math.inf)[0])
    for least_odds in (-2.75, -3.5, -4.25):
        results = [replay(crawl, Editor(network, least_odds), math.inf) for crawl in crawls]
        report(f"Without aspects, fitted again, at odds of {least_odds}", crawls, results)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:])) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
