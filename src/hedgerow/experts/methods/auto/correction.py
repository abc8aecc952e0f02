"""A small online ridge regression that predicts the error of the stack's base.

It learns how much errors persist, how far to lean toward the last outcome, and how far toward
each of the other members. The ridge keeps it near zero until a series gives evidence.
"""

import numpy as np

from hedgerow.compiled import leaf
from hedgerow.experts.arithmetic import Floats, larger, smaller
from hedgerow.experts.methods.auto.clipping import GROWTH, kept_share

# The features. The last four are distances from the base.
LAST_ERROR, RECENT_ERROR, LASTING_ERROR, TO_LAST_OUTCOME, TO_MEDIAN, TO_ML_POLY, TO_BOA, FEATURES = range(8)

# The scalars start with the three running errors, at the places of their features.
LAST_OUTCOME, LARGEST_ERROR, SCALE_SUM, SCALE_ROUNDS, NOISE, ROUNDS, COEFFICIENTS = range(3, 10)
MOMENTS = COEFFICIENTS + FEATURES
GRAM = MOMENTS + FEATURES
SCALARS = GRAM + FEATURES * FEATURES

ERROR_RATES = (1.0, 0.3, 0.05)
MEMORY = 0.995
SCALE_MEMORY = 0.7
RIDGE_ROUNDS = 18.0  # The ridge weighs as much as this many rounds without a signal.
SWEEPS = 2


@leaf
def squared_scale(scalars: Floats) -> float:
    """The base's recent mean squared error."""
    return scalars[SCALE_SUM] / scalars[SCALE_ROUNDS] if scalars[SCALE_ROUNDS] > 0 else 0.0


@leaf
def predict(scalars: Floats, base: float, features: Floats) -> float:
    """Complete ``features``, whose distances to the members are given, and return the correction."""
    for feature in range(TO_LAST_OUTCOME):
        features[feature] = scalars[feature]
    features[TO_LAST_OUTCOME] = scalars[LAST_OUTCOME] - base
    limit, correction = scalars[LARGEST_ERROR], 0.0
    for feature in range(FEATURES):
        features[feature] = _within(features[feature], 2 * GROWTH * limit)
        correction += scalars[COEFFICIENTS + feature] * features[feature]
    return _within(correction, limit)


@leaf
def clipped_error(scalars: Floats, base: float, outcome: float, start: float) -> float:
    """Record the base's error, and return it."""
    error = (outcome - base) * kept_share(abs(outcome - base), scalars, LARGEST_ERROR, start, GROWTH)
    for feature in range(TO_LAST_OUTCOME):
        scalars[feature] += ERROR_RATES[feature] * (error - scalars[feature])
    scalars[LAST_OUTCOME] = base + error
    scalars[SCALE_SUM] = SCALE_MEMORY * scalars[SCALE_SUM] + error * error
    scalars[SCALE_ROUNDS] = SCALE_MEMORY * scalars[SCALE_ROUNDS] + 1
    return error


@leaf
def update(scalars: Floats, features: Floats, error: float, weight: float) -> None:
    """Add one weighted round, and move the coefficients toward the ridge solution."""
    scalars[NOISE] = MEMORY * scalars[NOISE] + weight * error * error
    scalars[ROUNDS] = MEMORY * scalars[ROUNDS] + 1
    for first in range(FEATURES):
        weighted = weight * features[first]
        scalars[MOMENTS + first] = MEMORY * scalars[MOMENTS + first] + weighted * error
        for second in range(FEATURES):
            cell = GRAM + first * FEATURES + second
            scalars[cell] = MEMORY * scalars[cell] + weighted * features[second]
    if not scalars[NOISE] > 1e-280:
        return
    ridge_share = RIDGE_ROUNDS / scalars[ROUNDS]
    # The solution moves little in a round, so a few Gauss-Seidel sweeps keep up with it.
    for _ in range(SWEEPS):
        for first in range(FEATURES):
            row = GRAM + first * FEATURES
            ridge = ridge_share * larger(scalars[NOISE], scalars[row + first])
            step = 1 / (scalars[row + first] + ridge)
            pull = scalars[MOMENTS + first] - ridge * scalars[COEFFICIENTS + first]
            for second in range(FEATURES):
                pull -= scalars[row + second] * scalars[COEFFICIENTS + second]
            scalars[COEFFICIENTS + first] += pull * step


@leaf
def square_weight(scalars: Floats, features: Floats) -> float:
    """A round's weight under square loss. Stormy spells count for more, but do not drown the rest."""
    size = 0.0
    for feature in range(FEATURES):
        size += features[feature] * features[feature]
    scale = squared_scale(scalars) + 0.3 * size / FEATURES
    return 1 / np.sqrt(np.sqrt(scale)) if scale > 0 else 0.0


@leaf
def kinked_weight(scalars: Floats, slope: float, miss: float) -> float:
    """A round's weight under a piecewise linear loss, so that least squares has that loss's slope."""
    reach = larger(abs(miss), 0.3 * np.sqrt(squared_scale(scalars)))
    return abs(slope) / reach if reach > 0 else 0.0


@leaf
def _within(value: float, limit: float) -> float:
    return smaller(larger(value, -limit), limit)
