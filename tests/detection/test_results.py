"""What a Python program can do with a result: tables, search, saving and loading, and a Detector's own."""

import pickle
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import asdict, replace

import pandas
import polars
import pytest

import rosewire
from output_folders import contents, records
from released import RELEASES, SPECIMENS, specimen
from rosewire import Detector, UserError
from rosewire.detection import tables
from rosewire.export import to_frame
from rosewire_gateway.queries.search import search_events
from rosewire_gateway.queries.similar import match_text
from rosewire_gateway.queries.store import Store
from rosewire_shared.v1 import gateway_pb2 as api
from streaming import SAMPLE, TICK, in_full
from synthetic import chatter, event, in_time_order, planted

POSTS = records(SAMPLE)
TABLES = ["events", "stories", "developments", "posts", "assignments"]


@pytest.fixture(scope="module")
def found():
    return rosewire.detect(SAMPLE)


@pytest.fixture(scope="module")
def folder(found, tmp_path_factory):
    found.save(path := tmp_path_factory.mktemp("saved"))
    return path


def about(found, word):
    return next(each for each in found if word in each.title)


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("table", ["events", "stories", "developments", "assignments"])
def test_a_table_is_the_one_that_export_makes(found, folder, table, library):
    own, exported = found.to_frame(table, library), to_frame(folder, table, library)
    assert len(own) > 0
    assert own.equals(exported)


def test_the_posts_table_has_each_events_posts_as_they_were_given(found):
    posts, given = found.to_frame("posts"), {post["id"]: post for post in POSTS}
    assert dict(zip(posts["id"], posts["event"], strict=True)) == {
        post: home for post, home in found.assignments.items() if home
    }
    for row in posts.itertuples():
        post, home = given[row.id], found[row.event]
        assert (row.text, row.author, row.time) == (
            post["text"],
            post["author"],
            pandas.Timestamp(post["time"]),
        )
        assert (row.title, row.category, row.story) == (home.title, home.category, home.story)


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("table", TABLES)
def test_an_empty_or_untimed_table_has_the_same_columns_and_types(found, table, library):
    expected = found.to_frame(table, library)
    for posts in ([], [post["text"] for post in POSTS]):
        frame = rosewire.detect(posts).to_frame(table, library)
        assert (list(frame.columns), list(frame.dtypes)) == (list(expected.columns), list(expected.dtypes))
        assert bool(len(frame)) == bool(posts)


def test_a_table_is_of_the_inputs_library_or_else_of_one_that_is_installed(found, monkeypatch):
    assert isinstance(rosewire.detect(polars.DataFrame(POSTS[:9])).to_frame(), polars.DataFrame)
    assert isinstance(found.to_frame(), pandas.DataFrame)
    monkeypatch.setattr(tables, "find_spec", "polars".__eq__)
    assert isinstance(found.to_frame(), polars.DataFrame)
    with pytest.raises(UserError, match="pip install pandas"):
        found.to_frame(library="pandas")
    with pytest.raises(UserError, match="the tables are events, stories"):
        found.to_frame("topics")


def test_reprs_are_short_and_hold_nothing_that_a_terminal_obeys():
    found = rosewire.detect(planted(14, 20, 300), tick=TICK)
    assert len(found) > 10
    assert repr(found).count("\n") == 11
    assert f"{len(found)} events" in repr(found)
    assert len(repr(found)) < 1400
    odd = replace(found[0], title="\x1b[2J\n\u202e" + "long " * 1000)
    for each in (odd, found.stories[0], found.developments[0]):
        assert len(repr(each)) < 150
        assert repr(each).isprintable()
        assert each.id in repr(each)


def test_an_event_is_found_by_rank_or_by_id(found):
    assert found[found[2].id] is found[2] is found[1:][1]
    gone = replace(found[0], id="gone", merged_into=found[1].id)
    assert replace(found, merged=[gone])["gone"] is found[1]
    with pytest.raises(KeyError):
        found["nothing"]


def test_search_and_match_find_the_event(found):
    whale = about(found, "whale")
    [first, *_] = found.search("humpbacks")
    assert (first.event, first.by_meaning, "humpback" in first.post.text.lower()) == (whale, False, True)
    assert [(each.event, each.by_meaning) for each in found.search("earthquake")] == [
        (about(found, "地震"), True)
    ]
    assert found.search("earthquake", words_only=True) == []
    assert found.match("Rescuers are trying to refloat a stranded humpback", 1)[0].event is whale
    assert found.match("I burnt my toast") == found.match("?!") == []


