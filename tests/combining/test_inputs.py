"""What Python callers hand in, and what they get back."""

import copy
import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hedgerow
from tests.combining.cases import table_for

FORECASTS, OUTCOMES = table_for("auto", 20, 3)
COLUMNS = dict(zip("abc", FORECASTS.T, strict=True))
EXPECTED = hedgerow.combine(FORECASTS, OUTCOMES)


def test_pandas_comes_back_as_pandas_with_its_index():
    frame = pd.DataFrame(COLUMNS, index=np.arange(20) * 3).astype({"b": "Float64"})
    run = hedgerow.combine(frame, pd.Series(OUTCOMES, frame.index), series=["only"] * 20)
    pd.testing.assert_series_equal(
        run.predictions, pd.Series(EXPECTED.predictions, frame.index, name="prediction")
    )
    pd.testing.assert_frame_equal(run.weights, pd.DataFrame(EXPECTED.weights, frame.index, list("abc")))
    assert run.next_weights.loc["only"].tolist() == EXPECTED.next_weights[0].tolist()


def test_polars_comes_back_as_polars_with_null_for_an_empty_forecast():
    frame = pl.DataFrame({**COLUMNS, "y": OUTCOMES}).fill_nan(None)
    run = hedgerow.combine(pl.concat([frame, frame.clear(1)]))
    assert run.predictions.to_list() == [*EXPECTED.predictions, None]
    assert run.weights.columns == run.next_weights.columns == list("abc")


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame])
def test_a_backtest_runs_with_no_options_and_each_horizon_has_its_own_weights(library):
    cutoffs = np.repeat(np.arange(30), 2)
    steps = cutoffs + np.tile([1, 2], 30)
    y, near = np.sin(steps), np.tile([True, False], 30)
    start = np.datetime64("2020-01-01", "us")
    day = np.timedelta64(1, "D")
    table = {"unique_id": ["s"] * 60, "ds": start + steps * day, "cutoff": start + cutoffs * day, "y": y}
    table |= {"Near": y + ~near, "Near-lo-90": y, "Near-hi-97.5": y, "Far": y + near}
    run = hedgerow.combine(library(table), method="ml-poly")
    assert run.experts == ["Near", "Far"]
    assert run.series == [("s", 1), ("s", 2)]
    assert run.next_weights.to_numpy().tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    "times",
    [
        [f"{day}/1/2020" for day in range(5, 25)],
        [dt.date(2020, 1, 1) + dt.timedelta(day) for day in range(20)],
        [dt.datetime(2020, 1, 1, hour, tzinfo=dt.UTC) for hour in range(20)],
        pd.date_range("2020-10-25", periods=20, freq="30min", tz="Europe/Paris"),
        pd.period_range("2020Q1", periods=20, freq="Q"),
        np.arange(20) / 7,
    ],
)
def test_times_of_any_type_put_shuffled_rows_in_order(times):
    order = np.random.default_rng(0).permutation(20)
    shuffled = [times[row] for row in order] if isinstance(times, list) else times[order]
    run = hedgerow.combine(FORECASTS[order], OUTCOMES[order], time=shuffled)
    assert (run.predictions == EXPECTED.predictions[order]).all()
    live, issued = hedgerow.Combiner(), []
    for values, outcome, time in list(zip(FORECASTS, OUTCOMES, times, strict=True))[8:]:
        issued.append(live.predict(values, time=time))
        live.update(values, outcome, time=time)
    assert issued == hedgerow.combine(FORECASTS[8:], OUTCOMES[8:]).predictions.tolist()


@pytest.mark.parametrize("labels", [(0, 1), (False, True), ("down", "up")])
def test_labels_come_back_as_given_and_a_tie_goes_to_the_greater(labels):
    low, high = labels
    votes, outcomes = [[low, high], [low, high], [None, None], [None, high]], [low, low, high, None]
    run = hedgerow.combine(votes, outcomes)
    assert (run.method, run.loss) == ("weighted-majority", "zero-one")
    assert run.predictions[[0, 1, 3]].tolist() == [high, low, high]
    live, issued = hedgerow.Combiner(), []
    for row, outcome in zip(votes, outcomes, strict=True):
        issued.append(live.predict(row))
        live.update(row, outcome)
    assert issued == [high, low, None, high]
    assert type(issued[0]) is type(high)


def test_labels_may_first_appear_late():
    votes = [["m", "z"], ["z", "m"], ["a", "m"], ["b", "a"]]
    for timed in (False, True):
        live, issued = hedgerow.Combiner("weighted-majority"), []
        for step, row in enumerate(votes):
            issued.append(live.predict(row, time=step if timed else None))
            live.update(row, row[0], time=step if timed else None)
        assert issued == ["z", "z", "a", "b"]
    assert [live.predict(row, time=step) for step, row in enumerate(votes)] == issued


