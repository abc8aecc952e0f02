"""The speed of combining, against one summing pass, a NumPy loop over rounds, and river."""

import numpy as np

import hedgerow
from benchmarks.timing import one_core, report, run_peer, seconds

PASSES = {"ml-poly": 10, "hedge": 20, "fixed-share": 20, "adahedge": 20, "boa": 20, "auto": 60}


def simulated(rounds, experts, seed=0):
    rng = np.random.default_rng(seed)
    truth = 100 + np.cumsum(rng.normal(size=rounds))
    errors = rng.normal(size=(rounds, experts)) * rng.uniform(0.5, 3, experts) + rng.normal(size=experts)
    return truth[:, None] + errors, truth + rng.normal(size=rounds)


def combined(forecasts, outcomes, method, **options):
    """The public call, with all that a user reads but the baselines."""
    options |= {"learning_rate": 0.01} if method in ("hedge", "fixed-share") else {}
    run = hedgerow.combine(forecasts, outcomes, method=method, **options)
    return run.predictions, run.weights, run.mean_loss, run.certificate


def numpy_ml_poly(forecasts, outcomes):
    regrets, squares, largest = np.zeros(forecasts.shape[1]), np.zeros(forecasts.shape[1]), 0.0
    predictions = np.empty(len(outcomes))
    for t, (values, outcome) in enumerate(zip(forecasts, outcomes, strict=True)):
        weights = np.maximum(regrets, 0) / (largest + squares) if regrets.max() > 0 else np.ones(len(values))
        predictions[t] = weights @ values / weights.sum()
        gains = 2 * (predictions[t] - outcome) * (predictions[t] - values)
        regrets += gains
        gains *= gains
        squares += gains
        largest = max(largest, gains.max())
    return predictions


def against_a_pass(rounds, experts):
    forecasts, outcomes = simulated(rounds, experts)
    for method, most in PASSES.items():
        one_pass = seconds(forecasts.sum)
        passes = seconds(lambda method=method: combined(forecasts, outcomes, method)) / one_pass
        report(f"{method}, {rounds:,} rounds by {experts:,} experts", passes, "passes", at_most=most)


def against_numpy(series, rounds, experts, least):
    forecasts, outcomes = simulated(series * rounds, experts)
    keys = {"series": np.repeat(np.arange(series), rounds)} if series > 1 else {}
    pieces = list(zip(np.split(forecasts, series), np.split(outcomes, series), strict=True))
    loop = seconds(lambda: [numpy_ml_poly(*piece) for piece in pieces], 2)
    ours = seconds(lambda: combined(forecasts, outcomes, "ml-poly", **keys), 10)
    work = f"ml-poly, {series:,} series of {rounds:,} by {experts}"
    report(work, loop / ours, "times a NumPy loop", at_least=least)


def against_river():
    forecasts, outcomes = simulated(20_000, 10)
    river = float(run_peer("benchmarks.peer_river"))
    named = [dict(zip("abcdefghij", row, strict=True)) for row in forecasts.tolist()]
    for kind, rounds in {"arrays": list(forecasts), "dictionaries": named}.items():

        def stream(rounds=rounds):
            live = hedgerow.Combiner(method="hedge", learning_rate=0.01)
            for values, outcome in zip(rounds, outcomes.tolist(), strict=True):
                live.predict(values)
                live.update(values, outcome)

        step = seconds(stream) / len(rounds)
        report(f"Combiner step on {kind} ({step * 1e6:.1f} us)", river / step, "times river", at_least=2)


def main():
    with one_core():
        against_a_pass(100_000, 100)
        against_a_pass(2_000, 2_000)
        against_numpy(1, 100_000, 100, least=10)
        against_numpy(1, 10_000, 10, least=45)
        against_river()
    against_numpy(1_000, 100, 10, least=60)
