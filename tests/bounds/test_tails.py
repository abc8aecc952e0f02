from decimal import Decimal, localcontext
from math import comb, exp, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hedgerow import bounds
from hedgerow.messages import InputError


def exact_log_tail(errors, rows, risk):
    with localcontext(prec=60):
        risk = Decimal(risk)
        return float(sum(comb(rows, e) * risk**e * (1 - risk) ** (rows - e) for e in range(errors + 1)).ln())


@given(st.integers(1, 120), st.floats(0, 1), st.floats(1e-9, 1 - 1e-9))
def test_the_tail_equals_an_exact_sum(rows, share, risk):
    errors = round(share * rows)
    expected = exact_log_tail(errors, rows, risk)
    assert bounds.log_binomial_tail(errors, rows, risk) == pytest.approx(expected, rel=1e-11, abs=1e-11)


@given(st.integers(1, 80), st.floats(0, 0.99), st.floats(0.01, 500))
def test_the_bound_is_safe_and_tight(rows, share, cost):
    errors = int(share * rows)
    bound = bounds.risk_bound(errors, rows, cost)
    assert bound == 1 or exact_log_tail(errors, rows, bound) <= -cost
    assert exact_log_tail(errors, rows, bound * (1 - 1e-9)) > -cost


def test_a_cost_whose_probability_underflows_still_gives_the_exact_bound():
    bound = bounds.risk_bound(10, 1500, 1000.0)
    assert exact_log_tail(10, 1500, bound) == pytest.approx(-1000, rel=1e-9)


@pytest.mark.parametrize("errors", [0, 1, 1000, 10**8, 5 * 10**8, 10**9 - 1000])
def test_a_billion_rows_agree_with_scipy(errors):
    assert stats.binom.cdf(errors, 10**9, bounds.holdout(errors, 10**9)) == pytest.approx(0.05, rel=1e-3)


@pytest.mark.parametrize("rows", [1, 7, 100])
def test_the_holdout_bound_fails_at_most_delta_of_the_time(rows):
    limits = np.array([bounds.holdout(errors, rows) for errors in range(rows + 1)])
    risks = [*np.linspace(0.001, 0.999, 50), *(limits[:-1] + 1e-9)]
    failures = [stats.binom.pmf(np.flatnonzero(limits < risk), rows, risk).sum() for risk in risks]
    assert 0.0499 < max(failures) <= 0.05


@pytest.mark.parametrize(("n", "k"), [(5, 0), (5, 5), (9, 4), (100, 41), (2 * 4**31, 3), (10**9, 500)])
def test_log_choose_is_exact_for_any_n(n, k):
    assert bounds.log_choose(n, k) == pytest.approx(log(comb(n, k)), rel=1e-13)


def test_nothing_is_known_without_a_right_answer():
    assert bounds.holdout(0, 0) == bounds.holdout(5, 5) == 1
    assert exp(bounds.log_choose(2, 3)) == 0


@pytest.mark.parametrize(
    "arguments", [(6, 5, 0.05), (-1, 5, 0.05), (0.5, 5, 0.05), (1, 5, 0), (1, 5, np.nan)]
)
def test_impossible_arguments_are_refused(arguments):
    with pytest.raises(InputError):
        bounds.holdout(*arguments)


@given(st.floats(0, 1))
def test_rounding_never_strengthens_a_claim(share):
    low, high = (float(text(share)[:-1]) / 100 for text in (bounds.percent_down, bounds.percent_up))
    assert low <= share * (1 + 1e-15)
    assert share <= high * (1 + 1e-15)
    assert share <= float(bounds.rounded_up(share)) < share + 0.0100001
