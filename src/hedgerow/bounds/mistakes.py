"""Mistake bounds for voting among n experts, the best of whom errs M times, and for Winnow.

They hold on every sequence of votes and outcomes. The proofs are in docs/theory.md.
"""

from math import log, log1p, log2, sqrt

from hedgerow.bounds.ranges import require_count, require_fraction


def halving(experts: int) -> int:
    """Mistakes of halving when one expert is perfect: floor(log2 n).

    >>> halving(100)
    6
    """
    require_count("experts", experts, least=1)
    return int(experts).bit_length() - 1


def restarted_halving(experts: int, best_mistakes: int) -> int:
    """Mistakes of restarted halving: M (floor(log2 n) + 1) + floor(log2 n).

    >>> restarted_halving(100, 100)
    706
    """
    require_count("best_mistakes", best_mistakes)
    return int(best_mistakes) * (halving(experts) + 1) + halving(experts)


def weighted_majority(experts: int, best_mistakes: int, beta: float = 0.5) -> float:
    """Mistakes of weighted majority: (ln n + M ln(1/beta)) / ln(2 / (1 + beta)).

    >>> round(weighted_majority(100, 100), 2)
    256.95
    """
    require_count("experts", experts, least=1)
    require_count("best_mistakes", best_mistakes)
    require_fraction("beta", beta)
    return (log(experts) - best_mistakes * log(beta)) / -log1p((beta - 1) / 2)


def randomized_expected(experts: int, best_mistakes: int, epsilon: float = 0.1) -> float:
    """Expected mistakes F of randomized weighted majority: (ln n + M ln(1 / (1 - eps))) / eps.

    >>> round(randomized_expected(100, 100), 2)
    151.41
    """
    require_count("experts", experts, least=1)
    require_count("best_mistakes", best_mistakes)
    require_fraction("epsilon", epsilon)
    return (log(experts) - best_mistakes * log1p(-epsilon)) / epsilon


def randomized_actual(expected: float, epsilon: float = 0.1, delta: float = 0.05) -> float:
    """Its actual mistakes, at all times with probability 1 - delta: (eps F + ln(1/delta)) / ln(1 + eps).

    >>> round(randomized_actual(randomized_expected(100, 100)), 2)
    190.29
    """
    require_fraction("epsilon", epsilon)
    require_fraction("delta", delta)
    return (epsilon * expected - log(delta)) / log1p(epsilon)


def randomized_actual_at(expected: float, rounds: int, delta: float = 0.05) -> float:
    """Its actual mistakes after T rounds, with T fixed in advance: F + sqrt(T ln(1/delta) / 2)."""
    require_count("rounds", rounds)
    require_fraction("delta", delta)
    return expected + sqrt(-rounds * log(delta) / 2)


def winnow(variables: int, size: int, violations: int = 0) -> int:
    """Mistakes of Winnow against a conjunction of k literals: 3 (k ceil(log2 2n) + A) + 1.

    A counts 1 for each negative row that the conjunction accepts, and for each positive row the
    number of its literals that are false there.

    >>> winnow(variables=1000, size=3)
    100
    """
    require_count("variables", variables, least=1)
    require_count("size", size)
    require_count("violations", violations)
    return 3 * (size * (2 * int(variables) - 1).bit_length() + violations) + 1


def textbook_halving(experts: int) -> float:
    """The textbook's log2 n."""
    return log2(experts)


def textbook_restarted_halving(experts: int, best_mistakes: int) -> float:
    """The textbook's M (log2 n + 1). It forgets the last phase, so it is not a bound."""
    return best_mistakes * (log2(experts) + 1)


def textbook_weighted_majority(experts: int, best_mistakes: int, beta: float = 0.5) -> float | None:
    """2.41 (M + log2 n) at beta = 1/2, and 2 (1 + eps) M + 2 ln n / eps at a larger beta = 1 - eps."""
    if beta == 0.5:
        return 2.41 * (best_mistakes + log2(experts))
    return 2 * (2 - beta) * best_mistakes + 2 * log(experts) / (1 - beta) if beta > 0.5 else None


def textbook_randomized(experts: int, best_mistakes: int, epsilon: float = 0.1) -> float | None:
    """The textbook's (1 + eps) M + ln n / eps for the expected mistakes, where eps is at most 1/2."""
    return (1 + epsilon) * best_mistakes + log(experts) / epsilon if epsilon <= 0.5 else None
