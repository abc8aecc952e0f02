"""The lower tail of the binomial distribution, and the error rates that it rules out."""

from math import exp, expm1, inf, lgamma, log, log1p, pi, sqrt

from hedgerow.bounds.ranges import require_count, require_fraction
from hedgerow.messages import InputError

# Results are raised by this share, which is well above the error of the arithmetic.
_UPWARD = 1 + 1e-11


def log_choose(n: int, k: int) -> float:
    """ln C(n, k), exact to rounding even where n dwarfs k.

    >>> round(exp(log_choose(5, 2)))
    10
    """
    if not 0 <= k <= n:
        return -inf
    k = min(k, n - k)
    if k == 0:
        return 0.0
    return k * log(n / k) - (n - k) * log1p(-k / n) + _stirling_remainder(n, k)


def log_binomial_tail(errors: int, rows: int, risk: float) -> float:
    """ln P[Binomial(rows, risk) <= errors]. It does not underflow, however far out the tail is.

    >>> round(exp(log_binomial_tail(1, 3, 0.5)), 12)
    0.5
    """
    if errors >= rows or risk <= 0:
        return 0.0
    if errors < 0 or risk >= 1:
        return -inf
    if errors == 0:
        return rows * log1p(-risk)
    log_mass, shortfall = _log_mass(errors, rows, risk), rows * risk - errors
    if shortfall >= 0:
        return log_mass + log(_tail_over_mass(errors, rows, risk, 1 - risk, shortfall))
    upper_tail = _tail_over_mass(rows - errors, rows, 1 - risk, risk, -shortfall)
    return log1p(-exp(log_mass) * max(0.0, upper_tail - 1))


def risk_bound(errors: int, rows: int, cost: float) -> float:
    """The risk p at which P[Binomial(rows, p) <= errors] falls to exp(-cost), rounded upward.

    Every certificate of a rule is this function at some cost.

    >>> round(risk_bound(0, 100, log(20)), 8)
    0.02951305
    """
    require_count("rows", rows)
    require_count("errors", errors)
    if errors > rows or not cost > 0:
        raise InputError(
            f"There is no bound for {errors} errors in {rows} rows at a cost of {cost}: "
            "the errors cannot outnumber the rows, and the cost must be above 0."
        )
    if errors == rows:
        return 1.0
    if errors == 0:
        return min(1.0, -expm1(-cost / rows) * _UPWARD)
    # The log of the tail is concave, so Newton's steps down from Chernoff's bound never pass the root.
    risk = min(1 - 1e-15, (errors + 2 * cost + sqrt(2 * errors * cost)) / rows)
    while True:
        log_tail = log_binomial_tail(errors, rows, risk)
        slope = (rows - errors) / (1 - risk) * exp(_log_mass(errors, rows, risk) - log_tail)
        if log_tail >= -cost or (lower := risk + (log_tail + cost) / slope) >= risk:
            return min(1.0, risk * _UPWARD)
        risk = lower


def holdout(errors: int, rows: int, delta: float = 0.05) -> float:
    """Bound the risk of one rule, fixed before the rows were seen, with probability 1 - delta.

    This is the exact binomial bound of Clopper and Pearson (1934).

    >>> round(holdout(20, 1000), 8)
    0.02893012
    """
    return occam(errors, rows, 0.0, delta)


def occam(errors: int, rows: int, cost: float, delta: float = 0.05) -> float:
    """Bound the risk of a rule that was chosen on the same rows, however it was chosen.

    With probability 1 - delta over independent rows, this holds for all rules at once, provided
    that their costs were fixed beforehand with sum exp(-cost) <= 1.

    >>> round(occam(20, 1000, cost=45.423092), 6)
    0.094266
    """
    require_fraction("delta", delta)
    return risk_bound(errors, rows, cost - log(delta))


def _log_mass(errors: int, rows: int, risk: float) -> float:
    """ln P[Binomial = errors], by way of the excess over the mean so that no large terms cancel."""
    mean, right = rows * risk, rows - errors
    excess = errors - mean
    log_ratio = log1p(excess / mean) if 2 * errors > mean else log(errors / mean)
    return (
        _stirling_remainder(rows, errors) - errors * log_ratio - right * log1p(-excess / (rows * (1 - risk)))
    )


def _tail_over_mass(errors: int, rows: int, risk: float, no_risk: float, shortfall: float) -> float:
    """P[X <= errors] / P[X = errors], for errors that fall ``shortfall`` short of the mean.

    The terms of the plain sum fall so slowly that a billion rows need 100,000 of them. This continued
    fraction, a form of the incomplete beta function's, has only positive terms and needs dozens.
    """
    right, gap = rows - errors, shortfall + risk
    value = upper = right * gap / (right + 1)
    lower = 0.0
    for step in range(1, errors + 1):
        span = right + 2 * step - 1
        shared = step * (errors + 1 - step) * no_risk / span
        numerator = (right + step - 1) / span * (rows + step) * shared * no_risk
        denominator = step + shared + (right + step) / (span + 2) * (gap + step * (1 + risk))
        lower = 1 / (denominator + numerator * lower)
        upper = denominator + numerator / upper
        value *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return right * risk / value


def _stirling_remainder(n: int, k: int) -> float:
    """ln C(n, k) less n times the entropy of k / n."""
    corrections = _stirling_error(n) - _stirling_error(k) - _stirling_error(n - k)
    return corrections + log(n / (n - k) / (2 * pi * k)) / 2


def _stirling_error(n: int) -> float:
    """ln n! less Stirling's approximation of it."""
    if n < 40:
        return lgamma(n + 1) - n * log(n) + n - log(2 * pi * n) / 2
    square = (1 / n) ** 2
    return (1 / 12 - (1 / 360 - (1 / 1260 - square / 1680) * square) * square) / n
