"""Winnow for conjunctions: multiplicative weights on the 2n literals of n yes/no variables.

``powers[v, j]`` is the base-2 logarithm of the weight of the literal that is false where variable j has
the value v. A row is predicted negative when its false literals weigh 2n or more. Each kernel predicts
the rows in turn, and learns from each if it is given their ``labels``.
"""

import math

import numpy as np

from hedgerow.compiled import kernel, leaf


@leaf
def _learn(powers: np.ndarray, weights: np.ndarray, row: np.ndarray, positive: bool) -> None:
    """After a mistake, halve the false literals of a positive row, or double those of a negative one."""
    for variable in range(len(row)):
        value = int(row[variable])
        powers[value, variable] += -1 if positive else 1
        weights[value, variable] = math.ldexp(1.0, max(powers[value, variable], -2000))


@kernel
def run_dense(
    powers: np.ndarray, weights: np.ndarray, rows: np.ndarray, labels: np.ndarray, out: np.ndarray
) -> None:
    """Predict the rows of a Boolean matrix into ``out``."""
    variables = rows.shape[1]
    if_false, if_true = weights[0], weights[1]
    for index in range(len(rows)):
        row, against = rows[index], 0.0
        for variable in range(variables):
            high, low = if_true[variable], if_false[variable]
            against += high if row[variable] else low
        out[index] = against < 2 * variables
        if len(labels) and out[index] != labels[index]:
            _learn(powers, weights, row, labels[index])


@kernel
def run_sparse(
    powers: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    ones: np.ndarray,
    labels: np.ndarray,
    out: np.ndarray,
) -> None:
    """The same for rows given as the places of their ones. Only a mistake visits every variable."""
    variables = weights.shape[1]
    row = np.zeros(variables, np.bool_)
    against_zeros = weights[0].sum()
    for index in range(len(out)):
        places, against = ones[starts[index] : starts[index + 1]], against_zeros
        for variable in places:
            against += weights[1, variable] - weights[0, variable]
        out[index] = against < 2 * variables
        if len(labels) and out[index] != labels[index]:
            row[:] = False
            for variable in places:
                row[variable] = True
            _learn(powers, weights, row, labels[index])
            against_zeros = weights[0].sum()
