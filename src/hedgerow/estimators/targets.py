"""The labels that a caller gives, as class numbers."""

from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from hedgerow.files import limits
from hedgerow.messages import InputError, counted, note
from hedgerow.rules.target import Target
from hedgerow.rules.weighting import checked_weights

_NO_LABEL = ("none", "nan", "nat", "<na>", "inf", "-inf")


def encoded(y: Any, rows: int) -> tuple[np.ndarray, Target]:
    """The sorted classes, with the type that they came in, and the labels of the rows."""
    if y is None:
        raise InputError("RuleClassifier requires y to be passed, but the target y is None.")
    name = getattr(y, "name", None)
    values = np.asarray(y)
    if isinstance(y, list | tuple) and values.dtype.kind == "U" and not all(isinstance(v, str) for v in y):
        values = np.asarray(y, object)  # NumPy would turn the numbers among them into text.
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    if len(values) != rows:
        raise InputError(f"There are {rows:,} rows but {len(values):,} labels. Give one label for each row.")
    classes, codes = _factorised(values)
    if len(classes) > limits.CLASSES:
        advice = "Is it a continuous measurement or an identifier?"
        raise limits.too_much("The number of labels in y", limits.CLASSES, "classes", advice)
    plain = tuple(c.item() if isinstance(c, np.generic) and c.dtype.kind not in "mM" else c for c in classes)
    return classes, Target(plain, codes, name if isinstance(name, str) and name else "y")


def without_unlabelled(target: Target, sample_weight: Any, may_lack_labels: bool) -> Any:
    """The weights, with 0 for each row that has no label. Unless it may, such a row must weigh 0 already."""
    lacking = [not isinstance(c, str) and str(c).lower() in _NO_LABEL for c in target.classes]
    if not any(lacking):
        return sample_weight
    weights = checked_weights(1 if sample_weight is None else sample_weight, len(target.codes))
    unlabelled = np.array(lacking)[target.codes] & (weights > 0)
    if unlabelled.any():
        if not may_lack_labels or all(lacking):
            row = int(unlabelled.argmax())
            raise InputError(
                f"The label of row {row} is {target.classes[target.codes[row]]}. Leave out the rows that "
                "have no label, or give them a sample_weight of 0."
            )
        note(f"Left out {counted(int(unlabelled.sum()), 'sample')} with no label.")
    return np.where(unlabelled, 0.0, weights)


def _factorised(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """``np.unique`` with its inverse, sparing the sort of all the rows."""
    if values.dtype == object:
        cells = values.tolist()
        try:
            distinct = list(dict.fromkeys(cells))
        except TypeError as error:
            raise InputError(f"Each label must be a single value, but y holds an {error}.") from None
        try:
            distinct.sort()
        except TypeError:
            distinct.sort(key=str)
        code_of = {label: code for code, label in enumerate(distinct)}
        return np.fromiter(distinct, object), np.fromiter(
            map(code_of.__getitem__, cells), np.intp, len(cells)
        )
    if values.dtype.kind in "biu" and values.min() >= 0 and values.max() < 2**16:
        numbers = values.astype(np.intp)
        present = np.bincount(numbers) > 0
        codes = numbers if present.all() else (np.cumsum(present) - 1)[numbers]
        return np.flatnonzero(present).astype(values.dtype), codes
    classes = np.unique(values)
    return classes, np.searchsorted(classes, values)
