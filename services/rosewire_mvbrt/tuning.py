"""The tuned numbers of the mvbrt stage. Each view has its own, as the fields of its class."""

from typing import NamedTuple

# A node sends this many of its words on to transr and the clusterer.
SENT_WORDS = 32
# A tick's trees are cut into parts of about this many nodes. Larger parts cost more; smaller ones part more neighbours.
PART_NODES = 768
# To keep neighbouring trees in one part, a chain of nearest trees is followed for 2 to this power of steps.
NEIGHBOUR_DOUBLINGS = 4

# The paper gives no value for the next four.
# In the paper profile, π = 1 − (1 − γ)^(children − 1). A higher γ gives flatter trees.
GAMMA = 0.5
# In the paper profile, each node is compared with this many of its nearest.
NEIGHBOURS = 10
# In the paper profile, Mv-KD-BBF goes back this many steps. More makes the search more exact, and slower.
BACKTRACKS = 32
# In the paper profile, a node's wrong triplets draw on this many topics. Fewer are harder, and less varied.
LOOKALIKES = 7


class TreeTuning(NamedTuple):
    """The numbers of the default's forest. Kernels take them as an argument, so other values compile nothing."""

    # Word weights are raised to this power. Under 1, a catchphrase cannot part a story from its event.
    flattening: float = 0.7
    # A leaf's word counts sum to its posts raised to this power. It is under 1 as a topic's posts repeat each other.
    mass_power: float = 0.5
    # The weight of the prior over words. Lower makes the likelihood refuse more merges, of large nodes above all.
    prior_mass: float = 2000.0
    # π = 1 − (1 − γ)^(children − 1). A higher γ gives flatter trees.
    gamma: float = 0.5
    # A merge needs this log likelihood ratio for each unit of mass. At 0, it must not make the data less likely.
    least_ratio: float = 0.0
    # In ranking merges, the similarity is raised to this power. Higher makes the likelihood matter less.
    similarity_power: float = 3.0
    # A queued merge whose operands have since grown goes ahead if its new score is this close to the best.
    ranking_slack: float = 0.2
    # A post links its topic to a second topic that explains more than this share of it: the paper's δ.
    delta: float = 0.05

    # A single post needs this similarity to merge. Higher gives finer events, and more duplicates.
    least_similarity: float = 0.04
    # Two very large nodes need this similarity to merge.
    large_similarity: float = 0.16
    # When the smaller node has about this many posts, a merge needs the mean of the least and the large similarity.
    large_posts: float = 10.0
    # In a stream that is all chatter, a single post needs this much more similarity.
    chatter_least_similarity: float = 0.09
    # In a stream that is all chatter, two very large nodes need this much more similarity.
    chatter_large_similarity: float = 0.04
    # In a stream that is all chatter, this share of two nodes' heaviest common word is put down to chance.
    doubt: float = 1.0
    # That share falls as the word bursts, and is nothing at this burst.
    telling_burst: float = 15.0
    # In a stream with no times to tell events apart, a single post needs this much more similarity.
    untimed_least_similarity: float = 0.11
    # In such a stream, two very large nodes need this much more similarity.
    untimed_large_similarity: float = 0.24
    # All these similarities are multiplied by this, which `detection.detail` sets.
    fineness: float = 1.0

    # Each node gets this many candidates by its words, and as many from each view that proposes any.
    neighbours: int = 6
    # A candidate found by words needs a cosine of this share of the least similarity.
    candidate_share: float = 0.6
    # A changed leaf reopens trees whose words have this cosine with its own. Lower mends more, and costs more.
    open_cosine: float = 0.07
    # In a stream that is all chatter, whose events lie far apart, reopening needs this much more cosine.
    chatter_open_cosine: float = 0.15
    # A changed leaf reopens at most this many trees by its words, and as many for each view that proposes any.
    open_trees: int = 3
    # Views propose only trees of this many posts, as showing them the many smaller ones would be dear.
    proposed_posts: int = 3
    # A tree asks them again whenever it has grown by this factor.
    proposing_growth: float = 1.5

    # A tree with more leaves than this is folded when it is next rebuilt.
    most_leaves: int = 14
    # A tree with more leaves than this is folded at once, which takes a second build.
    urgent_leaves: int = 14
    # In a stream that is all chatter, a tree may have this many more leaves before it is folded at once.
    chatter_urgent_leaves: int = 26
    # Folding keeps this many of a tree's leaves.
    kept_leaves: int = 9
    # In choosing the leaves that folding keeps, one that has been quiet this long counts for half its posts.
    stale_hours: float = 10.0
    # A topic's posts start a new leaf if they come this long after its others.
    episode_hours: float = 12.0

    # A leaf keeps this many of its heaviest words.
    leaf_words: int = 128
    # A merge keeps this many of its heaviest words.
    merge_words: int = 256
    # A leaf keeps links to this many other topics. A new link replaces the weakest.
    leaf_links: int = 16
    # A stream keeps at most this many leaves, which bounds its memory.
    most_live_leaves: int = 30_000
    # A stream with too many leaves forgets this share of its trees: the smallest and quietest.
    evicted_share: float = 0.25
    # Quiet trees are looked for this many times in a horizon. Fewer is cheaper, and ends events later.
    expiries_per_horizon: int = 24

    def for_stream(self, event_share: float, timed: bool) -> "TreeTuning":
        """Gives the numbers for a stream of which `event_share` is about events, and the rest is chatter."""
        chatter, untimed = 1 - event_share, not timed
        least = chatter * self.chatter_least_similarity + untimed * self.untimed_least_similarity
        large = chatter * self.chatter_large_similarity + untimed * self.untimed_large_similarity
        return self._replace(
            least_similarity=self.fineness * (self.least_similarity + least),
            large_similarity=self.fineness * (self.large_similarity + large),
            doubt=chatter * self.doubt,
            open_cosine=self.open_cosine + chatter * self.chatter_open_cosine,
            urgent_leaves=self.urgent_leaves + round(chatter * self.chatter_urgent_leaves),
        )
