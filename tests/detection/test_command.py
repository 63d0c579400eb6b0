import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import rosewire
from full_disk import run_with_room
from output_folders import RESULTS, contents, pipe_in, records
from rosewire import stopping
from rosewire.export import to_csv, to_frame
from rosewire_clusterer.stage import ClustererStage
from streaming import SAMPLE, in_full

COMMAND = [sys.executable, "-m", "rosewire", "detect"]


def test_every_line_is_in_an_event_or_chatter_or_skipped(run, tmp_path):
    lines = SAMPLE.read_bytes().splitlines()
    (tmp_path / "posts.jsonl").write_bytes(b"\n".join([*lines, b"{broken", b'{"id": "bare"}', lines[300]]))
    status, printed = run("posts.jsonl")
    summary = re.search(r"Read (\d+) posts: (\d+) in (\d+) events, (\d+) chatter, (\d+) skipped", printed)
    read, in_events, event_count, chatter, skipped = map(int, summary.groups())
    assert (status, read, skipped, in_events + chatter) == (0, len(lines) + 3, 3, len(lines))
    assert f"line {len(lines) + 1}" in printed

    assignments = records(tmp_path / "out" / "assignments.jsonl")
    assert sorted(row["id"] for row in assignments) == sorted(json.loads(line)["id"] for line in lines)
    homes = [row["event"] for row in assignments]
    events = [event for event in records(tmp_path / "out" / "events.jsonl") if not event["merged_into"]]
    assert (homes.count(None), len(events)) == (chatter, event_count)
    assert {event["id"]: event["size"] for event in events} == {
        home: homes.count(home) for home in homes if home
    }


def test_a_deleted_post_is_quoted_nowhere(run, tmp_path):
    before = rosewire.detect(SAMPLE)
    story, turn = before[0], before.developments[-1]
    gone = [story.first_post, story.posts[0], turn.post]
    texts = [story.title[:40], *(post.text for post in gone)]
    copies = [post["id"] for post in records(SAMPLE) if any(text in post["text"] for text in texts)]
    notices = [json.dumps({"delete": {"status": {"id_str": post_id}}}) for post_id in copies]
    path = tmp_path / "posts.jsonl"
    path.write_text("\n".join([*SAMPLE.read_text("utf-8").splitlines(), *notices]), "utf-8")

    after, (status, printed) = rosewire.detect(path), run(path)
    files = b"".join(contents(tmp_path / "out").values()).decode(errors="ignore")
    shown = in_full([after.events, after.merged, after.developments, printed, files])
    assert status == 0
    assert [text for text in texts if text in shown] == []
    assert (after[0].first_post, after[0].size) == (None, story.size)
    assert len(after[0].posts) == len(story.posts)
    assert after[0].title in after[0].posts[0].text
    assert after[0].title[:40] in printed
    assert all(development.post.text for development in after.developments)
    assert after.assignments == before.assignments
    events = to_frame(tmp_path / "out", "events")
    assert dict(zip(events["id"], events["first_post"], strict=True))[story.id] is None


def test_a_notice_after_its_post_in_a_named_stream_on_a_pipe_reaches_every_file(run, tmp_path, monkeypatch):
    first = rosewire.detect(SAMPLE)[0].first_post
    posts = [post | {"stream": "coast"} for post in records(SAMPLE)]

    def files_that_quote_it(lines):
        pipe_in(monkeypatch, "".join(f"{json.dumps(line)}\n" for line in lines).encode())
        assert run("-", "--tick", "30m")[0] == 0
        return {
            name for name, content in contents(tmp_path / "out").items() if first.text.encode() in content
        }

    assert files_that_quote_it(posts) >= {"events.jsonl", "report.html", "rosewire.db"}
    assert files_that_quote_it([*posts, {"delete": first.id, "stream": "coast"}]) == set()


