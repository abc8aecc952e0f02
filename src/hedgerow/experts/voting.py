"""What the voting methods share. A label is a number here, and labels keep their order."""

from collections.abc import Callable

import numpy as np

from hedgerow.compiled import leaf
from hedgerow.experts.arithmetic import Floats, larger
from hedgerow.experts.method import Standing
from hedgerow.experts.state import PREDICTION, ROUNDS, Learner, Lesson, Round

# Experts are credited for right votes: all of them, and those that the method's weights count. So
# an absent expert is counted wrong, as the bounds need, and so is one who has not joined yet.
RIGHT, CREDITS, ROWS = range(3)

_TIE = 1e-12  # Equal weights, summed in another order, differ by less.


@leaf
def credit(credits: Floats, now: Round, lesson: Lesson) -> None:
    for i in range(credits.size):
        credits[i] += (now.awake[i] > 0) & (lesson.losses[i] == 0)


@leaf
def support(label: float, now: Round, weights: Floats) -> tuple[float, float]:
    """The weight behind a label, and the next lower label that has any."""
    total, lower = 0.0, -np.inf
    for i in range(weights.size):
        total += weights[i] if now.values[i] == label else 0.0
        lower = larger(lower, now.values[i] if (now.values[i] < label) & (weights[i] > 0) else -np.inf)
    return total, lower


@leaf
def plurality(learner: Learner, now: Round, weights: Floats, memo: Floats) -> None:
    """The label with the most weight. A tie goes to the greatest label."""
    label, most, left = now.highest, -1.0, 1.0
    while label >= now.lowest and left > most:
        total, lower = support(label, now, weights)
        if total > most + _TIE:
            most = total
            memo[PREDICTION] = label
        left -= total
        label = lower


def best_mistakes(standing: Standing) -> Floats:
    """The mistakes of each learner's best expert, absences included."""
    return standing.total(ROUNDS) - standing.row(RIGHT).max(axis=1, keepdims=True)


def each_learner(bound: Callable[..., float], standing: Standing, *parameters: float) -> Floats:
    """``bound(experts, best mistakes, *parameters)`` for each learner."""
    best = best_mistakes(standing).ravel().astype(int).tolist()
    return np.array([[bound(standing.experts, mistakes, *parameters)] for mistakes in best])
