"""Bounds as text. Rounding never makes a claim stronger than the number behind it."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal


def rounded_up(value: float, places: int = 2) -> str:
    """An upper bound to so many decimal places.

    >>> rounded_up(151.4122), rounded_up(0.1)
    ('151.42', '0.10')
    """
    step = Decimal(1).scaleb(-places)
    return f"{Decimal(str(value)).quantize(step, ROUND_CEILING, Context(prec=400)):,f}"


def whole_mistakes(bound: float) -> int:
    """The most whole mistakes that a bound allows, even if the arithmetic fell just short of it.

    >>> whole_mistakes(256.95), whole_mistakes(2.9999999999999996)
    (256, 3)
    """
    return bound if isinstance(bound, int) else int(bound * (1 + 1e-13))


def percent_up(share: float) -> str:
    """An upper bound as a percentage, to three significant digits.

    >>> percent_up(0.094266), percent_up(0.00001234), percent_up(1.0)
    ('9.43%', '0.00124%', '100%')
    """
    return _percent(share, ROUND_CEILING)


def percent_down(share: float) -> str:
    """A lower bound as a percentage, to three significant digits.

    >>> percent_down(0.99999)
    '99.9%'
    """
    return _percent(share, ROUND_FLOOR)


def _percent(share: float, rounding: str) -> str:
    return f"{Context(prec=3, rounding=rounding).normalize(Decimal(str(share)) * 100):f}%"
