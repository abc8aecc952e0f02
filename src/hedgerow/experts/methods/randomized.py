"""Randomized weighted majority: follow an expert drawn by weight (Littlestone and Warmuth, 1994)."""

from typing import Any

import numpy as np

from hedgerow.bounds import mistakes
from hedgerow.compiled import leaf
from hedgerow.experts import voting
from hedgerow.experts.arithmetic import Floats, exponential_weights
from hedgerow.experts.method import Method, Standing
from hedgerow.experts.state import PARAMETERS, PREDICTION, Learner, Lesson, Round


@leaf
def _scramble(word: Any) -> Any:
    """The mixing step of SplitMix64."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@leaf
def weigh(learner: Learner, now: Round, weights: Floats) -> None:
    rate = -np.log1p(-learner.settings[PARAMETERS])
    exponential_weights(learner.table[voting.RIGHT], rate, learner.prior, now.awake, weights)


@leaf
def draw(learner: Learner, now: Round, weights: Floats, memo: Floats) -> None:
    """Draw a label by its weight. The seed and the round fix the draw, so a stream repeats a batch."""
    seed = _scramble(np.uint64(learner.settings[PARAMETERS + 1]))
    word = _scramble(seed + np.uint64(now.number + 1) * np.uint64(0x9E3779B97F4A7C15))
    left, label = (word >> np.uint64(11)) * 2.0**-53, now.highest
    while left >= 0 and label >= now.lowest:
        memo[PREDICTION] = label
        total, label = voting.support(label, now, weights)
        left -= total


@leaf
def update(learner: Learner, now: Round, lesson: Lesson) -> bool:
    voting.credit(learner.table[voting.RIGHT], now, lesson)
    return True


def bound(standing: Standing) -> Floats:
    return voting.each_learner(mistakes.randomized_expected, standing, standing.options["epsilon"])


def actual_bound(standing: Standing, expected: Floats, delta: float) -> Floats:
    epsilon = standing.options["epsilon"]
    return np.array([mistakes.randomized_actual(max(bound, 0.0), epsilon, delta) for bound in expected])


METHOD = Method(
    "randomized-weighted-majority",
    weigh,
    update,
    bound,
    rows=1,
    decide=draw,
    options={"epsilon": 0.1, "seed": 0},
    losses=("zero-one",),
    gradient=(False,),
    actual_bound=actual_bound,
    assumptions=("The outcomes, and when they arrive, do not depend on the random draws.",),
)
