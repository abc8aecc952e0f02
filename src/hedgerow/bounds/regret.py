"""Regret bounds of the weighting methods. Arguments may be arrays, with a value an expert."""

from typing import Any

import numpy as np

Number = Any  # A float or an array of floats.

BOA_RATE_CONSTANT = 2.2


def exponential_regret(prior: Number, learning_rate: Number, gap: Number = 0.0) -> Number:
    """``ln(1/prior) / eta + G``, for exponential weights whose rate ``eta`` never rises.

    ``G`` sums the mixability gaps of the rounds. It is 0 for a loss that is mixable at that rate.

    >>> round(float(exponential_regret(1 / 4, 2.0)), 4)
    0.6931
    """
    return -np.log(prior) / learning_rate + gap


def fixed_share_regret(
    prior: Number, learning_rate: float, share: float, rounds: Number, gap: Number, switches: int = 0
) -> Number:
    """The regret of Fixed Share against a sequence of experts that changes ``switches`` times."""
    log_kept = np.log1p(share * (prior - 1)) if share < 0.5 else np.log(1 - share + share * prior)
    staying = np.maximum(rounds - 1 - switches, 0) * log_kept
    switching = switches * np.log(share * prior) if switches else 0.0
    return exponential_regret(prior, learning_rate, gap) - (staying + switching) / learning_rate


def adahedge_regret(prior: Number, experts: int, gap: Number) -> Number:
    """``G (1 + ln(1/prior) / ln K)``, which is ``2 G`` under the uniform prior."""
    return gap * (1 - np.log(prior) / np.log(max(experts, 2)))


def ml_poly_regret(potential: Number, squares: Number) -> Number:
    """``sqrt(Psi D)``: ``Psi`` bounds the potential, and ``1 / D`` is the expert's rate."""
    return np.sqrt(potential * squares)


def boa_regret(prior: Number, log_potential: Number, squares: Number, correction: Number) -> Number:
    """``sqrt(2.2 V) ln(W / prior) + Q``, where ``V`` sums the expert's squared regrets."""
    return np.sqrt(BOA_RATE_CONSTANT * squares) * (log_potential - np.log(prior)) + correction
