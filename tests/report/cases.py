"""Runs and models of every shape that a report has to show."""

from functools import cache

import numpy as np

import hedgerow

SCRIPT = "<script>window.hacked=1</script>"
ODD_NAMES = [
    SCRIPT,
    "$\\nosuch{$ and $5",
    "_hidden",
    "東京\u3000予測",
    "Прогноз",
    "bell\x07\x1b[2J\ufffe",
    "x" * 500,
]


def numbers(rows=60, experts=3, seed=0):
    """Forecasts, of which the first is the best, and their outcomes."""
    rng = np.random.default_rng(seed)
    outcomes = 50 + 10 * np.sin(np.arange(rows) / 9) + rng.normal(size=rows)
    return outcomes[:, None] + rng.normal(size=(rows, experts)) * np.linspace(1, 6, experts), outcomes


def votes(labels, rows=80):
    rng = np.random.default_rng(1)
    truth, guesses = rng.choice(labels, rows), rng.choice(labels, (rows, 5))
    return np.where(rng.random((rows, 5)) < [0.9, 0.5, 0.3, 0.2, 0.2], truth[:, None], guesses), truth


def days(count):
    return np.datetime64("2024-01-01") + np.arange(count)


def many_series(series=40, steps=12):
    return hedgerow.combine(
        *numbers(series * steps),
        series=np.repeat([f"shop {one}" for one in range(series)], steps),
        time=np.tile(days(steps), series),
    )


def horizons():
    cutoffs = np.repeat(days(30), 3)
    return hedgerow.combine(*numbers(90), time=cutoffs + np.tile([1, 2, 3], 30), cutoff=cutoffs)


def with_gaps():
    forecasts, outcomes = numbers()
    forecasts[:30, 0] = forecasts[::7] = forecasts[:, 2] = outcomes[-5:] = outcomes[[20, 22]] = np.nan
    return hedgerow.combine(forecasts, outcomes, time=1960 + np.arange(60))


def odd_names():
    forecasts, outcomes = numbers(70, len(ODD_NAMES))
    return hedgerow.combine(
        dict(zip(ODD_NAMES, forecasts.T, strict=True)), outcomes, series=np.repeat(ODD_NAMES, 10)
    )


def wild_value():
    forecasts, outcomes = numbers()
    forecasts[30, 2] = 1e30
    return hedgerow.combine(forecasts, outcomes, time=1_700_000_000 + np.arange(60))


RUNS = {
    "plain": lambda: hedgerow.combine(*numbers(), time=days(60)),
    "many series": many_series,
    "horizons": horizons,
    "gaps": with_gaps,
    "odd names": odd_names,
    "wild value": wild_value,
    "last date": lambda: hedgerow.combine(*numbers(), time=np.datetime64("9999-12-31") - 9 * np.arange(60)),
    "late outcomes": lambda: hedgerow.combine(*numbers(), delay=3),
    "no outcomes": lambda: hedgerow.combine(numbers()[0], np.full(60, np.nan)),
    "no forecasts": lambda: hedgerow.combine([[np.nan, 1.0], [2.0, 3.0]], [1.0, 2.0], awake=np.zeros((2, 2))),
    "one expert": lambda: hedgerow.combine(*numbers(experts=1)),
    "one row": lambda: hedgerow.combine(*numbers(rows=1), time=days(1)),
    "no errors": lambda: hedgerow.combine(np.full((9, 2), 7.5), np.full(9, 7.5)),
    "votes": lambda: hedgerow.combine(*votes(ODD_NAMES[:6]), method="weighted-majority"),
    "randomized": lambda: hedgerow.combine(*votes(["up", "down"]), method="randomized-weighted-majority"),
}


def fitted(columns, labels, **options):
    import polars as pl

    return hedgerow.RuleClassifier(**options).fit(pl.DataFrame(columns), labels)


def odd_rule():
    facts = np.random.default_rng(0).random((600, len(ODD_NAMES))) < 0.85
    labels = np.where(facts.all(axis=1), SCRIPT, "$ 東京 \\oops $")
    return fitted(dict(zip(ODD_NAMES, facts.T, strict=True)), labels, form="and", positive=SCRIPT)


def classes(count):
    size = np.random.default_rng(0).random(100 * count)
    return fitted({"size": size.round(3)}, [f"grade {int(one * count)}" for one in size])


MODELS = {
    "odd names": odd_rule,
    "ten classes": lambda: classes(10),
    "twenty classes": lambda: classes(20),
    "constant": lambda: fitted({"same": [1.0] * 30}, [0] * 20 + [1] * 10),
}


def genomes(path, twins=3000):
    """A rule of one long sequence, which thousands of others match."""
    rng = np.random.default_rng(0)
    present = rng.random((twins + 50, 300)) < 0.5
    present[1:twins], present[twins] = present[0], ~present[0]
    names = ["".join(rng.choice(list("ACGT"), 700)) for _ in present]
    store = hedgerow.pack([(names, present)], path, samples=[f"s{one}" for one in range(300)])
    return hedgerow.RuleClassifier().fit(store, np.where(present[0], "resistant", "susceptible"))


@cache
def run_of(case):
    return RUNS[case]()


@cache
def classifier_of(case):
    return MODELS[case]()
