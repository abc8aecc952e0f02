"""The ranges that the arguments of a bound must lie in."""

from numbers import Real

from hedgerow.messages import InputError

LARGEST_COUNT = 10**100


def require_count(name: str, value: float, least: int = 0) -> None:
    """Refuse anything but a whole number from ``least`` up."""
    if not (isinstance(value, Real) and least <= value <= LARGEST_COUNT and value == int(value)):
        raise InputError(f"{name} is {value!r}, but must be a whole number from {least} to 1e100.")


def require_fraction(name: str, value: float) -> None:
    """Refuse anything but a number strictly between 0 and 1."""
    if not (isinstance(value, Real) and 0 < value < 1):
        raise InputError(f"{name} is {value!r}, but must be a number above 0 and below 1.")
