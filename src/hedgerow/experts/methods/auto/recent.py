"""The stack's base: a mean weighted by each expert's recent loss and its distance from the others."""

from hedgerow.compiled import leaf
from hedgerow.experts.arithmetic import Floats, middle, smaller, spanned
from hedgerow.experts.methods.auto.clipping import GROWTH, kept_share
from hedgerow.experts.state import Round

LOSS_SUMS, COUNTS, ROWS = range(3)
TYPICAL_SUM, ROUNDS, LARGEST_TYPICAL, SCALARS = range(4)

MEMORY = 0.93
DISTANCE_WEIGHT = 0.1
WORST_LOSS = 10.0  # In units of the largest typical loss, so that an expert recovers from one slip.


@leaf
def weigh(
    table: Floats, scalars: Floats, now: Round, median: float, scale: float, squared: bool, weights: Floats
) -> None:
    """``scale`` is a usual squared distance. ``squared`` says that the loss grows as a square."""
    per_loss = scalars[ROUNDS] / scalars[TYPICAL_SUM] if scalars[TYPICAL_SUM] > 0 else 0.0
    per_distance = DISTANCE_WEIGHT / scale if scale > 0 else 0.0
    for i in range(weights.size):
        # Every expert is lent one typical round, which is all that a newcomer is judged by.
        record = (table[LOSS_SUMS, i] * per_loss + 1) / (table[COUNTS, i] + 1)
        distance = now.values[i] - median
        doubt = (record if squared else record * record) + per_distance * distance * distance
        weights[i] = now.awake[i] / (doubt * doubt)


@leaf
def update(table: Floats, scalars: Floats, now: Round, losses: Floats, start: float, spare: Floats) -> None:
    least, most = spanned(losses, now.awake)
    low, high = middle(losses, now.awake, least, most, spare)
    typical = (low + high) / 2
    share = kept_share(typical, scalars, LARGEST_TYPICAL, start, GROWTH * GROWTH)
    worst = WORST_LOSS * scalars[LARGEST_TYPICAL]
    scalars[TYPICAL_SUM] = MEMORY * scalars[TYPICAL_SUM] + share * typical
    scalars[ROUNDS] = MEMORY * scalars[ROUNDS] + 1
    for i in range(losses.size):
        table[LOSS_SUMS, i] = faded(table[LOSS_SUMS, i]) + now.awake[i] * smaller(share * losses[i], worst)
        table[COUNTS, i] = faded(table[COUNTS, i]) + now.awake[i]


@leaf
def faded(total: float) -> float:
    # A retired expert's sums would otherwise end as denormal numbers, which are slow.
    return MEMORY * total if total > 1e-280 else 0.0
