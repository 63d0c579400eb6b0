"""The latest posts, kept in case their topic passes the gate."""

from bisect import bisect_right
from collections import deque

import numpy as np

from rosewire_shared.kernels.compiled import Array, unpack
from rosewire_shared.messages.posts import Posts
from rosewire_shared.messages.topics import MIXTURE
from rosewire_shared.runtime.snapshot import State, typed

# A post that holds more than this many tokens' worth of memory takes the room of several.
_TOKENS_PER_PLACE = 24
_CHARACTERS_PER_PLACE = 400
_BLOCK_POSTS = 1024


class WaitingRoom:
    """Posts are numbered as they enter, and held in blocks, of which the oldest leave when there is no room."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.earlier = np.zeros(capacity, np.int64)
        self.next_number = 0
        self._starts: deque[int] = deque()
        self._blocks: deque[tuple[Posts, Array, int]] = deque()
        self._places = 0

    @property
    def oldest_number(self) -> int:
        return self._starts[0] if self._starts else self.next_number

    def admit(self, posts: Posts, mixtures: Array) -> None:
        characters = sum(map(len, posts.texts)) + (
            0 if posts.references is None else sum(map(len, posts.references))
        )
        places = max(len(posts), len(posts.tokens) // _TOKENS_PER_PLACE, characters // _CHARACTERS_PER_PLACE)
        while self._blocks and self._places + places > self._capacity:
            self._drop_oldest()
        self._places += places
        self.next_number += len(posts)
        # Tiny blocks would each cost more than their posts.
        if self._blocks and len(self._blocks[-1][0]) + len(posts) <= _BLOCK_POSTS:
            held, held_mixtures, held_places = self._blocks.pop()
            mixtures = unpack(held_mixtures.tobytes() + mixtures.tobytes(), MIXTURE)
            self._blocks.append((Posts.joined([held, posts]), mixtures, held_places + places))
        else:
            self._starts.append(self.next_number - len(posts))
            self._blocks.append((posts, mixtures, places))

    def forget_before(self, tick_end_ms: int) -> None:
        while self._blocks and self._blocks[0][0].rows["tick_end_ms"][-1] < tick_end_ms:
            self._drop_oldest()

    def _drop_oldest(self) -> None:
        self._starts.popleft()
        self._places -= self._blocks.popleft()[2]

    def fetch(self, numbers: Array) -> tuple[Posts, Array]:
        """These posts and their mixtures, in order of entry."""
        numbers = np.sort(numbers)
        starts = [*self._starts, self.next_number]
        parts, mixtures = [], []
        while len(numbers):
            block = bisect_right(starts, numbers[0]) - 1
            count = np.searchsorted(numbers, starts[block + 1])
            indices, numbers = numbers[:count] - starts[block], numbers[count:]
            posts, block_mixtures, _ = self._blocks[block]
            parts.append(posts.take(indices))
            mixtures.append(block_mixtures.take(indices).tobytes())
        return Posts.joined(parts), unpack(b"".join(mixtures), MIXTURE)

    def posts(self) -> list[Posts]:
        return [posts for posts, _, _ in self._blocks]

    def clear(self) -> None:
        while self._blocks:
            self._drop_oldest()

    def state(self) -> State:
        return {
            "earlier": self.earlier.take(np.arange(self.oldest_number, self.next_number) % self._capacity),
            "next_number": self.next_number,
            "blocks": [
                {"posts": posts.state(), "mixtures": mixtures, "places": places}
                for posts, mixtures, places in self._blocks
            ],
        }

    def restore(self, state: State) -> None:
        """A smaller room than the stored one keeps the latest posts."""
        self.next_number = state["next_number"]
        start = self.next_number - len(state["earlier"])
        for block in state["blocks"]:
            posts = Posts.restored(block["posts"])
            self._starts.append(start)
            self._blocks.append((posts, typed(block["mixtures"], MIXTURE), block["places"]))
            self._places += block["places"]
            start += len(posts)
        while self._places > self._capacity:
            self._drop_oldest()
        numbers = np.arange(self.oldest_number, self.next_number)
        self.earlier[numbers % self._capacity] = state["earlier"][numbers - self.next_number]
