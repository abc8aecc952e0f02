"""The classes and weights of the training rows, as masks for the scan."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hedgerow.rules.bits import pack
from hedgerow.rules.dataset import Rows, Words
from hedgerow.rules.scan import Floats

_MOST_EXACT_PLANES = 16
_STEPS_IN_THE_MEAN = 16
_MOST_REPEATS = 1e15


class RowMasks(NamedTuple):
    """Each row's class and weight.

    Attributes
    ----------
    classes, weights
        One for each row. The weights are None where every row counts once.
    places
        The bit of each row, or None where row i is bit i.
    members
        A mask for each class.
    planes, plane_weights
        A row's weight is the sum of the weights of the planes whose masks hold it.
    totals
        The weight of each class.
    """

    classes: NDArray[np.intp]
    weights: Floats | None
    places: Rows | None
    members: Words
    planes: Words
    plane_weights: Floats
    totals: Floats

    @property
    def rows(self) -> float:
        """The weight of all the rows."""
        return float(self.totals.sum())

    @property
    def size(self) -> float:
        """The rows that set the effort: a repeat counts, and so does a row that weighs little."""
        return max(self.rows, len(self.classes))


def mask_rows(
    classes: NDArray[np.intp], n_classes: int, weights: Floats | None, places: Rows | None, bits: int
) -> RowMasks:
    """Pack the classes and weights into masks that are ``bits`` long."""

    def packed(flags: NDArray[np.bool_]) -> Words:
        if places is None:
            return pack(flags)
        spread = np.zeros(bits, np.bool_)
        spread[places] = flags
        return pack(spread)

    if weights is not None:  # Products of counts must not overflow.
        weights = weights / max(1.0, weights.max() / _MOST_REPEATS)
    planes = [(np.ones(len(classes), np.bool_), 1.0)] if weights is None else _planes(weights)
    members = np.array([packed(classes == label) for label in range(n_classes)])
    masks, plane_weights = np.array([packed(flags) for flags, _ in planes]), np.array([w for _, w in planes])
    totals = plane_weights @ [np.bitwise_count(members & mask).sum(axis=1) for mask in masks]
    return RowMasks(classes, weights, places, members, masks, plane_weights, totals)


def _planes(weights: Floats) -> list[tuple[NDArray[np.bool_], float]]:
    """A plane for each distinct weight or, if that is fewer, for each binary digit.

    Many different weights that are not small whole numbers are rounded, to a sixteenth of their mean.
    """
    distinct = np.unique(weights)
    whole = distinct[-1] < 2**_MOST_EXACT_PLANES and (distinct % 1 == 0).all()
    if len(distinct) <= (int(distinct[-1]).bit_length() if whole else _MOST_EXACT_PLANES):
        return [(weights == weight, weight) for weight in distinct.tolist()]
    unit = 1.0 if whole else weights.mean() / _STEPS_IN_THE_MEAN
    units = np.maximum(1, np.rint(weights / unit)).astype(np.int64)
    return [(units >> digit & 1 == 1, unit * 2**digit) for digit in range(int(units.max()).bit_length())]
