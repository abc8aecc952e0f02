"""Learn a rule from a dataset: the one way in to the search and the classical learners."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hedgerow.rules.dataset import Dataset
from hedgerow.rules.options import RuleOptions
from hedgerow.rules.rule import Rule
from hedgerow.rules.scan import Scanner


class Learned(NamedTuple):
    """The rule, what the user should be told, and the best rule found of each size, shortest first."""

    rule: Rule
    notes: list[str]
    by_size: list[Rule]


def learn(
    data: Dataset,
    classes: NDArray[np.intp],
    n_classes: int,
    options: RuleOptions,
    weights: NDArray[np.float64] | None = None,
    scanner: Scanner | None = None,
    positive: int | None = None,
) -> Learned:
    """Learn a rule that predicts ``classes``, which are numbered from 0."""
    raise NotImplementedError
