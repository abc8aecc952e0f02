"""The labels that a caller gives, as class numbers."""

from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from hedgerow.files import limits
from hedgerow.messages import InputError
from hedgerow.rules.target import Target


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
    for code, label in enumerate(plain):
        if not isinstance(label, str) and str(label).lower() in ("none", "nan", "nat", "<na>", "inf", "-inf"):
            raise InputError(
                f"The label of row {int((codes == code).argmax())} is {label}. "
                "Leave out the rows that have no label."
            )
    return classes, Target(plain, codes, name if isinstance(name, str) and name else "y")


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
