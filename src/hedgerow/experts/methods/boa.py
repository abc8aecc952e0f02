"""Bernstein online aggregation (Wintenberger, 2017), at opera's rates ``1 / sqrt(2.2 V)``.

The paper's theorem does not cover those rates, so the bound tracks ``W``, a ceiling on the prior's
mean of ``exp(rate * (R - Q))``.
"""

import numpy as np

from hedgerow.bounds.regret import BOA_RATE_CONSTANT, boa_regret
from hedgerow.compiled import leaf
from hedgerow.experts.arithmetic import Floats, decay, larger, smaller
from hedgerow.experts.method import Method, Standing
from hedgerow.experts.state import PRIOR, Learner, Lesson, Round

# An expert whose regrets have all been 0 is untried, and its rate is kept as 0.
TOTALS, CORRECTIONS, SQUARES, RATES, ROWS = range(5)
LOG_POTENTIAL = 0


@leaf
def weigh(learner: Learner, now: Round, weights: Floats) -> None:
    totals, corrections, rates = learner.table[TOTALS], learner.table[CORRECTIONS], learner.table[RATES]
    prior, awake = learner.prior, now.awake
    top, tried_mass = -np.inf, 0.0
    for i in range(weights.size):
        tried = (awake[i] > 0) & (rates[i] > 0)
        weights[i] = rates[i] * (totals[i] - corrections[i]) if tried else -np.inf
        top = larger(top, weights[i])
        tried_mass += prior[i] if tried else 0.0
    top = top if tried_mass > 0 else 0.0
    total = 0.0
    for i in range(weights.size):
        weights[i] = prior[i] * rates[i] * decay(weights[i] - top)
        total += weights[i]
    scale = tried_mass / total if total > 0 else 0.0
    for i in range(weights.size):
        weights[i] = awake[i] * (scale * weights[i] if rates[i] > 0 else prior[i])


@leaf
def advance(table: Floats, regrets: Floats) -> None:
    """Move the weights on, without the bound's bookkeeping."""
    totals, corrections, squares, rates = table[TOTALS], table[CORRECTIONS], table[SQUARES], table[RATES]
    for i in range(regrets.size):
        square = regrets[i] * regrets[i]
        squares[i] += square
        rates[i] = 1 / np.sqrt(BOA_RATE_CONSTANT * squares[i]) if squares[i] > 0 else 0.0
        corrections[i] += rates[i] * square
        totals[i] += regrets[i]


@leaf
def update(learner: Learner, now: Round, lesson: Lesson) -> bool:
    old_rates, rates, regrets = learner.spare[0], learner.table[RATES], lesson.regrets
    for i in range(regrets.size):
        old_rates[i] = rates[i]
    advance(learner.table, regrets)
    growth = balanced_growth = added = mass = 0.0
    untried = 0
    for i in range(regrets.size):
        gain = 1 + rates[i] * regrets[i]
        kept = rates[i] / old_rates[i] if old_rates[i] > 0 else 1.0 * (rates[i] == 0)
        growth = larger(growth, kept * gain)
        balanced_growth = larger(balanced_growth, kept * gain - old_rates[i] * regrets[i])
        added += learner.prior[i] * (1 - kept) * gain
        mass += learner.prior[i]
        untried += (now.awake[i] > 0) & (old_rates[i] == 0)
    if not untried:
        growth = smaller(growth, balanced_growth)
    log_potential = learner.scalars[LOG_POTENTIAL]
    learner.scalars[LOG_POTENTIAL] += np.log(growth + added / mass * np.exp(-log_potential))
    return True


def admit(standing: Standing, first: int) -> None:
    # A newcomer's term in the potential is 1.
    masses, log_potential = standing.tally(PRIOR), standing.scalar(LOG_POTENTIAL)
    old_share = masses[:, :first].sum(axis=1, keepdims=True) / masses.sum(axis=1, keepdims=True)
    log_potential += np.log(old_share + (1 - old_share) * np.exp(-log_potential))


def bound(standing: Standing) -> Floats:
    log_potential = standing.scalar(LOG_POTENTIAL)
    return boa_regret(standing.prior, log_potential, standing.row(SQUARES), standing.row(CORRECTIONS))


METHOD = Method("boa", weigh, update, bound, rows=ROWS, scalars=1, spare=1, takes_prior=True, admit=admit)