def test_counts_that_begin_with_zeros_and_ones_end_as_numbers(caplog):
    forecasts = np.array([[0, 1], [1, 0], [1, 0], [1, 0], [2, 5], [4, 7]], float)
    outcomes, live = np.array([0, 1, 0, 3, 2, 4]), hedgerow.Combiner(delay=1)
    issued = [live.predict(forecasts[0], time=0)]
    for step in range(1, 7):
        issued += [live.predict(forecasts[step], time=step)] if step < 6 else []
        live.update(forecasts[step - 1], outcomes[step - 1], time=step - 1)
    assert "taken for votes" in caplog.text
    assert set(issued[:4]) <= {0, 1}
    assert [live.predict(values, time=step) for step, values in enumerate(forecasts)] == issued
    regrets = ((issued - outcomes) ** 2).sum() - ((forecasts.T - outcomes) ** 2).sum(axis=1)
    assert regrets.max() == pytest.approx(live.certificate.observed)
    assert live.certificate.observed <= live.certificate.bound


def test_awake_is_matched_by_name():
    confidence = np.linspace(0, 1, 20)
    by_position = hedgerow.combine(FORECASTS, OUTCOMES, awake=np.c_[np.ones(20), np.ones(20), confidence])
    assert (
        hedgerow.combine(COLUMNS, OUTCOMES, awake={"c": confidence}).predictions == by_position.predictions
    ).all()
    live = hedgerow.Combiner("ml-poly")
    assert live.predict({"a": 0.0, "b": 4.0}, awake={"b": 1 / 3}) == 1
    assert live.predict({"a": 0.0, "b": 4.0}) == 2


def test_fixed_share_without_sharing_is_hedge():
    runs = [hedgerow.combine(FORECASTS, OUTCOMES, "hedge", learning_rate=1e4)]
    runs.append(hedgerow.combine(FORECASTS, OUTCOMES, "fixed-share", learning_rate=1e4, share=0))
    assert (runs[0].predictions == runs[1].predictions).all()


def test_a_copy_of_weights_goes_its_own_way():
    weights = hedgerow.Weights(2)
    twin = copy.deepcopy(weights)
    twin.update([0, 1])
    assert weights.weights.tolist() == [0.5, 0.5]
    assert twin.weights[0] > 0.5


X, Y = [[1.5, 2.5], [2.5, 3.5]], [2.0, 3.0]


