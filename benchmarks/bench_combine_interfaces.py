"""Every feature of combining, through every interface, as a multiple of the plain array call."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import hedgerow
from benchmarks.bench_combine import combined, simulated
from benchmarks.timing import report, seconds

ROUNDS, EXPERTS, SERIES = 200_000, 20, 500


def in_python(forecasts, outcomes):
    rng, rows = np.random.default_rng(0), np.arange(ROUNDS)
    names = [f"model{expert}" for expert in range(EXPERTS)]
    chances, events = rng.random(forecasts.shape), rng.integers(2, size=ROUNDS)
    votes, words = (chances > 0.5).astype(int), np.array(["down", "up"])
    days = np.datetime64("2020-01-01") + rows // SERIES
    shops = np.char.add("shop", (rows % SERIES).astype(str))
    keyed = pl.DataFrame({"series": shops, "time": days, "y": outcomes}).hstack(
        pl.from_numpy(forecasts, names)
    )
    cases = {
        "pandas": (pd.DataFrame(forecasts, columns=names), pd.Series(outcomes), {}),
        "Polars": (pl.from_numpy(forecasts, names), pl.Series(outcomes), {}),
        "Polars, 500 named series by date": (keyed, None, {}),
        "pandas, the same shuffled": (keyed.sample(ROUNDS, shuffle=True, seed=0).to_pandas(), None, {}),
        "a third absent": (np.where(chances < 1 / 3, np.nan, forecasts), outcomes, {}),
        "confidences": (forecasts, outcomes, {"awake": chances}),
        "delay 7": (forecasts, outcomes, {"delay": 7}),
        "cutoffs": (forecasts, outcomes, {"cutoff": rows // 4, "time": rows // 4 + 1 + rows % 4}),
        **{
            f"{loss} loss": (forecasts, outcomes + 0.5, {"loss": loss})
            for loss in ("absolute", "percentage", "pinball")
        },
        "log loss": (chances, events, {"loss": "log"}),
        "bayes": (chances, events, {"method": "bayes", "outcome_range": (0, 1)}),
        "auto": (forecasts, outcomes, {"method": "auto"}),
        **{name: (votes, events, {"method": name}) for name in ("restarted-halving", "weighted-majority")},
        "randomized-weighted-majority": (votes, events, {"method": "randomized-weighted-majority"}),
        "votes as text, array": (words[votes], words[events], {"method": "auto"}),
        "votes as text, Polars": (pl.from_numpy(words[votes], names), words[events], {"method": "auto"}),
        "votes as text, pandas": (pd.DataFrame(words[votes]), words[events], {"method": "auto"}),
    }
    plain = seconds(lambda: combined(forecasts, outcomes, "ml-poly"))
    report(f"ml-poly on an array of {ROUNDS:,} by {EXPERTS}", plain * 1e3, "ms")

    def time_case(name, call, repeats):
        values, truth, options = cases[name]
        return seconds(lambda: call(values, truth, **{"method": "ml-poly"} | options), repeats) / plain

    def with_baselines(*arguments, **options):
        return hedgerow.combine(*arguments, **options).baselines

    for name in cases:
        report(name, time_case(name, combined, 2), "times that")
    for name in (
        "Polars",
        "Polars, 500 named series by date",
        "absolute loss",
        "log loss",
        "weighted-majority",
    ):
        report(f"with baselines: {name}", time_case(name, with_baselines, 1), "times that")
    return keyed


def round_by_round(forecasts, outcomes):
    rounds = [dict(zip("abcdefghij", row, strict=True)) for row in forecasts[:3000, :10].tolist()]
    votes = [{name: "up" if value % 1 > 0.5 else "down" for name, value in row.items()} for row in rounds]
    days = (np.datetime64("2020-01-01") + np.arange(len(rounds))).astype(str).tolist()
    cases = {
        "auto": (rounds, outcomes.tolist(), [None] * len(days)),
        "votes": (votes, ["up"] * len(days), [None] * len(days)),
        "an absent expert": ([row | {"c": None} for row in rounds], outcomes.tolist(), [None] * len(days)),
        "dates": (rounds, outcomes.tolist(), days),
    }
    for name, case in cases.items():

        def stream(case=case):
            live = hedgerow.Combiner()
            for values, outcome, day in zip(*case, strict=False):
                live.predict(values, time=day)
                live.update(values, outcome, time=day)

        report(f"Combiner step, {name}", seconds(stream, 2) / len(days) * 1e6, "us")


def by_command(keyed, folder):
    def command(*arguments):
        subprocess.run(
            [Path(sys.executable).parent / "hedgerow", "combine", *arguments],
            cwd=folder,
            check=True,
            capture_output=True,
        )

    def next_morning():
        shutil.copy(folder / "first.json", folder / "state.json")
        command("new.csv", "--state", "state.json")

    keyed.write_csv(folder / "all.csv")
    keyed[:-SERIES].write_csv(folder / "old.csv")
    keyed[-SERIES:].write_csv(folder / "new.csv")
    report("command, that table as CSV", seconds(lambda: command("all.csv", "--output", "out.csv"), 1), "s")
    report("command, with a state", seconds(lambda: command("old.csv", "--state", "first.json"), 1), "s")
    report("command, one more day on that state", seconds(next_morning, 1), "s")


def main():
    forecasts, outcomes = simulated(ROUNDS, EXPERTS)
    keyed = in_python(forecasts, outcomes)
    round_by_round(forecasts, outcomes)
    with tempfile.TemporaryDirectory() as folder:
        by_command(keyed, Path(folder))
