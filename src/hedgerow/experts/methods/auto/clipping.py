"""Clipping what a part of the stack learns, so that one wild value does no lasting damage."""

from hedgerow.compiled import leaf
from hedgerow.experts.arithmetic import Floats, larger, smaller

GROWTH = 2.0
WILD = 20.0
# Differences this small, relative to the data, are rounding. They must not steer methods that
# act on a sign, or the forecasts would depend on the units.
ROUNDING = 1e-12


@leaf
def kept_share(size: float, scalars: Floats, largest: int, start: float, growth: float) -> float:
    """The factor that keeps ``size`` within ``growth`` times the largest so far, which it updates."""
    known = scalars[largest] if scalars[largest] > 0 else start
    kept = smaller(size, growth * known) if known > 0 else size
    scalars[largest] = larger(known, kept)
    return kept / size if size > 0 else 1.0


@leaf
def is_wild(span: float, miss: float, scalars: Floats, largest: int) -> bool:
    """Whether a round is so far beyond all earlier ones that it is best left out.

    ``span`` is the range of the forecasts and ``miss`` is the median's error. A wild forecast inflates
    only the first and a wild outcome only the second, so the first round is judged by the lesser.
    A lasting change of scale gets through after a round or two.
    """
    size, known = larger(span, miss), scalars[largest]
    limit = WILD * (known if known > 0 else 5 * (smaller(span, miss) if miss > 0 else span))
    scalars[largest] = larger(known, size) if size <= limit else limit / 4
    return size > limit


@leaf
def difference(first: float, second: float) -> float:
    return first - second if abs(first - second) > ROUNDING * abs(first) else 0.0
