"""The losses: their values, their slopes, and the outcomes that they can take."""

from typing import NamedTuple

import numpy as np

from hedgerow.compiled import leaf
from hedgerow.experts.arithmetic import Floats

SQUARE, ABSOLUTE, PERCENTAGE, PINBALL, LOG, ZERO_ONE, LINEAR = range(7)

# The methods sum fourth powers of the data, which must stay finite.
LARGEST_VALUE = 1e60
# A certain forecast that fails costs -ln of this. Mixing it in, unlike clipping, keeps the loss convex.
LEAST_PROBABILITY = 1e-15


class Loss(NamedTuple):
    kind: int
    words: str
    lowest: float = -LARGEST_VALUE
    highest: float = LARGEST_VALUE
    outcomes: str = ""  # What else ``takes`` asks of an outcome.


LOSSES = {
    "square": Loss(SQUARE, "squared error"),
    "absolute": Loss(ABSOLUTE, "absolute error"),
    "percentage": Loss(PERCENTAGE, "relative error", outcomes="it divides by the outcome"),
    "pinball": Loss(PINBALL, "pinball loss"),
    "log": Loss(LOG, "log loss", 0.0, 1.0, outcomes="it needs outcomes of 0 or 1"),
    "zero-one": Loss(ZERO_ONE, "error rate"),
}
# For the bare method, an expert's value is its loss.
GIVEN_LOSSES = Loss(LINEAR, "loss")


@leaf
def loss_of(kind: int, quantile: float, forecast: float, outcome: float) -> float:
    """The loss of a forecast. From Python it takes arrays too."""
    error = forecast - outcome
    if kind == SQUARE:
        return error * error
    if kind == ABSOLUTE:
        return abs(error)
    if kind == PERCENTAGE:
        return abs(error) / abs(outcome)
    if kind == PINBALL:
        return ((error > 0) - quantile) * error
    if kind == LOG:
        return -np.log(LEAST_PROBABILITY + (1 - LEAST_PROBABILITY) * abs((outcome == 0) - forecast))
    if kind == ZERO_ONE:
        return (error != 0) * 1.0
    return forecast


@leaf
def slope_of(kind: int, quantile: float, forecast: float, outcome: float) -> float:
    """The derivative of the loss in the forecast, or a subgradient at a kink."""
    error = forecast - outcome
    sign = (error > 0) * 1.0 - (error < 0)
    if kind == SQUARE:
        return 2 * error
    if kind == ABSOLUTE:
        return sign
    if kind == PERCENTAGE:
        return sign / abs(outcome)
    if kind == PINBALL:
        return abs(sign) * ((error > 0) - quantile)
    if kind == LOG:
        floor = LEAST_PROBABILITY / (1 - LEAST_PROBABILITY)
        return (1 - 2 * outcome) / (floor + abs((outcome == 0) - forecast))
    return 1.0


@leaf
def takes(kind: int, outcome: float) -> bool:
    """Whether the loss is defined at an outcome that lies in its range."""
    if kind == PERCENTAGE:
        return abs(outcome) * LARGEST_VALUE >= 1
    return kind != LOG or outcome * (1 - outcome) == 0


@leaf
def fill_losses(kind: int, quantile: float, values: Floats, outcome: float, losses: Floats) -> None:
    """Each expert's loss. The logarithm has its own loop, so that the other one vectorises."""
    if kind == LOG:
        for i in range(values.size):
            losses[i] = loss_of(LOG, quantile, values[i], outcome)
    elif kind == SQUARE:
        for i in range(values.size):
            losses[i] = loss_of(SQUARE, quantile, values[i], outcome)
    else:
        for i in range(values.size):
            losses[i] = loss_of(kind, quantile, values[i], outcome)
