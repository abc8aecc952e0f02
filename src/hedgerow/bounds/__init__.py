"""Every formula behind Hedgerow's certificates and plans, as plain functions of numbers."""

from hedgerow.bounds.mistakes import (
    halving,
    randomized_actual,
    randomized_expected,
    restarted_halving,
    weighted_majority,
)

__all__ = ["halving", "randomized_actual", "randomized_expected", "restarted_halving", "weighted_majority"]
