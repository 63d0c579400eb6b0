import bz2
import gzip
import lzma
import random
import shutil
import subprocess
import sys
import tracemalloc
import zlib
from datetime import UTC, datetime

import numpy as np
import pandas
import polars
import pytest

from read_back import HEADER, POSTS, as_lines, as_table, at, read, read_with_source, records, rows, texts
from rosewire.errors import UserError
from rosewire.post import Post
from rosewire.readers import compression, open_posts, ordering, to_feed
from rosewire.readers.compression import zstd

LINES = as_lines(records()).encode()
START = at(2024, 3, 14)


@pytest.mark.parametrize("packer", [gzip, bz2, lzma, zstd])
def test_compression_is_known_by_its_bytes(save, packer):
    assert read(save("posts", packer.compress(LINES))) == POSTS


@pytest.mark.parametrize("block_bytes", [1, 7, 1 << 18])
def test_gzip_files_that_were_joined_and_padded(save, monkeypatch, block_bytes):
    monkeypatch.setattr(compression, "BLOCK_BYTES", block_bytes)
    parts = [gzip.compress(part) for part in (LINES[:99], b"", LINES[99:])]
    posts, source = read_with_source(save("posts.gz", parts[0] + parts[1] + bytes(20) + parts[2] + bytes(20)))
    assert (posts, source.problems) == (POSTS, [])


