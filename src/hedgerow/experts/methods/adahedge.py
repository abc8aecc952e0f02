"""AdaHedge: Hedge at the rate ``ln K / G``, where ``G`` sums the mixability gaps (de Rooij et al., 2014)."""

import numpy as np

from hedgerow.bounds.regret import adahedge_regret
from hedgerow.compiled import leaf
from hedgerow.experts.arithmetic import Floats, exponential_weights, mixability_gap
from hedgerow.experts.method import Method, Standing
from hedgerow.experts.methods import hedge
from hedgerow.experts.state import Learner, Lesson, Round

INVERSE_RATE = 0  # G / ln K. It outlasts a newcomer, so the rate never rises.


@leaf
def weigh(learner: Learner, now: Round, weights: Floats) -> None:
    inverse = learner.scalars[INVERSE_RATE]
    rate = 1 / inverse if inverse > 0 else 0.0
    exponential_weights(learner.table[hedge.TOTALS], rate, learner.prior, now.awake, weights)


@leaf
def update(learner: Learner, now: Round, lesson: Lesson) -> bool:
    totals, rate = learner.table[hedge.TOTALS], 1 / learner.scalars[INVERSE_RATE]
    gap = mixability_gap(totals, lesson.regrets, rate, learner.prior)
    learner.scalars[INVERSE_RATE] += gap / np.log(max(totals.size, 2))
    return hedge.update(learner, now, lesson)


def bound(standing: Standing) -> Floats:
    gap = standing.scalar(INVERSE_RATE) * np.log(max(standing.experts, 2))
    return adahedge_regret(standing.prior, standing.experts, gap)


METHOD = Method("adahedge", weigh, update, bound, rows=1, scalars=1, takes_prior=True)
