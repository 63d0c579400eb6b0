"""The input's posts beside their events, from real runs on made-up posts."""

import csv
import json
import os
from dataclasses import replace

import polars
import pytest
from typer.testing import CliRunner

import synthetic
from read_back import as_lines, as_table
from rosewire.cli import app
from rosewire.errors import UserError
from rosewire.export import exports_in, to_csv, to_geojson

POSTS = synthetic.planted(events=2, chatter_posts=400)
PLANTED = [post for post in POSTS if post.id.startswith("plant0")]
SHEET = "posts-with-events.csv"


def record(post, **more):
    return {"id": post.id, "time": post.time.isoformat(), "author": post.author, "text": post.text} | more


def as_csv(records):
    return as_table([list(records[0]), *(each.values() for each in records)], lineterminator="\r\n")


def command(*arguments, **options):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.fixture(autouse=True)
def _one_process(monkeypatch):
    monkeypatch.setattr("rosewire.engine.second_core.is_worth_second_core", lambda _: False)


def detected(*files, options=()):
    command("detect", *files, "--out", out := files[0].parent / "out", *options)
    return out


def exported(out, *arguments, separator=","):
    command("export", out, *arguments, "--separator", separator)
    with (out / SHEET).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def lines_of(path):
    return list(map(json.loads, path.read_text().splitlines()))


def write_workbook(path, records):
    polars.DataFrame(records).write_excel(path)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("posts.csv", lambda path, records: path.write_text(as_csv(records))),
        ("posts.jsonl", lambda path, records: path.write_text(as_lines(records))),
        ("wrapped.jsonl", lambda path, records: path.write_text(as_lines([{"posts": records}]))),
        ("posts.json", lambda path, records: path.write_text(json.dumps({"data": records}, indent=1))),
        ("posts.parquet", lambda path, records: polars.DataFrame(records).write_parquet(path)),
        ("posts.xlsx", write_workbook),
    ],
)
def test_each_row_keeps_its_place_and_its_columns_beside_its_event(tmp_path, name, write):
    records = [record(post, likes=number, event=f"mine {post.id}") for number, post in enumerate(POSTS[::-1])]
    write(
        tmp_path / name,
        [*records[:5], record(POSTS[0], id="blank", text="", likes=0, event=""), *records[5:]],
    )
    rows = exported(out := detected(tmp_path / name), tmp_path / name)
    assert [(row["id"], row["text"], row["author"], row["likes"], row["event (input)"]) for row in rows] == [
        (each["id"], each["text"], each["author"], str(each["likes"]), each["event"]) for each in records
    ]
    assert rows[0]["time"] == f"{POSTS[-1].time:%Y-%m-%d %H:%M:%S}"
    assert list(rows[0])[-3:] == ["lon", "likes", "event (input)"]
    assigned = {each["id"]: each["event"] or "" for each in lines_of(out / "assignments.jsonl")}
    assert {row["id"]: row["event"] for row in rows} == assigned
    events = {(each["id"], each["title"], each["story"]) for each in lines_of(out / "events.jsonl")}
    assert {(row["event"], row["event_title"], row["story"]) for row in rows if row["event"]} == events
    assert len(events) == 2


def test_rows_without_ids_or_with_one_id_still_get_their_own_events(save):
    for ids in ({"id": ""}, {"id": "7"}):
        path = save("posts.csv", as_csv([record(post, **ids, planted=post.id[:6]) for post in POSTS[::-1]]))
        rows = exported(detected(path), path)
        assert len({row["id"] for row in rows}) == len(POSTS)
        assert {row["planted"] for row in rows if row["event"]} == {"plant0", "plant1"}
        assert len({(row["planted"], row["event"]) for row in rows if row["event"]}) == 2


def test_one_post_in_two_streams_has_the_event_of_each(save):
    records = [record(post, stream="busy") for post in POSTS] + [record(PLANTED[9], stream="quiet")]
    path = save("posts.jsonl", as_lines(records))
    rows = exported(detected(path), path)
    assert {row["stream"]: bool(row["event"]) for row in rows if row["id"] == PLANTED[9].id} == {
        "busy": True,
        "quiet": False,
    }


def test_text_stays_text_and_numbers_stay_whole(save):
    cells = {"=name": "=1+1", "depth": -33.868821, "count": "-5", "long": 1768201234567890123, "score": "2-1"}
    path = save("posts.jsonl", as_lines([record(POSTS[0], text="@ann: fish &amp; chips", **cells)]))
    (row,) = exported(detected(path), path, separator=";")
    assert row["text"] == "'@ann: fish & chips"
    assert list(row.items())[-5:] == [
        ("'=name", "'=1+1"),
        ("depth", "-33,868821"),
        ("count", "-5"),
        ("long", "1768201234567890123\t"),
        ("score", "2-1\t"),
    ]


def test_columns_can_be_chosen_and_objects_are_never_written_whole(save):
    more = {"Like Count": 3, "tags": ["a", "b"], "geo": {"city": "Lima"}, "quoted": {"text": "A secret"}}
    path = save("posts.jsonl", as_lines([record(POSTS[0]), record(POSTS[1], **more)]))
    out = detected(path)
    assert list(exported(out, path)[1].items())[-3:] == [("lon", ""), ("Like Count", "3"), ("tags", "a, b")]
    rows = exported(out, path, "--column", "geo.city", "--column", "like_count")
    assert [list(row.values())[-3:] for row in rows] == [["", "", ""], ["", "Lima", "3"]]
    with pytest.raises(UserError, match=r"no post has a value under 'quoted', 'lkes'; .* 'Like Count'"):
        exported(out, path, "--column", "quoted", "--column", "lkes")
    with pytest.raises(UserError, match="need the run's input"):
        exported(out, "--column", "tags")