@pytest.mark.parametrize(
    ("forecasts", "outcomes", "options", "words"),
    [
        ([], [], {}, "empty"),
        (X, [1.0], {}, "2 rows of forecasts, but 1"),
        ([1.0, 2.0], Y, {}, "rows by experts"),
        ([[1.0, 2.0], [1.0]], Y, {}, "same number"),
        ({"a": [1, "oops"], "b": [1, 2]}, Y, {}, "'oops' in column 'a' at row 1"),
        (X, [1, "oops"], {}, "'oops' in column 'outcomes' at row 1"),
        ({"a": [1, 2], "b": [1, -np.inf]}, Y, {}, "column 'b' at row 1 .* is -inf"),
        (X, [1, np.inf], {}, "outcome .* at row 1 .* is inf"),
        (X, [1, 0], {"loss": "percentage"}, "row 1 .* divides"),
        ([[0.5], [0.5]], [1, 0.5], {"loss": "log"}, "row 1 .* 0 or 1"),
        (X, [1, 0], {"loss": "log"}, "column '0' at row 0 .* 0 to 1"),
        (X, Y, {"method": "bayes"}, "needs outcome_range"),
        (X, Y, {"method": "bayes", "outcome_range": (0, 3)}, "3.5: outcome_range allows only 0 to 3"),
        (X, Y, {"method": "bayes", "outcome_range": (3, 0)}, "lower first"),
        (X, Y, {"method": "mlpoly"}, "Did you mean 'ml-poly'"),
        (X, Y, {"loss": "squared"}, "Did you mean 'square'"),
        (X, Y, {"method": "hedge"}, "needs learning_rate"),
        (X, Y, {"method": "hedge", "learning_rate": -1}, "learning_rate must be"),
        (X, Y, {"method": "hedge", "learning_rate": 1, "prior": [1]}, "1 weights, but there are 2"),
        (X, Y, {"method": "boa", "prior": [1, 0]}, "above 0"),
        ({"a": Y, "b": Y}, Y, {"method": "boa", "prior": {"a": 1}}, "no weight to 'b'"),
        (X, Y, {"method": "ml-poly", "prior": [1, 1]}, "prior .* does not apply"),
        (X, Y, {"method": "ml-poly", "loss": "zero-one"}, "weighted-majority"),
        (X, Y, {"beta": 0.3}, "beta .* does not apply"),
        (X, Y, {"lerning_rate": 1}, "Did you mean 'learning_rate'"),
        (X, Y, {"gradient": False}, "needs the gradient trick"),
        (X, Y, {"quantile": 1}, "quantile must be"),
        (X, Y, {"delay": -1}, "delay must be"),
        (X, Y, {"method": "weighted-majority", "beta": 1}, "beta must be"),
        (X, Y, {"method": "weighted-majority", "update": "never"}, "'always', 'mistakes'"),
        (X, Y, {"method": "weighted-majority"}, "1.5, which no outcome could equal"),
        ([[0, 1], [1, 0]], [1, 1], {"method": "halving"}, "No expert was perfect.*row 1.*restarted-halving"),
        ([[0, 1]], [1], {"awake": [[1, 0.5]]}, "only 0 and 1"),
        ([["a", "b"]], ["a"], {"method": "boa"}, "needs numbers"),
        (X, Y, {"awake": [[1, 1], [1, 2]]}, "'1' at row 1 .* from 0 to 1"),
        ({"a": Y}, Y, {"awake": {"b": [1, 1]}}, "awake names 'b'"),
        (X, Y, {"time": [1, None]}, "no time at row 1"),
        (X, Y, {"series": ["a", None]}, "no series at row 1"),
        (X, Y, {"series": ["a"]}, "series has 1"),
        (X, Y, {"cutoff": [0, 1]}, "needs a time"),
        (X, Y, {"time": [1, 2], "cutoff": [0, 2]}, "row 1 .* not after its cutoff"),
        (X, Y, {"time": [1, 2], "cutoff": [0, 1], "delay": 1}, "not both"),
        ({"a": Y}, None, {}, "No column is named 'y'"),
        (pd.DataFrame(X, columns=["a", "a"]), Y, {}, "appears twice"),
        (pd.DataFrame(X), pd.Series(Y, [1, 0]), {}, "another order"),
    ],
)
def test_bad_input_is_named(forecasts, outcomes, options, words):
    with pytest.raises(ValueError, match=words):
        hedgerow.combine(forecasts, outcomes, **options)


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize(
    ("values", "outcome", "words"),
    [
        ({"a": np.inf, "b": 1.0}, 1.0, "column 'a'"),
        ({"a": 2.0, "b": 1.0}, np.inf, "outcome"),
        ({"a": "two", "b": 1.0}, 1.0, "'two'"),
        ({"a": 2.0, "c": np.inf}, 1.0, "column 'c'"),
        ([2.0, 1.0], 1.0, "matched by name"),
    ],
)
def test_a_refused_round_changes_nothing(values, outcome, words, timed):
    lives = [hedgerow.Combiner("fixed-share", learning_rate=0.1) for _ in range(2)]
    for live in lives:
        live.update({"a": 1.0, "b": 3.0}, 1.5, time=1 if timed else None)
    with pytest.raises(ValueError, match=words):
        lives[0].update(values, outcome, time=2 if timed else None)
    for live in lives:
        live.update({"a": 1.0, "b": 3.0}, 2.5, time=3 if timed else None)
    assert lives[0].weights == lives[1].weights
    assert lives[0].certificate == lives[1].certificate


def test_the_outcomes_and_keys_never_become_experts():
    frame = pd.DataFrame({**COLUMNS, "y": OUTCOMES, "time": np.arange(20), "series": "s"})[::-1]
    for run in (
        hedgerow.combine(frame, frame["y"]),
        hedgerow.combine(frame.set_index(["series", "time"]), ignore=None),
        hedgerow.combine(pl.from_pandas(frame).lazy(), time=pd.to_timedelta(frame["time"], "D")),
    ):
        assert run.experts == list("abc")
        assert run.predictions.to_list() == EXPECTED.predictions[::-1].tolist()


@pytest.mark.parametrize("column", [np.arange(20), np.arange(20) * 7 + 20260101])
def test_a_column_that_is_no_forecast_is_pointed_out(column):
    assert "'day'" in hedgerow.combine({**COLUMNS, "day": column}, OUTCOMES).notes[0]
    assert not hedgerow.combine(COLUMNS, OUTCOMES).notes


def test_series_whose_names_differ_only_in_case_are_pointed_out():
    run = hedgerow.combine(FORECASTS, OUTCOMES, series=["north"] * 18 + ["North", "south"])
    assert run.notes == ("These series are kept apart, though their names are alike: 'North', 'north'.",)
