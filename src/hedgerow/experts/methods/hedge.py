"""Hedge: exponential weights at a fixed rate (Freund and Schapire, 1997)."""

import numpy as np

from hedgerow.bounds.regret import exponential_regret
from hedgerow.compiled import leaf
from hedgerow.experts.arithmetic import Floats, exponential_weights
from hedgerow.experts.method import Method, Standing
from hedgerow.experts.state import PARAMETERS, Learner, Lesson, Round

TOTALS = 0


@leaf
def weigh(learner: Learner, now: Round, weights: Floats) -> None:
    exponential_weights(
        learner.table[TOTALS], learner.settings[PARAMETERS], learner.prior, now.awake, weights
    )


@leaf
def update(learner: Learner, now: Round, lesson: Lesson) -> bool:
    totals = learner.table[TOTALS]
    for i in range(totals.size):
        totals[i] += lesson.regrets[i]
    return True


def bound(standing: Standing) -> Floats:
    # At a fixed rate the rounds' mixability gaps telescope, so the loop need not sum them.
    rate, totals = standing.options["learning_rate"], standing.row(TOTALS)
    top = totals.max(axis=1, keepdims=True)
    gap = top + np.log((standing.prior * np.exp(rate * (totals - top))).sum(axis=1, keepdims=True)) / rate
    return exponential_regret(standing.prior, rate, gap)


FIXED_IN_ADVANCE = "The method's options were chosen before these outcomes were seen."

METHOD = Method(
    "hedge",
    weigh,
    update,
    bound,
    rows=1,
    options={"learning_rate": None},
    takes_prior=True,
    assumptions=(FIXED_IN_ADVANCE,),
)
