"""The detector of one story."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

import numpy as np

from rosewire_detector.editor import Editor
from rosewire_detector.learning import SCORE, learn
from rosewire_detector.memory import NONE, memory_state, new_memory, restored_memory, with_room
from rosewire_detector.news import announce, appraise, first_to_say, is_told, note_announcement
from rosewire_detector.tuning import FIGURE_CHANGE, JOINING_ODDS
from rosewire_shared.kernels.compiled import Array
from rosewire_shared.messages.credit import credit_original
from rosewire_shared.messages.notices import marks_on
from rosewire_shared.messages.references import read_references, set_references
from rosewire_shared.messages.rows import HASHTAG, MENTION, NUMBER, PART, ROW, TOKEN
from rosewire_shared.runtime.snapshot import State
from rosewire_shared.text.characters import hash_texts
from rosewire_shared.text.lexicon import UNLISTED_ZIPF
from rosewire_shared.text.whole_words import whole_words
from rosewire_shared.v1.event_pb2 import Development, Figure
from rosewire_shared.v1.post_pb2 import Posts

_COLUMNS = ("ids", "texts", "authors", "references", "events")
_Written = tuple[str, str, str, str, str]  # A post's value in each of those columns.
_REMEMBERED_SHOWN = 32
_IN_NO_LANGUAGE = HASHTAG | MENTION | PART | NUMBER


class Scored(NamedTuple):
    scores: Array  # A SCORE for each post.
    developments: list[Development]  # They have no ids yet.


class Model(Protocol):
    """What a profile's detector of one story can do."""

    def read(self, posts: Posts, /, event_id: str = "", inherited: bool = False) -> Scored: ...

    def tell_figures(self, figures: Iterable[Figure], event_id: str) -> list[Development]:
        """Gives a development for each of these new values that is still news."""

    def withdraw(self, stream: str, marks: set[int]) -> None:
        """Lets go of the text, author and references of every post that these marks of delete notices withdraw."""

    def forget_texts(self, event_id: str) -> None:
        """Does the same for every post of this event."""

    def state(self) -> State: ...

    def restore(self, state: State) -> None: ...


NewModel = Callable[[int], Model]  # Given the number of posts to expect at first.