def test_deleted_posts_do_not_come_back(save):
    gone = replace(
        PLANTED[3], text=f"Marmalade and the lighthouse keeper, {PLANTED[3].text}", author="quince"
    )
    chatter = replace(POSTS[0], text="Porridge for the lighthouse keeper", author="medlar")
    records = [
        record(replace(POSTS[-1], id="repost", text=f"RT @somebody: {chatter.text}")),
        record(replace(POSTS[-1], id="quote", text="Look at this"), quoted=gone.text, note="mine"),
        record(gone, note="Marmalade", url="https://a.example/quince"),
        record(chatter, note="Porridge"),
        *(record(post) for post in POSTS if post.id not in (gone.id, chatter.id)),
    ]
    path = save("posts.jsonl", as_lines(records))
    notices = save("notices.jsonl", as_lines([{"delete": gone.id}, {"delete_author": "medlar"}]))
    rows = exported(out := detected(path, notices), path)
    assert [row["id"] for row in rows if row["withdrawn"]] == ["repost", gone.id, chatter.id]
    assert (rows[1]["text"], rows[1]["note"], bool(rows[2]["event"])) == ("Look at this", "mine", True)
    written = (out / SHEET).read_text()
    assert not [word for word in ("Marmalade", "Porridge", "quince", "medlar") if word in written]


def test_a_later_notice_is_honoured_or_asks_for_a_new_run(save):
    path = save("posts.jsonl", as_lines(map(record, POSTS)))
    out = detected(path)
    rows = exported(out, path, save("chatter.jsonl", as_lines([{"delete": POSTS[0].id}])))
    assert (rows[0]["text"], rows[0]["withdrawn"], rows[1]["text"]) == ("", "yes", POSTS[1].text)
    quoted = lines_of(out / "events.jsonl")[0]["first_post"]["id"]
    with pytest.raises(UserError, match="run `detect` on them first"):
        exported(out, path, save("quoted.jsonl", as_lines([{"delete": quoted}])))


def test_a_run_that_was_continued_is_exported_from_all_its_files(save):
    first, second = ([record(post, id="") for post in part] for part in (POSTS[:200], POSTS[200:]))
    paths = save("first.jsonl", as_lines(first)), save("second.jsonl", as_lines(second))
    detected(paths[0], save("notices.jsonl", as_lines([{"delete_author": POSTS[0].author}])))
    rows = exported(detected(paths[1], options=["--continue"]), *paths)
    assert [row["text"] for row in rows] == ["", *(post.text for post in POSTS[1:])]
    assert {post.id[:6] for post, row in zip(POSTS, rows, strict=True) if row["event"]} == {
        "plant0",
        "plant1",
    }


def test_private_statuses_and_replaced_wordings_do_not_come_back(save):
    def status(number, text, **fields):
        about = {"id": number, "uri": f"https://one.example/{number}", "created_at": "2025-05-13T10:00:00Z"}
        return about | {"reblog": None, "content": f"<p>{text}</p>", "account": {"acct": "ann"}} | fields

    statuses = [
        status("1", "A wrong name", language="en"),
        status("2", "Between us", visibility="direct"),
        status("1", "The right name", edited_at="2025-05-13T10:05:00Z", language="fr"),
    ]
    path = save("posts.jsonl", as_lines(statuses))
    rows = exported(detected(path), path)
    assert [(row["id"], row["text"], row["language"]) for row in rows] == [("1", "The right name", "fr")]


def test_another_input_than_the_runs_is_refused(save, caplog):
    path = save("posts.csv", as_csv([record(post, answer=post.text[::-1]) for post in POSTS]))
    out = detected(path)
    with pytest.raises(UserError, match="the run's ids, but other texts"):
        exported(out, path, "--text-field", "answer")
    with pytest.raises(UserError, match="480 of 480 posts are not in the run"):
        exported(out, path, "--id-field", "")
    with pytest.raises(UserError, match="no such file"):
        exported(out, path.with_name("other.csv"))
    assert exports_in(out) == []
    more = save("more.jsonl", as_lines([record(POSTS[0], id="later")]))
    assert len(exported(out, path, more)) == len(POSTS)
    assert "the run lacks them: 1" in caplog.text
    (out / "rosewire.db").unlink()
    with pytest.raises(UserError, match="which posts were deleted"):
        exported(out, path)


def test_a_new_run_removes_the_posts_and_the_maps_of_the_last(save):
    path = save("posts.jsonl", as_lines(map(record, POSTS[:20])))
    out = detected(path)
    exported(out, path, "--geojson")
    command("export", out)
    assert {SHEET, "events.geojson", "stories.geojson"} < {each.name for each in exports_in(out)}
    detected(path)
    assert not [*out.glob("*.csv"), *out.glob("*.geojson")]


def test_an_export_keeps_the_files_of_an_earlier_run_that_it_does_not_renew(save, tmp_path):
    path, sheets = save("posts.jsonl", as_lines(map(record, POSTS[:20]))), tmp_path / "sheets"
    earlier = {*to_csv(out := detected(path), sheets, posts=path), *to_geojson(out, sheets)}
    for file in earlier:
        os.utime(file, (0, 0))
    to_csv(detected(path), sheets)
    to_geojson(out, sheets)
    assert set(sheets.iterdir()) == earlier
