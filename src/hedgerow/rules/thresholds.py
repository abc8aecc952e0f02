"""Choose where to cut columns of numbers. Only the order of the values matters, never their scale."""

import numpy as np
from numpy.typing import NDArray

from hedgerow.compiled import frozen, kernel
from hedgerow.rules.dataset import Rows
from hedgerow.rules.scan import Floats

MANY_ROWS = 1 << 13
_SAMPLE = 1 << 12
_LEAST_IN_A_TAIL = 8


def even_sample(n_rows: int, weights: Floats | None) -> Rows:
    """Enough rows to place a grid, at even steps of weight."""
    steps = (np.arange(_SAMPLE) + 0.5) / _SAMPLE
    if weights is None:
        return (steps * n_rows).astype(np.intp)
    return np.searchsorted(weights.cumsum(), steps * weights.sum(), "right")


def grid(values: Floats, weights: Floats | None, rows: float) -> Floats:
    """Thresholds near the quantiles of each row of ``values``, which stands for ``rows``. NaN pads them."""
    steps = 32 if rows < MANY_ROWS else 12  # A search of many rows goes on to sharpen those it uses.
    tails = 1 / (steps * np.array([64.0, 8.0]))
    tails = tails[tails * rows >= _LEAST_IN_A_TAIL]
    shares = np.concatenate([tails, np.arange(1, steps) / steps, 1 - tails[::-1], [np.inf]])
    if weights is None:
        ordered, ordered_weights = np.sort(values), np.ones((1, values.shape[1]))
    else:
        order = np.argsort(values)
        ordered, ordered_weights = np.take_along_axis(values, order, 1), weights[order]
    cuts = np.full((len(values), 2 * len(shares)), np.nan)
    _cut(frozen(ordered), frozen(ordered_weights), shares, 1 / steps, cuts)
    return cuts


def fences(values: Floats, rows: NDArray[np.bool_]) -> Floats:
    """For each row of ``values``, the two thresholds that most tightly enclose the given rows."""
    inside = values[:, rows]
    least, most = np.fmin.reduce(inside, axis=1)[:, None], np.fmax.reduce(inside, axis=1)[:, None]
    below = np.where(values < least, values, -np.inf).max(axis=1, keepdims=True)
    return np.hstack([below, np.where((values > most).any(axis=1, keepdims=True), most, np.nan)])


@kernel
def _cut(ordered: Floats, weights: Floats, shares: Floats, step: float, cuts: Floats) -> None:
    """Cut where the mean of two shares, of the rows and of the distinct values, passes one of ``shares``.

    The second keeps ties from collapsing the grid. A value that fills a whole step is cut on both sides.
    """
    for column in range(len(ordered)):
        values, weight = ordered[column], weights[column % len(weights)]
        present = len(values)
        while present and np.isnan(values[present - 1]):
            present -= 1
        total, distinct = 0.0, 1
        for row in range(present):
            total += weight[row]
        for row in range(1, present):
            distinct += values[row] != values[row - 1]
        found = passed = seen = 0
        below, before, uncut = 0.0, 0.0, np.nan
        scale = 2 * total * distinct
        for row in range(present):
            below += weight[row]
            if row + 1 < present and values[row + 1] == values[row]:
                continue
            seen += 1
            reached = below * distinct + seen * total
            if reached - before >= step * scale and not np.isnan(uncut):
                cuts[column, found] = uncut
                found += 1
            before, uncut = reached, values[row]
            if seen < distinct and (distinct <= cuts.shape[1] // 2 or reached >= shares[passed] * scale):
                cuts[column, found] = uncut
                found, uncut = found + 1, np.nan
            while reached >= shares[passed] * scale:
                passed += 1
