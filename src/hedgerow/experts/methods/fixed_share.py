"""Fixed Share: Hedge that hands a share of the weight back each round (Herbster and Warmuth, 1998)."""

import numpy as np

from hedgerow.bounds.regret import fixed_share_regret
from hedgerow.compiled import leaf
from hedgerow.experts.arithmetic import Floats, decay, largest
from hedgerow.experts.method import Method, Standing
from hedgerow.experts.methods.hedge import FIXED_IN_ADVANCE
from hedgerow.experts.state import PARAMETERS, PRIOR, ROUNDS, Learner, Lesson, Round

# The weights sum to the prior's mass, so that a newcomer starts at its own. Sharing keeps them
# far from underflow.
WEIGHTS = 0
GAP = 0


@leaf
def weigh(learner: Learner, now: Round, weights: Floats) -> None:
    for i in range(weights.size):
        weights[i] = now.awake[i] * learner.table[WEIGHTS, i]


@leaf
def update(learner: Learner, now: Round, lesson: Lesson) -> bool:
    rate, share = learner.settings[PARAMETERS], learner.settings[PARAMETERS + 1]
    weights, top = learner.table[WEIGHTS], largest(lesson.regrets)
    mass = kept = 0.0
    for i in range(weights.size):
        weights[i] *= decay(rate * (lesson.regrets[i] - top))
        kept += weights[i]
        mass += learner.prior[i]
    learner.scalars[GAP] += top + np.log(kept / mass) / rate
    scale = (1 - share) * mass / kept
    for i in range(weights.size):
        weights[i] = scale * weights[i] + share * learner.prior[i]
    return True


def admit(standing: Standing, first: int) -> None:
    standing.row(WEIGHTS)[:, first:] = standing.tally(PRIOR)[:, first:]


def bound(standing: Standing) -> Floats:
    rate, share = standing.options["learning_rate"], standing.options["share"]
    return fixed_share_regret(standing.prior, rate, share, standing.total(ROUNDS), standing.scalar(GAP))


METHOD = Method(
    "fixed-share",
    weigh,
    update,
    bound,
    rows=1,
    scalars=1,
    options={"learning_rate": None, "share": 0.01},
    takes_prior=True,
    admit=admit,
    assumptions=(FIXED_IN_ADVANCE,),
)
