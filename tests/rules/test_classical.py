import numpy as np
import pytest

from hedgerow.frames import as_dataset
from hedgerow.messages import InputError
from hedgerow.rules.learn import learn
from hedgerow.rules.options import RuleOptions
from hedgerow.rules.rule import Test


def learned(X, y, weights=None, positive=1, **options):
    return learn(as_dataset(X), y.astype(np.intp), 2, RuleOptions(**options), weights, positive=positive)


def literals(rule):
    return [(condition.column, condition.test == Test.TRUE) for condition in rule.conditions]


def conjunction(seed, rows=120):
    X = np.random.default_rng(seed).random((rows, 40)) < 0.5
    return X, X[:, 1] & ~X[:, 5] & X[:, 9] & X[:, 30]


def safe_literals(X, y):
    return [(j, value) for j in range(X.shape[1]) for value in (True, False) if (X[y, j] == value).all()]


def slow_cover(X, y, allowed, weights):
    left, chosen = ~y, []
    while weights[left].sum() > allowed:
        chosen.append(max(safe_literals(X, y), key=lambda it: weights[left & (X[:, it[0]] != it[1])].sum()))
        left = left & (X[:, chosen[-1][0]] == chosen[-1][1])
    return chosen


@pytest.mark.parametrize("seed", range(5))
def test_elimination_keeps_every_literal_true_on_the_positives(seed):
    X, y = conjunction(seed, rows=70)
    assert literals(learned(X, y, method="elimination").rule) == safe_literals(X, y)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("stop", [{}, {"epsilon": 0.3}, {"max_uncovered": 30}])
@pytest.mark.parametrize("seed", range(3))
def test_greedy_cover_and_its_dual_pick_as_the_textbook_does(seed, stop, weighted):
    X, y = conjunction(seed)
    weights = np.random.default_rng(seed).integers(1, 6 if weighted else 2, len(y)).astype(float)
    expected = slow_cover(
        X, y, stop.get("max_uncovered", stop.get("epsilon", 0) * weights.sum() / 2), weights
    )
    found = learned(X, y, weights, method="greedy-cover", **stop)
    assert (literals(found.rule), found.notes) == (expected, [])
    dual = learned(X, ~y, weights, method="greedy-cover", form="or", **stop)
    assert literals(dual.rule) == [(j, not value) for j, value in expected]


@pytest.mark.parametrize("method", ["greedy-cover", "elimination"])
def test_labels_that_are_no_conjunction_get_a_note(method):
    X, y = conjunction(0, rows=600)
    found = learned(X, X[:, 0] & (X[:, 1] ^ X[:, 2]), method=method)
    assert literals(found.rule) == [(0, True)]
    assert "not a conjunction" in found.notes[0]
    assert learned(X, ~y, positive=None, method=method).rule.labels == [0, 1]


@pytest.mark.parametrize("method", ["greedy-cover", "elimination"])
def test_a_box_among_numbers_with_gaps_is_fitted_exactly(method):
    random = np.random.default_rng(0)
    X = np.where(random.random((900, 4)) < 0.1, np.nan, random.normal(size=(900, 4)))
    y = (X[:, 0] > -0.5) & (X[:, 0] <= 0.8) & (X[:, 2] <= 0.3)
    assert (learned(X, y, method=method).rule.predict(as_dataset(X)) == y).all()


def test_max_conditions_stops_the_cover_and_refuses_a_longer_elimination():
    X, y = conjunction(0)
    assert learned(X, y, method="greedy-cover", max_conditions=2).rule.size == 2
    with pytest.raises(InputError, match="more than 2 conditions"):
        learned(X, y, method="elimination", max_conditions=2)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"method": "greedy"}, "greedy-cover"),
        ({"form": "tree"}, "rule form"),
        ({"method": "elimination", "form": "list"}, "use 'search'"),
        ({"max_conditions": -1}, "max_conditions is -1"),
        ({"method": "greedy-cover", "epsilon": 1.5}, "epsilon is 1.5"),
        ({"method": "greedy-cover", "epsilon": 0.1, "max_uncovered": 3}, "only one"),
        ({"epsilon": 0.1}, "belong to the method"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(InputError, match=words):
        RuleOptions(**options)
