"""What every registered method must do. A new one inherits all of this."""

import pickle

import numpy as np
import pytest

import hedgerow
from hedgerow.experts import jobs
from hedgerow.experts.methods import METHODS
from tests.combining.cases import NUMERIC, TIMINGS, may_use, options_of, table_for, timed_keys

every_method = pytest.mark.parametrize("name", METHODS)
every_timing = pytest.mark.parametrize("timing", TIMINGS)


def assert_same(first, second):
    np.testing.assert_allclose(np.array(first, float), np.array(second, float), rtol=1e-9, atol=1e-12)


def assert_same_certificate(first, second):
    assert_same([first.observed, first.bound, first.rounds], [second.observed, second.bound, second.rounds])


@every_method
@pytest.mark.parametrize("named", [False, True])
def test_stream_equals_batch_across_saving_and_pickling(name, named, tmp_path):
    forecasts, outcomes = table_for(name)
    series = np.arange(len(outcomes)) % 2
    live, issued = hedgerow.Combiner(**options_of(name)), []
    for row, (values, outcome) in enumerate(zip(forecasts, outcomes, strict=True)):
        if named:
            values = dict(sorted(zip("abcd", values.tolist(), strict=True), reverse=row % 3 == 1))
        live.predict(values, series=series[row])  # A look changes nothing.
        issued.append(live.predict(values, series=series[row]))
        live.update(values, outcome, series=series[row])
        if row == 20:
            live.save(tmp_path / "state.json")
            live = hedgerow.load(tmp_path / "state.json")
        if row == 40:
            live = pickle.loads(pickle.dumps(live))
    run = hedgerow.combine(forecasts, outcomes, series=series, **options_of(name))
    assert_same(issued, run.predictions)
    assert_same(live.mean_loss, run.mean_loss)
    assert_same(list(live.weights_of(1).values()) if named else live.weights_of(1), run.next_weights[1])
    assert_same_certificate(live.certificate, run.certificate)


@every_method
@every_timing
def test_timed_stream_equals_batch(name, timing, tmp_path):
    forecasts, outcomes = table_for(name)
    keys = timed_keys(timing)
    run = hedgerow.combine(forecasts, outcomes, **keys, **options_of(name))
    live, issued = hedgerow.Combiner(delay=keys.pop("delay", 0), **options_of(name)), []
    if METHODS[name].votes:  # Tied rounds are told apart by their values.
        keep = np.unique(np.c_[np.nan_to_num(forecasts, nan=9), keys["time"]], axis=0, return_index=True)[1]
        keep = np.sort(keep) if timing in ("ties", "delay") else np.arange(len(outcomes))
        forecasts, outcomes, keys = forecasts[keep], outcomes[keep], {key: keys[key][keep] for key in keys}
        run = hedgerow.combine(forecasts, outcomes, delay=live._book.delay, **keys, **options_of(name))
    for row, values in enumerate(forecasts):
        own = {key: column[row] for key, column in keys.items()}
        issued.append(live.predict(values, **own))
        live.update(values, outcomes[row], **own)
        if row % 17 == 5:
            live.save(tmp_path / "state.json")
            live = hedgerow.load(tmp_path / "state.json")
    assert_same(issued, run.predictions)
    assert_same_certificate(live.certificate, run.certificate)


@every_method
@every_timing
@pytest.mark.parametrize("grown", [True, False])
def test_daily_slices_equal_batch(name, timing, grown):
    forecasts, outcomes = table_for(name)
    keys = timed_keys(timing)
    run = hedgerow.combine(forecasts, outcomes, **keys, **options_of(name))
    live = hedgerow.Combiner(delay=keys.pop("delay", 0), **options_of(name))
    days = keys.get("cutoff", keys["time"] - 1)  # The last time whose outcome is in on the morning of issue.
    for day in [*np.unique(days), np.inf]:
        issued, known = days <= day, keys["time"] <= day
        rows = np.flatnonzero(issued & (grown | (days == day) | (keys["time"] >= min(day, days.max()))))
        own = {key: column[rows] for key, column in keys.items()}
        today = live.combine(forecasts[rows], np.where(known, outcomes, np.nan)[rows], **own)
        assert_same(today.predictions, run.predictions[rows])
        assert_same(today.weights, run.weights[rows])
    assert_same(today.mean_loss, run.mean_loss)
    assert_same_certificate(today.certificate, run.certificate)


