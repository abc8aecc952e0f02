"""The fixed convex mix of experts that has the least loss in hindsight."""

import numpy as np

from hedgerow.experts.arithmetic import Floats
from hedgerow.experts.losses import LOG, PERCENTAGE, PINBALL, SQUARE

_FEW_EXPERTS = 300
_STEPS = 100
_TOLERANCE = 1e-9
_TO_BOUNDARY = 0.995
_LEAST_CHANCE = 1e-15


def best_mix(kind: int, quantile: float, forecasts: Floats, outcomes: Floats) -> Floats:
    """Weights that are not negative and sum to 1. ``forecasts`` is rows x experts, with none absent."""
    errors = forecasts - outcomes[:, None]
    if kind == SQUARE:
        return _least_squares(errors)
    if kind == LOG:
        return _likeliest(np.maximum(1 - abs(errors), _LEAST_CHANCE))
    if kind == PERCENTAGE:
        errors /= abs(outcomes[:, None])
    errors /= abs(errors).mean(axis=0).min() or 1.0
    solve = _least_pinball_wide if errors.shape[1] > max(4 * len(errors), _FEW_EXPERTS) else _least_pinball
    return solve(errors, quantile if kind == PINBALL else 0.5)


def _least_squares(errors: Floats) -> Floats:
    """Minimise ``|errors @ weights|``. Asking the sum to be near 1 changes only the solution's scale."""
    from scipy.optimize import nnls

    rows, experts = errors.shape
    if rows > 8 * experts:  # A square root of the Gram matrix gives the same norms.
        values, vectors = np.linalg.eigh(errors.T @ errors)
        errors = (vectors * np.sqrt(np.maximum(values, 0))).T
    sizes = np.sqrt(np.einsum("ij,ij->j", errors, errors))
    if not sizes.all():
        return np.eye(1, experts, int(sizes.argmin()))[0]
    system = np.vstack([errors / sizes, sizes.min() / sizes])
    weights = nnls(system, np.eye(1, len(system), len(errors))[0], maxiter=30 * experts)[0] / sizes
    return weights / weights.sum()


def _likeliest(chances: Floats) -> Floats:
    """Maximise the sum of ``ln(chances @ weights)`` by Newton's method, each step a least squares."""
    weights = np.full(chances.shape[1], 1 / chances.shape[1])
    mixed = chances @ weights
    for _ in range(_STEPS):
        direction = _least_squares(chances / mixed[:, None] - 2) - weights
        change = chances @ direction / mixed
        if change.mean() < _TOLERANCE:
            break
        step = min(1.0, 0.9 / max(-change.min(), 1e-9))
        while np.log1p(step * change).sum() < 0.1 * step * change.sum():
            step /= 2
        weights += step * direction
        mixed = chances @ weights
    return weights


def _least_pinball_wide(errors: Floats, quantile: float) -> Floats:
    """With few rows, a general solver is quick on the dual, whose prices are the weights."""
    from scipy.optimize import linprog

    rows, experts = errors.shape
    limits = [(-quantile, 1 - quantile)] * rows + [(None, None)]
    sizes = np.maximum(abs(errors).max(axis=0), 1.0)  # So that the solver's tolerance suits every expert.
    system = np.c_[-errors.T, np.ones(experts)] / sizes[:, None]
    dual = linprog(-np.eye(1, rows + 1, rows)[0], system, np.zeros(experts), bounds=limits)
    if not dual.success:
        return _least_pinball(errors, quantile)
    weights = np.maximum(-dual.ineqlin.marginals, 0) / sizes
    return weights / weights.sum()


def _least_pinball(errors: Floats, quantile: float) -> Floats:
    """A linear programme, by a primal-dual interior point method whose steps cost one Gram matrix.

    A general solver takes minutes on a long table. The mix's error is ``over - under``; ``slopes``
    are the prices of those equations, and ``level`` is the price of the weights' sum.
    """
    rows, experts = errors.shape
    weights, slopes = np.full(experts, 1 / experts), np.full(rows, 0.5 - quantile)
    mixed, prices = errors @ weights, slopes @ errors
    level = prices.min() - rows / experts * (1 + abs(mixed).mean())
    primal = np.concatenate([weights, np.maximum(mixed, 0) + 1, np.maximum(-mixed, 0) + 1])
    dual = np.concatenate([prices - level, 1 - quantile - slopes, quantile + slopes])
    own, over, under = slice(experts), slice(experts, experts + rows), slice(experts + rows, None)
    centring = 0.3
    for _ in range(_STEPS):
        gap = primal @ dual
        if gap < _TOLERANCE * 10 * rows:
            break
        ratio, pull = primal / dual, centring * gap / len(primal) / dual - primal
        stiffness, rest = 1 / (ratio[over] + ratio[under]), pull[over] - pull[under]
        scaled = errors * np.sqrt(stiffness)[:, None]
        system = scaled.T @ scaled
        system.flat[:: experts + 1] = system.diagonal() * (1 + 1e-14) + 1 / ratio[own]
        sides = np.stack([pull[own] / ratio[own] + (stiffness * rest) @ errors, np.ones(experts)], axis=1)
        free, per_level = np.linalg.solve(system, sides).T
        level_step = -free.sum() / per_level.sum()
        weight_step = free + level_step * per_level
        slope_step = stiffness * (errors @ weight_step - rest)
        dual_step = np.concatenate([slope_step @ errors - level_step, -slope_step, slope_step])
        primal_step = pull - ratio * dual_step
        primal_step[own] = weight_step
        lengths = _longest_step(primal, primal_step), _longest_step(dual, dual_step)
        primal += lengths[0] * primal_step
        dual += lengths[1] * dual_step
        centring = min(0.5, max(0.05, (1 - min(lengths)) ** 2))
    return primal[own] / primal[own].sum()


def _longest_step(values: Floats, step: Floats) -> float:
    return _TO_BOUNDARY / max(-float((step / values).min()), _TO_BOUNDARY)
