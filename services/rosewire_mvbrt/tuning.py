"""The tuned constants of the mvbrt stage. Kernels take them as an argument, so changing one compiles nothing."""

from typing import NamedTuple


class TreeTuning(NamedTuple):
    # The marginal likelihood.
    flattening: float = (
        0.7  # The power on word weights. Under 1, a catchphrase cannot part a story from its event.
    )
    prior_mass: float = 2000.0  # Lower makes the likelihood refuse more merges, of large nodes above all.
    gamma: float = 0.5  # π = 1 − (1 − γ)^(children − 1). Higher gives flatter trees.
    least_ratio: float = (
        0.0  # Of log likelihood per unit of mass: merges that make the data less likely stop.
    )

    # Similarity.
    sigma: float = 0.03  # The feed-topic view's share.
    delta: float = (
        0.05  # The part of a post that a second topic must explain, for the post to be in its collection.
    )
    time_hours: float = 10.0  # Nodes this far apart, beyond their own spread, are halfway to the floor.
    time_floor: float = 0.2  # Lower parts one day's match from the next, but also a long story from itself.
    similarity_power: float = 3.0  # Against the likelihood, in ranking merges.

    # Where merging stops. Higher gives finer events, and more duplicates.
    least_similarity: float = 0.06  # For a single post,
    large_similarity: float = 0.16  # rising towards this,
    large_posts: float = 10.0  # and halfway there when the smaller node has so many posts.
    chatter_strictness: float = 0.8  # Added, as a share, where the stream is mostly chatter,
    untimed_strictness: float = 1.5  # or where no times can tell events apart.

    # Work per tick.
    neighbours: int = 6  # Candidates for each node.
    open_cosine: float = 0.07  # A changed leaf has the trees this near it rebuilt,
    open_trees: int = 3  # but no more than so many.
    chatter_open_cosine: float = (
        0.15  # Added where the stream is mostly chatter, and its events lie far apart.
    )
    most_leaves: int = 14  # A tree with more is folded
    kept_leaves: int = 9  # down to so many:
    urgent_leaves: int = (
        14  # at once if it has more than this, which takes a second build; else when next rebuilt.
    )
    chatter_urgent_leaves: int = 26  # Added where the stream is mostly chatter.
    episode_hours: float = 12.0  # A topic's posts this long after its others start a new leaf.

    def for_stream(self, event_share: float, timed: bool) -> "TreeTuning":
        strictness = 1 + max(
            self.chatter_strictness * (1 - event_share), 0 if timed else self.untimed_strictness
        )
        return self._replace(
            least_similarity=strictness * self.least_similarity,
            large_similarity=strictness * self.large_similarity,
            open_cosine=self.open_cosine + self.chatter_open_cosine * (1 - event_share),
            urgent_leaves=self.urgent_leaves + round(self.chatter_urgent_leaves * (1 - event_share)),
        )
