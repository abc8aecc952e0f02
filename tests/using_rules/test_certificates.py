from math import comb, lgamma, log

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

from hedgerow import RuleClassifier, bounds
from hedgerow.rules.certificate import Code
from hedgerow.rules.dataset import Column, Columns, Dense, Kind
from hedgerow.rules.rule import Condition, Line, Rule, Test
from hedgerow.rules.target import Target
from tests.using_rules.drawn import cases, model_of


def flipped(random, labels, noise):
    return labels ^ (random.random(len(labels)) < noise)


def thresholds(random, rows):
    X = random.normal(size=(rows, 8)) * [1, 1e-9, 1e9, 1, 1, 1, 1, 1]
    X[random.random(X.shape) < 0.1] = np.nan
    return X, flipped(random, (X[:, 0] > -0.5) & (X[:, 1] <= 4e-10), 0.1)


def categories(random, rows):
    codes = np.minimum(random.geometric(0.15, (3, rows)), 40)
    columns = [Column(Kind.CATEGORY, column, column < 0, [f"c{i}" for i in range(41)]) for column in codes]
    return Columns(columns, None, rows), flipped(random, codes[0] % 3 == 0, 0.05)


def identifiers(random, rows):
    """The first column is the same in no two rows, here or in another sample."""
    names = [f"id{number}" for number in random.integers(2**62, size=rows)]
    column = Column(Kind.CATEGORY, np.arange(rows), np.zeros(rows, bool), names)
    return Columns([column], None, rows), random.random(rows) < 0.5


def wide(random, rows):
    X = random.integers(2, size=(rows, 400), dtype=np.uint8)
    return X, flipped(random, X[:, 0] == 1, 0.3)


SIMULATIONS = {
    "thresholds": (thresholds, 150, {}),
    "categories": (categories, 150, {"form": "or"}),
    "identifiers": (identifiers, 30, {"method": "greedy-cover", "keep_identifiers": True}),
    "few rows and many columns": (wide, 24, {}),
    "memorised noise": (wide, 12, {"method": "greedy-cover"}),
}


def failure_rates(name, trials):
    """How often the true error, measured on many new rows, exceeds the overall bound and any class's."""
    (draw, rows, options), random = SIMULATIONS[name], np.random.default_rng(0)
    (X, y), overall, by_class = draw(random, 5000), 0, 0
    for _ in range(trials):
        while len(set((sample := draw(random, rows))[1])) < 2:
            pass
        model = RuleClassifier(**options).fit(*sample)
        wrong, certificate = model.predict(X) != y, model.certificate_
        overall += wrong.mean() > certificate.error_bound
        by_class += any(
            wrong[y == label].mean() > most for label, most in certificate.class_error_bounds.items()
        )
    return overall / trials, by_class / trials


@pytest.mark.parametrize("name", SIMULATIONS)
def test_the_true_error_stays_within_the_bound(name):
    assert max(failure_rates(name, 40)) <= 0.05


@pytest.mark.parametrize("name", ["identifiers", "memorised noise"])
def test_the_same_simulation_fails_without_the_cost(name, monkeypatch):
    monkeypatch.setattr(Code, "cost", lambda *_: 0.0)
    assert failure_rates(name, 40)[0] > 0.05


def test_screening_against_the_labels_breaks_only_the_bound_that_does_not_allow_for_it():
    random, y = np.random.default_rng(0), np.arange(24) % 2
    patterns = random.integers(2**24, size=5_000_000, dtype=np.uint32)
    best = patterns[np.bitwise_count(patterns ^ np.uint32(0xAAAAAA)).argmin()]
    X = ((best >> np.arange(24)) & 1)[:, None]
    naive, screened = (RuleClassifier(screened=s).fit(X, y).certificate_.error_bound for s in (False, True))
    assert naive < 0.5 < screened


def planted(X, truth):
    y = truth.copy()
    y[np.flatnonzero(truth)[:10]] = False
    y[np.flatnonzero(~truth)[:10]] = True
    return X, y


def test_three_thresholds_are_paid_for():
    X = np.random.default_rng(0).integers(50, size=(1000, 30)) / 7
    model = RuleClassifier().fit(*planted(X, (X[:, 0] > 1.5) & (X[:, 1] <= 5.5) & (X[:, 2] > 2)))
    assert (model.n_conditions_, model.model_.training_errors) == (3, 20)
    assert 0.08 < model.certificate_.error_bound < 0.13


@pytest.mark.parametrize("form", ["list", "and"])
def test_three_conditions_among_a_million(form):
    columns = np.random.default_rng(0).random((1000, 3)) < 0.8
    X, y = planted(columns, columns.all(axis=1))
    data = Dense(np.tile(X, 4))  # The fingerprint reads a few other columns.
    data.n_columns = 10**6
    rule = Rule(form, (Line(tuple(Condition(j, f"x{j}", Test.TRUE) for j in range(3)), 1),), 0)
    certificate = model_of(data, Target((0, 1), y.astype(int)), rule).certificate
    assert (certificate.rows, certificate.errors) == (1000, 20)
    assert 0.0943 < certificate.error_bound <= 0.11


def length(count):
    return log((count + 1) * (count + 2))


