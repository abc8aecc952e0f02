"""How many rows it takes to learn a conjunction of at most k literals on n variables.

The labels must equal such a conjunction, with no noise. The goal is a risk of at most epsilon, with
probability 1 - delta. The derivation is in docs/theory.md.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import ceil, exp, log, log1p, sqrt
from typing import Literal

from hedgerow.bounds.ranges import require_count, require_fraction
from hedgerow.bounds.tails import log_binomial_tail
from hedgerow.messages import InputError

LARGEST_SIZE = 2_000
SMALLEST_EPSILON = 1e-12


@dataclass(frozen=True)
class SamplePlan:
    """A number of rows and the learner for which it is enough.

    ``greedy-cover`` must stop once ``max_uncovered`` negative rows remain, which takes it at most
    ``picks`` picks. Both are None for ``elimination``.
    """

    samples: int
    method: Literal["greedy-cover", "elimination"]
    picks: int | None = None
    max_uncovered: int | None = None


def textbook_samples(variables: int, size: int, epsilon: float, delta: float) -> int:
    """The Chernoff formula (8 / eps) (k ln(2 / eps) ln(2n) + ln(1 / delta)), rounded up.

    >>> textbook_samples(1000, 2, 0.1, 0.05)
    3883
    """
    _require_goal(variables, size, epsilon, delta)
    return ceil(8 / epsilon * (size * log(2 / epsilon) * log(2 * variables) - log(delta)))


def elimination_samples(variables: int, epsilon: float, delta: float) -> int:
    """Rows enough for any conjunction that fits them all: ln((3^n + 1) / delta) / -ln(1 - eps).

    >>> elimination_samples(20, 0.1, 0.05)
    237
    """
    _require_goal(variables, 1, epsilon, delta)
    log_rules = variables * log(3) + log1p(exp(-variables * log(3)))
    return ceil((log_rules - log(delta)) / -log1p(-epsilon))


def plan_samples(variables: int, size: int, epsilon: float, delta: float) -> SamplePlan:
    """The fewest rows for which greedy cover, or else elimination, provably reaches the goal.

    After L picks at most u_L negative rows remain, where u_0 = m and u_(j+1) = u_j - ceil(u_j / k).
    Stopping there is safe if H(L) P[Binomial(m, eps) <= u_L] <= delta, where H(L) counts the
    conjunctions of at most L literals. A larger sample needs its own stop: see ``plan_stop``.

    >>> plan_samples(1000, 2, 0.1, 0.05)
    SamplePlan(samples=578, method='greedy-cover', picks=8, max_uncovered=2)
    """
    _require_goal(variables, size, epsilon, delta)
    by_elimination = elimination_samples(variables, epsilon, delta)
    rows = 1
    # More rows leave more uncovered, so what today's stops need is a floor. Climb until it stands.
    while (needed := _rows_needed(variables, size, epsilon, delta, rows, by_elimination)) > rows:
        rows = needed
    return plan_stop(variables, size, epsilon, delta, rows) or SamplePlan(by_elimination, "elimination")


def plan_stop(variables: int, size: int, epsilon: float, delta: float, rows: int) -> SamplePlan | None:
    """The learner that reaches the goal with exactly ``rows`` rows, or None if neither is proved to.

    >>> plan_stop(1000, 2, 0.1, 0.05, rows=1000)
    SamplePlan(samples=1000, method='greedy-cover', picks=5, max_uncovered=31)
    """
    _require_goal(variables, size, epsilon, delta)
    require_count("rows", rows, least=1)
    for picks, uncovered, cost in _stops(variables, size, delta, rows):
        if _safe(uncovered, cost, epsilon, rows):
            return SamplePlan(rows, "greedy-cover", picks, uncovered)
    return SamplePlan(rows, "elimination") if rows >= elimination_samples(variables, epsilon, delta) else None


def _stops(variables: int, size: int, delta: float, rows: int) -> Iterator[tuple[int, int, float]]:
    """Each number of picks L, with u_L and ln(H(L) / delta), until no row is uncovered."""
    picks, uncovered, log_newest, log_rules = 0, rows, 0.0, log(2)
    while uncovered:
        if picks < variables:
            log_newest += log(2 * (variables - picks) / (picks + 1))
            log_rules = max(log_rules, log_newest) + log1p(exp(-abs(log_rules - log_newest)))
        picks, uncovered = picks + 1, uncovered * (size - 1) // size
        yield picks, uncovered, log_rules - log(delta)


def _safe(uncovered: int, cost: float, epsilon: float, rows: int) -> bool:
    return log_binomial_tail(uncovered, rows, epsilon) <= -cost


def _rows_needed(variables: int, size: int, epsilon: float, delta: float, rows: int, enough: int) -> int:
    """The fewest rows, up to ``enough``, at which one of the stops for ``rows`` rows would be safe."""
    # Likely winners go first, so that one look dismisses most of the others.
    stops = sorted(_stops(variables, size, delta, rows), key=lambda s: s[1] + s[2] + sqrt(s[1] * s[2]))
    for _, uncovered, cost in stops:
        safe, too_few = partial(_safe, uncovered, cost, epsilon), rows - 1
        if safe(enough - 1):
            while enough - too_few > 1:
                middle = (too_few + enough) // 2
                too_few, enough = (too_few, middle) if safe(middle) else (middle, enough)
    return enough


def _require_goal(variables: int, size: int, epsilon: float, delta: float) -> None:
    require_count("variables", variables, least=1)
    require_count("size", size, least=1)
    require_fraction("epsilon", epsilon)
    require_fraction("delta", delta)
    if size > min(variables, LARGEST_SIZE):
        raise InputError(
            f"size is {size}, but can be at most the number of variables ({variables}) "
            f"and at most {LARGEST_SIZE}."
        )
    if epsilon < SMALLEST_EPSILON:
        raise InputError(f"epsilon is {epsilon}, but the planner needs at least {SMALLEST_EPSILON}.")
