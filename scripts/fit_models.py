"""Fits the bundled models of manner, category and news, in a few minutes.

    pip install '.[torch]'
    python scripts/fit_models.py DATA [FOLDER]

DATA is the folder of sets that docs/background/accuracy.md lists. stream-2015 and articles-zh are never read.
The models go into FOLDER, for the setting detection.knowledge, or else replace the bundled ones.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from fitting.category import cross_validated, fit_category
from fitting.manner import fit_manner
from fitting.news import fit_news, judged_clusters
from fitting.training import write_models

from rosewire_shared.knowledge.files import BUNDLED


def main(data: Path, folder: Path = BUNDLED) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    category = fit_category(data)
    with tempfile.TemporaryDirectory() as scratch:
        # The judge must learn how far to trust the manner of posts that the model of manner has not seen.
        untrained = category._replace(layers=[np.zeros((1, 2))] * 2)
        write_models(Path(scratch), manner=fit_manner(data, half=True), category=category, news=untrained)
        news = fit_news(judged_clusters(data, Path(scratch)))
    write_models(folder, manner=fit_manner(data), category=category, news=news)
    print(f"Categories of Event2012's events, cross-validated: {cross_validated(data):.3f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:])) if len(sys.argv) in (2, 3) else sys.exit(__doc__)
