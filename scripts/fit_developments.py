"""Fits the bundled model of which aspects are worth announcing, in a few minutes.

    pip install '.[torch]'
    python scripts/fit_developments.py DATA [FOLDER]

It reads the crawls in DATA whose key facts are known, and prints how many of those facts are told, also when each
crawl is left out of the fit. The model goes into FOLDER, for the setting detection.knowledge, or else replaces the
bundled one.
"""

import sys
from pathlib import Path
from statistics import fmean

from fitting.developments import crawls_in, fit_editor, fit_logistic, replay
from fitting.training import network_of, write_models

from rosewire_detector.editor import Editor
from rosewire_shared.knowledge.files import BUNDLED


def main(data: Path, folder: Path = BUNDLED) -> None:
    crawls = crawls_in(data)
    model, cases = fit_editor(crawls)
    folder.mkdir(parents=True, exist_ok=True)
    write_models(folder, development=model)
    for title, is_held_out in (("Fitted on all", False), ("Each left out", True)):
        for is_match, kind in enumerate(("news", "matches")):
            results = []
            for crawl in (crawl for crawl in crawls if crawl.is_match == is_match):
                others = {
                    name: each for name, each in cases.items() if not (is_held_out and name == crawl.name)
                }
                results.append(replay(crawl, Editor(network_of(fit_logistic(others)))))
            told, count = fmean(each.told for each in results), fmean(each.developments for each in results)
            print(f"{title}, {kind}: {told:.2f} of the facts in {count:.0f} developments")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:])) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
