import re
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from read_back import as_table, at, read, read_with_source
from rosewire.errors import UserError
from rosewire_shared.records.times import TimeReader

WHEN = at(2024, 3, 14, 21, 5)
MANY = 40  # Enough for a column to be parsed by pattern.


def times(values, **options):
    posts = read([{"id": index, "text": "x", "time": value} for index, value in enumerate(values)], **options)
    return [post.time_ms for post in sorted(posts, key=lambda post: int(post.id))]


@pytest.mark.parametrize(
    "value",
    [
        *(
            "2024-03-14T21:05:00Z",
            "2024-03-14 21:05",
            "2024-03-15T05:05:00+08:00",
            " 2024-03-14T21:05:00.000Z ",
        ),
        *(
            "2024-03-14 13:05:00 -0800",
            "2024-03-14 21:05:00 UTC",
            "2024-03-14 22:05:00 CET",
            "20240314210500",
        ),
        *("Thu Mar 14 21:05:00 +0000 2024", "Thu Mar 14 14:05:00 PDT 2024", "Thu, 14 Mar 2024 21:05:00 GMT"),
        *("3/14/2024 9:05 PM", "14/03/2024 21:05", "14.03.24 21:05", "2024/3/14 21:05", "14-Mar-2024 21:05"),
        *(
            "March 14th, 2024 at 9:05pm",
            "Mar 14, 2024 · 9:05 PM UTC",
            "2024年3月14日 下午9:05",
            "2024年03月14日 21时05分",
        ),
        *(
            WHEN // 1000,
            WHEN,
            WHEN * 1000,
            WHEN * 10**6,
            WHEN / 1000,
            str(WHEN // 1000),
            str(WHEN),
            f"{WHEN}.0",
        ),
        *(
            45365.878472222,
            "45365,878472222",
            datetime(2024, 3, 14, 21, 5),
            datetime(2024, 3, 14, 21, 5, tzinfo=UTC),
        ),
    ],
)
def test_spellings_of_one_time(value):
    assert times([value, value]) == [WHEN, WHEN]
    assert times([None, value, "", value]) == [0, WHEN, 0, WHEN]
    assert times([None, *[value] * MANY]) == [0, *[WHEN] * MANY]


def test_a_day_starts_at_midnight():
    assert times(["2024-03-14", date(2024, 3, 14), 20240314, "14 March 2024"]) == [at(2024, 3, 14)] * 4


@pytest.mark.parametrize(
    "value", ["2024-13-45", "21:05", "half past nine", "2024-03-14 21:05 CST", True, [1], 1e30]
)
def test_what_is_no_time_is_refused(value):
    _, source = read_with_source([{"text": "x", "time": value}, "fine"])
    assert "cannot be read" in source.problems[0]


def test_a_zone_applies_only_to_times_without_one():
    values = ["2024-03-14 22:05", "2024-07-14 23:05", "2024-03-14T21:05Z", WHEN]
    assert times(values, timezone="Europe/Paris") == [WHEN, at(2024, 7, 14, 21, 5), WHEN, WHEN]
    assert times(["2024-03-14 17:35"], timezone="-03:30") == [WHEN]
    with pytest.raises(UserError, match="'Mars' is not a time zone"):
        times(values, timezone="Mars")


def test_day_and_month_are_never_guessed():
    with pytest.raises(UserError, match=r"either way round in '01/02/2024 10:00'.*--date-order"):
        times(["01/02/2024 10:00", "03/03/2024"])
    assert times(["01/02/2024"], date_order="day-first") == [at(2024, 2, 1)]
    assert times(["01/02/2024"], date_order="month-first") == [at(2024, 1, 2)]


def test_one_clear_date_settles_the_file_however_late_it_comes(save):
    dates = ["2024-01-01"] * 20_000 + ["01/02/2024"] * 20_000 + ["13/02/2024"]
    posts = read(save("posts.csv", as_table([["text", "date"], *(["some words", day] for day in dates)])))
    assert [post.time_ms for post in posts] == (
        [at(2024, 1, 1)] * 20_000 + [at(2024, 2, 1)] * 20_000 + [at(2024, 2, 13)]
    )


def test_dates_in_both_orders_are_named():
    _, source = read_with_source([{"text": "x", "time": day} for day in ("13/02/2024", "02/13/2024")])
    assert "'02/13/2024', is not day-first like the others" in source.problems[0]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(
    st.datetimes(datetime(1991, 1, 1), datetime(2060, 1, 1))
    | st.sampled_from([datetime(2024, 3, 10), datetime(2024, 10, 6, 2)]),
    st.lists(st.timedeltas(timedelta(), timedelta(days=1)), min_size=1, max_size=8),
    st.sampled_from(
        [
            *("%Y-%m-%d %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%a %b %d %H:%M:%S %Y", "%Y/%m/%d %H:%M:%S"),
            *("%Y-%m-%dT%H:%M:%S.%f", "%I:%M %p %m/%d/%Y", "%Y-%m-%d-%H:%M", "%Y年%m月%d日 %H:%M"),
        ]
    ),
    st.booleans(),
    st.sampled_from([UTC, ZoneInfo("America/New_York"), ZoneInfo("Australia/Lord_Howe")]),
)
def test_the_shortcuts_agree_with_the_standard_library(start, offsets, pattern, is_padded, zone):
    written = [(start + offset).strftime(pattern) for offset in offsets]
    if not is_padded:
        written = [re.sub(r"(^| )0(?=\d:)", r"\1", text) for text in written]
    moments = [datetime.strptime(text, pattern).replace(tzinfo=zone) for text in written]
    expected = [(moment - datetime.fromtimestamp(0, UTC)) // timedelta(milliseconds=1) for moment in moments]
    assert TimeReader("month-first").column(written, zone) == (expected, {})
    assert TimeReader("month-first").column(written * MANY, zone) == (expected * MANY, {})


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("3/14/2024 21:05:00", "3/14/2024 21:05:60"),
        ("3/14/2024 21:05", "3/14/24 21:05"),
        ("3/14/2024 21:05", "2/30/2024 21:05"),
        ("3/14/2024 21:05", "14/3/2024 21:05"),
        ("3/14/24 9:05 PM", "3/14/69 9:05 PM"),
        ("3/14/24 9:05 PM", "3/14/24 0:05 AM"),
        ("Thu Mar 14 21:05:00 +0000 2024", "Fri Mar 14 21:05:00 +0000 2024"),
    ],
)
def test_an_odd_time_in_a_long_column_is_read_as_it_is_alone(usual, odd):
    (alone,), faults = TimeReader("month-first").column([odd], UTC)
    assert TimeReader("month-first").column([odd, *[usual] * MANY], UTC) == ([alone, *[WHEN] * MANY], faults)


def test_a_day_before_a_colon_is_no_hour():
    assert times(["20240314:21:05:00"]) == [WHEN]


def test_the_minutes_of_a_zone_are_not_those_of_the_clock():
    assert times(["2024-03-15T0235+05:30", "2024年3月15日 2时35分 +5:30"]) == [WHEN, WHEN]


def test_times_that_are_all_before_1970_still_give_the_order():
    posts, source = read_with_source(
        [{"text": str(year), "time": f"{year}-05-01"} for year in (1962, 1961, 1960)]
    )
    assert ([post.text for post in posts], source.timed_total) == (["1960", "1961", "1962"], 0)
    assert "only give the posts' order" in source.problems[0]
