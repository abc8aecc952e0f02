"""The top of the stack: exponential weights on two members, the corrected base and ML-Poly.

It starts on the corrected base and moves to ML-Poly if that does better, which is what lets the
stack inherit ML-Poly's certificate. Its rate falls as ``RATE / sqrt(sum of variances)``.
"""

import numpy as np

from hedgerow.compiled import leaf
from hedgerow.experts.arithmetic import Floats, flushed, larger
from hedgerow.experts.methods.auto.clipping import GROWTH, kept_share

# The lead is the regret against ML-Poly minus that against the corrected base.
LEAD, VARIANCE, GAP, LARGEST_REGRET, MEASURED, SCALARS = range(6)

RATE = 0.2
ML_POLY_PRIOR = 0.08
_PRIOR_LOG_ODDS = float(np.log(ML_POLY_PRIOR / (1 - ML_POLY_PRIOR)))


@leaf
def ml_poly_share(scalars: Floats) -> float:
    rate = RATE / np.sqrt(scalars[VARIANCE]) if scalars[VARIANCE] > 0 else 0.0
    return 1 / (1 + np.exp(-_PRIOR_LOG_ODDS - rate * scalars[LEAD]))


@leaf
def update(scalars: Floats, played_share: float, advantage: float, start: float, heeded: bool) -> None:
    """``advantage`` is the corrected base's linearised loss minus ML-Poly's."""
    share = ml_poly_share(scalars)
    kept = (
        flushed(advantage * kept_share(abs(advantage), scalars, LARGEST_REGRET, start, GROWTH))
        if heeded
        else 0.0
    )
    if scalars[VARIANCE] > 0:
        rate = RATE / np.sqrt(scalars[VARIANCE])
        log_odds = _PRIOR_LOG_ODDS + rate * scalars[LEAD]
        gap = (_softplus(log_odds + rate * kept) - _softplus(log_odds)) / rate - share * kept
    else:
        gap = larger((1 - share) * kept, -share * kept)
    scalars[GAP] += larger(gap, 0.0)
    scalars[LEAD] += kept
    scalars[VARIANCE] += share * (1 - share) * kept * kept
    # The regret against ML-Poly that clipping and delay kept from the update.
    scalars[MEASURED] += (1 - played_share) * advantage - (1 - share) * kept


@leaf
def _softplus(value: float) -> float:
    return larger(value, 0.0) + np.log1p(np.exp(-abs(value)))
