from itertools import combinations, product
from math import comb, exp, log

import pytest
from pytest import approx

from hedgerow import bounds

PLAIN, THRESHOLD = bounds.plain_test_cost(30), bounds.threshold_cost(30, 1000)
WITNESSED = log(bounds.witnessed_literals(1000, 2))
SETS = bounds.list_cost([[bounds.set_cost(30, 1000, 3), THRESHOLD], [bounds.set_cost(30, 1000, 1)]], 3)
DECLARED = bounds.declared_conjunction_cost(2_000_000, 3)


@pytest.mark.parametrize(
    ("cost", "left_out", "expected_cost", "expected_bound"),
    [
        (DECLARED, 0, 45.423092, 0.09426604),
        (bounds.declared_conjunction_cost(2 * 4**31, 3), 0, 132.901937, 0.18261631),
        (DECLARED + bounds.witness_cost(1000, 1), 1, 54.122606, 0.10415668),
        (bounds.conjunction_cost([log(60) + log(1000)] * 3), 3, 34.903420, 0.08213539),
        (bounds.list_cost([[THRESHOLD] * 2, [PLAIN]], 2), 2, 36.613535, 0.08411717),
        (SETS, 5, 59.939491, 0.11095482),
        (
            bounds.list_cost([[WITNESSED] * 2, [WITNESSED]], 2) + bounds.witness_cost(1000, 2),
            2,
            74.475547,
            0.12607176,
        ),
    ],
)
def test_known_costs_and_bounds(cost, left_out, expected_cost, expected_bound):
    assert cost == approx(expected_cost, abs=1e-6)
    assert bounds.occam(20, 1000 - left_out, cost) == approx(expected_bound, abs=1e-8)


@pytest.mark.parametrize(("cost", "bound"), [(49.294293, 0.09866563), (39.609267, 0.08751238)])
def test_known_bounds_at_given_costs(cost, bound):
    assert bounds.occam(20, 1000, cost) == approx(bound, abs=1e-8)


def test_known_class_and_holdout_bounds():
    assert bounds.occam(5, 300, DECLARED, 0.025) == approx(0.19709995, abs=1e-8)
    assert bounds.occam(15, 700, DECLARED, 0.025) == approx(0.12019899, abs=1e-8)
    assert bounds.holdout(20, 1000) == approx(0.02893012, abs=1e-8)
    assert bounds.holdout(0, 100) == approx(0.02951305, abs=1e-8)


def every_test(columns, rows):
    sets = [bounds.set_cost(columns, rows, s) for s in range(1, rows + 1) for _ in range(comb(rows, s))]
    thresholds = [bounds.threshold_cost(columns, rows)] * rows
    return columns * (4 * [bounds.plain_test_cost(columns)] + 2 * thresholds + 2 * sets)


def mass(costs):
    return sum(exp(-cost) for cost in costs)


def test_the_codes_do_not_overspend():
    tests = every_test(columns=1, rows=2)
    conjunctions = [chosen for size in range(len(tests) + 1) for chosen in combinations(tests, size)]
    short = [chosen for chosen in conjunctions if 1 <= len(chosen) <= 2]
    lists = [lines for count in range(3) for lines in product(short, repeat=count)]
    assert 0.85 < mass(every_test(columns=3, rows=6)) <= 1
    assert 0.7 < 2 * mass(map(bounds.conjunction_cost, conjunctions)) <= 1
    assert 0.6 < sum(3 ** (len(lines) + 1) * exp(-bounds.list_cost(lines, 3)) for lines in lists) <= 1
