"""Halving: follow the majority of the experts who have never been wrong (Littlestone, 1988)."""

import numpy as np

from hedgerow.bounds import mistakes
from hedgerow.compiled import leaf
from hedgerow.experts import voting
from hedgerow.experts.arithmetic import Floats
from hedgerow.experts.method import Method, Standing
from hedgerow.experts.state import Learner, Lesson, Round

PHASE_ROUNDS = 0  # A survivor has a credit for each of them.


@leaf
def weigh(learner: Learner, now: Round, weights: Floats) -> None:
    rounds = learner.scalars[PHASE_ROUNDS]
    for i in range(weights.size):
        weights[i] = now.awake[i] * (learner.table[voting.CREDITS, i] == rounds)


@leaf
def update(learner: Learner, now: Round, lesson: Lesson) -> bool:
    credits, rounds = learner.table[voting.CREDITS], learner.scalars[PHASE_ROUNDS]
    survivors = 0
    for i in range(credits.size):
        survivors += (credits[i] == rounds) & (now.awake[i] > 0) & (lesson.losses[i] == 0)
    if survivors:
        voting.credit(credits, now, lesson)
        voting.credit(learner.table[voting.RIGHT], now, lesson)
        learner.scalars[PHASE_ROUNDS] += 1
    return survivors > 0


def bound(standing: Standing) -> Floats:
    return np.full((1, 1), float(mistakes.halving(standing.experts)))


METHOD = Method(
    "halving",
    weigh,
    update,
    bound,
    rows=voting.ROWS,
    scalars=1,
    decide=voting.plurality,
    losses=("zero-one",),
    gradient=(False,),
    charged_own_loss=True,
    assumptions=("Some expert is never wrong.",),
    failure=(
        "No expert was perfect: by {place}, each had been wrong or absent, so halving has nobody "
        "left to follow. Use the method restarted-halving, which needs no perfect expert."
    ),
)