@pytest.mark.parametrize("words", ["stranded", "fire at the terminal", "rescue", "小熊猫"])
def test_their_answers_are_the_gateways(found, folder, words):
    with Store(folder / "rosewire.db") as store, store.reading() as reading:
        searched = search_events(reading, api.SearchEventsRequest(query=words)).results
        matched = match_text(reading, api.MatchTextRequest(text=words)).results
    for result in (found, rosewire.load(folder)):
        assert [each.event.id for each in result.search(words)] == [each.event.id for each in searched] != []
        assert [(each.event.id, each.similarity) for each in result.match(words)] == [
            (each.event.id, round(each.similarity, 3)) for each in matched
        ]


@pytest.mark.parametrize(
    ("arguments", "named"), [([""], "word|characters"), ([["a", "b"]], "one text"), (["whale", 0], "limit")]
)
@pytest.mark.parametrize("method", ["search", "match"])
def test_a_bad_question_is_named(found, method, arguments, named):
    with pytest.raises(UserError, match=named):
        getattr(found, method)(*arguments)


def test_searching_leaves_no_posts_on_the_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert rosewire.detect(SAMPLE).search("whale")
    assert list(tmp_path.iterdir()) == []


def test_categories_hold_for_labels_tables_and_search_but_not_for_the_files(found, tmp_path):
    wanted = about(found, "whale").category
    some = rosewire.detect(SAMPLE, categories=wanted)
    other = next(each for each in found if each.category != wanted)
    assert set(some.labels) - {None} == set(some.to_frame("posts")["event"]) == {each.id for each in some}
    assert found.match(other.title)[0].event == other
    assert other not in [each.event for each in some.search(other.keywords[0].word) + some.match(other.title)]
    some.save(tmp_path)
    assert rosewire.load(tmp_path) == found


def test_save_writes_what_the_command_does(folder, run, tmp_path):
    assert run(SAMPLE)[0] == 0
    saved, written = contents(folder), contents(tmp_path / "out")
    assert saved.keys() == written.keys()
    # The database numbers its changes by the updates that went before, which a result does not keep.
    assert [name for name in saved if saved[name] != written[name]] in ([], ["rosewire.db"])
    assert rosewire.load(tmp_path / "out").to_frame("posts").equals(rosewire.load(folder).to_frame("posts"))


def test_a_loaded_result_is_the_saved_one(tmp_path):
    found = rosewire.detect([*POSTS[::-1], {"text": ""}, POSTS[300]])
    with ThreadPoolExecutor() as threads:
        threads.submit(found.save, tmp_path / "first").result()
    rosewire.load(tmp_path / "first").save(tmp_path / "copy")
    loaded = rosewire.load(tmp_path / "copy")
    loaded.save(tmp_path / "copy")
    assert (loaded, loaded.skipped, loaded.labels, loaded.brief()) == (found, 2, found.labels, found.brief())
    assert loaded.to_frame("posts").equals(found.to_frame("posts"))
    assert loaded[0]._repr_html_() == found[0]._repr_html_()


def test_a_loaded_result_never_answers_from_a_later_run(found, tmp_path):
    found.save(tmp_path)
    loaded = rosewire.load(tmp_path)
    rosewire.detect(POSTS[300:]).save(tmp_path)
    for ask in (
        lambda: loaded.labels,
        lambda: loaded.search("whale"),
        lambda: loaded.save(tmp_path / "copy"),
    ):
        with pytest.raises(UserError, match="load them again"):
            ask()


