"""What the learners remember, and the views of it that a method's kernels receive."""

from typing import NamedTuple

import numpy as np

from hedgerow.experts.arithmetic import Floats, Integers

# Places in the vector of settings. The method's own parameters follow.
LOSS_KIND, QUANTILE, GRADIENT, LOWEST_ALLOWED, HIGHEST_ALLOWED, PARAMETERS = range(6)

# Rows that the loop keeps for every method, with a value an expert. The method's own rows follow.
PRIOR, PRESENCE, REGRET, DRIFT, OWN_ROWS = range(5)

# Totals that the loop keeps for every method. The method's own scalars follow. CHARGED and REPLAYED
# are the losses that its theorem speaks of, as played and as replayed. Rounding grows with MAGNITUDE.
ISSUED, ROUNDS, LOSS, CHARGED, REPLAYED, MAGNITUDE, OWN_SCALARS = range(7)

# Places in a forecast's memo. What else the method needs when the outcome comes follows.
PREDICTION, OFFSET, OWN_MEMO = range(3)


class States(NamedTuple):
    """The state of many learners, one for each series and horizon."""

    tables: Floats  # learners x rows x experts
    scalars: Floats  # learners x scalars

    def copy(self) -> "States":
        return States(self.tables.copy(), self.scalars.copy())

    def take(self, learners: Integers | slice) -> "States":
        return States(self.tables[learners], self.scalars[learners])


class Learner(NamedTuple):
    """One learner, as its method sees it."""

    settings: Floats
    prior: Floats  # A positive mass an expert. It need not sum to 1.
    table: Floats  # The method's own rows.
    scalars: Floats  # The method's own scalars.
    spare: Floats  # Rows of scratch space.


class Round(NamedTuple):
    """What is known before the outcome."""

    values: Floats  # 0 for an absent expert.
    awake: Floats  # Confidences, 0 for an absent expert.
    lowest: float  # The range of the values of those awake.
    highest: float
    number: float  # How many forecasts this learner has issued before.


class Lesson(NamedTuple):
    """What an outcome teaches. ``replayed`` is the forecast that the learner would make now."""

    outcome: float
    losses: Floats  # Each expert's loss.
    regrets: Floats  # Confidence times (the replayed loss minus the expert's), linearised if asked.
    played: Floats  # The memo of the forecast that was issued.
    replayed: Floats


def padded(array: np.ndarray, length: int) -> np.ndarray:
    """A longer copy, filled up with zeros."""
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
