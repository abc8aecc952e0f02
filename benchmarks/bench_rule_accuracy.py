"""Cross-validated error and size of the default rule, beside a tree of eight leaves."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from benchmarks.timing import DATA, report
from hedgerow import RuleClassifier, pack

TABLES = ["mushroom", "tic_tac_toe", "vote", "chess", "breast_cancer", "heart", "compas", "adult"]


def nine_tasks():
    for name in TABLES:
        (path,) = (DATA / "tables").glob(f"{name}.csv*")
        table = pd.read_csv(path, na_values=["?", ""], keep_default_na=False, skipinitialspace=True)
        yield name, table.iloc[:, :-1], table.iloc[:, -1]
    with TemporaryDirectory() as folder:  # Unpacked, because the tree needs a table.
        store = pack(DATA / "presence" / "gonorrhoea_unitigs.Rtab.gz", Path(folder, "unitigs.store"))
        cells = np.unpackbits(store.words.view(np.uint8), axis=1, count=len(store), bitorder="little")
    matrix = pd.DataFrame(cells.T, store.samples)
    labels = pd.read_csv(DATA / "presence" / "gonorrhoea_labels.csv", index_col=0)["azm_sr"].dropna()
    labels = labels[labels.index.isin(matrix.index)]
    yield "gonorrhoea", matrix.loc[labels.index], labels


def small_numeric_tasks():
    for name in ("iris", "wine", "breast_cancer", "digits"):
        yield name, *getattr(datasets, f"load_{name}")(return_X_y=True)
    X, y = datasets.load_diabetes(return_X_y=True)
    yield "diabetes, above the median", X, y > np.median(y)
    X, y = datasets.make_friedman1(600, noise=1, random_state=0)
    yield "Friedman 1, above the median", X, y > np.median(y)
    yield "moons", *datasets.make_moons(400, noise=0.3, random_state=0)
    yield "circles", *datasets.make_circles(400, noise=0.2, factor=0.5, random_state=0)
    for classes in (2, 3, 4):
        X, y = datasets.make_classification(200 * classes, n_informative=4, n_classes=classes, random_state=0)
        yield f"clusters of {classes} classes", X, y


def cross_validated(model, X, y):
    """The mean error in percent, and the mean number of conditions."""
    found = []
    for training, held_out in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        model.fit(X.iloc[training], y[training])
        size = model.n_conditions_ if isinstance(model, RuleClassifier) else model.get_n_leaves() - 1
        found.append((100 * np.mean(model.predict(X.iloc[held_out]) != y[held_out]), size))
    return np.mean(found, axis=0)


def compare(tasks):
    """Print each task, and return the mean error and size of each learner."""
    print(f"{'Error in % (conditions)':<32}{'default':>14}{'at most 7':>14}{'tree':>14}")
    results = []
    for name, table, labels in tasks:
        X, y = pd.DataFrame(table), np.asarray(labels)
        tree = DecisionTreeClassifier(max_leaf_nodes=8, random_state=0)
        learners = [(RuleClassifier(), X), (RuleClassifier(max_conditions=7), X), (tree, pd.get_dummies(X))]
        results.append([cross_validated(model, features, y) for model, features in learners])
        print(
            f"{name:<32}" + "".join(f"{error:7.2f} ({size:4.1f})" for error, size in results[-1]), flush=True
        )
    return np.mean(results, axis=0)


def main():
    if DATA.is_dir():
        default, short, _ = compare(nine_tasks())
        report("Nine tasks: mean error", default[0], "%", at_most=9.3)
        report("Nine tasks: mean size", default[1], "conditions", at_most=13)
        report("Nine tasks, at most 7 conditions: mean error", short[0], "%", at_most=11.6)
    default, _, tree = compare(small_numeric_tasks())
    report("Small numeric tasks: mean error", default[0] / tree[0], "of the tree's", at_most=1)
    report("Small numeric tasks: mean size", default[1], "conditions")
