"""Each kernel agrees with a slow, obvious twin, and with figures worked out apart from this code."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow
from hedgerow.experts.arithmetic import decay, middle, spanned
from hedgerow.experts.losses import LOSSES, loss_of, slope_of
from hedgerow.experts.method import Standing
from hedgerow.experts.methods import boa, fixed_share, ml_poly
from tests.combining import twins
from tests.combining.cases import options_of, table_for

SEQUENCE = [(0, 1, 0.3), (1, 0, 0.6), (0.2, 0.9, 0.4), (0, 1, 1)]


@numba.njit
def compiled_middle(values, awake):
    lowest, highest = spanned(values, awake)
    return middle(values, awake, lowest, highest, np.empty_like(values))


@given(
    st.lists(st.one_of(st.none(), st.sampled_from([0.0, 1.0, 2.0]), st.floats(-1e60, 1e60)), max_size=90),
    st.floats(-9, 9),
)
def test_middle_values_are_those_of_a_sort(cells, one_awake):
    row = np.array([*cells, one_awake], float)
    ordered = np.sort(row[~np.isnan(row)])
    expected = ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2]
    assert compiled_middle(np.nan_to_num(row), 1.0 * ~np.isnan(row)) == expected


def test_decay_is_exp():
    compiled = numba.njit(lambda exponent: decay(exponent))
    exponents = -np.geomspace(1e-12, 700, 500)
    assert [compiled(exponent) for exponent in exponents] == pytest.approx(
        np.exp(exponents), rel=2e-13, abs=0
    )
    assert [compiled(exponent) for exponent in (0.0, 5.0, -800.0, -np.inf)] == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("loss", "expected"),
    {"square": 0.09, "absolute": 0.3, "percentage": 0.3, "pinball": 0.27, "log": -np.log(0.7)}.items(),
)
def test_losses_and_their_slopes(loss, expected):
    kind = LOSSES[loss].kind
    assert loss_of(kind, 0.9, 0.7, 1.0) == pytest.approx(expected)
    for outcome in (1.0, 0.0 if loss == "log" else -2.0):
        rise = loss_of(kind, 0.9, 0.7 + 1e-6, outcome) - loss_of(kind, 0.9, 0.7 - 1e-6, outcome)
        assert slope_of(kind, 0.9, 0.7, outcome) == pytest.approx(rise / 2e-6)


@pytest.mark.parametrize("delay", [0, 3])
@pytest.mark.parametrize("name", twins.RULES)
def test_weighting_methods_match_their_twins(name, delay):
    forecasts, outcomes = table_for(name, 80, 41)
    awake = np.random.default_rng(1).uniform(0.1, 1, forecasts.shape)
    run = hedgerow.combine(forecasts, outcomes, awake=awake, delay=delay, **options_of(name))
    assert run.predictions == pytest.approx(
        twins.weighting(name, forecasts, outcomes, awake, delay), rel=1e-9
    )


def test_auto_matches_its_twin():
    rng = np.random.default_rng(0)
    outcomes = np.cumsum(rng.normal(size=150))
    forecasts = (outcomes + np.sin(np.arange(150) / 9))[:, None] + rng.normal(size=(150, 9))
    forecasts[:, 3:][rng.random((150, 6)) < 0.3] = np.nan
    assert hedgerow.combine(forecasts, outcomes).predictions == pytest.approx(twins.auto(forecasts, outcomes))


@pytest.mark.parametrize(
    ("options", "twin"),
    [
        ({"method": "restarted-halving"}, (0.0,)),
        ({"method": "weighted-majority"}, (0.5,)),
        ({"method": "weighted-majority", "beta": 0.25, "update": "mistakes"}, (0.25, True)),
    ],
)
def test_voting_methods_match_their_twin(options, twin):
    rng = np.random.default_rng(0)
    votes, outcomes = rng.integers(3, size=(60, 7)).astype(float), rng.integers(3, size=60)
    votes[:, 1:][rng.random((60, 6)) < 0.3] = np.nan
    assert (
        hedgerow.combine(votes, outcomes, **options).predictions == twins.voting(votes, outcomes, *twin)
    ).all()


def after_sequence(method, **options):
    weights = hedgerow.Weights(3, method, **options)
    for losses in SEQUENCE:
        weights.update(losses)
    return weights, Standing(weights._panel.setup.options, weights._panel.states)


@pytest.mark.parametrize(
    ("method", "options", "loss", "following", "bound"),
    [
        ("hedge", {"learning_rate": 1}, 2.1985422, [0.6598245, 0.1205391, 0.2196365], 1.4143237),
        (
            "fixed-share",
            {"learning_rate": 1, "share": 0.1},
            2.2152225,
            [0.6116055, 0.158694, 0.2297005],
            None,
        ),
        ("adahedge", {}, 2.2858541, [0.7472706, 0.0786418, 0.1740876], 1.6590012),
        ("ml-poly", {}, 2.2174338, [1, 0, 0], 1.944466),
        ("boa", {}, 2.3931765, [0.1862323, 0.0674039, 0.7463637], 3.5274344),
    ],
)
def test_reference_sequence(method, options, loss, following, bound):
    weights, _ = after_sequence(method, **options)
    assert weights.total_loss == pytest.approx(loss, abs=1e-7)
    assert weights.weights == pytest.approx(following, abs=1e-7)
    assert weights.certificate.observed == pytest.approx(loss - 1.2, abs=1e-7)
    assert bound is None or weights.certificate.bound == pytest.approx(bound, abs=1e-7)


def test_reference_bounds_of_each_expert():
    standing = after_sequence("ml-poly")[1]
    assert standing.scalar(ml_poly.POTENTIAL).item() == pytest.approx(1.6175637)
    assert ml_poly.bound(standing)[0] == pytest.approx([1.4251877, 1.944466, 1.343705])
    standing = after_sequence("boa")[1]
    assert np.exp(standing.scalar(boa.LOG_POTENTIAL).item()) == pytest.approx(1.6732486)
    assert boa.bound(standing)[0] == pytest.approx([3.5274344, 3.3027546, 0.5991318])
    gap = after_sequence("fixed-share", learning_rate=1, share=0.1)[1].scalar(fixed_share.GAP).item()
    assert hedgerow.bounds.fixed_share_regret(1 / 3, 1.0, 0.1, 4, gap, switches=1) == pytest.approx(4.9572472)


def test_reference_forecast_of_bayes():
    run = hedgerow.combine([[0.2, 0.9]], [None], method="bayes", outcome_range=(0, 1))
    assert run.predictions[0] == pytest.approx(0.528869)


def test_bayes_under_log_loss_is_the_posterior_mean():
    chances, outcomes = np.array([[0.9, 0.3], [0.2, 0.6], [0.5, 0.8]]), [1, 0, None]
    run = hedgerow.combine(chances, outcomes, method="bayes", prior=[1, 3])
    posterior = np.array([1 * 0.9 * 0.8, 3 * 0.3 * 0.4])
    assert run.predictions[2] == pytest.approx(posterior @ chances[2] / posterior.sum())
    assert run.certificate.bound == pytest.approx(np.log(4))