@every_method
@every_timing
def test_no_forecast_depends_on_an_outcome_that_it_could_not_know(name, timing):
    forecasts, outcomes = table_for(name, 36)
    shuffled = np.random.default_rng(0).permutation(36)
    keys = {
        key: value[shuffled] if np.ndim(value) else value for key, value in timed_keys(timing, 36).items()
    }
    forecasts = np.c_[forecasts, forecasts[:, 0]]
    before, moved = hedgerow.combine(forecasts, outcomes, **keys, **options_of(name)), 0
    for other in range(36):
        changed, table = outcomes.copy(), forecasts.copy()
        changed[other] = np.nan if name == "halving" else 1 - np.rint(outcomes[other])
        after = hedgerow.combine(table, changed, **keys, **options_of(name))
        differs = (after.predictions != before.predictions) | (after.weights != before.weights).any(axis=1)
        assert all(may_use(keys, row, other) for row in np.flatnonzero(differs))
        moved += differs.sum()
    assert moved


@every_method
def test_series_in_any_order_equal_separate_runs_on_any_number_of_threads(name, monkeypatch):
    monkeypatch.setattr(jobs, "_THREADED_CELLS", 0)
    monkeypatch.setattr(jobs, "_CALL_CELLS", 700)
    forecasts, outcomes = table_for(name, 90)
    rng = np.random.default_rng(0)
    series, time = rng.choice(["b", "a", "c"], 90, p=[0.6, 0.3, 0.1]), rng.permutation(90)
    run = hedgerow.combine(forecasts, outcomes, series=series, time=time, **options_of(name))
    monkeypatch.undo()
    bounds = []
    for place, one in enumerate(run.series):
        rows = np.flatnonzero(series == one)[np.argsort(time[series == one])]
        alone = hedgerow.combine(forecasts[rows], outcomes[rows], **options_of(name))
        assert_same(run.predictions[rows], alone.predictions)
        assert_same(run.next_weights[place], alone.next_weights[0])
        bounds.append(alone.certificate.bound)
    assert_same(run.certificate.bound, sum(bounds))


@every_method
def test_weights_are_convex_and_inputs_stay_untouched(name):
    forecasts, outcomes = table_for(name)
    forecasts[7], outcomes[9] = np.nan, np.nan
    given = forecasts.copy(), outcomes.copy()
    run = hedgerow.combine(forecasts, outcomes, **options_of(name))
    assert_same(run.weights.sum(axis=1), np.arange(60) != 7)
    assert (run.weights >= 0).all()
    assert not run.weights[np.isnan(forecasts)].any()
    assert np.flatnonzero(np.isnan(run.predictions)).tolist() == [7]
    assert run.certificate.rounds == 58
    assert "1 row with no expert awake" in run.notes[0]
    if name in NUMERIC:
        explained = (run.weights * np.nan_to_num(forecasts)).sum(axis=1) + run.offset
        assert_same(np.delete(explained, 7), np.delete(run.predictions, 7))
    np.testing.assert_array_equal(forecasts, given[0])
    np.testing.assert_array_equal(outcomes, given[1])


@every_method
def test_an_untimed_stream_does_not_grow(name):
    forecasts, outcomes = table_for(name, 300)
    live, sizes = hedgerow.Combiner(**options_of(name)), set()
    for values, outcome in zip(forecasts, outcomes, strict=True):
        live.update(values, outcome)
        sizes.add(len(pickle.dumps(live)))
    assert max(sizes) < 1.1 * min(sizes)


@pytest.mark.parametrize("name", NUMERIC)
@pytest.mark.parametrize("experts", [1, 3, 70])
def test_experts_who_agree_get_their_value_back(name, experts):
    forecasts, outcomes = table_for(name, experts=experts, absent=0)
    forecasts[30:] = forecasts[30:, :1]
    run = hedgerow.combine(forecasts, outcomes, **options_of(name))
    assert (run.predictions[30:] == forecasts[30:, 0]).all()
    assert run.certificate.observed <= run.certificate.bound < np.inf


@pytest.mark.parametrize("name", NUMERIC)
@pytest.mark.parametrize("constant", [False, True])
def test_a_perfect_expert_is_found(name, constant):
    forecasts, outcomes = table_for(name, 400, absent=0)
    forecasts[:, 2] = outcomes = np.full(400, 0.25) if constant else outcomes
    run = hedgerow.combine(forecasts, outcomes, **options_of(name))
    assert np.mean((run.predictions - outcomes)[200:] ** 2) < 0.2 * run.baselines["mean"]
    assert run.baselines["best_expert"] == run.baselines["best_mix"] == 0
