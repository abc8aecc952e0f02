"""``auto``: a stack that needs no rate, range or scale.

The base weights the experts by their recent losses. A regression corrects it, from its own past
errors and from the median, ML-Poly and BOA. A guard mixes the result with ML-Poly. The regret
against an expert is at most the guard's against ML-Poly plus ML-Poly's against that expert.
"""

import numpy as np

from hedgerow.bounds.regret import exponential_regret
from hedgerow.compiled import leaf
from hedgerow.experts import state
from hedgerow.experts.arithmetic import Floats, flushed, larger, middle, normalise, smaller
from hedgerow.experts.losses import LOG, SQUARE, loss_of, slope_of
from hedgerow.experts.method import Method, Standing, weighted_mean
from hedgerow.experts.methods import boa, ml_poly
from hedgerow.experts.methods.auto import correction, guard, recent
from hedgerow.experts.methods.auto.clipping import GROWTH, difference, is_wild, kept_share
from hedgerow.experts.state import OFFSET, PREDICTION, Learner, Lesson, Round

# ML-Poly's rows and scalars come first, so that its kernels can take the learner as it is.
BOA_ROWS = ml_poly.ROWS
RECENT_ROWS = BOA_ROWS + boa.ROWS
# For each expert: ML-Poly's regret that clipping and delay kept from its update, and the stack's
# loss minus ML-Poly's while the expert was awake.
UNFED, ABOVE_ML_POLY, ROWS = range(RECENT_ROWS + recent.ROWS, RECENT_ROWS + recent.ROWS + 3)

ML_POLY_LARGEST, BOA_LARGEST, LARGEST_SIZE, LEAST_SEEN, MOST_SEEN, GUARD = range(
    ml_poly.SCALARS, ml_poly.SCALARS + 6
)
RECENT = GUARD + guard.SCALARS
CORRECTION = RECENT + recent.SCALARS

MIDDLE_LOW, MIDDLE_HIGH, SPREAD, BASE, ML_POLY, BOA, CORRECTED, SHARE, FEATURES = range(
    state.OWN_MEMO, state.OWN_MEMO + 9
)


@leaf
def decide(learner: Learner, now: Round, weights: Floats, memo: Floats) -> None:
    """``weights`` arrive as ML-Poly's, and leave as the stack's."""
    table, scalars, kind = learner.table, learner.scalars, learner.settings[state.LOSS_KIND]
    base_weights, boa_weights, distances = learner.spare[0], learner.spare[1], learner.spare[2]
    low, high = memo[MIDDLE_LOW], memo[MIDDLE_HIGH] = middle(
        now.values, now.awake, now.lowest, now.highest, distances
    )
    median = (low + high) / 2
    for i in range(distances.size):
        distances[i] = abs(now.values[i] - median)
    near, far = middle(
        distances, now.awake, 0.0, larger(now.highest - median, median - now.lowest), boa_weights
    )
    spread = memo[SPREAD] = (near + far) / 2

    scale = spread * spread + correction.squared_scale(scalars[CORRECTION:])
    recent.weigh(table[RECENT_ROWS:], scalars[RECENT:], now, median, scale, _curved(kind), base_weights)
    normalise(base_weights, now.awake)
    boa.weigh(
        Learner(learner.settings, learner.prior, table[BOA_ROWS:], scalars, learner.spare), now, boa_weights
    )
    normalise(boa_weights, now.awake)
    base = memo[BASE] = weighted_mean(base_weights, now)
    memo[ML_POLY] = weighted_mean(weights, now)
    memo[BOA] = weighted_mean(boa_weights, now)

    features = memo[FEATURES:]
    features[correction.TO_MEDIAN] = median - base
    features[correction.TO_ML_POLY] = memo[ML_POLY] - base
    features[correction.TO_BOA] = memo[BOA] - base
    corrected = base + correction.predict(scalars[CORRECTION:], base, features)
    least, most = now.lowest, now.highest
    if kind != LOG and least < most and scalars[LEAST_SEEN] < scalars[MOST_SEEN]:
        # Counts stay at 0 or more and probabilities within 0 and 1, with no need to know which they are.
        least, most = smaller(least, scalars[LEAST_SEEN]), larger(most, scalars[MOST_SEEN])
    corrected = memo[CORRECTED] = smaller(larger(corrected, least), most)
    share = memo[SHARE] = guard.ml_poly_share(scalars[GUARD:])
    memo[PREDICTION] = smaller(larger(corrected + share * (memo[ML_POLY] - corrected), least), most)
    _attribute(learner, now, weights, memo)


