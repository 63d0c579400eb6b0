"""Says in words which columns and zone were taken."""

from rosewire_shared.messages.feed import NO_TIME
from rosewire_shared.records.fields import listed
from rosewire_shared.records.read_batch import ReadBatch, Taken
from rosewire_shared.records.sample import spread
from rosewire_shared.records.times import BEIJING, is_zoneless
from rosewire_shared.records.values import strings

_SHOWN_LAYOUTS = 3


class Understanding:
    """Gathers how each input was read. Inputs that were read alike are described once."""

    def __init__(self) -> None:
        self._layouts: dict[str, str] = {}  # The first input that had each description.
        self._input = ""
        self._taken: Taken | None = None
        self._has_times = self._has_zoneless = False

    def note(self, name: str, batch: ReadBatch) -> None:
        """Takes in one batch of the input that is being read."""
        if not (taken := batch.taken) or not batch.feed:
            return
        has_times = batch.feed.times_ms.count(NO_TIME) < len(batch.feed)
        if self._taken is None or taken.clock or (has_times and not self._has_times):
            self._input, self._taken = name, taken
        self._has_times |= has_times
        if not self._has_zoneless:
            self._has_zoneless = any(map(is_zoneless, spread(taken.written_times)[::10]))

    def end_input(self) -> str | None:
        """Finishes an input. Returns a warning if it was read without times, and yet seems to have some."""
        taken, warning = self._taken, None
        if taken:
            self._layouts.setdefault(self._described(taken), self._input)
            is_unread = taken.fields.time and any(strings(taken.written_times))
            doubts = listed([str(taken.fields.time)] if is_unread else taken.passed_over)
            if doubts and not self._has_times:
                warning = (
                    f"{self._input}: it was read without times, although it has {doubts}; "
                    "if that says when the posts were made, it needs full dates, or naming with --time-field"
                )
        self._taken, self._has_times, self._has_zoneless = None, False, False
        return warning

    def sentence(self) -> str:
        """Describes the inputs so far in one line, which is empty if there have been no posts."""
        layouts = self._layouts | ({self._described(self._taken): self._input} if self._taken else {})
        if len(layouts) < 2:
            return "".join(f"Took {layout}." for layout in layouts)
        shown = [f"From {name!r}, took {layout}." for layout, name in list(layouts.items())[:_SHOWN_LAYOUTS]]
        others = len(layouts) - len(shown)
        return " ".join(shown) + (f" Other files were read in {others} more ways." if others else "")

    def _described(self, taken: Taken) -> str:
        fields = taken.fields
        sources = {
            "text": _named(fields.title, fields.text),
            "id": _named(fields.id),
            "author": _named(fields.author),
            "stream": _named(fields.stream),
            "time": self._time_source(taken) if self._has_times else "",
        }
        parts = [f"the {role} from {source}" for role, source in sources.items() if source]
        if taken.is_platforms:
            parts.insert(0, f"the format's own fields{'' if sources['time'] else self._zone(taken)}")
        elif not fields.text:
            parts.insert(0, "each line as a post")
        return ", ".join(parts) + (
            "" if self._has_times else "; there are no times, so the order stands for them"
        )

    def _time_source(self, taken: Taken) -> str:
        column = _named(taken.fields.day, taken.fields.time)
        if not taken.clock:
            return column and column + self._zone(taken)
        if not taken.written_times:
            return f"the ids, as {taken.clock.platform} makes them"
        return f"{column}{self._zone(taken)} or else the ids"

    def _zone(self, taken: Taken) -> str:
        if not self._has_zoneless:
            return " (times carry their zone)" if self._has_times else ""
        zone = "Beijing time" if taken.zone is BEIJING else str(taken.zone)
        return f" (no zone is written, so {zone})"


def _named(*columns: str | None) -> str:
    return " and ".join(repr(name[:40]) for name in columns if name)
