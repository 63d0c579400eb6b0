"""`rosewire evaluate`: a run's results against labels."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rosewire.commands.options import Config, settings_from
from rosewire.commands.reading import ReadOptions, with_read_options
from rosewire.errors import UserError

if TYPE_CHECKING:
    from rosewire.evaluation.agreement import Scores
    from rosewire.evaluation.labels import LabelledPost


@with_read_options
def evaluate(
    files: Annotated[list[Path], typer.Argument(help="The posts, with their labels.", show_default=False)],
    results: Annotated[
        Path,
        typer.Argument(
            help="The folder from `detect`, or the lines from `developments`.", show_default=False
        ),
    ],
    reading: ReadOptions,
    label_field: Annotated[
        str, typer.Option(metavar="NAME", help="The column or key with the label; empty for chatter.")
    ] = "event",
    block_field: Annotated[
        str,
        typer.Option(metavar="NAME", help="One that divides posts into blocks, such as days, to average."),
    ] = "",
    least_posts: Annotated[
        int, typer.Option(min=1, help="Smaller events need not be found, and smaller topics are not scored.")
    ] = 10,
    config: Config = None,
) -> None:
    """Score a run against labelled posts. Prints a JSON object."""
    if not all(map(find_spec, ("sklearn", "gensim"))):
        raise UserError("evaluate needs scikit-learn and gensim: install Rosewire's `evaluate` extra")
    from rosewire.evaluation.labels import read_labels
    from rosewire.outputs.layout import check_version

    if not results.exists():
        raise UserError(f"{results}: there is no such file or folder")
    check_version(results)  # Before the posts, which can take minutes to read.
    posts = read_labels(files, reading, label_field, block_field)
    if results.is_dir():
        scores = _events(posts, results, least_posts, config)
    else:
        scores = _developments(posts, results, least_posts)
    print(json.dumps({name: value and round(value, 3) for name, value in scores.items()}, indent=2))


def _events(posts: "list[LabelledPost]", folder: Path, least_posts: int, config: Path | None) -> "Scores":
    from rosewire.evaluation.agreement import score_agreement
    from rosewire.evaluation.coherence import score_coherence
    from rosewire.evaluation.detection import score_detection
    from rosewire.evaluation.runs import count_missing, read_run
    from rosewire.evaluation.stories import score_stories
    from rosewire_shared.text.analyser import Analyser

    settings = settings_from(config).detection
    run = read_run(folder)
    topics = [[keyword.word for keyword in event.words] for event in run.events if not event.merged_into]
    analyser = Analyser(settings.dictionary, settings.stop_words)
    return {
        "posts": len(posts),
        "missing_posts": count_missing(posts, run.assignments),
        **score_agreement(posts, run.assignments),
        **score_detection(posts, run, least_posts),
        **score_stories(posts, run),
        **score_coherence([post.text for post in posts], topics, analyser),
    }


def _developments(posts: "list[LabelledPost]", path: Path, least_posts: int) -> "Scores":
    from rosewire.evaluation.first_stories import score_first_stories, topics_of
    from rosewire.evaluation.runs import count_missing, read_answers

    answers = read_answers(path)
    return {
        "posts": len(posts),
        "missing_posts": count_missing(posts, answers),
        **score_first_stories(topics_of(posts, answers, least_posts)),
    }
