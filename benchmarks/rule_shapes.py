"""The tables on which rule learners are timed. As a program, it times the peers on one of them."""

import json
import sys
import time

import numpy as np

SHAPES = {"wide": (1000, 100_000), "tall": (200_000, 500), "numeric": (100_000, 50)}
TEST_ROWS = 2000


def planted(shape, rows=None, seed=0):
    """A table whose labels are a conjunction of three conditions, with 5% of them flipped."""
    random = np.random.default_rng(seed)
    size = (rows or SHAPES[shape][0], SHAPES[shape][1])
    if shape == "numeric":
        X = random.normal(size=size)
        truth = (X[:, 3] > -0.6) & (X[:, 17] <= 0.7) & (X[:, 41] > -0.3)
    else:
        X = random.integers(0, 2, size, np.uint8)
        truth = (X[:, 3] == 1) & (X[:, 170] == 0) & (X[:, 410] == 1)
    return X, (truth ^ (random.random(len(X)) < 0.05)).astype(int)


def error_on_new_rows(model, shape):
    """In percent."""
    X, y = planted(shape, TEST_ROWS, seed=1)
    return 100 * float(np.mean(model.predict(X) != y))


def time_peers(shape):
    from pyscm import SetCoveringMachineClassifier
    from sklearn.tree import DecisionTreeClassifier

    X, y = planted(shape)
    peers = {
        "pyscm": SetCoveringMachineClassifier(model_type="conjunction", max_rules=10),
        "tree": DecisionTreeClassifier(max_depth=4, random_state=0),
    }
    found = {}
    for name, peer in peers.items():
        start = time.perf_counter()
        peer.fit(X, y)
        found[name] = {"seconds": time.perf_counter() - start, "error": error_on_new_rows(peer, shape)}
    return found


if __name__ == "__main__":
    print(json.dumps(time_peers(sys.argv[1])))
