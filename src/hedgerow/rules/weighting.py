"""Row weights, from the user's weights for rows and for classes."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from hedgerow.messages import InputError
from hedgerow.rules.target import Target

ClassWeight = Mapping[Any, float] | str | None


def checked_weights(sample_weight: Any, rows: int) -> np.ndarray:
    """A finite weight from 0 up for each row, not all of them 0."""
    try:
        weights = np.asarray(sample_weight, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight must hold numbers: {error}.") from None
    if weights.shape not in ((), (rows,)):
        raise InputError(f"sample_weight has the shape {weights.shape}, but there are {rows} rows.")
    weights = np.broadcast_to(weights, rows)
    if (bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))).size:
        raise InputError(
            f"The weight of row {bad[0]} is {weights[bad[0]]}, but must be a finite number from 0 up."
        )
    if not weights.any():
        raise InputError("Every weight is zero, which leaves no rows. Give some rows a weight above 0.")
    return weights


def row_weights(
    labels: Target, sample_weight: np.ndarray | None, class_weight: ClassWeight
) -> np.ndarray | None:
    """How many rows each row counts as, or None where that is 1."""
    if sample_weight is None and class_weight is None:
        return None
    weights = np.ones(len(labels.codes)) if sample_weight is None else at_least_one(sample_weight)
    if class_weight is not None:
        factors = _class_factors(labels, weights, class_weight)[labels.codes]
        if class_weight == "balanced":  # A cost is no evidence: they sum to Kish's effective sample size.
            shares = weights / weights.max()
            weights = weights * factors * ((shares @ factors) / (shares @ factors**2))
        else:
            weights = at_least_one(weights * factors)
    return None if (weights == 1).all() else weights


def _class_factors(labels: Target, weights: np.ndarray, class_weight: ClassWeight) -> np.ndarray:
    if class_weight == "balanced":
        totals = np.bincount(labels.codes, weights, len(labels.classes))
        return totals.sum() / np.count_nonzero(totals) / np.where(totals > 0, totals, 1)
    if not isinstance(class_weight, Mapping):
        raise InputError(
            f"class_weight is {class_weight!r}, but must be 'balanced' or map labels to weights."
        )
    factors = np.ones(len(labels.classes))
    for label, factor in class_weight.items():
        if not (isinstance(factor, Real) and 0 <= float(factor) < np.inf):
            raise InputError(
                f"The weight of class {label!r} is {factor!r}, but must be a finite number from 0 up."
            )
        try:
            factors[labels.find(label, "class_weight")] = factor
        except InputError:
            if len(class_weight) <= len(labels.classes):  # With more, these rows just lack a class.
                raise
    if not factors[labels.codes].any():
        raise InputError("Every class has the weight zero, which leaves no rows. Give some a weight above 0.")
    return factors


def at_least_one(weights: np.ndarray) -> np.ndarray:
    """The weights, scaled up if those above 0 average under 1."""
    return weights / min(1.0, weights[weights > 0].mean())
