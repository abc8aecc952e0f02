"""Winnow as a scikit-learn classifier."""

from numbers import Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hedgerow import bounds
from hedgerow.messages import InputError, listed
from hedgerow.rules.winnow import run_dense, run_sparse

_CELLS_A_BLOCK, _ROWS_A_BLOCK = 2**20, 32


class Winnow(ClassifierMixin, BaseEstimator):
    """Learn a conjunction online, by multiplicative weights on its possible literals.

    Each of the N = 2n literals of n features starts with weight 1. A row is predicted negative if its
    false literals weigh N or more. After a mistake their weights are doubled if the row was negative,
    and halved if it was positive. ``fit`` makes one pass over the rows, in order.

    On any sequence of rows, and against any conjunction of k literals, there are at most
    3 (k ceil(log2 N) + A) + 1 mistakes, where A is 0 if the labels equal that conjunction.

    Parameters
    ----------
    binarize : float or None
        A feature is true where it is above this. With None, features must be 0 or 1.
    positive : label, optional
        The class that the conjunction describes. Unset, it is the later of the two in sorted order.

    Attributes
    ----------
    mistakes_ : int
        How many rows were predicted wrongly, each before it was learned from.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((5000, 100)) < 0.5
    >>> winnow = Winnow().fit(X, X[:, 3] & ~X[:, 7])
    >>> winnow.mistakes_ <= winnow.mistake_bound(size=2) == 49
    True

    References
    ----------
    Littlestone (1988), "Learning quickly when irrelevant attributes abound".
    """

    def __init__(self, *, binarize: float | None = 0.0, positive: Any = None) -> None:
        self.binarize = binarize
        self.positive = positive

    def fit(self, X: Any, y: Any) -> Self:
        """Forget what was learned, then learn from the rows in order."""
        return self._learn(X, y, None, first=True)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Go on learning. The first call needs ``classes`` unless ``y`` shows both, or is 0/1."""
        return self._learn(X, y, classes, first=not hasattr(self, "classes_"))

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row, under the current weights."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        positive = self._run(X, np.empty(0, bool))
        return self.classes_[np.where(positive, self._positive, 1 - self._positive)]

    @property
    def weights_(self) -> np.ndarray:
        """The weights of the literals "feature j is true", and below them "feature j is false"."""
        return np.exp2([self._total - self._shifts, self._shifts])

    def mistake_bound(self, size: int, violations: int = 0) -> int:
        """The most mistakes there can ever be, if a conjunction of ``size`` literals has so many violations.

        A negative row that it accepts is one violation, and a positive row is one for each false literal.
        """
        check_is_fitted(self)
        return bounds.winnow(self.n_features_in_, size, violations)

    def _learn(self, X: Any, y: Any, classes: Any, first: bool) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", reset=first)
        if first:
            self._start(y if classes is None else np.asarray(classes))
        elif classes is not None and set(classes) != set(self.classes_):
            raise InputError(f"classes was {listed(self.classes_)} at first, and is {listed(classes)} now.")
        positive = y == self.classes_[self._positive]
        if not (known := positive | (y == self.classes_[1 - self._positive])).all():
            raise InputError(f"y holds {listed(y[~known][:1])}, but the classes are {listed(self.classes_)}.")
        self.mistakes_ += int(np.count_nonzero(self._run(X, positive) != positive))
        return self

    def _start(self, labels: np.ndarray) -> None:
        check_classification_targets(labels)
        classes = np.unique(labels)
        if len(classes) == 1 and classes[0] in (0, 1):
            classes = np.array([0, 1], classes.dtype)
        if len(classes) != 2:
            raise InputError(
                f"Only binary classification is supported. Winnow was given {len(classes)} class(es): "
                f"{listed(classes)}. If the other comes later, pass classes to partial_fit. "
                "RuleClassifier takes more than two."
            )
        if self.positive is not None and self.positive not in classes.tolist():
            raise InputError(f"positive is {self.positive!r}, but the classes are {listed(classes)}.")
        self.classes_, self.mistakes_ = classes, 0
        self._positive = 1 if self.positive is None else classes.tolist().index(self.positive)
        self._shifts, self._total = np.zeros(self.n_features_in_, np.int64), 0

    def _run(self, X: Any, labels: np.ndarray) -> np.ndarray:
        shifts, total, out = np.array(self._shifts), self._total, np.empty(X.shape[0], bool)
        if sparse.issparse(X):
            if self._truth(np.zeros(1))[0]:
                raise InputError(f"binarize is {self.binarize}, but must be 0 or more for a sparse matrix.")
            if not X.has_canonical_format:
                X = X.copy()
                X.sum_duplicates()
            total = run_sparse(shifts, total, X.indptr, X.indices, self._truth(X.data), labels, out)
        else:
            step = max(_ROWS_A_BLOCK, _CELLS_A_BLOCK // X.shape[1])
            for start in range(0, len(X), step):
                block = slice(start, start + step)
                rows = np.ascontiguousarray(self._truth(X[block]))
                total = run_dense(shifts, total, rows, labels[block], out[block])
        if len(labels):
            self._shifts, self._total = shifts, total
        return out

    def _truth(self, cells: np.ndarray) -> np.ndarray:
        if self.binarize is None:
            truth = cells == 1
            if (other := cells[truth != cells]).size:
                raise InputError(f"X holds {other[0]}, but with binarize=None every value must be 0 or 1.")
            return truth
        if not isinstance(self.binarize, Real) or np.isnan(float(self.binarize)):
            raise InputError(f"binarize is {self.binarize!r}, but must be a number or None.")
        whole = cells.dtype.kind in "biu" and abs(self.binarize) < 100  # Spares a conversion to floats.
        return cells > (np.int8(self.binarize // 1) if whole else self.binarize)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # It learns conjunctions of yes/no features, not blobs.
        return tags
