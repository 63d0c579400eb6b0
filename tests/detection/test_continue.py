"""`rosewire detect --continue` gives what one run over all the files would."""

import json
import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

import rosewire
from output_folders import RESULTS, contents, pipe_in, records
from rosewire.engine import second_core
from rosewire.engine.stored import RUN_SNAPSHOT
from rosewire.outputs import folder, resume_file
from rosewire.outputs.layout import RESUME_FILE
from rosewire_shared.runtime.snapshot import StoredKind
from streaming import SAMPLE
from synthetic import event, event_words, in_time_order, planted

POSTS = records(SAMPLE)
SHOWN = [*RESULTS, "report.html"]
CONTINUE = ("--continue", "--tick", "30m")


@pytest.fixture(autouse=True)
def one_core(monkeypatch):
    monkeypatch.setattr(second_core, "is_worth_second_core", lambda _: False)


@pytest.fixture
def detect(run, tmp_path):
    """Runs the command on some posts, expects it to succeed, and gives what it printed."""

    def detect(posts, *options, out="out", status=0):
        (tmp_path / "posts.jsonl").write_text("".join(f"{json.dumps(post)}\n" for post in posts))
        ended, printed = run("posts.jsonl", "--out", out, *options)
        assert ended == status, printed
        return printed

    return detect


@pytest.fixture
def equals_one_run(detect, tmp_path):
    def check(posts, *options):
        detect(posts, "--tick", "30m", *options, out="whole")
        whole, continued = contents(tmp_path / "whole"), contents(tmp_path / "out")
        assert whole["events.jsonl"]
        return [name for name in SHOWN if continued[name] != whole[name]] == []

    return check


def without(name, posts):
    return [{key: value for key, value in post.items() if key != name} for post in posts]


def as_records(posts):
    return [
        {"id": post.id, "text": post.text, "author": post.author, "time": str(post.time)} for post in posts
    ]


