"""ML-Poly: polynomial weights with a rate for each expert (Gaillard, Stoltz and van Erven, 2014).

The rates are opera's: ``1 / D``, where ``D`` is the sum of the expert's squared regrets plus the
largest squared regret of any expert. The paper's theorem does not cover them, so the bound tracks
``Psi``, a ceiling on the potential ``sum (R+)^2 / D``.
"""

import numpy as np

from hedgerow.bounds.regret import ml_poly_regret
from hedgerow.compiled import leaf
from hedgerow.experts.arithmetic import Floats, larger
from hedgerow.experts.method import Method, Standing
from hedgerow.experts.state import Learner, Lesson, Round

TOTALS, SQUARES, ROWS = range(3)
LARGEST_SQUARE, POTENTIAL, SCALARS = range(3)


@leaf
def weigh(learner: Learner, now: Round, weights: Floats) -> None:
    totals, squares = learner.table[TOTALS], learner.table[SQUARES]
    floor = learner.scalars[LARGEST_SQUARE] if learner.scalars[LARGEST_SQUARE] > 0 else np.inf
    for i in range(weights.size):
        weights[i] = now.awake[i] * larger(totals[i], 0.0) / (floor + squares[i])


@leaf
def update(learner: Learner, now: Round, lesson: Lesson) -> bool:
    totals, squares, regrets = learner.table[TOTALS], learner.table[SQUARES], lesson.regrets
    before = after = learner.scalars[LARGEST_SQUARE]
    for i in range(regrets.size):
        after = larger(after, regrets[i] * regrets[i])
    rise = after - before
    gains = steps = shrink = 0.0
    for i in range(regrets.size):
        square, old = regrets[i] * regrets[i], before + squares[i]
        gains += square / (square + rise) if regrets[i] > 0 and square > 0 else 0.0
        steps += square / old
        shrink = larger(shrink, old / (old + square + rise) if old > 0 else 0.0)
        totals[i] += regrets[i]
        squares[i] += square
    potential = learner.scalars[POTENTIAL]
    # The second ceiling is infinite or NaN in the first round, and where the scale leaps.
    by_gains, by_steps = potential + gains, shrink * (potential + steps)
    learner.scalars[POTENTIAL] = by_steps if before > 0 and by_steps < by_gains else by_gains
    learner.scalars[LARGEST_SQUARE] = after
    return True


def bound(standing: Standing) -> Floats:
    return ml_poly_regret(standing.scalar(POTENTIAL), standing.scalar(LARGEST_SQUARE) + standing.row(SQUARES))


METHOD = Method("ml-poly", weigh, update, bound, rows=ROWS, scalars=SCALARS)
