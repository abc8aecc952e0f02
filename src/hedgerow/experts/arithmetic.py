"""Arithmetic on one round's vectors, written so that it compiles to vector instructions."""

import math
from typing import Any

import numpy as np
from llvmlite.ir import DoubleType, FunctionType, IntType
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from hedgerow.compiled import leaf

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def _extreme(name: str) -> Any:
    """``max`` or ``min`` of two numbers that are not NaN. Without that promise, loops stay scalar."""

    def typed(_context: Any, first: Any, second: Any) -> Any:
        def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            double = DoubleType()
            function = builder.module.declare_intrinsic(name, [double], FunctionType(double, [double] * 2))
            return builder.call(function, values, fastmath=("nnan", "nsz"))

        return types.float64(types.float64, types.float64), emit

    return intrinsic(typed)


larger = _extreme("llvm.maxnum")
smaller = _extreme("llvm.minnum")

NEGLIGIBLE = 1e-140
_LOG2_E = 1 / math.log(2)
_TAYLOR = tuple(math.log(2) ** power / math.factorial(power) for power in range(12, -1, -1))


@intrinsic
def _power_of_two(_context: Any, exponent: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        word = IntType(64)
        biased = builder.add(builder.sext(values[0], word), word(1023))
        return builder.bitcast(builder.shl(biased, word(52)), DoubleType())

    return types.float64(types.int32), emit


@leaf
def decay(exponent: float) -> float:
    """``exp(min(exponent, 0))``, and 0 where that underflows. The library's ``exp`` is scalar."""
    binary = smaller(larger(exponent * _LOG2_E, -1023.0), 0.0)
    whole = np.rint(binary)
    rest = binary - whole
    value = 0.0
    for coefficient in _TAYLOR:
        value = value * rest + coefficient
    return value * _power_of_two(np.int32(whole))


@leaf
def flushed(regret: float) -> float:
    """0 for a regret whose square could underflow. The certificate allows for that."""
    return regret if abs(regret) > NEGLIGIBLE else 0.0


@leaf
def largest(values: Floats) -> float:
    top = -np.inf
    for i in range(values.size):
        top = larger(top, values[i])
    return top


@leaf
def dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(first.size):
        total += first[i] * second[i]
    return total


@leaf
def normalise(weights: Floats, awake: Floats) -> None:
    """Scale ``weights`` to sum to 1. If all are 0, the experts' confidences stand in."""
    total = 0.0
    for i in range(weights.size):
        total += weights[i]
    if not total > 1e-290:
        total = 0.0
        for i in range(weights.size):
            weights[i] = awake[i]
            total += awake[i]
    for i in range(weights.size):
        weights[i] /= total


@leaf
def exponential_weights(scores: Floats, rate: float, prior: Floats, awake: Floats, weights: Floats) -> None:
    """``awake * prior * exp(rate * scores)``, measured from the best score of those awake."""
    top = -np.inf
    for i in range(scores.size):
        top = larger(top, scores[i] if awake[i] > 0 else -np.inf)
    for i in range(scores.size):
        weights[i] = awake[i] * prior[i] * decay(rate * (scores[i] - top))


@leaf
def mixability_gap(totals: Floats, regrets: Floats, rate: float, prior: Floats) -> float:
    """``ln(sum w exp(rate * regrets)) / rate`` for the exponential weights ``w`` of ``totals``.

    It works from the totals, because a weight can underflow and still matter. An infinite
    rate is only met while all totals are equal.
    """
    if rate == np.inf:
        return larger(largest(regrets), 0.0)
    top_before = top_after = -np.inf
    for i in range(totals.size):
        top_before = larger(top_before, totals[i])
        top_after = larger(top_after, totals[i] + regrets[i])
    before = after = 0.0
    for i in range(totals.size):
        before += prior[i] * decay(rate * (totals[i] - top_before))
        after += prior[i] * decay(rate * (totals[i] + regrets[i] - top_after))
    return larger(top_after - top_before + np.log(after / before) / rate, 0.0)


@leaf
def spanned(values: Floats, awake: Floats) -> tuple[float, float]:
    """The least and the greatest value of those awake."""
    lowest, highest = np.inf, -np.inf
    for i in range(values.size):
        lowest = smaller(lowest, values[i] if awake[i] > 0 else np.inf)
        highest = larger(highest, values[i] if awake[i] > 0 else -np.inf)
    return lowest, highest


@leaf
def middle(
    values: Floats, awake: Floats, lowest: float, highest: float, spare: Floats
) -> tuple[float, float]:
    """The two middle values of those awake, which lie in ``[lowest, highest]``.

    Each pass counts the values up to a pivot, and moves one end of the range to the nearest value.
    Counting vectorises; the swaps of the usual selection do not.
    """
    count = 0
    for i in range(values.size):
        count += awake[i] > 0
        spare[i] = values[i] if awake[i] > 0 else highest
    under, over = 0, count  # How many values lie under ``lowest``, and up to ``highest``.
    stalled = False
    while lowest < highest:
        # Guessing from the ranks is quick on smooth data, and halving is safe on skewed data.
        step = 0.5 if stalled else (0.5 * count - under) / (over - under)
        pivot = lowest + step * (highest - lowest)
        pivot = pivot if pivot < highest else lowest
        reached, left = 0, over - under
        for i in range(spare.size):
            reached += spare[i] <= pivot
        if 2 * reached >= count:
            below = _last_up_to(spare, pivot, lowest)
            if 2 * reached == count:
                return below, _first_after(spare, pivot, highest)
            highest, over = below, reached
        else:
            lowest, under = _first_after(spare, pivot, highest), reached
        if abs(2 * reached - count) == 1:
            lowest = highest = highest if 2 * reached > count else lowest
        stalled = not stalled and 4 * (over - under) > 3 * left
    return lowest, highest


# These two take a bound on the result as an argument. With a constant, LLVM does not vectorise them.


@leaf
def _last_up_to(values: Floats, pivot: float, lowest: float) -> float:
    last = -np.inf
    for i in range(values.size):
        last = larger(last, values[i] if values[i] <= pivot else lowest)
    return last


@leaf
def _first_after(values: Floats, pivot: float, highest: float) -> float:
    first = np.inf
    for i in range(values.size):
        first = smaller(first, values[i] if values[i] > pivot else highest)
    return first