def test_a_folder_that_cannot_be_read_or_written_is_named(found, tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(UserError, match="taken"):
        found.save(tmp_path / "taken")
    with pytest.raises(UserError, match=r"has no events\.jsonl"):
        rosewire.load(tmp_path)
    found.save(tmp_path / "out")
    (tmp_path / "out" / "rosewire.db").write_text("damaged")
    with pytest.raises(UserError, match=r"rosewire\.db"):
        rosewire.load(tmp_path / "out").search("whale")


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_folder_loads_and_can_be_searched(release, tmp_path):
    with tarfile.open(SPECIMENS / release / "out.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    before, loaded = contents(tmp_path / "out"), rosewire.load(tmp_path / "out")
    assert (len(loaded), len(loaded.assignments)) == (6, 674)
    assert loaded.search("whale")[0].event is about(loaded, "whale")
    assert len(loaded.to_frame("posts")) == sum(each.size for each in loaded)
    with pytest.raises(UserError, match=r"has no rosewire\.resume"):
        _ = loaded.labels
    assert contents(tmp_path / "out") == before


def test_a_result_can_be_copied_and_pickled_after_a_search(found):
    found.search("whale")
    for copy in (deepcopy(found), pickle.loads(pickle.dumps(found))):
        assert (copy, copy.labels, copy.search("whale")) == (found, found.labels, found.search("whale"))
    assert "_developments" not in asdict(found[0])


def test_a_deleted_post_is_in_no_table_answer_or_pickle(found):
    gone = about(found, "whale").first_post
    after = rosewire.detect(iter([*POSTS * 12, {"delete": gone.id}]), tick="30m")
    assert gone.text in set(found.to_frame("posts")["text"])
    assert gone.text not in set(after.to_frame("posts")["text"])
    assert gone.id not in [each.post.id for each in after.search(gone.text) if each.post]
    assert gone.text not in after._repr_html_() + in_full(after.events)
    assert gone.text.encode() not in pickle.dumps(after)
    assert after.assignments[gone.id]


def test_a_detectors_result_is_that_of_detect_and_changes_nothing(tmp_path):
    detector, undisturbed = Detector(tick=TICK), Detector(tick=TICK)
    results = {}
    for start, end in [(0, 0), (0, 100), (100, 401), (401, 674)]:
        assert detector.add(POSTS[start:end]) == undisturbed.add(POSTS[start:end])
        results[end] = detector.result()
        detector.save(tmp_path / "state")
        detector = Detector.load(tmp_path / "state")
    assert detector.flush() == undisturbed.flush()
    assert detector.result() == results[674]
    for end, result in results.items():
        whole = rosewire.detect(POSTS[:end], tick=TICK)
        assert (result, result.labels) == (whole, whole.labels)
    assert results[674].search("whale")[0].event == about(whole, "whale")


def test_a_large_frame_gives_a_detector_the_same_news_as_its_parts(monkeypatch):
    expected = Detector(tick=TICK).add(POSTS)
    monkeypatch.setattr("rosewire.detection.detector.CHUNK_POSTS", 50)
    detector = Detector(tick=TICK)
    assert detector.add(polars.DataFrame(POSTS)) == expected
    assert detector.result().labels == rosewire.detect(POSTS, tick=TICK).labels


def test_a_refused_call_leaves_no_row():
    detector = Detector(tick=TICK)
    for bad in (["fine", ""], [{"text": "a", "stream": str(number)} for number in range(1001)]):
        with pytest.raises(UserError):
            detector.add(bad)
    detector.add(POSTS)
    assert len(detector.result().labels) == len(POSTS)


@pytest.mark.parametrize("remember", [0, 300, 700])
def test_a_detector_forgets_its_oldest_posts_and_says_so(remember, tmp_path):
    bursts = [event(f"burst{start}", 40, start, 60) for start in range(100, 900, 100)]
    posts, detector = in_time_order(chatter(1500, 1000), *bursts), Detector(tick=TICK, remember=remember)
    for start in range(0, len(posts), 20):
        detector.add(posts[start : start + 20])
    detector.save(tmp_path / "state")
    found, whole = Detector.load(tmp_path / "state").result(), rosewire.detect(posts, tick=TICK)
    assert remember <= len(found.assignments) <= 1.25 * remember + 40
    assert list(found.assignments.items()) == list(whole.assignments.items())[-len(found.assignments) :]
    assert found.events == [each for each in whole if each in found.events]
    assert (len(found) > 0) == (remember > 0)
    assert len(found) < len(whole)
    found.save(tmp_path / "out")
    assert rosewire.load(tmp_path / "out") == found
    with pytest.raises(UserError, match="no longer remembered"):
        _ = found.labels


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_snapshot_gives_the_result_of_the_posts_after_it(release, tmp_path):
    old = specimen(release, "detectors")["sharded"]
    (tmp_path / "state").write_bytes(old["snapshot"])
    detector = Detector.load(tmp_path / "state")
    detector.add(later := POSTS[old["taken"] :])
    found = detector.result()
    assert list(found.assignments) == [post["id"] for post in later]
    assert set() < set(found.assignments.values()) - {None} <= set(found.to_frame("posts")["event"])
