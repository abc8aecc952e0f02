"""Weighted majority: a wrong expert's weight is multiplied by ``beta`` (Littlestone and Warmuth, 1994)."""

import numpy as np

from hedgerow.bounds import mistakes
from hedgerow.compiled import leaf
from hedgerow.experts import voting
from hedgerow.experts.arithmetic import Floats, exponential_weights
from hedgerow.experts.method import Method, Standing
from hedgerow.experts.state import PARAMETERS, PREDICTION, Learner, Lesson, Round


@leaf
def weigh(learner: Learner, now: Round, weights: Floats) -> None:
    rate = -np.log(learner.settings[PARAMETERS])
    exponential_weights(learner.table[voting.CREDITS], rate, learner.prior, now.awake, weights)


@leaf
def update(learner: Learner, now: Round, lesson: Lesson) -> bool:
    voting.credit(learner.table[voting.RIGHT], now, lesson)
    only_after_mistakes = learner.settings[PARAMETERS + 1]
    if not only_after_mistakes or lesson.replayed[PREDICTION] != lesson.outcome:
        voting.credit(learner.table[voting.CREDITS], now, lesson)
    return True


def bound(standing: Standing) -> Floats:
    return voting.each_learner(mistakes.weighted_majority, standing, standing.options["beta"])


METHOD = Method(
    "weighted-majority",
    weigh,
    update,
    bound,
    rows=voting.ROWS,
    decide=voting.plurality,
    options={"beta": 0.5, "update": "always"},
    losses=("zero-one",),
    gradient=(False,),
    charged_own_loss=True,
)
