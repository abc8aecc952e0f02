"""Rows that come again, or that share a time, are each learned once."""

import numpy as np
import polars as pl
import pytest

import hedgerow

RNG = np.random.default_rng(0)
MATCHES = pl.DataFrame(
    {
        "time": np.arange(40) // 5,
        "y": RNG.integers(2, size=40),
        **{name: RNG.uniform(0.1, 0.9, 40) for name in "ab"},
    }
)


@pytest.mark.parametrize("since", [0, 25, 30])
@pytest.mark.parametrize("change", [pl.col("a", "b").round(4), (pl.col("a") / 2).alias("c")])
def test_tied_rows_are_known_after_rounding_or_with_a_new_column(since, change):
    live = hedgerow.Combiner()
    before = live.combine(MATCHES[:35]).predictions
    run = live.combine(MATCHES.with_columns(change)[since:])
    assert run.predictions[:-5].to_list() == before[since:].to_list()
    assert run.certificate.rounds == 40


@pytest.mark.parametrize("size", [2, 3, 4, 7, 9])
def test_a_time_may_be_cut_anywhere(size):
    live = hedgerow.Combiner()
    issued = pl.concat(live.combine(part).predictions for part in MATCHES.iter_slices(size))
    assert issued.to_list() == hedgerow.combine(MATCHES).predictions.to_list()


def test_ids_tell_apart_tied_votes_that_are_equal():
    votes = MATCHES.with_columns(pl.col("a", "b").round().cast(int))
    expected, by_table, by_round = hedgerow.combine(votes), hedgerow.Combiner(), hedgerow.Combiner()
    for match, row in enumerate(votes.iter_rows(named=True)):
        time, outcome = row.pop("time"), row.pop("y")
        assert by_round.predict(row, time=time, id=match) == expected.predictions[match]
        for _ in range(2):
            by_round.update(row, outcome, time=time, id=match)
            by_table.combine(votes[match], id=[match])
    assert by_round.certificate == by_table.certificate == expected.certificate


@pytest.mark.parametrize("again", [{"a": 1.6, "b": 2.5}, {"a": 1.5, "b": 2.5, "c": 9.0}])
def test_an_outcome_that_is_sent_again_with_other_values_is_learned_once(again):
    live = hedgerow.Combiner()
    live.predict({"a": 20.0, "b": 22.0}, time=1)
    live.predict({"a": 1.5, "b": 2.5}, time=1)
    live.update({"a": 1.5, "b": 2.5}, 3.0, time=1)
    live.update(again, 3.0, time=1)
    assert (live.certificate.rounds, live.mean_loss) == (1, 1)


def test_an_outcome_reaches_every_cutoff_that_awaits_it():
    cutoffs = np.repeat(np.arange(12), 3)
    times = cutoffs + np.tile([1, 2, 3], 12)
    truth = RNG.normal(size=15)[times]
    table = pl.DataFrame(
        {"cutoff": cutoffs, "time": times, "y": truth, "a": truth + 1, "b": RNG.normal(size=36)}
    )
    live, expected = hedgerow.Combiner(), hedgerow.combine(table).predictions
    for day in range(12):
        recent = table.filter(pl.col("cutoff").is_between(day - 1, day))
        run = live.combine(recent.with_columns(y=pl.when(pl.col("time") <= day).then("y")))
        assert run.predictions[-3:].to_list() == expected[3 * day : 3 * day + 3].to_list()