@leaf
def _attribute(learner: Learner, now: Round, weights: Floats, memo: Floats) -> None:
    """Hand each member's share to its experts. What convex weights cannot say goes to the offset."""
    leaning = learner.scalars[CORRECTION + correction.COEFFICIENTS :]
    rest = 1 - memo[SHARE]
    to_median, to_boa = rest * leaning[correction.TO_MEDIAN], rest * leaning[correction.TO_BOA]
    to_ml_poly = memo[SHARE] + rest * leaning[correction.TO_ML_POLY]
    to_base = 1 - to_median - to_boa - to_ml_poly
    base_weights, boa_weights, in_middle = learner.spare[0], learner.spare[1], learner.spare[2]
    low, high, count = memo[MIDDLE_LOW], memo[MIDDLE_HIGH], 0.0
    for i in range(weights.size):
        in_middle[i] = now.awake[i] * ((now.values[i] == low) | (now.values[i] == high))
        count += in_middle[i]
    to_median /= count
    for i in range(weights.size):
        mixed = to_base * base_weights[i] + to_ml_poly * weights[i] + to_boa * boa_weights[i]
        weights[i] = larger(mixed + to_median * in_middle[i], 0.0)
    normalise(weights, now.awake)
    memo[OFFSET] = memo[PREDICTION] - weighted_mean(weights, now)


@leaf
def update(learner: Learner, now: Round, lesson: Lesson) -> bool:
    table, scalars, played, outcome = learner.table, learner.scalars, lesson.played, lesson.outcome
    kind, quantile = int(learner.settings[state.LOSS_KIND]), learner.settings[state.QUANTILE]
    if now.lowest == now.highest:  # Every member said the same, so no regret moves.
        return True
    miss = smaller(abs(outcome - played[MIDDLE_LOW]), abs(outcome - played[MIDDLE_HIGH]))
    miss = miss if difference(outcome, outcome + miss) else 0.0
    heeded = not is_wild(now.highest - now.lowest, miss, scalars, LARGEST_SIZE)
    # The first limits come from the experts' spread, which the outcome cannot inflate.
    unit = played[SPREAD] if played[SPREAD] > 0 else now.highest - now.lowest
    slope = slope_of(kind, quantile, played[PREDICTION], outcome)
    start = 2 * unit * unit if kind == SQUARE else abs(slope) * unit

    regrets, inner = learner.spare[0], played[ML_POLY]
    if heeded:
        _feed(learner, now, lesson, BOA, BOA_LARGEST, start)
        boa.advance(table[BOA_ROWS:], regrets)
        _feed(learner, now, lesson, ML_POLY, ML_POLY_LARGEST, start)
        ml_poly.update(learner, now, Lesson(outcome, lesson.losses, regrets, played, lesson.replayed))
        recent.update(table[RECENT_ROWS:], scalars[RECENT:], now, lesson.losses, start, learner.spare[1])
        _refit(learner, now, lesson, unit)
    guard.update(scalars[GUARD:], played[SHARE], slope * (played[CORRECTED] - inner), start, heeded)
    inner_slope = slope_of(kind, quantile, inner, outcome)
    above = loss_of(kind, quantile, played[PREDICTION], outcome) - loss_of(kind, quantile, inner, outcome)
    for i in range(regrets.size):
        table[UNFED, i] += now.awake[i] * inner_slope * (inner - now.values[i]) - (
            regrets[i] if heeded else 0.0
        )
        table[ABOVE_ML_POLY, i] += now.awake[i] * above
    return True


