"""Fitting a rule from an array against pyscm and a tree of depth 4, and from other kinds of input."""

import json
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse

from benchmarks.rule_shapes import error_on_new_rows, planted
from benchmarks.timing import report, run_peer, seconds
from hedgerow import RuleClassifier

# The least speed-up of each form, and the most extra memory as a share of the input.
TARGETS = {
    "wide": ({"and": 150, "list": 50}, 0.5),
    "tall": ({"and": 100, "list": 25}, 0.5),
    "numeric": ({"and": 20, "list": 8}, 2),
}


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def against_peers(shape):
    peers = json.loads(run_peer("benchmarks.rule_shapes", shape))
    for name, peer in peers.items():
        report(f"{shape}: {name}, with {peer['error']:.2f}% error", peer["seconds"], "s")
    fastest, best = (min(peer[key] for peer in peers.values()) for key in ("seconds", "error"))
    X, y = planted(shape)
    speedups, memory = TARGETS[shape]
    for form, speedup in speedups.items():
        model = RuleClassifier(form=form)
        fit = partial(model.fit, X, y)
        report(f"{shape}, {form}: speed", fastest / seconds(fit), "times the faster peer's", at_least=speedup)
        excess = error_on_new_rows(model, shape) - best
        report(f"{shape}, {form}: error", excess, "points over the better peer", at_most=0.3)
        report(f"{shape}, {form}: extra memory", peak_bytes(fit) / X.nbytes, "of the input", at_most=memory)


def other_inputs():
    """Name, table, labels and weights."""
    random = np.random.default_rng(0)
    X, y = planted("numeric")
    yield "300 by 20 numbers", X[:300, :20], y[:300], None
    yield "100,000 by 50 numbers", X, y, None
    yield "the same from pandas", pd.DataFrame(X), y, None
    yield "the same from Polars", pl.DataFrame(X), y, None
    yield "the same with whole weights", X, y, random.integers(1, 6, len(y))
    yield "the same with any weights", X, y, random.exponential(size=len(y))
    yield (
        "the same with 30 classes",
        X,
        np.digitize(X[:, 0], np.linspace(-2, 2, 14)) * 2 + (X[:, 1] > 0),
        None,
    )
    genes = random.normal(size=(200, 20_000))
    yield "200 by 20,000 numbers", genes, genes[:, 5] > 0.2, None
    codes = random.zipf(1.2, (100_000, 10)) % 20_000
    words = {f"c{j}": codes[:, j].astype(str) for j in range(10)}
    chosen = np.isin(codes[:, 0], [2, 5, 9]) ^ (random.random(len(codes)) < 0.05)
    yield "100,000 by 10 with 10,000 categories, pandas", pd.DataFrame(words), chosen, None
    yield "the same from Polars", pl.DataFrame(words), chosen, None
    tokens = random.zipf(1.1, (100_000, 40)) % 100_000
    counts = sparse.csr_array((np.ones(tokens.size), (np.repeat(np.arange(100_000), 40), tokens.ravel())))
    yield "100,000 by 100,000 sparse counts", counts, np.isin(tokens, [30, 70]).any(axis=1), None


def main():
    for shape in TARGETS:
        against_peers(shape)
    for name, X, y, weights in other_inputs():
        report(name, 1000 * seconds(partial(RuleClassifier().fit, X, y, weights), repeats=2), "ms")
