"""Turns records into posts, a column at a time.

>>> batch = RecordReader().read([{"Tweet": "Quake!", "created_at": 1700000000}, {"id": 2}])
>>> batch.feed.texts, batch.feed.times_ms, list(batch.places), batch.refused
(['Quake!'], [1700000000000], [0], [(1, 'it has no text')])
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC
from itertools import compress
from typing import Any

from rosewire_shared.messages.feed import MAX_NAME_CHARACTERS, NO_TIME, Feed, refusal
from rosewire_shared.records.column_finder import ColumnFinder
from rosewire_shared.records.columns import take
from rosewire_shared.records.fields import ROLES, Fields, choose_fields
from rosewire_shared.records.ids import IdTimes, clock_in_column, ids_in
from rosewire_shared.records.keys import column_under, value_under
from rosewire_shared.records.notice_names import EVERY_STREAM, own_notices, to_deletion
from rosewire_shared.records.options import BadRecordError, ReadOptions
from rosewire_shared.records.parent_ids import ParentIds
from rosewire_shared.records.platforms import PLATFORM_KEYS, platform_items
from rosewire_shared.records.read_batch import ReadBatch, Taken
from rosewire_shared.records.reference_columns import read_references
from rosewire_shared.records.sites import Site
from rosewire_shared.records.statuses import Edit, JsonObject, Notice, PlatformStatus, with_original
from rosewire_shared.records.texts import titled, without_removed
from rosewire_shared.records.time_columns import with_days
from rosewire_shared.records.times import BEIJING, TimeReader, parse_timezone
from rosewire_shared.records.twitter import has_profile
from rosewire_shared.records.values import ROUNDED_ID, distinct_id, fingerprint, string, strings
from rosewire_shared.records.wrappers import MOST_WRAPPERS, unwrap
from rosewire_shared.v1.aliases_pb2 import Alias
from rosewire_shared.v1.feeds_pb2 import Deletion

_MAPPING = (dict, Mapping)  # The first is quicker to check.


class RecordReader:
    """Reads one source. Raises UnclearInputError where the options must say more.

    Without `by_values`, only names say which field is which, and ids give no times.
    """

    def __init__(self, options: ReadOptions = ReadOptions(), by_values: bool = True) -> None:
        self.options = options
        self.columns = ColumnFinder(options, by_values)
        self.times = TimeReader(options.date_order)
        self.parent_ids = ParentIds()
        self.names: dict[str, None] = {}  # The first names met, for messages.
        self.found: set[str] = set()  # Which of text, time, id, author and stream some record had.
        self._zone = parse_timezone(options.timezone) if options.timezone else None
        self._id_times = IdTimes() if by_values and options.time_field is None else None
        self._plain_fields: Fields | None = None  # Of the last record with a text that was read by itself.
        self._asked = [
            index for index, role in enumerate(ROLES) if getattr(options, f"{role}_field") is not None
        ]

    def read(self, records: Sequence[Any], places: Sequence[int] | None = None) -> ReadBatch:
        """Reads mappings, texts and PlatformStatuses. Their places, such as line numbers, default to indices."""
        places = range(len(records)) if places is None else places
        self.columns.look_at(records)
        if fields := self._common_fields(records):
            assert fields.text
            texts = column_under(records, fields.text)
            if set(map(type, texts)).isdisjoint((list, dict, type(None))):
                return self.read_columns(
                    fields, lambda name: texts if name == fields.text else column_under(records, name), places
                )
        return self._read_singly(records, places)

    def choose(self, names: tuple[str, ...]) -> Fields:
        fields = self.columns.fields(names)
        if len(self.names) < 100:
            self.names.update(dict.fromkeys(map(str, names)))
        self.found.update(compress(ROLES, fields))
        return fields

    def _common_fields(self, records: Sequence[Any]) -> Fields | None:
        """Returns the fields of all these records, if they are plain posts and agree on the names."""
        if set(map(type, records)) != {dict} or not PLATFORM_KEYS.isdisjoint(names := set().union(*records)):
            return None
        if "created_at" in names and any(map(has_profile, records)):
            return None
        shapes = records[:1] if set(map(len, records)) == {len(names)} else records
        choices = {shape: self.choose(shape) for shape in dict.fromkeys(map(tuple, shapes))}
        roles = [set(filter(None, chosen)) for chosen in zip(*choices.values(), strict=True)]
        if any(len(chosen) > 1 for chosen in roles):
            return None
        common = Fields._make(next(iter(chosen), None) for chosen in roles)
        agree = (
            own.text and own.site is common.site and (own.reply_to or common.reply_to not in shape)
            for shape, own in choices.items()
        )
        return common if all(agree) else None

    def _read_singly(self, records: Sequence[Any], places: Sequence[int]) -> ReadBatch:
        rows: list[tuple[Any, ...]] = []
        row_places, refused, notes = [], [], []
        for record, place in zip(records, places, strict=True):
            try:
                for row in self._rows(record):
                    if row is None:
                        refused.append((place, "it is neither an object nor a text"))
                    elif isinstance(row, tuple):
                        rows.append(row)
                        row_places.append(place)
                    else:
                        notes.append(row)
            except BadRecordError as error:
                refused.append((place, str(error)))
        columns = dict(zip(Fields._fields, zip(*rows, strict=True), strict=False))
        sites = columns.get("site", ())
        # A platform's own JSON has a zone in its times.
        is_weibo = Site.WEIBO in sites and any(row[-2] is Site.WEIBO and not row[-1] for row in rows)
        fields = Fields._make([*Fields._fields[:-1], Site.WEIBO if is_weibo else None])
        batch = self.read_columns(fields, lambda role: columns.get(role, ()), range(len(rows)), sites)
        if batch.taken and rows:
            batch.taken = self._taken_singly(batch.taken, rows[-1][-1])
        batch.feed.deletions = [note for note in notes if isinstance(note, Deletion)]
        batch.feed.aliases = [note for note in notes if isinstance(note, Alias)]
        accounts: dict[tuple[str, str, str], None] = {}
        for index, row_number in enumerate(batch.places):
            if status := rows[row_number][-1]:
                if status.account:
                    stream, author = batch.feed.streams[index], batch.feed.authors[index]
                    accounts[stream, string(status.account), author] = None
                if status.identity or not status.is_quotable:
                    _add_versions_and_notice(batch, index, status)
        batch.feed.aliases += [
            Alias(stream=stream, name=account, meaning=author, is_account=True)
            for stream, account, author in accounts
            if author not in ("", account)
        ]
        batch.places = [row_places[number] for number in batch.places]
        batch.refused = [(row_places[number], reason) for number, reason in batch.refused]
        return batch.also_refusing(refused)

    def _taken_singly(self, taken: Taken, status: PlatformStatus | None) -> Taken:
        """Puts the last post's own names for its fields in place of the roles by which the rows were read."""
        fields = choose_fields((), self.options)
        if status:
            asked = {ROLES[index]: getattr(self.options, f"{ROLES[index]}_field") for index in self._asked}
            return taken._replace(fields=fields._replace(**asked), is_platforms=True)
        fields = self._plain_fields or fields
        return taken._replace(fields=fields, written_times=taken.written_times if fields.time else ())

    def _rows(self, record: Any, depth: int = 0) -> Iterator[tuple[Any, ...] | Deletion | Alias | None]:
        """Yields a record's notices, and for each post its Fields' values and its status. None stands for rubbish."""
        if isinstance(record, str):
            self.found.add("text")
            yield (record, *[None] * len(Fields._fields))
        elif not isinstance(record, _MAPPING):
            yield self._status_row(record) if isinstance(record, PlatformStatus) else None
        elif (items := platform_items(record)) is not None:
            for item in items:
                if isinstance(item, PlatformStatus):
                    yield self._status_row(item)
                else:
                    yield from self._notes(item, record)
        else:
            fields = self.choose(tuple(record))
            text = value_under(record, fields.text)
            if text is None and (notices := own_notices(record)):
                yield from (note for notice in notices for note in self._notes(notice, record))
            elif (
                depth < MOST_WRAPPERS and not isinstance(text, str) and (inner := unwrap(record)) is not None
            ):
                for each in inner:
                    yield from self._rows(each, depth + 1)
            else:
                self._plain_fields = fields if fields.text else self._plain_fields
                others = [value_under(record, name) for name in fields[1:-1]]
                yield (None if isinstance(text, dict) else text, *others, fields.site, None)

    def _notes(self, item: Notice | Edit, record: JsonObject) -> Sequence[Deletion | Alias]:
        if isinstance(item, Notice):
            return [to_deletion(item.name, item.is_account, self._stream_of(record, item.is_platforms))]
        ids = [to_deletion(each, False, self._stream_of(record, True)) for each in item.ids]
        return [Alias(stream=each.stream, name=each.id, meaning=ids[-1].id) for each in ids[:-1]]

    def _stream_of(self, notice: JsonObject, is_platforms: bool) -> Any:
        """Returns a notice's stream. One that cannot know how the posts are divided holds in every stream."""
        asked = self.options.stream_field
        if asked == "":
            return ""
        named = value_under(notice, choose_fields(tuple(notice), self.options).stream) or notice.get("stream")
        if is_platforms and isinstance(named, list):  # Mastodon names its timelines so.
            named = None
        return named or (EVERY_STREAM if is_platforms or asked else "")

    def _status_row(self, status: PlatformStatus) -> tuple[Any, ...]:
        row = [
            *status[:4],
            status.record.get("stream"),
            None,
            None,
            None,
            *status.references,
            status.site,
            status,
        ]
        self.found.add("text")
        # A collector may have renamed its fields.
        if not (status.time and status.id and status.author) or status.author == status.account:
            _, time_name, id_name, author_name, *_ = choose_fields(tuple(status.record), self.options)
            row[1] = row[1] or value_under(status.record, time_name)
            row[2] = row[2] or value_under(status.record, id_name)
            if not status.author or status.author == status.account:
                row[3] = value_under(status.record, author_name) or row[3]
        if self._asked:
            fields = self.choose(tuple(status.record))
            for index in self._asked:
                row[index] = value_under(status.record, fields[index])  # type: ignore[arg-type]
        return tuple(row)

    def read_columns(
        self,
        fields: Fields,
        column: Callable[[str], Sequence[Any]],
        places: Sequence[int],
        sites: Sequence[Site | None] = (),
    ) -> ReadBatch:
        """Reads a table. `fields` comes from `choose`, and `column` gives the values under a name.

        `sites` is for rows that are not all from the site of `fields`.
        """
        texts = _texts(fields, column, sites) if fields.text else [""] * len(places)
        ids = ids_in(column(fields.id)) if fields.id else [""] * len(places)
        authors, streams = (
            list(map(str.strip, strings(column(name)))) if name else [""] * len(places)
            for name in (fields.author, fields.stream)
        )
        if fields.site is Site.REDDIT or Site.REDDIT in sites:
            authors = without_removed(authors)
        times_ms, faults, taken = self._read_times(fields, column, ids)
        feed = Feed(ids, texts, times_ms, authors, streams, [""] * len(places))
        if "+" in "".join(ids):
            for index, post_id in enumerate(feed.ids):
                if ROUNDED_ID.fullmatch(post_id):
                    feed.ids[index] = distinct_id(post_id, texts[index], times_ms[index], feed.authors[index])
        sites = sites or ([fields.site] * len(places) if fields.site else ())
        cells = [column(name) if name else () for name in fields.references]
        feed.references = read_references(feed, sites, cells, self.parent_ids)
        reasons = map(refusal, feed.ids, texts, authors, streams)
        faults |= {index: reason for index, reason in enumerate(reasons) if reason}
        batch = _without_refused(feed, places, faults)
        batch.taken = taken
        return batch

    def _read_times(
        self, fields: Fields, column: Callable[[str], Sequence[Any]], ids: list[str]
    ) -> tuple[list[int], dict[int, str], Taken]:
        """Returns the posts' times, by index why some could not be read, and where they came from."""
        zone = self._zone or (BEIJING if fields.site is Site.WEIBO else UTC)
        written = column(fields.time) if fields.time else ()
        if fields.day:
            written = with_days(written, column(fields.day))
        faults: dict[int, str] = {}
        asked = self.options.time_field
        if clock := clock_in_column(asked, written, fields.site) if asked else None:
            times_ms, written = clock.times_ms(ids_in(written)), ()
        elif written:
            times_ms, faults = self.times.column(written, zone)
        else:
            times_ms = [NO_TIME] * len(ids)
        if self._id_times and NO_TIME in times_ms:
            clock = self._id_times.fill(ids, times_ms, fields.site) or clock
        return times_ms, faults, Taken(fields, zone, written, clock, self.columns.guess.passed_over)


