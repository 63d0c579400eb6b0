import os
import subprocess
import sys
from unittest.mock import patch

import pytest

from rosewire.engine import second_core
from rosewire.engine.batches import Batcher
from rosewire.engine.chain import Chain
from rosewire.engine.other_process import OtherProcess
from rosewire.engine.profiles import Profile
from rosewire.readers import open_posts
from rosewire_shared.records.columns import chunks, join
from rosewire_shared.settings.detection import DetectionSettings
from rosewire_shared.text.analyser import Analyser
from streaming import SAMPLE


def test_sharing_the_work_changes_no_tree(monkeypatch):
    profile = Profile(DetectionSettings(tick="30m", dictionary=["Port Ellery"]))
    with open_posts(SAMPLE) as source:
        feeds = list(chunks(join(source.feeds()), 10))
    batches = list(Batcher().batches(feeds))
    alone = Chain(profile, second_core.FIRST_STEPS)
    expected = [(batch.feed, list(alone.feed(batch))) for batch in batches]

    monkeypatch.setattr(second_core, "_CHARACTERS_AHEAD", 2000)
    watched = patch.object(Analyser, "analyse", autospec=True, side_effect=Analyser.analyse)
    with second_core.SecondCore() as other, watched as analysed_here:
        assert [(batch.feed, outputs) for batch, outputs in other.run(profile, iter(batches), {})] == expected
    assert 0 < analysed_here.call_count < len(batches)


@pytest.mark.parametrize(
    ("cores", "size", "is_compiled", "expected"),
    [(2, 999_999, True, False), (2, 1_000_000, True, True), (2, 10, False, True), (1, 10**7, False, False)],
)
def test_a_second_core_is_taken_for_large_input_or_for_compiling(
    monkeypatch, tmp_path, cores, size, is_compiled, expected
):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(cores)), raising=False)
    monkeypatch.setattr(second_core, "_are_trees_compiled", lambda: is_compiled)
    (posts := tmp_path / "posts.jsonl").write_bytes(bytes(size))
    assert second_core.is_worth_second_core([posts]) == expected


def test_the_other_process_can_be_killed_while_it_sends_a_result():
    other = OtherProcess()
    answers = [other.submit(bytes, 30_000_000) for _ in range(20)]
    assert len(answers[0].result()) == 30_000_000
    other.kill()
    assert all(answer.done() for answer in answers)


def test_an_error_or_the_death_of_the_other_process_is_raised():
    other = OtherProcess()
    with pytest.raises(ValueError, match="invalid literal"):
        other.submit(int, "x").result()
    with pytest.raises(RuntimeError, match="has died"):
        other.submit(os._exit, 1).result()
    other.kill()


REHEARSE_AND_DETECT = f"""
import rosewire
from rosewire.engine import rehearsal
from rosewire_shared.kernels.compiled import _kernels
from rosewire_shared.runtime.topology import steps_until

def loaded():
    return {{(each.py_func.__name__, signature) for each in _kernels for signature in each.signatures}}

rehearsal.rehearse_words(steps_until("lda"))
rehearsal.rehearse_events()
rehearsal.rehearse_telling()
rehearsed = loaded()
rosewire.detect({str(SAMPLE)!r})
print(*{{name for name, _ in rehearsed}})
print(*{{name for name, _ in loaded() - rehearsed}})
"""


def test_the_rehearsals_reach_the_slowest_kernels_with_the_types_of_real_input():
    lines = subprocess.check_output([sys.executable, "-c", REHEARSE_AND_DETECT], text=True).splitlines()
    rehearsed, left = (set(line.split()) for line in lines)
    slowest = {"scan", "seed_topics", "_build", "_make_up", "_find_spans", "_find_names", "learn"}
    assert slowest | {"similarities_among"} <= rehearsed - left
