"""The detector of one event."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from rosewire_detector.learning import SCORE, learn
from rosewire_detector.memory import NONE, memory_state, new_memory, restored_memory, with_room
from rosewire_detector.news import announce, appraise, first_to_say
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.messages.notices import marks_on
from rosewire_shared.messages.references import read_references, set_references
from rosewire_shared.messages.rows import ROW, TOKEN
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.v1.event_pb2 import Development
from rosewire_shared.v1.post_pb2 import Posts

_COLUMNS = ("ids", "texts", "authors", "references")
_Written = tuple[str, str, str, str]  # A post's value in each of those columns.


class Scored(NamedTuple):
    scores: Array  # A SCORE for each post.
    developments: list[Development]  # Each id is only its number within the event.


class Model(Protocol):
    """What a profile's detector of one event can do."""

    def read(self, posts: Posts, /, inherited: bool = False) -> Scored: ...

    def withdraw(self, stream: str, marks: set[int]) -> None:
        """Lets go of the text, author and references of every post that these marks of delete notices withdraw."""

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


NewModel = Callable[[int], Model]  # Given the number of posts to expect at first.


class EventModel:
    """Finds the developments of one event. How its posts are cut into calls changes nothing."""

    def __init__(self, expected_posts: int = 0, judge: "Judge | None" = None) -> None:
        self._judge = judge
        self._memory = new_memory(expected_posts)
        self._posts: dict[int, _Written] = {}  # By slot in the window.
        self._marks: dict[_Written, list[int]] = {}  # Of those posts, as of the last notice.

    def read(self, posts: Posts, inherited: bool = False) -> Scored:
        """Scores and learns posts. What inherited ones say is never announced."""
        rows, tokens = np.frombuffer(posts.rows, ROW), np.frombuffer(posts.tokens, TOKEN)
        times_ms, scores = np.array(posts.times_ms[:], np.int64), np.empty(len(rows), SCORE)
        written = zip(posts.ids[:], posts.texts[:], posts.authors[:], read_references(posts), strict=True)
        slots = scores["slot"]
        developments, done, offset = [], 0, 0
        while done < len(rows):
            start = done
            done, offset, due = learn(self._memory, rows, times_ms, tokens, scores, start, offset, inherited)
            self._posts.update(zip(slots[start:done].tolist(), written, strict=False))
            if due != NONE:
                slot = first_to_say(self._memory, due) if self._judge else NONE
                if self._judge and slot != NONE and self._judge(appraise(self._memory, due, slot), self, slot):
                    developments.append(self._development(due, slot))
            elif done < len(rows):
                self._memory = with_room(self._memory)
        self._posts.pop(NONE, None)
        return Scored(scores, [each for each in developments if each.post.text])

    def withdraw(self, stream: str, marks: set[int]) -> None:
        known = self._marks
        self._marks = {post: known.get(post) or marks_on(stream, *post[:3]) for post in self._posts.values()}
        for slot, post in self._posts.items():
            if not marks.isdisjoint(self._marks[post]):
                self._posts[slot] = (post[0], "", "", "")
                # With no word to show, it gives way to the next post that said the same.
                self._memory.uses["length"][slot] = self._memory.posts["author"][slot] = 0

    def _development(self, aspect: int, slot: int) -> Development:
        spans = announce(self._memory, aspect, slot)
        number, support = self._memory.totals["announced"][0], self._memory.aspects["voices"][aspect]
        novelty, time_ms, untimed = self._memory.posts[["novelty", "time_ms", "untimed"]][slot].item()
        post_id, text, author, references = self._posts[slot]
        keywords = [text[start:end] for start, end in spans]
        development = Development(id=str(number), novelty=novelty, support=support, keywords=keywords)
        post = development.post
        post.id, post.text, post.author = post_id, text, author
        set_references(post, references)
        if not untimed:
            post.time.FromMilliseconds(time_ms)
        return development

    def state(self) -> State:
        posts = [self._posts[slot] for slot in range(len(self._posts))]
        columns = {name: [post[place] for post in posts] for place, name in enumerate(_COLUMNS)}
        return {"memory": memory_state(self._memory)} | columns

    def restore(self, state: State) -> None:
        self._memory = restored_memory(state["memory"])
        self._posts = dict(enumerate(zip(*(state[name] for name in _COLUMNS), strict=True)))