class StoryModel:
    """Finds the developments of one story. How its posts are cut into calls changes nothing."""

    def __init__(
        self, editor: Editor | None, expected_posts: int = 0, joining_odds: float = JOINING_ODDS
    ) -> None:
        """Without an editor it scores posts, and announces nothing."""
        self._joining_odds = joining_odds
        self._editor, self._memory = editor, new_memory(expected_posts)
        self._posts: dict[int, _Written] = {}  # By slot in the window.
        self._marks: dict[_Written, list[int]] = {}  # Of those posts, as of the last notice.
        self._figures: dict[int, float] = {}  # By kind, the value that was last news.
        self._shown: list[str] = []  # The ids of the posts of the last developments.

    def read(self, posts: Posts, event_id: str = "", inherited: bool = False) -> Scored:
        """Scores and learns posts. What inherited ones say is never announced, as another desk has had them."""
        rows, tokens = np.frombuffer(posts.rows, ROW), np.frombuffer(posts.tokens, TOKEN)
        times_ms, scores = np.array(posts.times_ms[:], np.int64), np.empty(len(rows), SCORE)
        columns = (
            posts.ids[:],
            posts.texts[:],
            posts.authors[:],
            read_references(posts),
            [event_id] * len(rows),
        )
        written, slots = zip(*columns, strict=True), scores["slot"]
        developments, done, offset = [], 0, 0
        while done < len(rows):
            start = done
            done, offset, due = learn(
                self._memory, rows, times_ms, tokens, scores, start, offset, inherited, self._joining_odds
            )
            self._posts.update(zip(slots[start:done].tolist(), written, strict=False))
            if due == NONE and done < len(rows):
                self._memory = with_room(self._memory)
            elif due != NONE and (slot := first_to_say(self._memory, due)) != NONE:
                latest = tokens[offset - int(rows["tokens"][done - 1]) : offset]
                if self._is_news(due, slot, latest):
                    developments.append(self._development(due, slot))
        self._posts.pop(NONE, None)
        return Scored(scores, developments)

    def _is_news(self, aspect: int, slot: int, latest: Array) -> bool:
        """`latest` are the tokens of the aspect's latest post."""
        post_id, text, *_ = self._posts[slot]
        if not (self._editor and text) or post_id in self._shown:
            return False
        words = latest[latest["flags"] & _IN_NO_LANGUAGE == 0]
        is_legible = 2 * int(np.count_nonzero(words["zipf"] > UNLISTED_ZIPF)) >= len(words)
        return self._editor.would_tell(appraise(self._memory, aspect, slot), is_legible)

    def _development(self, aspect: int, slot: int) -> Development:
        spans, support = announce(self._memory, aspect, slot), self._memory.aspects["voices"][aspect]
        novelty, time_ms, untimed = self._memory.posts[["novelty", "time_ms", "untimed"]][slot].item()
        post_id, text, author, references, event_id = self._posts[slot]
        keywords = list(dict.fromkeys(whole_words(text, start, end) for start, end in spans))
        development = Development(event_id=event_id, novelty=novelty, support=support, keywords=keywords)
        post = development.post
        post.id, post.text, post.author = post_id, text, author
        set_references(post, references)
        if not untimed:
            post.time.FromMilliseconds(time_ms)
        return self._shown_as(development)

    def _shown_as(self, development: Development) -> Development:
        self._shown = [*self._shown[-_REMEMBERED_SHOWN:], development.post.id]
        credit_original(development.post, development.keywords)
        development.keywords[:] = [word for word in development.keywords if word in development.post.text]
        return development

    def tell_figures(self, figures: Iterable[Figure], event_id: str) -> list[Development]:
        developments = []
        for figure in figures:
            before, number = self._figures.get(figure.kind, 0), f"{figure.value:g}"
            if abs(figure.value - before) <= FIGURE_CHANGE[figure.kind] * before or not figure.post.text:
                continue
            term = hash_texts([number])[0]
            # A number that was told as another figure says nothing of this one.
            is_known = is_told(self._memory, term) and figure.value not in self._figures.values()
            self._figures[figure.kind] = figure.value
            if figure.post.id not in self._shown and not is_known:
                note_announcement(self._memory, term)
                development = Development(
                    event_id=event_id, post=figure.post, novelty=1, support=figure.sources
                )
                development.keywords.extend([number] if number in figure.post.text else [])
                developments.append(self._shown_as(development))
        return developments

    def withdraw(self, stream: str, marks: set[int]) -> None:
        known = self._marks
        self._marks = {post: known.get(post) or marks_on(stream, *post[:3]) for post in self._posts.values()}
        self._blank([slot for slot, post in self._posts.items() if not marks.isdisjoint(self._marks[post])])

    def forget_texts(self, event_id: str) -> None:
        self._blank([slot for slot, post in self._posts.items() if post[-1] == event_id])

    def _blank(self, slots: list[int]) -> None:
        for slot in slots:
            post = self._posts[slot]
            self._marks.pop(post, None)
            self._posts[slot] = (post[0], "", "", "", post[-1])
        # With no word to show, a post gives way to the next one that said the same.
        self._memory.uses["length"][slots] = self._memory.posts["author"][slots] = 0

    def state(self) -> State:
        posts = [self._posts[slot] for slot in range(len(self._posts))]
        columns = {name: [post[place] for post in posts] for place, name in enumerate(_COLUMNS)}
        figures = [{"kind": kind, "value": value} for kind, value in self._figures.items()]
        return {"memory": memory_state(self._memory), "figures": figures, "shown": self._shown} | columns

    def restore(self, state: State) -> None:
        self._memory, self._shown = restored_memory(state["memory"]), state["shown"]
        self._posts = dict(enumerate(zip(*(state[name] for name in _COLUMNS), strict=True)))
        self._figures = {each["kind"]: each["value"] for each in state["figures"]}
