import numpy as np
import pytest

import hedgerow


def panel(seed, rounds=300, experts=5, persistence=0.0):
    rng = np.random.default_rng(seed)
    truth, shared = 100 + np.cumsum(rng.normal(size=rounds)), rng.normal(size=rounds)
    for step in range(1, rounds):
        shared[step] += persistence * shared[step - 1]
    errors = rng.normal(size=(rounds, experts)) * rng.uniform(0.5, 2, experts) + rng.normal(size=experts)
    return (truth + shared)[:, None] + errors, truth


@pytest.mark.parametrize("loss", ["square", "absolute", "pinball"])
@pytest.mark.parametrize(("scale", "shift"), [(1e12, 0), (1e-6, 0), (1, 1e4)])
@pytest.mark.parametrize("rounded", [False, True])
def test_forecasts_follow_the_units(loss, scale, shift, rounded):
    forecasts, outcomes = map(np.rint if rounded else np.array, panel(0, experts=3))
    plain = hedgerow.combine(forecasts, outcomes, loss=loss).predictions
    moved = hedgerow.combine(forecasts * scale + shift, outcomes * scale + shift, loss=loss).predictions
    assert (moved - shift) / scale == pytest.approx(plain, rel=1e-9)


@pytest.mark.parametrize("experts", [2, 3, 20])
@pytest.mark.parametrize("row", [0, 1, 10])
@pytest.mark.parametrize("wild", ["outcome", "forecast"])
def test_one_wild_value_does_no_lasting_damage(experts, row, wild):
    forecasts, outcomes = panel(row, experts=experts, persistence=0.5)
    clean = hedgerow.combine(forecasts, outcomes).predictions
    (outcomes if wild == "outcome" else forecasts[:, 0])[row] *= 1000
    run = hedgerow.combine(forecasts, outcomes)
    assert ((run.predictions - outcomes)[row + 1 :] ** 2).sum() <= 1.1 * (
        (clean - outcomes)[row + 1 :] ** 2
    ).sum()
    assert run.certificate.observed <= run.certificate.bound


def test_a_lasting_change_of_scale_is_learned():
    forecasts, outcomes = panel(0, 400)
    forecasts[100:, 0] = outcomes[100:]
    forecasts[100:], outcomes[100:] = forecasts[100:] * 1e4, outcomes[100:] * 1e4
    assert hedgerow.combine(forecasts, outcomes).next_weights[0, 0] > 0.9


@pytest.mark.parametrize("loss", ["square", "absolute", "percentage", "pinball"])
@pytest.mark.parametrize(("rounds", "persistence", "most"), [(24, 0.0, 1.0), (300, 0.8, 0.9)])
def test_it_beats_ml_poly(loss, rounds, persistence, most):
    tables = [panel(seed, rounds, persistence=persistence) for seed in range(20)]
    losses = [
        sum(hedgerow.combine(*table, method, loss).mean_loss for table in tables)
        for method in ("auto", "ml-poly")
    ]
    assert losses[0] < most * losses[1]


def test_counts_and_probabilities_stay_in_their_range():
    rng = np.random.default_rng(0)
    outcomes = 1.0 * (np.arange(400) // 40 % 2)
    forecasts = rng.beta(0.3, 0.3, (400, 3))
    for loss in ("square", "log"):
        predictions = hedgerow.combine(forecasts, outcomes, loss=loss).predictions
        assert 0 <= predictions.min() <= predictions.max() <= 1


def test_an_expert_who_has_not_joined_yet_changes_nothing():
    forecasts, outcomes = panel(0, 80)
    forecasts[:50, 4] = np.nan
    live, issued = hedgerow.Combiner(), []
    for values, outcome in zip(forecasts, outcomes, strict=True):
        named = {name: value for name, value in zip("abcde", values, strict=True) if not np.isnan(value)}
        issued.append(live.predict(named))
        live.update(named, outcome)
    assert issued == pytest.approx(hedgerow.combine(forecasts, outcomes).predictions, rel=1e-12)
