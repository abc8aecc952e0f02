from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.estimator_checks import check_estimator

from hedgerow import Winnow


def slow_winnow(X, y):
    weights, mistakes = {}, 0
    for row, positive in zip(X.tolist(), y, strict=True):
        false = list(enumerate(row))
        if (sum(weights.get(literal, 1) for literal in false) < 2 * len(row)) != positive:
            mistakes += 1
            for literal in false:
                weights[literal] = weights.get(literal, 1) * (Fraction(1, 2) if positive else 2)
    return mistakes, [[float(weights.get((j, value), 1)) for j in range(X.shape[1])] for value in (0, 1)]


def noisy(seed, rows=400, columns=12, noise=0.05):
    random = np.random.default_rng(seed)
    X = random.random((rows, columns)) < 0.6
    return X, (X[:, 0] & ~X[:, 1]) ^ (random.random(rows) < noise)


@pytest.mark.parametrize("container", [np.asarray, np.asfortranarray, sparse.csr_array, sparse.coo_matrix])
def test_it_agrees_with_a_slow_twin(container):
    X, y = noisy(0)
    winnow = Winnow().fit(container(X), y)
    assert (winnow.mistakes_, winnow.weights_.tolist()) == slow_winnow(X, y)
    assert (winnow.predict(container(X)) == winnow.predict(X)).all()


def test_stream_equals_batch():
    X, y = noisy(1, rows=100)
    stream = Winnow()
    for row in range(len(X)):
        stream.partial_fit(X[row : row + 1], y[row : row + 1])
    batch = Winnow().fit(X, y)
    assert (stream.mistakes_, stream.weights_.tolist()) == (batch.mistakes_, batch.weights_.tolist())


@pytest.mark.parametrize("seed", range(5))
def test_noise_keeps_within_the_bound(seed):
    X, y = noisy(seed, rows=3000, noise=0.02)
    false_literals = (~X[:, 0]).astype(int) + X[:, 1]
    violations = int(np.where(y, false_literals, false_literals == 0).sum())
    winnow = Winnow().fit(X, y)
    assert winnow.mistakes_ <= winnow.mistake_bound(2, violations)


def test_an_adversary_runs_out_of_mistakes_within_the_bound():
    X = (np.arange(2**12)[:, None] >> np.arange(12)) & 1
    y = X[:, :3].all(axis=1)
    winnow = Winnow().partial_fit(X[:1], y[:1])
    while (wrong := np.flatnonzero(winnow.predict(X) != y)).size:
        winnow.partial_fit(X[wrong[:1]], y[wrong[:1]])
        assert winnow.mistakes_ <= winnow.mistake_bound(3) == 46
    assert winnow.mistakes_ > 5


def test_a_weight_comes_back_from_below_the_smallest_float():
    winnow = Winnow().fit([[0, 0]], [1])
    winnow._total, winnow._shifts[1] = -1100, -1100
    assert winnow.weights_[0, 0] == 0
    winnow.partial_fit([[0, 0], [1, 0]] * 2000, [0, 1] * 2000)
    assert winnow.predict([[0, 0], [1, 0]]).tolist() == [0, 1]


def test_binarize_and_positive():
    X, y = noisy(2, noise=0)
    labels = np.where(y, "bad", "good")
    winnow = Winnow(binarize=5.5, positive="bad").fit(X + 5, labels)
    assert winnow.mistakes_ == Winnow(binarize=None).fit(X, y).mistakes_
    assert (winnow.predict(X + 5) == labels).mean() > 0.95
    with pytest.raises(ValueError, match="X holds 6"):
        Winnow(binarize=None).fit(X * 6, y)
    with pytest.raises(ValueError, match="y holds 'ugly'"):
        winnow.partial_fit(X[:1], ["ugly"])


def test_it_passes_the_checks_of_scikit_learn():
    assert all(check["status"] != "failed" for check in check_estimator(Winnow(), on_skip=None))
