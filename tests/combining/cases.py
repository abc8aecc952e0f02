"""Simulated tables, and the options that let every registered method run on them."""

import numpy as np

from hedgerow.experts.methods import METHODS

NUMERIC = [name for name, method in METHODS.items() if not method.votes]
VOTING = [name for name, method in METHODS.items() if method.votes]


def options_of(name):
    method = METHODS[name]
    required = {key: 2.0 for key, default in method.options.items() if default is None}
    return {"method": name, **required, **({"outcome_range": (0, 1)} if method.needs_range else {})}


def table_for(name, rows=60, experts=4, absent=0.2, seed=0):
    """Values from 0 to 1. Among votes, the first expert is perfect, so that halving runs too."""
    rng = np.random.default_rng(seed)
    outcomes = rng.random(rows)
    forecasts = (outcomes[:, None] + rng.normal(0, np.linspace(0.1, 0.5, experts), (rows, experts))).clip(
        0, 1
    )
    if METHODS[name].votes:
        forecasts, outcomes = np.rint(forecasts), np.rint(outcomes)
        forecasts[:, 0] = outcomes
    forecasts[:, 1:][rng.random((rows, experts - 1)) < absent] = np.nan
    return forecasts, outcomes


def timed_keys(kind, rows=60, seed=0):
    """Keys for ``combine``, with the rows in order of issue."""
    rng, row = np.random.default_rng(seed), np.arange(rows)
    return {
        "steps": {"time": row},
        "ties": {"time": row // 3},
        "delay": {"time": row // 2, "delay": 2},
        "series": {"time": row, "series": rng.choice(["a", "b", "c"], rows), "delay": 1},
        "cutoffs": {"series": row % 2, "cutoff": row // 6, "time": row // 6 + 1 + row // 2 % 3},
    }[kind]


TIMINGS = ["steps", "ties", "delay", "series", "cutoffs"]


def may_use(keys, row, other):
    """Whether the forecast of ``row`` may use the outcome of ``other``, straight from the definition."""
    time, series = keys["time"], keys.get("series", np.zeros(len(keys["time"])))
    if series[row] != series[other]:
        return False
    if "cutoff" in keys:
        return time[other] <= keys["cutoff"][row]
    distinct = sorted(set(time[series == series[row]]))
    return distinct.index(time[other]) <= distinct.index(time[row]) - 1 - keys.get("delay", 0)
