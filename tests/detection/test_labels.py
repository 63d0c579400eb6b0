"""`labels` has each input row's event, in the rows' order, whatever the rows are like."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas
import polars
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rosewire
from rosewire import Detector, Post, UserError
from rosewire.readers import frames, objects, ordering
from streaming import TICK
from synthetic import planted

POSTS = planted(events=2, posts_each=30, chatter_posts=200, minutes=200)
BLANKS = [None, "", "  \n", float("nan")]
# Each gives a post's id from its place in POSTS.
IDS = {
    "text": "p{}".format,
    "integer": lambda place: place,
    "huge": lambda place: 2**62 + place,
    "repeated": lambda place: place % 7,
    "one for all": lambda _: "same#1",
    "long and repeated": lambda place: f"{place % 3}" + "x" * 511,
    "some missing": lambda place: None if place % 3 else place,
    "none": lambda _: None,
}
INDEXES = {
    "plain": pandas.RangeIndex,
    "backwards": lambda count: pandas.Index(range(count, 0, -1)),
    "all the same": lambda count: pandas.Index([0] * count),
    "named": lambda count: pandas.Index([f"row {row % 5}" for row in range(count)], name="shelf"),
    "named like a column": lambda count: pandas.Index(range(count), name="text"),
    "two levels": lambda count: pandas.MultiIndex.from_arrays([[1] * count, range(count)], names=["a", None]),
    "levels of one name": lambda count: pandas.MultiIndex.from_arrays([[1] * count] * 2, names=["a", "a"]),
    "dates of its own": lambda count: pandas.date_range("2020-01-01", periods=count),
}


def as_polars(rows, _):
    rows = [row | {"text": row["text"] if isinstance(row["text"], str) else None} for row in rows]
    return polars.DataFrame(rows, infer_schema_length=None)


def as_pandas(rows, index):
    return pandas.DataFrame(rows, index=INDEXES[index](len(rows)))


CONTAINERS = {
    "pandas": as_pandas,
    "nullable pandas": lambda rows, index: as_pandas(rows, index).convert_dtypes(),
    "polars": as_polars,
    "lazy polars": lambda rows, index: as_polars(rows, index).lazy(),
    "list": lambda rows, _: rows,
}


def row_of(post, post_id):
    return {"id": post_id, "text": post.text, "time": post.time, "author": post.author}


def homes_in(found):
    """Each text's event, as the stored posts tell it. They owe nothing to rows or ids."""
    posts = found.to_frame("posts", "polars")
    assert posts["event"].n_unique() >= 2
    return dict(zip(posts["text"], posts["event"], strict=True))


@settings(max_examples=60, deadline=None)
@given(
    container=st.sampled_from(list(CONTAINERS)),
    ids=st.sampled_from(list(IDS)),
    index=st.sampled_from(list(INDEXES)),
    blanks=st.lists(st.sampled_from(BLANKS), max_size=5).flatmap(
        lambda some: st.sampled_from([some, some * 100])
    ),
    repeats=st.lists(st.integers(0, len(POSTS) - 1), max_size=20),
    shuffle=st.none() | st.integers(),
)
def test_each_row_has_the_event_of_its_post(container, ids, index, blanks, repeats, shuffle):
    rows = [row_of(post, IDS[ids](place)) for place, post in enumerate(POSTS)]
    # A copy that has no id is a post of its own, and may be chatter although its original is not.
    rows += [rows[place] for place in repeats if rows[place]["id"] is not None]
    for number, blank in enumerate(blanks):
        rows.insert(number * 37 % len(rows), rows[number] | {"text": blank})
    if shuffle is not None:
        random.Random(shuffle).shuffle(rows)
    found = rosewire.detect(CONTAINERS[container](rows, index), tick=TICK)
    homes = homes_in(found)
    assert found.labels == [homes.get(row["text"]) for row in rows]


@settings(max_examples=25, deadline=None)
@given(
    container=st.sampled_from([list, tuple, iter, pandas.Series, lambda texts: np.array(texts, object)]),
    blanks=st.lists(st.tuples(st.integers(0, len(POSTS)), st.sampled_from([*BLANKS, pandas.NA])), max_size=8),
)
def test_bare_texts_have_their_labels_too(container, blanks):
    texts = [post.text for post in POSTS]
    for place, blank in blanks:
        texts.insert(place, blank)
    found = rosewire.detect(container(texts))
    homes = homes_in(found)
    assert found.labels == [homes.get(text) if isinstance(text, str) else None for text in texts]


@pytest.mark.parametrize("container", ["pandas", "polars", "list"])
def test_rows_keep_their_places_across_chunks_and_a_sort_on_disk(container, monkeypatch):
    for module in (frames, objects, ordering):
        monkeypatch.setattr(module, "CHUNK_POSTS", 17)
    monkeypatch.setattr(ordering, "RUN_BYTES", 20_000)
    rows = [row_of(post, place % 7) for place, post in enumerate(reversed(POSTS))]
    rows[40:40] = [rows[0] | {"text": None}] * 40
    found = rosewire.detect(CONTAINERS[container](rows, "plain"), tick=TICK)
    homes = homes_in(found)
    assert found.labels == [homes.get(row["text"]) for row in rows]


def test_the_column_goes_by_position_whatever_the_index():
    frame = as_pandas([row_of(post, post.id) for post in POSTS], "backwards").sample(frac=1, random_state=0)
    frame["event"] = (found := rosewire.detect(frame, tick=TICK)).labels
    assert frame["event"].value_counts().to_dict() == {event.id: event.size for event in found}
    assert frame.dropna()["id"].str.startswith("plant").all()


