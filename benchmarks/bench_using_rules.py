"""Applying, certifying and planning rules, and Winnow, each against the plain work that it cannot avoid."""

import io
import subprocess
import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse, stats
from sklearn.linear_model import Perceptron
from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import ROOT, report, seconds
from hedgerow import RuleClassifier, Winnow, bounds
from hedgerow.cli.main import main as hedgerow
from hedgerow.frames import as_dataset
from hedgerow.rules.learn import learn
from hedgerow.rules.options import RuleOptions

RANDOM = np.random.default_rng(0)


def planted(X, above):
    return ((X[:, 0] > above) & (X[:, 1] <= above) & (X[:, 2] > above)) ^ (RANDOM.random(len(X)) < 0.05)


def faster(work, ours, theirs, peer):
    report(work, seconds(theirs, 3) / seconds(ours), f"times {peer}")


def predicting():
    X = RANDOM.random((500_000, 30))
    y = planted(X, 0.4)
    names = [f"c{j}" for j in range(X.shape[1])]
    inputs = {
        "array": X,
        "one row": X[:1],
        "pandas": pd.DataFrame(X, columns=names),
        "pandas, one row": pd.DataFrame(X[:1], columns=names),
        "Polars": pl.DataFrame(X, names),
        "sparse": sparse.csr_array(X * (X > 0.9)),
    }
    for name, rows in inputs.items():
        training = pd.DataFrame(X[:5000], columns=names) if hasattr(rows, "columns") else X[:5000]
        model = RuleClassifier().fit(training, y[:5000])
        tree = DecisionTreeClassifier(max_depth=4).fit(training, y[:5000])
        faster(f"predict, {name}", partial(model.predict, rows), partial(tree.predict, rows), "a tree")


def categories():
    codes = RANDOM.integers(100_000, size=500_000) * (RANDOM.random(500_000) < 0.7)
    frame = pl.DataFrame({"shop": [f"shop {code}" for code in codes], "y": codes == 0})
    model = RuleClassifier().fit(frame[:5000, ["shop"]], frame["y"][:5000])
    took = seconds(lambda: model.predict(frame), 3) / seconds(frame["shop"].unique)
    report("predict, 100,000 categories", took, "times finding them")


def commands():
    X = RANDOM.random((300_000, 20)).round(4)
    frame = pl.DataFrame(X).with_columns(y=planted(X, 0.4))
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        table, model, output = (str(Path(folder, name)) for name in ("table.csv", "model.json", "out.csv"))
        frame.write_csv(table)
        RuleClassifier().fit(frame[-5000:].drop("y"), frame["y"][-5000:]).save(model)
        reading = seconds(lambda: pl.read_csv(table), 3)
        predict = seconds(lambda: hedgerow(["predict", model, table, "--output", output]), 3)
        verify = seconds(lambda: hedgerow(["verify", model, table]), 3)
    report("hedgerow predict, 300,000 by 20", predict / reading, "times polars.read_csv")
    report("hedgerow verify, 300,000 by 20", verify / reading, "times polars.read_csv")


def starting():
    def process(*arguments):
        return seconds(lambda: subprocess.run(arguments, check=True, capture_output=True), 3)

    command, loans = Path(sys.executable).with_name("hedgerow"), ROOT / "examples" / "data" / "loans.csv"
    allowed = 1.5 * process(sys.executable, "-c", "import numba, polars, scipy.special") + 0.5
    with TemporaryDirectory() as folder:
        model = Path(folder, "model.json")
        for name, *arguments in (
            ("rules", loans, "--target", "outcome", "--model", model),
            ("predict", model, loans),
        ):
            share = process(command, name, *arguments) / allowed
            report(f"hedgerow {name}, a small file", share, "of 1.5 imports + 0.5 s", at_most=1)


def certifying():
    for rows, columns in (1000, 100_000), (200_000, 500):
        X = RANDOM.integers(2, size=(rows, columns), dtype=np.uint8)
        y = planted(X, 0).astype(np.intp)
        for form in "and", "list":
            bare = seconds(partial(learn, as_dataset(X), y, 2, RuleOptions(form=form), positive=1))
            whole = seconds(partial(RuleClassifier(form=form).fit, X, y))
            report(
                f"fit with the certificate, {form}, {rows:,} by {columns:,}",
                whole / bare,
                "times the bare search",
            )


def one_pass(learner, rows, y):
    learner().partial_fit(rows, y, classes=[False, True])


def winnowing():
    X = RANDOM.integers(2, size=(100_000, 500), dtype=np.uint8)
    thin = sparse.random_array((100_000, 100_000), density=3e-4, format="csr", rng=RANDOM)
    clean = (X[:, :3] == 1).all(axis=1)
    for name, rows, y in [
        ("dense", X, clean),
        ("dense, noisy", X, planted(X, 0)),
        ("sparse", thin, thin[:, :3].sum(axis=1) == 0),
        ("sparse, noisy", thin, RANDOM.random(100_000) < 0.95),
        ("one row", X[:1], clean[:1]),
    ]:
        faster(
            f"Winnow, {name}",
            partial(one_pass, Winnow, rows, y),
            partial(one_pass, Perceptron, rows, y),
            "a perceptron",
        )


def bounding():
    quantile = seconds(lambda: stats.beta.ppf(0.95, 10**8 + 1, 9 * 10**8))
    small = seconds(lambda: bounds.plan_samples(1000, 2, 0.1, 0.05))
    for work, took in [
        ("hold-out bound, a billion rows", seconds(lambda: bounds.holdout(10**8, 10**9))),
        ("Occam bound, a billion rows, cost 1,000", seconds(lambda: bounds.occam(10**8, 10**9, 1000))),
    ]:
        report(work, took / quantile, "times SciPy's beta quantile")
    report(
        "planner, 35 billion rows",
        seconds(lambda: bounds.plan_samples(10**9, 10, 1e-7, 0.05)) / small,
        "times 578 rows",
    )


def main():
    for benchmark in predicting, categories, commands, starting, certifying, winnowing, bounding:
        benchmark()


if __name__ == "__main__":
    main()
