"""The detector of one event."""

from typing import NamedTuple, Protocol

import numpy as np

from rosewire_detector.learning import SCORE, learn
from rosewire_detector.memory import NONE, memory_state, new_memory, restored_memory, with_room
from rosewire_detector.news import announce
from rosewire_shared.compiled import Array, unpack
from rosewire_shared.posts import ROW, TOKEN
from rosewire_shared.snapshot import State
from rosewire_shared.v1.event_pb2 import Development
from rosewire_shared.v1.post_pb2 import Post, Posts

MAX_KEYWORDS = 6


class Findings(NamedTuple):
    scores: Array  # A SCORE for each post.
    developments: list[Development]  # Each id is only its number within the event.


class Model(Protocol):
    """What a profile's detector of one event can do."""

    def read(self, posts: Posts, /, inherited: bool = False) -> Findings: ...

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


class EventModel:
    """How posts are cut into calls changes nothing."""

    def __init__(self) -> None:
        self._memory = new_memory()
        self._posts: dict[int, tuple[str, str, str]] = {}  # Id, text and author, by slot in the window.

    def read(self, posts: Posts, inherited: bool = False) -> Findings:
        """Score and learn posts. What inherited ones say is never announced."""
        rows, tokens = unpack(posts.rows, ROW), unpack(posts.tokens, TOKEN)
        times_ms = np.array(posts.times_ms[:], np.int64)
        findings = Findings(np.empty(len(rows), SCORE), [])
        done = 0
        while done < len(rows):
            scores = findings.scores[done:]
            count, used, due = learn(self._memory, rows[done:], times_ms[done:], tokens, scores, inherited)
            end = done + count
            written = zip(posts.ids[done:end], posts.texts[done:end], posts.authors[done:end], strict=True)
            self._posts.update(zip(scores["slot"][:count].tolist(), written, strict=True))
            self._posts.pop(NONE, None)
            done, tokens = end, tokens[used:]
            if due != NONE:
                findings.developments.append(self._development(due))
            elif done < len(rows):
                self._memory = with_room(self._memory)
        return findings

    def _development(self, aspect: int) -> Development:
        memory = self._memory
        slot, weights = announce(memory, aspect)
        post_id, text, author = self._posts[slot]
        uses = memory.uses[slot]
        shown = np.flatnonzero(weights)
        best = shown[np.argsort(-weights[shown], kind="stable")[:MAX_KEYWORDS]]
        spans = zip(uses["start"][best].tolist(), uses["length"][best].tolist(), strict=True)
        development = Development(
            id=str(memory.totals["announced"][0]),
            post=Post(id=post_id, text=text, author=author),
            novelty=memory.posts["novelty"][slot],
            support=memory.aspects["voices"][aspect],
            keywords=[text[start : start + length] for start, length in spans],
        )
        if not memory.posts["untimed"][slot]:
            development.post.time.FromMilliseconds(int(memory.posts["time_ms"][slot]))
        return development

    def state(self) -> State:
        fields = [field for slot in range(len(self._posts)) for field in self._posts[slot]]
        return {"memory": memory_state(self._memory), "posts": fields}

    def restore(self, state: State) -> None:
        self._memory, fields = restored_memory(state["memory"]), state["posts"]
        self._posts = dict(enumerate(zip(fields[::3], fields[1::3], fields[2::3], strict=True)))
