"""Winnow for conjunctions: multiplicative weights on the 2n literals of n yes/no variables.

A mistake on a negative row doubles the weights of the literals that are false there, and one on a
positive row halves them. Exactly one of a variable's two literals is false, so the state is a whole
number a variable and one in all. The literal "j is false" weighs 2^shifts[j], and "j is true" weighs
2^(total - shifts[j]). No weight can underflow for good.

A row is predicted negative when its false literals weigh 2n or more. Each kernel predicts the rows in
turn into ``out``, learns from each if it is given their ``labels``, and returns the new total.
"""

import numpy as np

from hedgerow.compiled import kernel, leaf

# A weight stays under 4n, and one below the lowest power here cannot move a sum that is near 2n.
_LOWEST, _HIGHEST = -128, 64
_POWERS = np.exp2(np.arange(_LOWEST, _HIGHEST + 1))


@leaf
def _weight(power: int) -> float:
    return _POWERS[min(max(power, _LOWEST), _HIGHEST) - _LOWEST]


@kernel
def run_dense(shifts: np.ndarray, total: int, rows: np.ndarray, labels: np.ndarray, out: np.ndarray) -> int:
    """Rows of a Boolean matrix."""
    variables = len(shifts)
    if_one, if_zero = np.empty(variables), np.empty(variables)
    for variable in range(variables):
        if_one[variable], if_zero[variable] = _weight(shifts[variable]), _weight(total - shifts[variable])
    for index in range(len(rows)):
        row, against = rows[index], 0.0
        for variable in range(variables):
            one, zero = if_one[variable], if_zero[variable]
            against += one if row[variable] else zero
        out[index] = against < 2 * variables
        if len(labels) and out[index] != labels[index]:
            step = -1 if labels[index] else 1
            total += step
            for variable in range(variables):
                shift = shifts[variable] = shifts[variable] + step * row[variable]
                if_one[variable], if_zero[variable] = _weight(shift), _weight(total - shift)
    return total


@leaf
def _against_zeros(tally: np.ndarray, place_of_total: int) -> float:
    """What a row of zeros has against it, from how many variables have each shift."""
    against = 0.0
    for place in range(max(0, place_of_total - _HIGHEST), min(len(tally), place_of_total - _LOWEST)):
        against += tally[place] * _weight(place_of_total - place)
    return against


@kernel
def run_sparse(
    shifts: np.ndarray,
    total: int,
    starts: np.ndarray,
    variables: np.ndarray,
    ones: np.ndarray,
    labels: np.ndarray,
    out: np.ndarray,
) -> int:
    """Rows of a Boolean CSR matrix. Neither a row nor a mistake visits the variables that are not stored."""
    least = shifts.min() - len(labels)
    tally = np.zeros(shifts.max() + len(labels) + 1 - least, np.int64)
    for shift in shifts:
        tally[shift - least] += 1
    against_zeros = _against_zeros(tally, total - least)
    for index in range(len(out)):
        stored, against = range(starts[index], starts[index + 1]), against_zeros
        for cell in stored:
            shift = shifts[variables[cell]]
            against += ones[cell] * (_weight(shift) - _weight(total - shift))
        out[index] = against < 2 * len(shifts)
        if len(labels) and out[index] != labels[index]:
            step = -1 if labels[index] else 1
            total += step
            for cell in stored:
                tally[shifts[variables[cell]] - least] -= 1
                shifts[variables[cell]] += step * ones[cell]
                tally[shifts[variables[cell]] - least] += 1
            against_zeros = _against_zeros(tally, total - least)
    return total
