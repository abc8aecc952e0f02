"""The aggregating algorithm (Vovk, 1990): constant regret under log loss and bounded square loss."""

import numpy as np

from hedgerow.bounds.regret import exponential_regret
from hedgerow.compiled import leaf
from hedgerow.experts.arithmetic import Floats, decay, exponential_weights, larger, smaller
from hedgerow.experts.losses import SQUARE
from hedgerow.experts.method import Method, Standing, weighted_mean
from hedgerow.experts.methods import hedge
from hedgerow.experts.state import (
    HIGHEST_ALLOWED,
    LOSS_KIND,
    LOWEST_ALLOWED,
    OFFSET,
    PREDICTION,
    Learner,
    Round,
)


@leaf
def _rate(square: bool, least: float, most: float) -> float:
    """The largest rate at which the loss is mixable."""
    return 2 / (most - least) ** 2 if square else 1.0


@leaf
def weigh(learner: Learner, now: Round, weights: Floats) -> None:
    settings = learner.settings
    rate = _rate(settings[LOSS_KIND] == SQUARE, settings[LOWEST_ALLOWED], settings[HIGHEST_ALLOWED])
    exponential_weights(learner.table[hedge.TOTALS], rate, learner.prior, now.awake, weights)


@leaf
def decide(learner: Learner, now: Round, weights: Floats, memo: Floats) -> None:
    mean = memo[PREDICTION] = weighted_mean(weights, now)
    if learner.settings[LOSS_KIND] == SQUARE:
        least, most = learner.settings[LOWEST_ALLOWED], learner.settings[HIGHEST_ALLOWED]
        rate = _rate(True, least, most)
        if_least = if_most = 0.0
        for i in range(weights.size):
            if_least += weights[i] * decay(-rate * (now.values[i] - least) ** 2)
            if_most += weights[i] * decay(-rate * (now.values[i] - most) ** 2)
        balanced = (least + most) / 2 + (most - least) / 4 * np.log(if_most / if_least)
        memo[PREDICTION] = smaller(larger(balanced, now.lowest), now.highest)
        memo[OFFSET] = memo[PREDICTION] - mean


def bound(standing: Standing) -> Floats:
    least, most = standing.options.get("outcome_range", (0.0, 1.0))
    return exponential_regret(standing.prior, _rate(standing.options["loss"] == "square", least, most))


METHOD = Method(
    "bayes",
    weigh,
    hedge.update,
    bound,
    rows=1,
    decide=decide,
    losses=("square", "log"),
    gradient=(False,),
    charged_own_loss=True,
    takes_prior=True,
    needs_range=True,
)
