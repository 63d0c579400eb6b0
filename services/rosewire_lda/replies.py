"""Which posts are bare replies. They make no topics, and the clusterer gives each to its parent's event."""

from rosewire_lda.tuning import LdaTuning
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.kernels.recent_keys import RecentKeys
from rosewire_shared.messages.posts import Posts
from rosewire_shared.messages.rows import ANSWERING, CERTAIN, CHATTER, FLOOD, FOLLOWER, PROMOTION, REPORT
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.text.characters import hash_texts

# A reply's parent is known among this many of the stream's latest posts, at 8 bytes each.
_REMEMBERED_IDS = 2_000_000


class ReplyFinder:
    """Every shard sees the ids of all posts, so a parent can be in any."""

    def __init__(self, tuning: LdaTuning) -> None:
        self._most_report = tuning.reply_report * CERTAIN
        self._others = RecentKeys(_REMEMBERED_IDS)
        self._small_talk = RecentKeys(_REMEMBERED_IDS)  # The ids of chatter that answers nothing.

    def mark(self, posts: Posts, new: Array) -> None:
        """Flags the posts that answer or quote one of the stream's. `new` picks the posts that are no repeats.

        A reply goes by its own words if it reads as a report, if it is about a happening and answers small talk, or
        if the stream never had its parent, as in a sample.
        """
        rows, ids = posts.rows, hash_texts(posts.ids[new].tolist())
        is_topical = rows["manner"][:, PROMOTION] < CERTAIN / 2 - rows["manner"][:, CHATTER]
        is_small_talk = (~is_topical & (rows["flags"] & ANSWERING == 0))[new]
        self._small_talk.extend(ids[is_small_talk])
        self._others.extend(ids[~is_small_talk])
        if posts.has_links:
            parents = posts.parents()
            is_known = self._others.contains(parents) | (~is_topical & self._small_talk.contains(parents))
            is_muted = (rows["flags"] & FLOOD != 0) & (rows["tokens"] == 0)
            is_bare = (rows["manner"][:, REPORT] < self._most_report) & ~is_muted
            rows["flags"][is_bare & is_known & (parents != 0)] |= FOLLOWER

    def state(self) -> State:
        return {"small_talk": self._small_talk.state(), "others": self._others.state()}

    def restore(self, state: State) -> None:
        self._small_talk.restore(state["small_talk"])
        self._others.restore(state["others"])
