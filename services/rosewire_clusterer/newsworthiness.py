"""Whether a cluster is an event worth announcing, and how it ranks."""

import math

import numpy as np

from rosewire_clusterer.agreement import first_plain
from rosewire_clusterer.make_up import Climate, MakeUp, make_up_of
from rosewire_clusterer.singles import Single, records_of
from rosewire_clusterer.stories import Stories
from rosewire_clusterer.subject import subject_of
from rosewire_clusterer.tuning import ARTICLE_TERMS, TOP_WORDS, ClusterTuning
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.knowledge.files import Knowledge
from rosewire_shared.knowledge.network import probabilities_of
from rosewire_shared.messages.rows import CERTAIN, PROMOTION
from rosewire_shared.views.groups import Group


class Judge:
    """Judges one tick's clusters, by a model that scripts/fit_models.py fits."""

    def __init__(
        self, climate: Climate, tuning: ClusterTuning, knowledge: Knowledge, stories: Stories
    ) -> None:
        self._stories = stories
        self.climate, self._tuning, self.knowledge = climate, tuning, knowledge

    @property
    def least_posts(self) -> int:
        """In a feed of a few posts a day a second report may never come, so one will do."""
        return 1 if self.climate.hours_per_post >= self._tuning.slow_hours else self._tuning.least_posts

    def is_news(self, words: Array, waiting: list[Single]) -> bool:
        """`words` are the cluster's, heaviest first; `waiting` are its last JUDGED_POSTS that are in no event yet."""
        make_up = self.make_up_of(words, waiting)
        # One account is no witness, unless it writes reports in a stream of news, as a news desk's feed does.
        if self._is_lone(waiting) and make_up.report * make_up.event_share < self._tuning.desk_reports:
            return False
        return self._belief(make_up) >= self._tuning.least_belief

    def is_follow_up(self, waiting: list[Single]) -> bool:
        """In a stream of news, a comment on a known story is worth keeping, even if it reports nothing.

        It needs as many posts as any event, or else the length of an article. `waiting` are as in `is_news`.
        """
        if self.climate.event_share < self._tuning.follow_up_share:
            return False
        rows, tokens = records_of(waiting)
        if len(waiting) < self.least_posts and len(tokens) < ARTICLE_TERMS:
            return False
        if self._is_lone(waiting) or rows["manner"][:, PROMOTION].mean() > CERTAIN / 2:
            return False
        return self._stories.has_one_like(Group(len(waiting), subject_of(tokens, len(waiting)), {}))

    @staticmethod
    def _is_lone(posts: list[Single]) -> bool:
        return (
            len(posts) > 1 and bool(posts[0].author) and all(post.author == posts[0].author for post in posts)
        )

    def make_up_of(self, words: Array, posts: list[Single]) -> MakeUp:
        return make_up_of(words, posts, self.climate)

    def _belief(self, make_up: MakeUp) -> float:
        return float(probabilities_of(self.knowledge.news, np.array([make_up], np.float32))[0, 1])

    def substance_of(self, words: Array, posts: list[Single]) -> float:
        """Gives what each of an event's posts is worth in ranking, from 0 to 1, by a sample of them."""
        make_up, tuning = self.make_up_of(words, posts), self._tuning
        manner = tuning.reaction_worth + (1 - tuning.reaction_worth) * make_up.report
        belief = self._belief(make_up)
        # Among chatter, what is doubtful or held together by one word must not rise by its size alone.
        sureness = math.pow(belief, tuning.belief_power) * math.sqrt(
            max(make_up.agreement, tuning.least_agreement)
        )
        return belief * math.pow(sureness, 1 - make_up.event_share) * manner * math.sqrt(make_up.independence)

    def without_early_strays(self, posts: list[Single], words: Array, began_ms: int | None) -> list[Single]:
        """An event begins with a post that is plainly about it; chatter before that only shares a word by chance.

        `posts` are in time order. `began_ms` is the time of the event's first post, if it has one yet.
        """
        early = posts if began_ms is None else [post for post in posts if post.time_ms < began_ms]
        if not early:
            return posts
        # While it is small, a stray's own words are among its top ones.
        least_posts = 2 if began_ms is None else 1
        first = first_plain(words["term"][: 2 * TOP_WORDS].copy(), *records_of(early), least_posts)
        return posts if began_ms is None and first == len(posts) else posts[first:]


def burst_of(words: Array) -> float:
    """The second highest among the top words: one word alone is a meme or a coincidence."""
    bursts = sorted(words["burst"][:TOP_WORDS].tolist())
    return float(bursts[-2]) if len(bursts) > 1 else 0.0
