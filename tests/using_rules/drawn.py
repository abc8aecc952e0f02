"""Awkward tables and arbitrary rules on them, and a slow, obvious reading of a rule."""

from unittest import mock

import numpy as np
from hypothesis import strategies as st

from hedgerow.rules import fitting
from hedgerow.rules.dataset import Column, Columns, Kind
from hedgerow.rules.learn import Learned
from hedgerow.rules.options import RuleOptions
from hedgerow.rules.rule import Condition, Line, Rule, Test
from hedgerow.rules.target import Target

ROWS = 24
TEXTS = [
    "it's",
    'say "no"',
    "a;b -- c",
    "two\nlines",
    "cr\r\nlf",
    "back\\",
    "'); DROP TABLE t; --",
    "NA",
    "é☃",
    '"""',
]
NAMES = ['"; DROP TABLE t; --', "it's\n a name", "select", "{0} %s \\", '""" + x + """', "row"]
POOLS = [
    np.array([0.1, 0.1 + 0.2, 0.3, -1e-300, 1e22, 123456.789e3, np.nextafter(1, 2), 1, np.inf, -np.inf]),
    np.array([0.1, 0.7, 1e-3, 16777216, 2.5], np.float32),
    np.array([2**62, 2**62 + 1, 2**53 + 1, 2**53, -(2**62) - 1, 0, 7]),
    np.array(
        ["2020-01-05", "2020-01-05T00:00:00.000001", "2020-01-05T10:30", "1969-12-31", "9999-12-31"], "M8[us]"
    ),
    np.array([False, True]),
    np.array(TEXTS, object),
]
CLASSES = [("no", "o'k\n;"), (0, 1, -5), (False, True), (0.5, 1.5)]


def table(seed):
    random, columns = np.random.default_rng(seed), []
    for pool in POOLS:
        picks, missing = random.integers(len(pool), size=ROWS), random.random(ROWS) < 0.2
        missing[0] = False
        if pool.dtype == object:
            columns.append(Column(Kind.CATEGORY, picks, missing, TEXTS))
        else:
            column = Column.of(pool[picks])
            columns.append(Column(column.kind, column.cells, missing))
    return Columns(columns, NAMES, ROWS)


@st.composite
def conditions(draw, data, columns=None):
    place = draw(st.sampled_from(columns or range(data.n_columns)))
    column = data.column(place)
    tests = {Kind.BOOLEAN: [Test.TRUE, Test.FALSE], Kind.CATEGORY: [Test.IN, Test.NOT_IN]}
    test = draw(
        st.sampled_from(2 * tests.get(column.kind, [Test.AT_MOST, Test.ABOVE]) + [Test.MISSING, Test.PRESENT])
    )
    most = {Test.IN: 4, Test.NOT_IN: 3, Test.AT_MOST: 1, Test.ABOVE: 1}.get(test, 0)
    held = st.sampled_from([column.value(row) for row in np.flatnonzero(~column.missing)])
    values = draw(st.lists(held, min_size=min(1, most), max_size=most, unique=True))
    return Condition(place, data.name(place), test, tuple(values))


@st.composite
def cases(draw):
    """A table, its labels and any rule list on it."""
    seed, classes = draw(st.integers(0, 1000)), draw(st.sampled_from(CLASSES))
    data, label = table(seed), st.integers(0, len(classes) - 1)
    line = st.builds(Line, st.lists(conditions(data), min_size=1, max_size=3).map(tuple), label)
    rule = Rule("list", tuple(draw(st.lists(line, max_size=4))), draw(label))
    codes = np.random.default_rng(seed).permutation(ROWS) % len(classes)
    return data, Target(classes, codes, "the\ntarget"), rule


def model_of(data, labels, rule, **options):
    """The model, had an unpruned learner returned this rule."""
    learner = RuleOptions("elimination")
    with mock.patch.object(fitting, "learn", return_value=Learned(rule, [], [])):
        return fitting.fit_model(data, labels, fitting.FitOptions(learner, **options))


def passes(condition, cell):
    if cell is None:
        return condition.test in (Test.MISSING, Test.NOT_IN)
    return {
        Test.AT_MOST: lambda: cell <= condition.values[0],
        Test.ABOVE: lambda: cell > condition.values[0],
        Test.IN: lambda: cell in condition.values,
        Test.NOT_IN: lambda: cell not in condition.values,
        Test.MISSING: lambda: False,
        Test.PRESENT: lambda: True,
        Test.TRUE: lambda: cell == 1,
        Test.FALSE: lambda: cell == 0,
    }[condition.test]()


def slow_predictions(rule, data):
    def label(row):
        for line in rule.lines:
            if all(passes(test, data.column(test.column).value(row)) for test in line.conditions):
                return line.label
        return rule.default

    return [label(row) for row in range(data.n_rows)]
