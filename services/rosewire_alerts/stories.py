"""Which events make up each story, and where they happened, from the notes of all replicas."""

from msgspec.structs import replace

from rosewire_alerts.entries import Note, Succession
from rosewire_alerts.expiring import Expiring
from rosewire_shared.durations import DAY_MS
from rosewire_shared.messages.leads import chain_from
from rosewire_shared.messages.place_labels import place_fields
from rosewire_shared.v1.event_pb2 import Event

# An event's last time is noted this often within a silence. More would time a silence better, with more writes.
_NOTES_IN_SILENCE = 24


class Stories:
    """Follows each event's story. A spell is a run of a story's events with no silence over `silence_ms`."""

    def __init__(self, silence_ms: int, memory_ms: int) -> None:
        self._silence_ms = silence_ms
        self._notes: Expiring[Note] = Expiring(memory_ms)
        self._successors: Expiring[str] = Expiring(memory_ms)
        self._named: dict[str, str] = {}  # The next event on each one's way to its lead.
        self._followers: dict[str, set[str]] = {}  # The same, backwards.
        self._spells: dict[str, list[Note]] = {}  # Those worked out since the last change.

    def news_in(self, event: Event, now_ms: int) -> list[Note | Succession]:
        """Gives what this version of an event adds to the notes. Most add nothing, and nor does a redelivery."""
        note, known = _note_of(event), self._notes.get(event.id)
        if known and _supersedes(known, note):
            return []
        news: list[Note | Succession] = [
            Succession(former, event.id)
            for former in event.former_leads
            if self._successors.get(former) != event.id
            or now_ms - self._successors.written_ms(former) > DAY_MS
        ]
        is_noted = (
            known
            and known == replace(note, version=known.version, last_ms=known.last_ms)
            and note.last_ms - known.last_ms <= self._silence_ms / _NOTES_IN_SILENCE
            and now_ms - self._notes.written_ms(event.id) <= DAY_MS
        )
        return news if is_noted else [note, *news]

    def add(self, entry: Note | Succession, written_ms: int) -> None:
        if isinstance(entry, Succession):
            changed = [entry.former, *self._successors.put(entry.former, entry.event, written_ms)]
        elif (known := self._notes.get(entry.id)) and _supersedes(known, entry):
            return
        else:
            changed = [entry.id, *self._notes.put(entry.id, entry, written_ms)]
        self._spells.clear()
        for event_id in changed:
            self._relink(event_id)

    def lead_of(self, event_id: str) -> str:
        """Gives the present lead of an event's story. Events that name each other all get the same one."""
        return min(chain_from(event_id, self._named.get)[1])

    def survivor_of(self, event_id: str) -> Note | None:
        """Gives the note of an event or, if it has merged, of the one that holds its posts."""
        chain, _ = chain_from(
            event_id, lambda each: note.merged_into if (note := self._notes.get(each)) else None
        )
        return self._notes.get(chain[-1])

    def spell_of(self, event_id: str) -> list[Note]:
        """Gives the events of the spell that this one is in, the earliest first."""
        if event_id not in self._spells:
            spell: list[Note] = []
            last_ms = 0
            for note in sorted(self._members(event_id), key=lambda note: note.detect_ms):
                if note.detect_ms - last_ms > self._silence_ms:
                    spell = []
                spell.append(note)
                self._spells[note.id], last_ms = spell, max(last_ms, note.last_ms)
        return self._spells.get(event_id, [])

    def _members(self, event_id: str) -> list[Note]:
        members, unvisited = set(), [self.lead_of(event_id)]
        while unvisited:
            if (member := unvisited.pop()) not in members:
                members.add(member)
                unvisited += self._followers.get(member, ())
        return [note for member in members if (note := self._notes.get(member))]

    def _relink(self, event_id: str) -> None:
        if before := self._named.pop(event_id, None):
            self._followers[before].discard(event_id)
            if not self._followers[before]:
                del self._followers[before]
        note = self._notes.get(event_id)
        named = self._successors.get(event_id) or (note and (note.merged_into or note.story))
        if named and named != event_id:
            self._named[event_id] = named
            self._followers.setdefault(named, set()).add(event_id)


def _note_of(event: Event) -> Note:
    detect_ms = event.detect_time.ToMilliseconds()
    return Note(
        id=event.id,
        version=event.version,
        story=event.story or event.id,
        merged_into=event.merged_into,
        detect_ms=detect_ms,
        last_ms=max(detect_ms, event.last_time.ToMilliseconds()),
        place=place_fields(event.place) if event.HasField("place") else None,
        languages=tuple(sorted(event.languages)),
    )


def _supersedes(known: Note, other: Note) -> bool:
    """Says whether the first is of a later version of one event. An id can recur if the topics are made anew."""
    return known.detect_ms == other.detect_ms and known.version > other.version