def test_word_lists_shape_the_keywords(run, tmp_path):
    (tmp_path / "posts.jsonl").write_text(SAMPLE.read_text("utf-8").replace("小熊猫", "小熊猫-2号"), "utf-8")
    (tmp_path / "terms.txt").write_text("小熊猫-2号\r\nPort Ellery\r\n", "utf-8-sig")
    (tmp_path / "stop.txt").write_text("whale\n")
    assert run("posts.jsonl", "--dictionary", "terms.txt", "--stop-words", "stop.txt")[0] == 0
    events = records(tmp_path / "out" / "events.jsonl")
    keywords = {keyword["word"] for event in events for keyword in event["keywords"]}
    assert {"小熊猫-2号", "Port Ellery", "humpback"} <= keywords
    assert "whale" not in keywords


def test_hash_seeds_do_not_change_a_byte(tmp_path):
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        subprocess.run([*COMMAND, SAMPLE, "--out", tmp_path / seed], env=environment, check=True)
    for name in RESULTS:
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes() != b""


@contextmanager
def piped_run(out):
    """`rosewire detect -` on an open pipe, once it has begun its draft. Only the end closes a tick."""
    others = set(out.glob(".draft-*/rosewire.db*"))
    command = [*COMMAND, "-", "--out", out, "--tick", "30m"]
    environment = os.environ | {"ROSEWIRE_DETECTION_IDLE": "1h"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, bufsize=0) as process:
        try:
            while process.poll() is None and not set(out.glob(".draft-*/rosewire.db*")) - others:
                time.sleep(0.05)
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(("stop", "ends_sender"), [(signal.SIGINT, True), (signal.SIGTERM, False)])
def test_a_stopped_run_on_a_pipe_writes_the_results_of_all_that_was_sent(run, tmp_path, stop, ends_sender):
    run(SAMPLE, "--tick", "30m")
    with piped_run(tmp_path / "piped") as process:
        process.stdin.write(SAMPLE.read_bytes())
        process.send_signal(stop)
        if ends_sender:
            process.stdin.close()
        assert process.wait() == 0
    whole, stopped = contents(tmp_path / "out"), contents(tmp_path / "piped")
    assert stopped.keys() == whole.keys()
    assert [stopped[name] for name in RESULTS] == [whole[name] for name in RESULTS]


def signal_within_a_stage(monkeypatch, *numbers):
    """The signals come the first time that the clusterer is called."""
    waiting, process = list(numbers), ClustererStage.process

    def interrupted(stage, message):
        while waiting:
            signal.raise_signal(waiting.pop())
        return process(stage, message)

    monkeypatch.setattr(ClustererStage, "process", interrupted)


@pytest.mark.parametrize(("same_request_s", "status"), [(3600, 0), (-1, 130)], ids=["echo", "again"])
def test_on_a_pipe_only_a_second_ctrl_c_interrupts_a_stage(
    run, tmp_path, monkeypatch, same_request_s, status
):
    monkeypatch.setattr(stopping, "_SAME_REQUEST_S", same_request_s)
    pipe_in(monkeypatch, SAMPLE.read_bytes())
    signal_within_a_stage(monkeypatch, signal.SIGINT, signal.SIGINT)
    ended, printed = run("-", "--tick", "30m")
    assert ended == status
    assert ("Read 674 posts" in printed) == bool(contents(tmp_path / "out")) == (status == 0)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_an_interrupted_run_on_a_file_leaves_earlier_output_whole(run, tmp_path, monkeypatch, stop):
    run(SAMPLE)
    earlier = contents(tmp_path / "out")
    signal_within_a_stage(monkeypatch, stop)
    assert run(SAMPLE, "--tick", "1h")[0] == 130
    assert contents(tmp_path / "out") == earlier


def test_a_pipe_that_turns_to_rubbish_keeps_its_events_and_pure_rubbish_replaces_none(
    run, tmp_path, monkeypatch
):
    rubbish = b'{"broken\n' * 700
    pipe_in(monkeypatch, SAMPLE.read_bytes() + rubbish)
    status, printed = run("-", "--tick", "30m")
    assert status == 1
    assert re.fullmatch(
        r"Took .*\nrosewire: .*cannot be read.* The results up to there are in out\n", printed
    )
    assert len(records(tmp_path / "out" / "assignments.jsonl")) == 674
    earlier = contents(tmp_path / "out")
    pipe_in(monkeypatch, rubbish)
    assert run("-")[0] == 1
    assert contents(tmp_path / "out") == earlier


