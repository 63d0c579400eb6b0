"""Finds the event of each row of the input, whatever the readers sorted, skipped or renamed."""

from collections.abc import Iterable

import numpy as np

from rosewire.engine.findings import REPEAT, Findings
from rosewire.engine.post_keys import PostKeys, joined_keys, places_among
from rosewire.engine.steps import Rows, Step, TakenPosts
from rosewire.errors import UserError
from rosewire.readers.inputs import rows_of
from rosewire_shared.records.read_batch import ReadBatch


def rows_in(batch: ReadBatch) -> Rows:
    """Notes which post each row gave, once the posts have their ids. Of several in one row, the first stands."""
    count, places = rows_of(batch)
    keys = np.zeros(count, np.uint64)
    if len(batch.feed):
        rows, firsts = np.unique(places, return_index=True)
        keys[rows] = PostKeys.of(batch.feed).exact()[firsts]
    return Rows(keys.tobytes())


def labels_from(steps: Iterable[Step]) -> list[str | None]:
    """Gives each row's event. A repeat has its original's, and a row that gave no post has none."""
    findings, rows, taken = Findings(), [], []
    for step in steps:
        findings.add(step)
        if isinstance(step, Rows):
            rows.append(step.keys)
        elif isinstance(step, TakenPosts):
            taken.append(step)
    if taken and taken[0].first:
        raise UserError(
            f"the first {taken[0].first:,} posts are no longer remembered, so labels would not line up with the "
            "rows; use `assignments`, or a Detector with a larger `remember`"
        )
    exact, repeating = joined_keys(taken, PostKeys.exact, PostKeys.repeating)
    is_original = findings.outcomes != REPEAT
    # The place -1 stands for no post, so each array ends in an entry for it.
    outcomes = np.append(findings.outcomes[is_original], 0)[places_among(repeating[is_original], repeating)]
    places = places_among(exact, np.frombuffer(b"".join(rows), np.uint64))
    labels: list[str | None] = findings.event_ids()[np.append(outcomes, 0)[places]].tolist()
    return labels