FRAME = pandas.DataFrame([row_of(post, post.id) for post in reversed(POSTS)])
UNNAMED = FRAME.rename(columns={"time": "wann"})
SPARE = pandas.Series(range(len(FRAME)), name="spare")


@pytest.mark.parametrize(
    "posts",
    [
        {"text": FRAME["text"].tolist(), "time": FRAME["time"]},
        FRAME.set_index("time")["text"],
        list(FRAME.itertuples()),
        [row for _, row in FRAME.iterrows()],
        FRAME.assign(time=FRAME["time"].dt.tz_localize(None).dt.to_period("ms")),
        FRAME.assign(expires=np.full(len(FRAME), "12000-01-01", "datetime64[s]")),
        pandas.concat([UNNAMED, SPARE, SPARE], axis="columns"),
    ],
    ids=["columns", "series", "itertuples", "iterrows", "periods", "a far date", "a name twice"],
)
def test_other_shapes_of_a_frame_keep_their_times_and_labels(posts):
    found, expected = rosewire.detect(posts, tick=TICK), rosewire.detect(FRAME, tick=TICK)
    assert found.labels == expected.labels
    assert [event.first_time for event in found] == [event.first_time for event in expected] != []


def test_columns_of_different_lengths_are_refused():
    with pytest.raises(UserError, match="differ in length"):
        rosewire.detect({"text": ["a", "b"], "time": [POSTS[0].time]})


def test_one_row_of_a_frame_is_one_post_and_a_column_is_many():
    detector = Detector()
    detector.add(FRAME.astype(str).iloc[0])
    detector.add(next(FRAME[1:].itertuples()))
    detector.add(FRAME.set_index("id")["text"][2:4])
    assert list(detector.result().assignments) == [*FRAME["id"][:2], "3", "4"]


def test_a_column_is_named_by_a_keyword_and_a_result_without_times_says_so():
    frame = FRAME.rename(columns={"text": "answer"}).assign(text="no")
    found = rosewire.detect(frame, text_field="answer", tick=TICK)
    assert found.labels == rosewire.detect(FRAME, tick=TICK).labels
    assert "without times" not in repr(found)
    assert "without times" in repr(rosewire.detect(FRAME, time_field=""))
    with pytest.raises(UserError, match="timestamps: there is no such setting"):
        Detector(text_field="answer", timestamps=[])


def test_a_notice_rubbish_and_a_bad_time_are_rows_without_a_label():
    rows = [row_of(post, post.id) for post in POSTS]
    member = next(row for row in rows if row["id"] == "plant0-9")
    odd = [{"delete": "plant0-5"}, 7, member | {"id": "other", "time": "soon"}]
    found = rosewire.detect([*odd, *rows, *odd], tick=TICK)
    assert found.labels == [None] * 3 + [found.assignments[post.id] for post in POSTS] + [None] * 3
    assert found.assignments["plant0-5"]


def test_a_repeat_under_a_later_time_and_an_earlier_edit_have_the_posts_event():
    first, second = (next(post for post in POSTS if post.id == f"plant0-{number}") for number in (8, 9))
    posts = [replace(post, identity="edited") if post is second else post for post in POSTS]
    draft = replace(second, id="draft", text="a first wording", identity="edited")
    found = rosewire.detect([draft, *posts, replace(first, time=POSTS[-1].time)], tick=TICK)
    assert found.labels[0] == found.labels[-1] == found.assignments[first.id] is not None
    assert found.skipped == 2


def test_one_id_in_two_streams_is_two_posts():
    posts = [replace(post, stream=stream) for post in POSTS for stream in "ab"]
    found = rosewire.detect(posts, tick=TICK)
    assert Counter(filter(None, found.labels)) == {event.id: event.size for event in found}
    assert all(
        found[label].stream == post.stream for post, label in zip(posts, found.labels, strict=True) if label
    )


def test_a_files_labels_line_up_with_the_frame_that_pandas_reads_from_it(tmp_path):
    rows = [row_of(post, None) for post in reversed(POSTS)]
    rows[3]["text"] = rows[100]["text"] = None
    pandas.DataFrame(rows).drop(columns="id").to_csv(path := tmp_path / "posts.csv", index=False)
    found = rosewire.detect(path, tick=TICK)
    homes = homes_in(found)
    assert found.labels == [homes.get(text) for text in pandas.read_csv(path)["text"]]


@pytest.mark.parametrize("library", [pandas, polars])
@pytest.mark.parametrize("texts", [[], [None, ""], ["alone"]])
def test_a_frame_with_nothing_to_find_has_a_label_for_each_row(library, texts):
    assert rosewire.detect(library.DataFrame({"text": texts})).labels == [None] * len(texts)


def test_blank_rows_do_not_hide_a_missing_column_or_unreadable_times():
    with pytest.raises(UserError, match="which holds the text"):
        rosewire.detect(pandas.DataFrame({"likes": [1, 2]}))
    with pytest.raises(UserError, match="cannot be read"):
        rosewire.detect([{"text": "a", "time": "soon"}, {"text": ""}])


def test_a_detectors_labels_follow_the_rows_of_all_its_calls():
    detector, posts = Detector(tick=TICK), [*POSTS, POSTS[150], Post("", "no id", POSTS[-1].time)]
    detector.add(posts[:100])
    detector.add({"delete": "nothing"})
    for post in posts[100:]:
        detector.add(post)
    found = detector.result()
    labels = [homes_in(found).get(post.text) for post in posts]
    assert found.labels == [*labels[:100], None, *labels[100:]]
