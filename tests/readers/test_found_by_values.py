"""Columns whose names are in no list, and times that lie in ids."""

import io
import random
import uuid
from datetime import UTC, datetime
from types import SimpleNamespace

import pandas
import polars
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from read_back import Read, as_lines, as_table, at, read, read_references, read_with_source, texts
from rosewire import Detector
from rosewire.client import publishing
from rosewire.errors import UserError
from rosewire.readers import open_posts
from rosewire_tokenizer.feeds.json_posts import read_json_posts

TEXTS = [
    "Crews called to the pier",
    "Smoke closes the coast road",
    "The blaze is now out",
    "An inquiry opens soon",
]
TIMES = [at(2024, 3, 14, 10, minute, 5) for minute in (0, 7, 19, 42)]
KEYS = ["k7", "k3", "k9", "k1"]
EXPECTED = [Read(*row, "") for row in zip(KEYS, TEXTS, TIMES, strict=True)]
TWEET_IDS = [str(time_ms - 1288834974657 << 22 | 5 << 12) for time_ms in TIMES]
WEIBO_IDS = [str(time_ms // 1000 - 515483463 << 22 | 77) for time_ms in TIMES]
MASTODON_IDS = [str(time_ms << 16 | 40_000) for time_ms in TIMES]


def written(pattern="%Y-%m-%d %H:%M:%S", hours=0):
    return [datetime.fromtimestamp(each / 1000 + hours * 3600, UTC).strftime(pattern) for each in TIMES]


def table(columns, has_header=True):
    """Writes the rows newest first, so that times which go unread show in the order."""
    rows = list(zip(*columns.values(), strict=True))[::-1]
    return as_table([list(columns), *rows] if has_header else rows)


def times(posts):
    return [post.time_ms for post in posts]


def told(sources):
    source, lines = open_posts(sources), []
    source.tell = lines.append
    with source:
        list(source.feeds())
    (line,) = lines
    return line


UNUSUAL = {
    "Ort": ["Am alten Hafen"] * 4,
    "itemKey": KEYS,
    "Beitrag": TEXTS,
    "Wann": written(),
    "n": [1, 2, 3, 4],
}


def workbook(columns):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, (name, values) in enumerate(columns.items()):
            sheet.write_column(0, number, [name, *values])
    return file.getvalue()


def test_unusual_names_in_every_kind_of_input(save, tmp_path):
    frame = polars.DataFrame(UNUSUAL).reverse()
    frame.write_parquet(tmp_path / "posts.parquet")
    for source in (
        save("posts.csv", table(UNUSUAL)),
        save("posts.txt", table(UNUSUAL)),
        save("indexed.csv", pandas.DataFrame(UNUSUAL).to_csv()),
        save("posts.jsonl", as_lines(frame.to_dicts())),
        save("wrapped.json", as_lines([{"results": frame.to_dicts()}])),
        save("posts.xlsx", workbook(UNUSUAL)),
        tmp_path / "posts.parquet",
        frame.to_dicts(),
        frame.with_columns(polars.col("Wann").str.to_datetime()),
        frame.rename({"Beitrag": "text"}).lazy(),
        pandas.DataFrame(UNUSUAL).rename(columns={"Beitrag": "text"}).astype({"Wann": "datetime64[ns]"}),
    ):
        assert read(source) == EXPECTED


@pytest.mark.parametrize("library", [pandas, polars])
@pytest.mark.parametrize("text", ["Beitrag", "text"])
def test_a_detector_and_a_publisher_find_a_frames_columns_too(library, text, monkeypatch):
    frame = library.DataFrame({text if name == "Beitrag" else name: each for name, each in UNUSUAL.items()})
    detector = Detector()
    detector.add(frame)
    assert list(detector.result().assignments) == KEYS

    sent = []
    writer = SimpleNamespace(write=lambda posts, *_: sent.extend(posts))
    monkeypatch.setattr(publishing, "FeedWriter", lambda _: writer)
    publishing.Publisher().publish(frame)
    assert [Read(post.id, post.text, post.time.ToMilliseconds(), post.author) for post in sent] == EXPECTED


@pytest.mark.parametrize(
    "columns",
    [
        {"t": [each // 1000 for each in TIMES]},
        {"when": written("%d/%m/%Y %H:%M:%S")},
        {"local_time": written(hours=2), "timestamp_utc": TIMES, "user_created_at": written(hours=-9000)},
        {"date": written(hours=3), "date_unix": TIMES},
        {"date": written("%Y-%m-%d"), "posted_on": written()},
        {"Datum": written("%d.%m.%Y"), "Uhrzeit": written("%H:%M:%S")},
        {"day": written("%Y-%m-%d"), "time": written("%H:%M:%S")},
        {"scraped_at": written(hours=30), "sent": written()},
        {"created_at": written(), "collected_at": written("%Y-%m-%dT%H:%M:%SZ", hours=1)},
        {"time": ["1 min read"] * 4, "posted_on": written()},
        {
            "Page Created": ["2012-01-01 10:00:00"] * 4,
            "Post Created": written("%Y-%m-%d %H:%M:%S BRT", hours=-3),
            "Post Created Date": written("%Y-%m-%d"),
            "Post Created Time": written("%H:%M:%S", hours=-3),
        },
    ],
    ids=" ".join,
)
def test_the_posts_own_time_is_found(save, columns):
    assert times(read(save("posts.csv", table({"text": TEXTS} | columns)))) == TIMES


def test_a_nested_time_is_found():
    posts = [{"text": text, "meta": {"$date": time_ms}} for text, time_ms in zip(TEXTS, TIMES, strict=True)]
    assert times(read(posts)) == TIMES


def test_two_different_times_are_the_users_choice(save):
    path = save("posts.csv", table({"text": TEXTS, "start": written(), "end": written(hours=50)}))
    with pytest.raises(UserError, match="'start', 'end'; choose with --time-field"):
        read(path)
    assert times(read(path, time_field="start")) == TIMES
    assert times(read(path, time_field="")) == [0] * 4


@pytest.mark.parametrize(
    "columns",
    [
        {"user_id": [each // 1000 for each in TIMES]},
        {"n": range(1_500_000_000, 1_500_000_004)},
        {"shares": [45_000, 45_100, 44_000, 43_000]},
        {"watch_time": [12, 300, 45, 7]},
    ],
    ids=" ".join,
)
def test_other_numbers_are_no_times(save, columns):
    assert times(read(save("posts.csv", table({"text": TEXTS} | columns)))) == [0] * 4


@pytest.mark.parametrize(
    "columns",
    [
        {"user_created_at": written()},
        {"scraped_at": ["2024-03-15 10:00"] * 4},
        {"posted_on": written("%d mars %Y")},
        {"time": ["3 hours ago"] * 4},
        {"Wann": [45365.41, 45365.42, 45365.5, 45366.1]},
    ],
    ids=" ".join,
)
def test_a_column_like_a_time_is_named_if_it_is_not_taken(save, columns):
    posts, source = read_with_source(save("posts.csv", table({"text": TEXTS} | columns)))
    assert times(posts) == [0] * 4
    assert f"without times, although it has {next(iter(columns))!r}" in source.problems[0]


def test_the_text_is_not_a_count_or_a_profile(save):
    columns = {"comments": [3, 0, 1, 9], "user_bio": [f"{text} and much more of it" for text in TEXTS]}
    assert texts(read(save("posts.csv", table(columns | {"said": TEXTS})))) == TEXTS[::-1]


def test_a_notice_or_an_error_message_is_no_post():
    with pytest.raises(UserError, match="choose with --text-field"):
        read([{"detail": "Too many requests were made"}])
    assert read([{"delete_author": "ann", "why": text} for text in TEXTS]) == []


_CELLS = (
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=30) | st.binary(max_size=3)
    | st.datetimes() | st.dates() | st.times() | st.decimals(allow_nan=False)
    | st.sampled_from([*TEXTS, *written(), *TWEET_IDS, *TIMES, "01/02/2024", "刚刚", "10:00", "²" * 16, pandas.NaT])
)  # fmt: skip
_NAMES = st.sampled_from(
    ["text", "time", "date", "id", "title", "x", "a.b", "post_id", "sent_at", "chats", ""]
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.dictionaries(_NAMES, _CELLS | st.dictionaries(_NAMES, _CELLS, max_size=2)), max_size=5))
def test_any_records_give_posts_or_a_message(records):
    try:
        posts, _ = read_with_source(records)
    except UserError as error:
        assert str(error).startswith("the posts: ")  # noqa: PT017
    else:
        assert all(post.id and post.text.strip() for post in posts)


def test_two_columns_of_prose_are_the_users_choice(save):
    with pytest.raises(UserError, match="choose with --text-field"):
        read(save("posts.csv", table({"question": TEXTS, "answer": TEXTS[::-1]})))


def test_a_title_is_taken_only_if_it_is_the_posts_own(save):
    columns = {"time": TIMES, "content": ["More soon"] * 4}
    assert texts(read(save("a.csv", table(columns | {"title": TEXTS})))) == [f"{t}\nMore soon" for t in TEXTS]
    assert texts(read(save("b.csv", table(columns | {"title": TEXTS[:1] * 4})))) == ["More soon"] * 4
    assert texts(read([{"title": "Fire", "description": "At the pier"}])) == ["Fire\nAt the pier"]


def test_an_id_must_tell_the_posts_apart(save):
    def ids(**columns):
        return [post.id for post in read(save("posts.csv", table({"text": TEXTS, "time": TIMES} | columns)))]

    uuids = [str(uuid.UUID(int=number)) for number in range(4)]
    assert ids(ref=uuids) == uuids
    assert ids(session_id=uuids, comment_id=KEYS) == KEYS
    assert ids(forum_id=["a", "b", "c", "a"], author_id=KEYS) == ["4", "3", "2", "1"]


@pytest.mark.parametrize("name", ["posts.csv", "posts.txt"])
def test_a_table_with_no_header_keeps_its_first_post(save, name):
    posts = read(save(name, table({"a": written(), "b": TEXTS}, has_header=False)))
    assert (texts(posts), times(posts)) == (TEXTS, TIMES)


def test_a_first_post_is_never_taken_for_a_header(save):
    with pytest.raises(UserError, match="choose with --text-field"):
        read(save("posts.csv", table({"a": TEXTS, "b": "abab"}, has_header=False)))


@pytest.mark.parametrize("ids", [TWEET_IDS, WEIBO_IDS, MASTODON_IDS], ids=["X", "Weibo", "Mastodon"])
@pytest.mark.parametrize("name", ["id", "ref"])
def test_ids_give_their_own_times(save, ids, name):
    path = save("posts.csv", table({name: ids, "text": TEXTS}))
    assert read(path) == [Read(*row, "") for row in zip(ids, TEXTS, TIMES, strict=True)]
    if (name, ids) != ("ref", TWEET_IDS):  # Those pass for nanoseconds.
        assert times(read(path, time_field=name)) == TIMES
    assert times(read(path, time_field="")) == [0] * 4


@pytest.mark.parametrize("per_ms", [1000, 10**6])
def test_fine_times_are_not_taken_for_ids(save, per_ms):
    path = save("posts.csv", table({"tweet_id": KEYS, "text": TEXTS, "t": [each * per_ms for each in TIMES]}))
    assert times(read(path)) == times(read(path, time_field="t")) == TIMES


def test_one_id_is_enough_where_its_name_gives_the_platform():
    assert times(read([{"tweet_id": int(TWEET_IDS[0]), "text": "Fire"}])) == TIMES[:1]


@pytest.mark.parametrize("span", [(10**14, 10**15), (10**16, 2 * 10**16), (10**17, 2**63)])
def test_other_long_ids_give_no_times(span):
    ids = random.Random(1).sample(range(*span), 50)
    assert set(times(read([{"id": each, "text": "x"} for each in ids]))) == {0}


def test_ids_fill_gaps_only_where_they_agree_with_the_times(save):
    def found(column):
        return sorted(times(read(save("posts.csv", table({"id": TWEET_IDS, "text": TEXTS, "time": column})))))

    assert found([*written()[:3], ""]) == TIMES
    assert found([*written(hours=-999)[:3], ""])[0] == 0


@pytest.mark.parametrize("wrapping", ["'{}'", "'{}", '="{}"'])
def test_ids_lose_what_protected_them_from_a_spreadsheet(save, wrapping):
    ids = list(map(wrapping.format, TWEET_IDS))
    path = save("posts.csv", table({"tweet id": ids, " tweet": TEXTS, "reply_to": ["", *ids[:3]]}))
    assert read(path) == [Read(*row, "") for row in zip(TWEET_IDS, TEXTS, TIMES, strict=True)]
    assert read_references(path)[TWEET_IDS[1]].reply_to == TWEET_IDS[0]


@pytest.mark.parametrize("copies", [1, 40])
def test_weibos_relative_times_are_kept_and_its_dates_are_beijings(save, copies):
    spelt = ["2024-03-14 18:00:05", "2024年03月14日 18:07:05", "今天18:19", "21秒前"]

    def found(ids):
        columns = {"weibo_id": ids * copies, "content": TEXTS * copies, "create_time": spelt * copies}
        return {post.text: post.time_ms for post in read(save("weibo.csv", table(columns)))}

    assert found(KEYS) == dict(zip(TEXTS, [*TIMES[:2], 0, 0], strict=True))
    assert found(WEIBO_IDS) == dict(zip(TEXTS, TIMES, strict=True))


def test_a_zone_with_several_meanings_needs_naming(save):
    path = save("posts.csv", table({"text": TEXTS, "sent": written("%Y-%m-%d %H:%M:%S CST", hours=8)}))
    with pytest.raises(UserError, match="several zones are called CST; --timezone"):
        read(path)
    assert times(read(path, timezone="Asia/Shanghai")) == TIMES


def test_records_on_kafka_do_not_sway_one_another():
    objects = [{"id": each, "text": "x", "wann": written()[0]} for each in TWEET_IDS]
    (batch,) = read_json_posts(objects, [0, 1, 2, 3])
    assert batch.feed.times_ms == [0] * 4


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (
            table(UNUSUAL),
            "Took the text from 'Beitrag', the id from 'itemKey', the time from 'Wann' (no zone is written, so UTC).",
        ),
        (
            table({"text": TEXTS, "ts": TIMES}),
            "Took the text from 'text', the time from 'ts' (times carry their zone).",
        ),
        (
            table({"id": TWEET_IDS, "text": TEXTS}),
            "Took the text from 'text', the id from 'id', the time from the ids, as X makes them.",
        ),
        (
            table({"text": TEXTS}),
            "Took the text from 'text'; there are no times, so the order stands for them.",
        ),
        ("\n".join(TEXTS), "Took each line as a post; there are no times, so the order stands for them."),
        (
            table({"微博正文": TEXTS, "时间": ["刚刚", *written()[1:]]}),
            "Took the text from '微博正文', the time from '时间' (no zone is written, so Beijing time). "
            "Posts with no usable time, kept beside the row before: 1.",
        ),
    ],
    ids=range(6),
)
def test_one_line_says_what_was_taken(save, content, line):
    assert told(save("posts", content)) == line


def test_files_that_differ_are_each_described(save):
    paths = [save(f"{name}.csv", table({name: TEXTS})) for name in ("text", "body")]
    line = told([*paths, save("copy.csv", table({"text": TEXTS}))])
    assert [line.count(name) for name in ("text.csv", "body.csv", "copy.csv", "\n")] == [1, 1, 0, 0]


def test_input_that_is_taken_as_it_comes_is_described_too():
    assert "the time from 'Wann'" in told(iter(polars.DataFrame(UNUSUAL).to_dicts()))
