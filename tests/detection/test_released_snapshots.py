"""A Detector that a released version saved mid-stream carries on with the same events, and repeats nothing."""

import pytest

from released import POSTS, RELEASES, specimen
from rosewire import Detector, Development, UserError
from rosewire.engine.stored import PIPELINE_SNAPSHOT
from rosewire_lda.stored import LDA_SNAPSHOT
from rosewire_shared.runtime.snapshot import StoredKind
from streaming import reports_in


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("name", ["sharded", "untimed", "paper"])
@pytest.mark.parametrize("is_saved_again", [False, True])
def test_it_finds_the_same_events_under_the_same_ids(release, name, is_saved_again, tmp_path):
    old, path = specimen(release, "detectors")[name], tmp_path / "state"
    path.write_bytes(old["snapshot"])
    detector = Detector.load(path)
    assert path.read_bytes() == old["snapshot"]
    if is_saved_again:
        detector.save(path)
        detector = Detector.load(path)
    posts = [{field: post[field] for field in old["fields"]} for post in POSTS]
    # Some posts come again, which the stored state must know.
    news = detector.add(posts[old["taken"] - 50 * (name == "sharded") :]) + detector.flush()

    events = {event.id: event for event in reports_in(news)}
    assert events.keys() & set(old["told"])
    standing = {event.id: event.size for event in events.values() if not event.merged_into}
    assert standing.items() <= old["sizes"].items()
    assert old["sizes"].keys() <= standing.keys() | set(old["told"])
    assert all(old["assignments"][post.id] == each for each in standing for post in events[each].posts)
    developments = {each.id: each.post.id for each in news if isinstance(each, Development)}
    told = {each: post for each, post in old["developments"].items() if each in old["told"]}
    assert told
    assert developments
    assert developments.keys().isdisjoint(told)
    assert set(developments.values()).isdisjoint(told.values())
    # Only the paper's rule for what to announce is the same in every release.
    assert name != "paper" or told | developments == old["developments"]


@pytest.mark.parametrize("release", RELEASES)
def test_a_post_that_it_holds_can_be_deleted(release, tmp_path):
    old, path = specimen(release, "detectors")["sharded"], tmp_path / "state"
    post = next(post for post in POSTS if post["id"] == old["developments"]["e1-1"])
    path.write_bytes(old["snapshot"])
    detector = Detector.load(path)
    assert [event.id for event in detector.add({"delete": post["id"]})] == ["e1"]
    detector.save(path)
    assert post["text"].encode() in old["snapshot"]
    assert post["text"].encode() not in path.read_bytes()


def newer(kind):
    return StoredKind(kind.name, (*kind.upgrades, dict))


@pytest.mark.parametrize("part", ["whole", "one stage"])
def test_a_snapshot_of_a_newer_release_is_refused_and_left_untouched(part, tmp_path):
    Detector().save(path := tmp_path / "state")
    state = PIPELINE_SNAPSHOT.unpack(path.read_bytes())
    state["pipeline"]["stages"]["lda 0"] = newer(LDA_SNAPSHOT).pack({})
    data = (newer(PIPELINE_SNAPSHOT) if part == "whole" else PIPELINE_SNAPSHOT).pack(state)
    path.write_bytes(data)
    with pytest.raises(UserError, match="from a newer release of Rosewire"):
        Detector.load(path)
    assert path.read_bytes() == data
