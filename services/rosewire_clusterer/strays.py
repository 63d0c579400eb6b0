"""Gives a post that no event has claimed for hours to the story that it is plainly nearest to.

The tree knows an event by a few words, which a remark often lacks, while a story's subject has many more. It is done
only where nearly all posts are in events. Elsewhere such a post is far likelier to be chatter.
"""

from collections.abc import Mapping

import numpy as np

from rosewire_clusterer.affinity import Affinity
from rosewire_clusterer.singles import Single, records_of
from rosewire_clusterer.sketch import Sketch
from rosewire_clusterer.subject import subject_of
from rosewire_shared.views.groups import Group

_POSTS_AT_ONCE = 16


def homes_for(
    strays: list[Single], stories: Mapping[int, Sketch], affinity: Affinity
) -> dict[int, list[Single]]:
    """Gives the strays that each of these stories takes, by its lead."""
    leads, groups, tuning = list(stories), [whole.group() for whole in stories.values()], affinity.tuning
    homes: dict[int, list[Single]] = {}
    for start in range(0, len(strays) if leads else 0, _POSTS_AT_ONCE):
        posts = strays[start : start + _POSTS_AT_ONCE]
        subjects = [Group(1, subject_of(records_of([post])[1], 1), {}) for post in posts]
        similarities = affinity.in_views(groups + subjects)[0][len(leads) :, : len(leads)]
        for post, row in zip(posts, similarities, strict=True):
            *_, second, best = np.sort(np.append(row, 0))
            if best > max(tuning.stray_similarity, tuning.stray_margin * second):
                homes.setdefault(leads[row.argmax()], []).append(post)
    return homes