@leaf
def _feed(learner: Learner, now: Round, lesson: Lesson, member: int, largest: int, start: float) -> None:
    """Write a member's clipped regrets, with the gradient at its own forecast, in the first spare row."""
    kind, quantile = int(learner.settings[state.LOSS_KIND]), learner.settings[state.QUANTILE]
    played, replayed, regrets = lesson.played[member], lesson.replayed[member], learner.spare[0]
    slope = slope_of(kind, quantile, played, lesson.outcome) if difference(played, lesson.outcome) else 0.0
    size = abs(slope) * larger(now.highest - replayed, replayed - now.lowest)
    slope *= kept_share(size, learner.scalars, largest, start, GROWTH)
    for i in range(regrets.size):
        regrets[i] = flushed(now.awake[i] * slope * difference(replayed, now.values[i]))


@leaf
def _refit(learner: Learner, now: Round, lesson: Lesson, unit: float) -> None:
    """Teach the correction, and widen the range that it may reach."""
    scalars, played, outcome = learner.scalars, lesson.played, lesson.outcome
    kind, quantile = int(learner.settings[state.LOSS_KIND]), learner.settings[state.QUANTILE]
    fit, features = scalars[CORRECTION:], played[FEATURES:]
    error = correction.clipped_error(fit, played[BASE], outcome, unit)
    if _curved(kind):
        weight = correction.square_weight(fit, features)
    else:
        miss = difference(played[CORRECTED], outcome)
        weight = correction.kinked_weight(fit, slope_of(kind, quantile, outcome + miss, outcome), miss)
    correction.update(fit, features, error, weight)
    first = scalars[LEAST_SEEN] == scalars[MOST_SEEN]
    scalars[LEAST_SEEN] = smaller(smaller(now.lowest, outcome), np.inf if first else scalars[LEAST_SEEN])
    scalars[MOST_SEEN] = larger(larger(now.highest, outcome), -np.inf if first else scalars[MOST_SEEN])


@leaf
def _curved(kind: float) -> bool:
    return (kind == SQUARE) | (kind == LOG)


def take_over(standing: Standing, memos: Floats) -> None:
    """Go on from votes of 0 and 1, on which mistakes are squared errors, given the loop's tallies of them.

    Their regret is carried as measured. Rows yet to be learned get memos as if every member had agreed.
    """
    standing.row(UNFED)[:] = standing.tally(state.REGRET)
    memos[:, [MIDDLE_LOW, MIDDLE_HIGH, BASE, ML_POLY, BOA, CORRECTED]] = memos[:, [PREDICTION]]


def _always_awake(standing: Standing) -> Floats:
    """The guard's theorem covers all rounds together, so it serves only these experts."""
    return standing.tally(state.PRESENCE) == standing.total(state.ROUNDS)


def bound(standing: Standing) -> Floats:
    with np.errstate(divide="ignore"):
        rate = guard.RATE / np.sqrt(standing.scalar(GUARD + guard.VARIANCE))
    outer = exponential_regret(guard.ML_POLY_PRIOR, rate, standing.scalar(GUARD + guard.GAP))
    return ml_poly.bound(standing) + np.where(_always_awake(standing), outer, 0.0)


def measured(standing: Standing) -> Floats:
    outer = np.where(
        _always_awake(standing), standing.scalar(GUARD + guard.MEASURED), standing.row(ABOVE_ML_POLY)
    )
    return standing.row(UNFED) + outer


METHOD = Method(
    "auto",
    ml_poly.weigh,
    update,
    bound,
    rows=ROWS,
    scalars=CORRECTION + correction.SCALARS,
    memo=FEATURES + correction.FEATURES - state.OWN_MEMO,
    spare=3,
    decide=decide,
    gradient=(True,),
    measured=measured,
)
