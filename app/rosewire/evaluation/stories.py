"""A run's stories, scored as if each were one event that was announced with its lead."""

from collections.abc import Sequence

from rosewire.evaluation.agreement import Scores, score_agreement
from rosewire.evaluation.detection import score_detection
from rosewire.evaluation.labels import LabelledPost
from rosewire.evaluation.runs import Run

_FRONT_PAGE = 20


def as_stories(run: Run) -> Run:
    """Keeps the leads alone, and gives each the posts of its whole story."""
    leads = {event.id: event.story or event.id for event in run.events}
    return Run(
        {post: event and leads.get(event, event) for post, event in run.assignments.items()},
        [event for event in run.events if leads[event.id] == event.id and not event.merged_into],
    )


def score_stories(posts: Sequence[LabelledPost], run: Run) -> Scores:
    stories = as_stories(run)
    agreement, detection = score_agreement(posts, stories.assignments), score_detection(posts, stories)
    front_page = score_detection(posts, stories._replace(events=stories.events[:_FRONT_PAGE]))
    return {
        "stories": len(stories.events),
        "story_ami": agreement["ami"],
        "story_ari": agreement["ari"],
        "story_precision": detection["precision"],
        f"story_top_{_FRONT_PAGE}_precision": front_page["precision"],
        "story_duplicates": detection["duplicates"],
    }