KINDS = {
    "plain": POSTS,
    "no ids": without("id", POSTS),
    "no times": without("time", POSTS),
    "neither": without("id", without("time", POSTS)),
    "blank rows and no ids": without(
        "id", [*POSTS[:2], {"text": ""}, *POSTS[3:299], {"text": ""}, *POSTS[300:]]
    ),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("cuts", [[1], [333], [90, 91, 400, 673]], ids=str)
def test_it_equals_one_run_wherever_the_input_is_cut(detect, equals_one_run, kind, cuts):
    posts = KINDS[kind]
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        printed = detect(posts[start:end], *CONTINUE)
        assert ("these are the first" in printed) == (start == 0)
    assert "Read 674 posts" in printed
    assert equals_one_run(posts)


def test_it_does_so_on_two_cores_with_shards_and_streams(detect, tmp_path, monkeypatch):
    posts = [post | {"stream": stream} for post in POSTS for stream in "ab"]
    monkeypatch.setenv("ROSEWIRE_DETECTION_SHARDS", "2")
    detect(posts, "--tick", "30m", out="whole")
    monkeypatch.setattr(second_core, "is_worth_second_core", lambda _: True)
    detect(posts[:701], "--tick", "30m")
    detect(posts[701:], "--continue")
    continued, whole = contents(tmp_path / "out"), contents(tmp_path / "whole")
    assert [continued[name] for name in RESULTS] == [whole[name] for name in RESULTS]


def test_events_keep_their_ids_and_the_tick_is_the_first_runs(detect, tmp_path):
    first = detect(POSTS[:400])
    before = rosewire.load(tmp_path / "out")
    second = detect(POSTS[400:410], "--continue")
    after = rosewire.load(tmp_path / "out")
    assert "This one added 10 posts" in second
    assert first.splitlines()[-1] == second.splitlines()[-1]
    assert [after[each.id].first_post for each in before] == [each.first_post for each in before] != []
    assert after.labels == [after.assignments[post["id"]] for post in POSTS[400:410]]


@pytest.mark.parametrize("kind", ["plain", "no ids", "blank rows and no ids"])
@pytest.mark.parametrize("start", [0, 250], ids=["a growing file", "an overlap"])
def test_posts_that_come_again_count_once(detect, equals_one_run, tmp_path, kind, start):
    posts = KINDS[kind]
    detect(posts[:300], *CONTINUE)
    new = [post for post in posts[300:] if post["text"]]
    assert f"added {len(new)} posts" in detect(posts[start:], *CONTINUE)
    assert "added 0 posts" in detect(posts[start:], *CONTINUE)
    found, whole = rosewire.load(tmp_path / "out"), rosewire.detect(posts, tick="30m")
    assert found.labels == whole.labels[start:]
    assert equals_one_run(posts)


def test_old_repeats_do_not_cast_doubt_on_a_jump_in_time(detect, equals_one_run):
    posts = POSTS[:200] + POSTS[400:]
    detect(posts[:201], *CONTINUE)
    detect(posts, *CONTINUE)
    assert equals_one_run(posts)


def test_each_files_own_numbering_loses_no_post(detect, tmp_path):
    for part in (POSTS[:300], POSTS[300:], POSTS[300:]):
        detect([post | {"id": number} for number, post in enumerate(part)], *CONTINUE)
    found = rosewire.load(tmp_path / "out")
    assert len(found.assignments) == len(records(tmp_path / "out" / "assignments.jsonl")) == 674
    assert found.labels == rosewire.detect(POSTS, tick="30m").labels[300:]


def test_a_pipe_carries_on_from_a_file(detect, run, equals_one_run, monkeypatch):
    detect(POSTS[:300], *CONTINUE)
    pipe_in(monkeypatch, b"".join(SAMPLE.read_bytes().splitlines(keepends=True)[280:]))
    assert run("-", "--continue")[0] == 0
    assert equals_one_run(POSTS)


def test_python_and_the_command_carry_on_from_each_other(detect, equals_one_run, tmp_path):
    rosewire.detect(POSTS[:200], tick="30m").save(tmp_path / "out")
    detect(POSTS[200:400], "--continue")
    detector = rosewire.Detector.load(tmp_path / "out")
    detector.add(POSTS[400:600])
    detector.result().save(tmp_path / "out")
    detect(POSTS[600:], "--continue")
    assert equals_one_run(POSTS)


def test_a_straggler_is_counted_and_a_file_out_of_turn_is_refused(detect, tmp_path):
    detect(POSTS[300:], *CONTINUE)
    before = contents(tmp_path / "out")
    assert "only goes forward" in detect(POSTS[:300], *CONTINUE, status=1)
    assert contents(tmp_path / "out") == before
    assert "2 posts came too late" in detect(POSTS[:2], *CONTINUE)
    assert len(records(tmp_path / "out" / "assignments.jsonl")) == 376
    assert "too late" not in detect([post | {"stream": "other"} for post in POSTS[:300]], *CONTINUE)


def test_other_settings_are_refused_but_muting_may_change(detect, tmp_path, monkeypatch):
    detect(POSTS[:300], *CONTINUE)
    assert 'made with tick = "30m"' in detect(POSTS[300:], "--continue", "--tick", "5m", status=1)
    assert 'detail = "normal"' in detect(POSTS[300:], "--continue", "--detail", "fine", status=1)
    (tmp_path / "muting.toml").write_text('[detection]\nmuted_phrases = ["Aldermoor", "AldermoorHeist"]')
    assert "Aldermoor" not in detect(POSTS[300:], "--continue", "--config", "muting.toml")


SURNAME, AUTHOR = "Zvolenskaya", "eyewitness77"
SECRET = f"{' '.join(event_words('plant0')[:4])} {SURNAME} trapped"


def holders(out):
    return {
        name for name, data in contents(out).items() if SURNAME.encode() in data or AUTHOR.encode() in data
    }


@pytest.mark.parametrize("horizon", ["3d", "1h"], ids=["a live event", "one that has ended"])
@pytest.mark.parametrize(
    "notice",
    [{"delete_author": AUTHOR}, {"delete": {"status": {"id_str": "plant0-0"}}}],
    ids=["account", "post"],
)
def test_a_later_notice_reaches_all_that_is_stored(detect, tmp_path, monkeypatch, horizon, notice):
    monkeypatch.setenv("ROSEWIRE_DETECTION_HORIZON", horizon)
    posts = [
        replace(post, text=SECRET, author=AUTHOR) if post.id == "plant0-0" else post for post in planted()
    ]
    comments = event("again", 8, 205, 30, event_words("plant0"))
    reposts = [replace(post, text=f"{post.text}\n{SECRET}") for post in comments]
    old = [post | {"stream": "wire"} for post in as_records(in_time_order(posts, reposts))]
    detect(old, *CONTINUE)
    before = rosewire.load(tmp_path / "out")
    assert holders(tmp_path / "out") >= {RESUME_FILE, "events.jsonl", "report.html", "rosewire.db"}
    assert SURNAME in str([each.words for each in before])

    detect([notice | ({"stream": "wire"} if "delete_author" in notice else {})], *CONTINUE)
    assert holders(tmp_path / "out") == set()
    assert rosewire.load(tmp_path / "out").assignments == before.assignments
    # Neither the post nor a new repost of it comes back with a later file.
    later = [replace(post, text=f"RT @someone: {SECRET}") for post in event("later", 30, 600, 10)]
    later += event("more", 30, 600, 10, event_words("plant0"))
    detect(old + [post | {"stream": "wire"} for post in as_records(later)], *CONTINUE)
    assert holders(tmp_path / "out") == set()


def test_a_notice_finds_an_earlier_files_account_by_its_platforms_id(detect, tmp_path):
    def tweet(number, post):
        user = (
            {"id_str": "5", "screen_name": AUTHOR}
            if number == 60
            else {"id_str": "6", "screen_name": post.author}
        )
        return {
            "id": number + 100,
            "full_text": post.text,
            "created_at": str(post.time),
            "user": user,
        }

    detect([tweet(*each) for each in enumerate(planted(1, 80, 100))], *CONTINUE)
    assert holders(tmp_path / "out")
    detect([{"user_withheld": {"id": 5}}], *CONTINUE)
    assert holders(tmp_path / "out") == set()


KILLED = """
import os, pathlib, signal, sys
from rosewire.cli import main
from rosewire.engine import second_core

second_core.is_worth_second_core, replace, victim = lambda _: False, pathlib.Path.replace, sys.argv.pop(1)
def die_before(path, target):
    if target == pathlib.Path("out", victim):
        os.kill(os.getpid(), signal.SIGKILL)
    return replace(path, target)
pathlib.Path.replace = die_before
main()
"""


@pytest.mark.parametrize(
    ("earlier", "victim"),
    [(300, "rosewire-output.json"), (300, RESUME_FILE), (300, "events.jsonl"), (0, RESUME_FILE)],
)
def test_after_a_kill_the_same_command_finishes_the_job(detect, equals_one_run, tmp_path, earlier, victim):
    if earlier:
        detect(POSTS[:earlier], *CONTINUE)
    (tmp_path / "new.jsonl").write_bytes(b"\n".join(SAMPLE.read_bytes().splitlines()[earlier:]))
    killed = subprocess.run(
        [sys.executable, "-c", KILLED, victim, "detect", "new.jsonl", *CONTINUE], check=False
    )
    assert killed.returncode == -signal.SIGKILL
    detect(POSTS[earlier:], *CONTINUE)
    assert equals_one_run(POSTS)
    assert contents(tmp_path / "out").keys() == contents(tmp_path / "whole").keys()


def test_of_two_runs_at_once_the_slower_gives_way(detect, tmp_path, monkeypatch):
    def overtaken(*arguments):
        monkeypatch.setattr(folder, "write_report", write_report)
        detect(POSTS[300:400], *CONTINUE)
        write_report(*arguments)

    write_report = folder.write_report
    detect(POSTS[:300], *CONTINUE)
    monkeypatch.setattr(folder, "write_report", overtaken)
    assert "another run has written" in detect(POSTS[400:], *CONTINUE, status=1)
    assert len(records(tmp_path / "out" / "assignments.jsonl")) == 400


def flipped(data, share):
    place = int(len(data) * share)
    return data[:place] + bytes([data[place] ^ 0xFF]) + data[place + 1 :]


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda data: data[:-9],
        lambda data: flipped(data, 0.5),
        lambda data: flipped(data, 0.99),
        None,
    ],
)
def test_a_damaged_or_missing_resume_file_is_named_and_nothing_changes(detect, tmp_path, damage):
    detect(POSTS[:300], *CONTINUE)
    path = tmp_path / "out" / RESUME_FILE
    path.write_bytes(damage(path.read_bytes())) if damage else os.remove(path)
    before = {each: each.read_bytes() for each in path.parent.iterdir()}
    printed = detect(POSTS[300:], *CONTINUE, status=1)
    assert RESUME_FILE in printed
    assert printed.count("\n") == 1
    assert {each: each.read_bytes() for each in path.parent.iterdir()} == before


def test_a_newer_releases_resume_file_is_refused_and_kept(detect, tmp_path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(resume_file, "RUN_SNAPSHOT", StoredKind("run", (*RUN_SNAPSHOT.upgrades, dict)))
        detect(POSTS[:300], *CONTINUE)
    before = contents(tmp_path / "out")
    assert "newer release" in detect(POSTS[300:], *CONTINUE, status=1)
    assert "newer release" in detect(POSTS[300:], status=1)
    assert contents(tmp_path / "out") == before