def test_the_next_run_clears_a_killed_runs_draft_but_not_a_live_ones(run, tmp_path):
    out = tmp_path / "out"
    run(SAMPLE)
    earlier = contents(out)
    with piped_run(out) as live:
        [in_use] = out.glob(".draft-*")
        with piped_run(out):
            pass
        [abandoned] = set(out.glob(".draft-*")) - {in_use}
        assert contents(out) == earlier | {in_use.name: False, abandoned.name: False}
        assert run(SAMPLE)[0] == 0
        assert list(out.glob(".draft-*")) == [in_use]

        live.terminate()  # Before any post, so it has nothing to replace the results with.
        assert live.wait() == 1
    assert contents(out) == earlier


def test_input_without_posts_replaces_no_earlier_results(run, tmp_path):
    (empty := tmp_path / "empty.jsonl").touch()
    run(SAMPLE)
    earlier = contents(tmp_path / "out")
    again = subprocess.run(
        [sys.executable, "-m", "rosewire", "detect", empty], capture_output=True, text=True
    )
    assert (again.returncode, "has no posts" in again.stderr) == (1, True)
    assert contents(tmp_path / "out") == earlier


@pytest.mark.parametrize("room", [1000, 150_000])
def test_a_full_disk_is_named_in_one_line_and_changes_nothing(run, tmp_path, room):
    run(SAMPLE)
    earlier = contents(tmp_path / "out")
    full = run_with_room(room, "detect", SAMPLE)
    assert full.returncode == 1
    assert re.fullmatch(r"Took .*\nrosewire: .*\n", full.stderr)
    assert contents(tmp_path / "out") == earlier


def test_new_results_take_the_earlier_runs_exports_with_them_but_no_other_file(run, tmp_path):
    out = tmp_path / "out"
    run(SAMPLE)
    (out / "events-2024.csv").write_text("id,text\n1,mine\n")
    before = contents(out)
    to_csv(out, separator=";")
    assert "exports are removed" in run(SAMPLE)[1]
    assert contents(out) == before


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["absent.jsonl"], "absent.jsonl"),
        ([SAMPLE, "--tick", "soon"], "tick"),
        ([SAMPLE, "--tick", "0s"], "tick"),
        ([SAMPLE, "--dictionary", "absent.txt"], "absent.txt"),
        ([SAMPLE, "--config", "absent.toml"], "absent.toml"),
        ([SAMPLE, "--out", "taken"], "taken"),
        (["numbers.jsonl"], "text"),
    ],
)
def test_a_mistake_is_named_in_one_line(run, tmp_path, arguments, named):
    (tmp_path / "taken").write_text("a file")
    (tmp_path / "numbers.jsonl").write_text('{"id": 1, "likes": 3}\n')
    status, printed = run(*arguments)
    assert status == 1
    assert re.fullmatch(rf"rosewire: .*{named}.*\n", printed)
    assert not (tmp_path / "out" / "events.jsonl").exists()


def test_a_file_as_out_is_refused_before_reading(run, tmp_path):
    (tmp_path / "events.json").write_text("mine")
    status, printed = run("missing.jsonl", "--out", "events.json")
    assert (status, (tmp_path / "events.json").read_text()) == (1, "mine")
    assert "--out names a folder" in printed


def test_it_says_which_columns_and_zone_it_took(run, tmp_path):
    (tmp_path / "posts.csv").write_text("sent,text\n2024-03-14 10:00,Fire at the pier\n")
    status, printed = run("posts.csv", "--timezone=Europe/Paris")
    assert status == 0
    assert (
        "Took the text from 'text', the time from 'sent' (no zone is written, so Europe/Paris).\n" in printed
    )


def test_an_output_that_cannot_take_chinese_still_gets_the_table(tmp_path):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    ended = subprocess.run(
        [*COMMAND, SAMPLE, "--out", tmp_path], env=environment, capture_output=True, check=True
    )
    assert b"Varnholm" in ended.stdout
    assert b"??" in ended.stdout


def test_one_post_is_counted_as_one(run, tmp_path):
    (tmp_path / "posts.txt").write_text("A whale in the harbour\n")
    assert "Read 1 post: 0 in 0 events" in run("posts.txt")[1]
