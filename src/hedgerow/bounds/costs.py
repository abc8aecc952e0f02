"""Code lengths of rules, in nats. Over all the rules of one code, exp(-cost) sums to at most 1.

A rule's cost is the price of having chosen it after seeing the data: see ``occam``.
"""

from collections.abc import Sequence
from math import lgamma, log

from hedgerow.bounds.tails import log_choose

# No genome in a screened matrix is assumed to have had more features than this, or than the matrix has.
FEATURES_A_ROW = 10**7


def length_cost(count: int) -> float:
    """The cost of a count from 0 up: ln((k + 1)(k + 2))."""
    return log((count + 1) * (count + 2))


def plain_test_cost(columns: int) -> float:
    """A test that names no value, such as "is missing": one of eight tests on one of F columns, ln(8F)."""
    return log(8 * columns)


def threshold_cost(columns: int, rows: int) -> float:
    """A test against the value in one training row: ln(8F) + ln m. That row is left out of the count."""
    return plain_test_cost(columns) + log(rows)


def set_cost(columns: int, rows: int, members: int) -> float:
    """A test against a set of s categories, each the value in one training row."""
    return plain_test_cost(columns) + length_cost(members - 1) + members * log(rows) - lgamma(members + 1)


def conjunction_cost(test_costs: Sequence[float]) -> float:
    """An AND or an OR of k distinct tests: ln 2 + len(k) + the tests' costs - ln k!.

    >>> round(conjunction_cost([log(2 * 30) + log(1000)] * 3), 6)
    34.90342
    """
    return log(2) + length_cost(len(test_costs)) + _unordered(test_costs)


def list_cost(lines: Sequence[Sequence[float]], classes: int) -> float:
    """A list whose lines each have one or more distinct tests, given their costs, and name a class.

    >>> threshold = threshold_cost(columns=30, rows=1000)
    >>> round(list_cost([[threshold, threshold], [plain_test_cost(30)]], classes=2), 6)
    36.613535
    """
    tests = sum(length_cost(len(line) - 1) + _unordered(line) for line in lines)
    return length_cost(len(lines)) + (len(lines) + 1) * log(classes) + tests


def declared_conjunction_cost(literals: int, size: int) -> float:
    """An AND or an OR of k out of N literals that were fixed in advance: ln 2 + len(k) + ln C(N, k).

    >>> round(declared_conjunction_cost(2_000_000, 3), 6)
    45.423092
    """
    return log(2) + length_cost(size) + log_choose(literals, size)


def witness_cost(rows: int, witnesses: int) -> float:
    """Naming z training rows that together hold a rule's features: len(z) + ln C(m, z)."""
    return length_cost(witnesses) + log_choose(rows, witnesses)


def witnessed_literals(columns: int, witnesses: int) -> int:
    """How many literals z rows can offer, however the features were screened: 2 z max(10^7, F)."""
    return 2 * witnesses * max(FEATURES_A_ROW, columns)


def _unordered(costs: Sequence[float]) -> float:
    return sum(costs) - lgamma(len(costs) + 1)