def test_a_download_cut_short_gives_what_it_has_and_says_so(save):
    packed = gzip.compress(as_lines({"text": f"post {number}"} for number in range(5000)).encode())
    posts, source = read_with_source(save("posts.jsonl.gz", packed[: len(packed) // 2]))
    assert len(posts) == zlib.decompressobj(31).decompress(packed[: len(packed) // 2]).count(b"}") > 2000
    assert "the compressed file is cut short" in source.problems[-1]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.gz", gzip.compress(LINES)[:12] + b"\xff" * 99, "cannot be unpacked"),
        ("b.gz", gzip.compress(LINES)[:-8] + bytes(8), "cannot be unpacked"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "is not text"),
        ("a.xlsx", b"PK\x03\x04" + b"x" * 99, "cannot be read as a workbook"),
        ("a.parquet", b"PAR1" + b"x" * 99, "cannot be read as Parquet"),
        ("a.zip", b"PK\x03\x04" + b"x" * 99, "the archive cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damaged_and_foreign_files_are_named(save, name, content, message):
    with pytest.raises(UserError, match=f"{name}: .*{message}"):
        read(save(name, content))


def test_nothing_to_read(save, tmp_path):
    with pytest.raises(UserError, match="has no files of posts"):
        read(tmp_path)
    with pytest.raises(UserError, match="there is no such file"):
        read(tmp_path / "missing.csv")
    assert read(save("empty.csv", "")) == read(save("header.csv", "id,text\n")) == read([]) == []


def test_several_files_a_folder_and_archives_of_it(save, tmp_path):
    files = [
        save("in/late.csv.gz", gzip.compress(as_table([HEADER, *rows()[2:]]).encode())),
        save("in/more/early.jsonl", as_lines(records()[:2])),
    ]
    for other in ("README.txt", ".hidden/a.txt", "photo.jpg", "out/assignments.jsonl", "out/events.csv"):
        save(f"in/{other}", "not a post")
    assert read(files) == read(tmp_path / "in") == POSTS
    for kind in ("zip", "gztar"):
        assert read(shutil.make_archive(tmp_path / "packed", kind, tmp_path / "in")) == POSTS


def test_frames_and_parquet(tmp_path):
    typed = {
        "id": [int(post.id) for post in POSTS],
        "text": texts(POSTS),
        "user": [post.author for post in POSTS],
    }
    typed["time"] = [datetime.fromtimestamp(post.time_ms / 1000, UTC) for post in POSTS]
    frame = polars.DataFrame(typed).with_columns(polars.col("time").dt.convert_time_zone("Asia/Tokyo"))
    frame.write_parquet(tmp_path / "posts.parquet")
    naive = frame.with_columns(polars.col("time").dt.replace_time_zone(None))
    assert read(frame) == read(frame.lazy()) == read(tmp_path / "posts.parquet") == POSTS
    assert read(naive, timezone="Asia/Tokyo") == POSTS
    nested = frame.with_columns(user=polars.struct(nick="user"))
    assert read(nested, author_field="user.nick") == POSTS
    assert read(pandas.DataFrame(typed)) == read(pandas.DataFrame(typed).set_index(["id", "time"])) == POSTS


def test_gaps_in_a_pandas_frame():
    ids = pandas.array([int(POSTS[0].id), None, 3], "Int64")
    times = pandas.to_datetime(["2024-03-14", None, None])
    posts, source = read_with_source(pandas.DataFrame({"id": ids, "text": ["a", "b", None], "time": times}))
    assert posts == [(POSTS[0].id, "a", START, ""), ("2", "b", 0, "")]
    assert source.problems == ["the frame, row 3: it has no text"]


def test_a_list_is_sorted_and_an_iterator_is_not():
    posts = [Post("b", "late", datetime(2024, 3, 15)), {"text": "early", "time": START}, "undated"]
    assert [(post.id, post.text) for post in read(posts)] == [("2", "early"), ("3", "undated"), ("b", "late")]
    read_in_turn, source = read_with_source(iter(posts))
    assert (texts(read_in_turn), source.total, source.is_live) == (["late", "early", "undated"], None, False)


def test_a_few_posts_as_a_feed():
    assert to_feed(["a", Post("", "b", stream="en")], first_number=7).ids == ["7", "8"]
    with pytest.raises(UserError, match="post 2: it has no text"):
        to_feed(["a", " "])
    problems = []
    assert to_feed(["a", " "], problems=problems).texts == ["a"]
    assert problems == ["post 2: it has no text"]


def blur(times):
    shifts = random.Random(1)
    times[:] = [time + shifts.randrange(3) * 1000 for time in times]


def repeat_a_third(times):
    times[:] = times[: len(times) // 3] * 3


@pytest.mark.parametrize("run_bytes", [1 << 30, 1 << 20])
@pytest.mark.parametrize("arrange", [list.sort, list.reverse, random.Random(1).shuffle, blur, repeat_a_third])
def test_the_sort_is_stable_and_odd_dates_stay_beside_the_row_before(monkeypatch, run_bytes, arrange):
    monkeypatch.setattr(ordering, "RUN_BYTES", run_bytes)
    times = [START + number // 7 * 1000 for number in range(30_000)]
    arrange(times)
    odd = {index: [None, 5000, at(2099, 1, 1)][index % 3] for index in range(100, len(times), 100)}
    keys = [times[index - 1] if index in odd else time for index, time in enumerate(times)]
    posts, source = read_with_source(
        [{"text": "x", "time": odd.get(index, time)} for index, time in enumerate(times)]
    )
    assert [int(post.id) - 1 for post in posts] == sorted(range(len(times)), key=keys.__getitem__)
    assert (source.total, source.timed_total) == (len(times), len(times) - len(odd))
    even = np.linspace(min(times), max(times), len(source.time_sample_ms))
    assert np.abs(source.time_sample_ms - even).max() < 20_000


def test_a_stream_does_not_start_with_an_undated_post():
    assert texts(read(["undated", {"text": "first", "time": START}])) == ["first", "undated"]


def test_nor_with_a_whole_file_of_them(save):
    files = [
        save("a.txt", "undated post\n" * 20_000),
        save("b.jsonl", as_lines([{"text": "first", "time": START}])),
    ]
    assert texts(read(files)) == ["first"] + ["undated post"] * 20_000


def test_a_line_break_after_a_gzip_file_is_no_cut(save):
    assert texts(read(save("posts.txt.gz", gzip.compress(b"whole\n") + b"\n"))) == ["whole"]


def test_memory_does_not_grow_with_the_file(save, monkeypatch):
    monkeypatch.setattr(ordering, "RUN_BYTES", 4 << 20)

    def peak(count):
        shuffled = random.Random(1).sample(range(count), count)
        path = save("posts.jsonl", as_lines({"text": "x" * 2000, "time": START + n} for n in shuffled))
        tracemalloc.start()
        with open_posts(path) as source:
            assert sum(map(len, source.feeds())) == count
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(20_000) < 1.5 * peak(5000)


@pytest.mark.parametrize("given", [list, iter])
def test_different_posts_under_one_id_part_ways_and_repeats_do_not(given):
    posts = [{"id": 1, "text": "a"}, {"id": 2, "text": "c"}, {"id": 1, "text": "b"}]
    ids = [post.id for post in read(given(posts * 2))]
    assert ids[:3] == ids[3:]
    assert (len(set(ids)), ids[1]) == (3, "2")


def test_shared_ids_are_found_however_far_apart_on_disk(monkeypatch):
    monkeypatch.setattr(ordering, "RUN_BYTES", 1 << 20)
    posts = [{"id": number % 9000, "text": "same", "time": START + number} for number in range(27_000)]
    posts[-1]["text"] = "other"
    assert [index for index, post in enumerate(read(posts)) if "#" in post.id] == [8999, 17_999, 26_999]


def test_reading_json_lines_imports_nothing_heavy(save):
    program = (
        "import sys; from rosewire.readers import open_posts\n"
        "with open_posts(sys.argv[1]) as source: print(source.total)\n"
        "print([name for name in ('numba', 'torch', 'polars', 'python_calamine') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program, save("a.jsonl", LINES)]).split() == [
        b"4",
        b"[]",
    ]


@pytest.mark.parametrize("given", [None, 7])
def test_what_holds_no_posts_is_refused_by_its_type(given):
    with pytest.raises(UserError, match=type(given).__name__):
        open_posts(given)