@given(cases())
def test_the_bound_is_that_of_the_printed_rule(case):
    data, labels, _ = case
    model = model_of(*case)
    rule, certificate, rows = model.rule, model.certificate, data.n_rows
    cost = length(len(rule.lines)) + len(rule.labels) * log(len(labels.classes))
    for line in rule.lines:
        cost += length(len(line.conditions) - 1) - lgamma(len(line.conditions) + 1)
        for condition in line.conditions:
            pointers = len(condition.values)
            cost += log(8 * data.n_columns) + pointers * log(rows) - lgamma(pointers + 1)
            cost += length(pointers - 1) if condition.test in (Test.IN, Test.NOT_IN) else 0
    left_out, pointers = rows - certificate.rows, sum(len(condition.values) for condition in rule.conditions)
    assert certificate.cost == pytest.approx(cost)
    assert max((len(condition.values) for condition in rule.conditions), default=0) <= left_out <= pointers
    assert 0 <= model.training_errors - certificate.errors <= left_out
    assert (
        stats.binom.logcdf(certificate.errors, certificate.rows, certificate.error_bound) <= log(0.05) - cost
    )


def conjunction(*columns):
    return Rule("and", (Line(tuple(Condition(j, f"x{j}", Test.TRUE) for j in columns), 1),), 0)


def test_a_positive_class_picked_by_fit_is_paid_for():
    data, codes = Dense(np.eye(6, dtype=bool)), np.array([0, 1] * 3)

    def cost(classes, codes=codes, **options):
        return model_of(data, Target(classes, codes), conjunction(0), **options).certificate.cost

    fixed = log(2) + length(1) + log(8 * 6)
    assert cost((False, True)) == cost(("a", "b"), positive="B") == pytest.approx(fixed)
    assert cost(("a", "b")) == pytest.approx(fixed + log(2))
    assert cost(("a", "b", "c"), np.arange(6) % 3) == pytest.approx(fixed + 2 * log(3))


def test_screened_features_are_named_through_rows_that_hold_them():
    X = np.zeros((100, 4), bool)
    X[:10, 0] = X[5:20, 1] = X[50:, 2] = True
    data, labels = Dense(X), Target((0, 1), np.arange(100) % 2)
    certificate = model_of(data, labels, conjunction(0, 1, 2), screened=True).certificate
    assert certificate.rows == 98
    assert certificate.cost == pytest.approx(
        log(2 * comb(100, 2) * comb(4 * 10**7, 3)) + length(2) + length(3)
    )
    assert "Related genomes" in certificate.assumptions[0]
    unheld = model_of(data, labels, conjunction(0, 3), screened=True).certificate
    assert (unheld.error_bound, unheld.class_error_bounds) == (1, {0: 1, 1: 1})
    with pytest.raises(ValueError, match="features that are 0 or 1"):
        RuleClassifier(screened=True).fit(np.arange(200.0)[:, None] % 7, np.arange(200) % 7 > 3)


def test_a_threshold_that_no_row_holds_gets_no_bound():
    data, labels = Dense(np.arange(100.0)[:, None]), Target((0, 1), np.arange(100) // 50)
    rules = [Rule("list", (Line((Condition(0, "x0", Test.ABOVE, (t,)),), 1),), 0) for t in (49.0, 49.5)]
    exact, between = (model_of(data, labels, rule).certificate for rule in rules)
    assert (exact.rows, exact.vacuous, between.error_bound) == (99, False, 1)
    assert exact.class_error_bounds[0] == bounds.occam(0, 49, exact.cost, (1 - 0.95) / 2)
    assert "says nothing" in str(between)
    assert "says nothing" not in str(exact)


def test_weights_never_enter_the_bound():
    X, y = thresholds(np.random.default_rng(1), 300)
    for options, weights in [({}, np.full(300, 50)), ({"class_weight": {True: 0}}, None)]:
        model = RuleClassifier(**options).fit(X, y, sample_weight=weights)
        assert model.model_.rows == 300
        assert model.model_.training_errors == (model.predict(X) != y).sum()
        assert model.certificate_.error_bound > model.model_.training_errors / 300
    dropped = RuleClassifier().fit(X, y, sample_weight=np.arange(300) < 200).certificate_
    assert dropped.error_bound == RuleClassifier().fit(X[:200], y[:200]).certificate_.error_bound
    assert "weight 0" in dropped.assumptions[-1]


@pytest.mark.parametrize("goal", [(200, 2, 0.1, 0.05), (30, 3, 0.2, 0.05)])
def test_the_planned_sample_reaches_its_goal(goal):
    (variables, size, epsilon, delta), random = goal, np.random.default_rng(0)
    plan = bounds.plan_samples(*goal)

    def draw(rows):
        # Nearly always true, the other variables imitate the real ones for as long as they can.
        X = random.random((rows, variables)) < np.r_[[0.7] * size, np.linspace(0.9, 0.999, variables - size)]
        X[:, size : 2 * size] = X[:, :size] & (random.random((rows, size)) < 0.97)
        return X, X[:, :size].all(axis=1)

    learner, (X, y) = RuleClassifier(plan.method, max_uncovered=plan.max_uncovered), draw(5000)
    errors = np.array([(learner.fit(*draw(plan.samples)).predict(X) != y).mean() for _ in range(60)])
    assert (errors > epsilon).mean() <= delta
