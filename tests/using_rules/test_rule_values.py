import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hedgerow.messages import InputError
from hedgerow.rules import cells, tidy
from hedgerow.rules.dataset import Column, Columns, Kind
from hedgerow.rules.rereading import read_as
from hedgerow.rules.rule import Condition, Line, Rule, Test
from hedgerow.rules.tally import Tally
from hedgerow.rules.target import Target
from tests.using_rules.drawn import cases, conditions, model_of, slow_predictions, table


def categories(*values):
    distinct = [value for value in dict.fromkeys(values) if value is not None]
    codes = np.array([-1 if value is None else distinct.index(value) for value in values])
    return Column(Kind.CATEGORY, codes, codes < 0, distinct)


@settings(max_examples=100)
@given(cases())
def test_a_rule_and_its_merged_form_agree_with_a_slow_reading_on_new_rows(case):
    _, _, rule = case
    new, merged = table(1234), tidy.merged(rule)
    assert rule.predict(new).tolist() == merged.predict(new).tolist() == slow_predictions(rule, new)
    assert merged.size <= rule.size
    assert all(len(set(line.conditions)) == len(line.conditions) for line in merged.lines)


@given(st.data())
def test_joining_lines_of_one_class_changes_no_prediction(drawing):
    data = table(0)
    pool = st.sampled_from(drawing.draw(st.lists(conditions(data, columns=[2, 5]), min_size=3, max_size=5)))
    line = st.builds(Line, st.lists(pool, min_size=1, max_size=2).map(tuple), st.just(1))
    rule = Rule("list", tuple(drawing.draw(st.lists(line, min_size=3, max_size=8))), 0)
    assert tidy.merged(rule).predict(table(1)).tolist() == slow_predictions(rule, table(1))


def test_an_or_keeps_the_looser_threshold_and_each_test_once():
    tests = [(Test.AT_MOST, (3,)), (Test.ABOVE, (9,)), (Test.AT_MOST, (5,)), (Test.ABOVE, (7,))]
    lines = [Line((Condition(0, "x", *test),), 1) for test in [*tests, (Test.MISSING,), (Test.MISSING,)]]
    assert tidy.merged(Rule("or", tuple(lines), 0)).lines == (lines[2], lines[3], lines[4])


@given(cases())
def test_pruning_leaves_only_lines_that_save_errors(case):
    data, labels, rule = case
    errors = Tally(data, labels.codes, len(labels.classes), None).weighted_errors
    pruned = tidy.pruned(rule, errors)
    assert errors(pruned) == (pruned.predict(data) != labels.codes).sum() <= errors(rule)
    for place in range(len(pruned.lines)):
        assert errors(
            Rule("list", pruned.lines[:place] + pruned.lines[place + 1 :], pruned.default)
        ) > errors(pruned)


def test_the_printed_rule_merges_ranges_and_sets_and_counts_rows():
    age = Column.of(np.array([20, 30, 40, 50, 60, np.nan]))
    data = Columns([age, categories("red", "missing", "a, b", "red", "a, b", "teal")], ["age", "hue"], 6)
    ages = [
        Condition(0, "age", test, (value,))
        for test, value in [(Test.AT_MOST, 50.0), (Test.ABOVE, 20.0), (Test.AT_MOST, 40.0)]
    ]
    hues = [Line((Condition(1, "hue", Test.IN, (hue,)),), 0) for hue in ("red", "a, b", "missing")]
    labels = Target(("no", "yes"), np.array([0, 1, 0, 0, 0, 1]))
    rule = model_of(data, labels, Rule("list", (Line(tuple(ages), 1), *hues), 1)).rule
    assert [" ".join(line.split()) for line in str(rule).splitlines()] == [
        "if 20 < age <= 40 then yes (2 rows, 1 right)",
        "else if hue is one of {'a, b', 'missing', red} then no (3 rows, 3 right)",
        "else yes (1 row, 1 right)",
        'A missing value passes "is missing" and "is not" tests, and fails all others.',
    ]
    assert rule.size == 5
    assert rule.confusion().tolist() == [[3, 1], [0, 2]]


@given(cases())
def test_users_text_adds_no_lines_to_the_printed_rule(case):
    rule = model_of(*case).rule
    assert len(str(rule).splitlines()) == len(rule.labels) + rule.saw_missing


@pytest.mark.parametrize(
    ("column", "threshold", "expected"),
    [
        (np.array([2**53, 2**53 + 1]), float(2**53), [True, False]),
        (np.array([2.0**53 + 2, 2.0**53 + 4]), 2**53 + 3, [True, False]),
        (np.array([2, 3], np.uint8), 2.5, [True, False]),
        (np.array([2, 3], np.uint8), -1, [False, False]),
        (np.array([False, True]), 2**70, [True, True]),
        (np.array([0.1], np.float32), 0.1, [False]),
        (np.array(["2020-01-01", "9999-12-31"], "M8[D]"), np.datetime64("2020-01-01", "ns"), [True, False]),
        (np.array(["2020-01-01", "2260-01-01"], "M8[ns]"), np.datetime64("9999-12-31"), [True, True]),
    ],
)
def test_thresholds_are_exact_whatever_the_types(column, threshold, expected):
    assert cells.at_most(Column.of(column), threshold).tolist() == expected


def test_a_column_of_another_type_is_read_by_its_values():
    numbers = read_as("number", categories("1.5", "NA", None, " 7", "TRUE", 2), "x")
    assert [numbers.value(row) for row in range(6)] == [1.5, None, None, 7, 1, 2]
    dates = read_as("date", categories("2020-01-05", None, "2020-01-05 10:30"), "x")
    assert [dates.value(row) for row in range(3)] == [
        np.datetime64("2020-01-05"),
        None,
        np.datetime64("2020-01-05T10:30"),
    ]
    assert read_as("date", Column.of(np.full(2, np.nan)), "x").missing.all()
    assert cells.among(Column.of(np.array([1.0, 7.0, 3.0, np.nan])), ["1", "007", "many"]).tolist() == [
        1,
        1,
        0,
        0,
    ]
    assert cells.among(categories("1", "1.0", "2", None), ["1", 2]).tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("kind", "column"),
    [
        ("number", categories("1", "lots")),
        ("number", Column.of(np.array(["NaT", "2020-01-01"], "M8[D]"))),
        ("date", categories(None, "01/02/2020")),
        ("date", Column.of(np.array([np.nan, 2020]))),
    ],
)
def test_a_cell_of_the_wrong_kind_is_named(kind, column):
    with pytest.raises(InputError, match=f"in column 'x', row 1, is not a {kind}"):
        read_as(kind, column, "x")
