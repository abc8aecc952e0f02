"""Times sort as times, and day and month are never swapped silently."""

from datetime import UTC, date, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow.files.dates import read_times
from hedgerow.files.reading import Reading
from hedgerow.messages import InputError


def times(*texts, date_format=None, **options):
    return read_times([pl.Series("time", texts)], Reading(date_format=date_format), **options)


def values(*texts, **options):
    return times(*texts, **options).columns[0].to_list()


SPELLINGS = {
    date(
        2020, 1, 27
    ): "2020-01-27|2020/1/27|2020.01.27|27/01/2020|1/27/2020|27.01.2020|27.1.20|1/27/20|27-01-2020|"
    "27 Jan 2020|27-JAN-20|27Jan2020|January 27, 2020|Monday, January 27th, 2020|2020-Jan-27|2020-W05|2020W5|"
    "2020-W05-1|2020-01-27 00:00:00|2020-01-27T00:00:00.000|1/27/2020 12:00 AM",
    date(1968, 10, 1): "1968Q4|1968-Q4|1968 q4|Q4 1968|1968-10|1968M10|10/1968|10.1968|Oct 1968|October 1968|"
    "1968 Oct|1-Oct-68|1968.10",
    date(2020, 9, 3): "3 Sept 2020|3 September 2020|Sep. 3, 2020",
    datetime(
        2020, 1, 27, 13, 5
    ): "2020-01-27 13:05|2020-01-27T13:05:00|27/01/2020 13:05:00|1/27/2020 1:05 PM|"
    "2020-01-27T13:05:00Z|2020-01-27 18:35:00+05:30|2020-01-27T08:05:00-0500|2020-01-27 14:05:00+01|"
    "2020-01-27 13:05:00 UTC|Mon, 27 Jan 2020 13:05:00 GMT",
    datetime(2020, 1, 27, 13, 5, 1, 250000): "2020-01-27 13:05:01.25|2020-01-27 13:05:01,250",
}


@pytest.mark.parametrize(
    ("text", "moment"), [(t, m) for m, texts in SPELLINGS.items() for t in texts.split("|")]
)
def test_common_spellings(text, moment):
    assert values(text, "NA", None, text) == [moment, None, None, moment]


@given(
    st.lists(st.dates(date(1955, 1, 1), date(2040, 1, 1)), min_size=1, max_size=6),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m-%d-%y", "%y-%m-%d", "%d.%m.%Y", "%d %B %Y"]),
)
def test_dates_are_right_or_refused_and_never_missorted(days, form):
    texts = [day.strftime(form) for day in days]
    assert values(*texts, date_format=form) == days
    for guess in (True, False):
        try:
            read = times(*texts, guess=guess)
        except InputError as refusal:
            assert f"--date-format {form}" in str(refusal)
        else:
            assert read.columns[0].rank().equals(pl.Series(days).rank())
            assert read.columns[0].to_list() == days or (guess and read.format != form)


def test_an_order_that_depends_on_the_format_is_refused():
    with pytest.raises(InputError, match=r"'01/02/2020' .* --date-format %d/%m/%Y or --date-format %m/%d/%Y"):
        times("01/02/2020", "02/01/2020")


def test_an_order_that_does_not_is_accepted_as_a_guess():
    read = times("02/01/2020", "03/01/2020")
    assert read.format == "%m/%d/%Y"
    with pytest.raises(InputError, match="either way round"):
        times("02/01/2020", "03/01/2020", guess=False)


def test_tomorrow_is_read_as_today_was():
    today = times("01/31/2020", guess=False)
    assert today.format == "%m/%d/%Y"
    assert values("02/03/2020", known_format=today.format, guess=False) == [date(2020, 2, 3)]
    assert values("2020-02-03", known_format=today.format) == [date(2020, 2, 3)]
    with pytest.raises(InputError, match="does not fit %m/%d/%Y, as earlier dates did"):
        times("13/02/2020", known_format=today.format)


def test_a_date_that_reads_the_same_both_ways_settles_nothing():
    assert times("01/01/2020", guess=False).format is None


def test_columns_share_one_format_and_one_type():
    typed = pl.Series([datetime(2020, 1, 1, 9, tzinfo=UTC)]).dt.convert_time_zone("Asia/Tokyo")
    read = read_times([pl.Series(["02/03/2020"]), typed, pl.Series(["13/02/2020"], dtype=pl.Categorical)])
    assert [c[0] for c in read.columns] == [
        datetime(2020, 3, 2),
        datetime(2020, 1, 1, 9),
        datetime(2020, 2, 13),
    ]
    with pytest.raises(InputError, match="'a' holds dates but 'b' holds numbers"):
        read_times([pl.Series("a", ["2020-01-01"]), pl.Series("b", [3])])


def test_numbers_sort_as_numbers():
    assert values("9", "10", "1700000000000000001") == [9, 10, 1700000000000000001]
    assert values("2020.25", "2020.5") == [2020.25, 2020.5]
    assert values("2020.2", "2020.10") == [date(2020, 2, 1), date(2020, 10, 1)]


@pytest.mark.parametrize(
    ("text", "form", "moment"),
    [
        ("Jan-20", "%b-%y", date(2020, 1, 1)),
        ("01022020", "%d%m%Y", date(2020, 2, 1)),
        ("01/02/2020 10:30", "%m/%d/%Y", datetime(2020, 1, 2, 10, 30)),
        ("01/02/20", "%m/%d/%Y", date(2020, 1, 2)),
        ("2020-02-01", "%m/%d/%Y", date(2020, 2, 1)),
        ("2020-02-01 10", "%Y-%m-%d %H", datetime(2020, 2, 1, 10)),
    ],
)
def test_a_given_format(text, form, moment):
    assert values(text, date_format=form) == [moment]


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["2020-01-01", "Total"], "'Total' in column 'time' on row 1 is not a date"),
        (["2020-01-01", "2020-02-30"], "'2020-02-30'"),
        (["1", "2", "three"], "'three' .* not a number"),
        (["13/01/2020", "01/13/2020"], "'01/13/2020'"),
        (["31012020", "01022020"], "--date-format"),
        (["Jan-20", "Feb-20"], "--date-format"),
        (["2020-01-01 10:00:00Z", "2020-01-01 11:00:00"], "no time zone"),
        (["31/12/49", "31/01/50"], "either century"),
        (["2020-12-01", "13/01/2020"], "swapped day and month"),
    ],
)
def test_doubtful_times_are_refused(texts, cause):
    with pytest.raises(InputError, match=cause):
        times(*texts)


def test_a_format_that_cannot_be_used_is_refused():
    with pytest.raises(InputError, match="--date-format"):
        times("week 1", date_format="%Q")