def _texts(fields: Fields, column: Callable[[str], Sequence[Any]], sites: Sequence[Site | None]) -> list[str]:
    """Gives each post's whole text, with its title above it and the original that it comments on below."""
    texts, titles, originals = (
        strings(column(name)) if name else [] for name in (fields.text, fields.title, fields.original)
    )
    if fields.site is Site.REDDIT or Site.REDDIT in sites:
        texts, titles = without_removed(texts), without_removed(titles)
    if any(titles):
        texts = list(map(titled, titles, texts))
    if any(originals):
        texts = [
            with_original(text, original, None) if original else text
            for text, original in zip(texts, originals, strict=True)
        ]
    return texts


def _add_versions_and_notice(batch: ReadBatch, index: int, status: PlatformStatus) -> None:
    """Adds what a platform says of a post's identity and earlier versions, and whether it may be quoted."""
    feed = batch.feed
    stream, author = feed.streams[index], feed.authors[index]
    if status.identity:
        feed.identities[index] = string(status.identity)
        if status.edition:
            batch.editions[index] = status.edition
    if status.earlier_ids or not status.is_quotable:
        # A notice needs the id now, before posts without one are numbered.
        given = feed.ids[index] or string(status.id)[:MAX_NAME_CHARACTERS]
        post_id = feed.ids[index] = given or fingerprint(feed.texts[index], feed.times_ms[index], author)
        feed.aliases += [
            Alias(stream=stream, name=each, meaning=post_id) for each in strings(status.earlier_ids)
        ]
        if not status.is_quotable:
            feed.deletions.append(Deletion(id=post_id, stream=stream))


def _without_refused(feed: Feed, places: Sequence[int], faults: dict[int, str]) -> ReadBatch:
    if not faults:
        return ReadBatch(feed, places)
    kept = [index for index in range(len(feed)) if index not in faults]
    refused = [(places[index], faults[index]) for index in sorted(faults)]
    gaps = [index - earlier for earlier, index in enumerate(sorted(faults))]
    return ReadBatch(take(feed, kept), [places[index] for index in kept], refused, gaps)
