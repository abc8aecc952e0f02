"""What a run of a combining method is proved to have achieved."""

from dataclasses import dataclass

import numpy as np

from hedgerow.experts import state, voting
from hedgerow.experts.arithmetic import NEGLIGIBLE, Floats
from hedgerow.experts.losses import LEAST_PROBABILITY, LOG
from hedgerow.experts.method import Standing
from hedgerow.experts.setup import Setup
from hedgerow.experts.state import States

# Several bounds can be attained, so they allow for rounding: in long sums, and in each forecast.
_SUMS, _FORECASTS = 1e-12, 2e-15


@dataclass(frozen=True)
class Certificate:
    """``observed <= bound``, on the rounds whose outcomes are in. Each figure sums over the series.

    Attributes
    ----------
    quantity
        "regret", "mistakes" or "expected mistakes". The regret is the total loss beyond that of an
        expert, over the rounds in which it was awake, for the expert that makes it largest.
    theorem, measured
        The two parts of ``bound``: what the theorem promises, and what delay and clipping were
        measured to add.
    best_mistakes
        For votes, the mistakes of the best expert, with its absences counted as mistakes.
    actual_mistakes, actual_bound
        For a method that draws, the mistakes really made, and a bound on them that holds with
        probability ``confidence``.
    """

    quantity: str
    observed: float
    bound: float
    theorem: float
    measured: float
    rounds: int
    assumptions: tuple[str, ...]
    best_mistakes: int | None = None
    actual_mistakes: int | None = None
    actual_bound: float | None = None
    confidence: float | None = None


def certify(setup: Setup, states: States, assumptions: tuple[str, ...] = ()) -> Certificate:
    """The certificate of all learners together."""
    method = setup.runs
    started = states.scalars[:, state.ROUNDS] > 0
    standing = Standing(setup.options, states if started.all() else states.take(np.flatnonzero(started)))
    observed, theorem, measured = _parts(setup, standing) if started.any() else np.zeros((3, 0))
    if not (method.charged_own_loss and method.votes):  # Whole mistakes are counted exactly.
        theorem = theorem + _SUMS * (abs(theorem) + abs(measured))
    if not method.votes:
        magnitude, rounds = standing.total(state.MAGNITUDE).ravel(), standing.total(state.ROUNDS).ravel()
        theorem = theorem + _FORECASTS * magnitude + NEGLIGIBLE * rounds * (magnitude > 0)
    bounds = theorem + measured
    drawn = {}
    if method.actual_bound:
        confidence = setup.options["confidence"]
        actual = method.actual_bound(standing, bounds, (1 - confidence) / max(len(bounds), 1))
        mistakes = int(standing.total(state.LOSS).sum())
        drawn = {"actual_mistakes": mistakes, "actual_bound": float(actual.sum()), "confidence": confidence}
    return Certificate(
        "expected mistakes" if drawn else "mistakes" if method.votes else "regret",
        float(observed.sum()),
        float(bounds.sum()),
        float(theorem.sum()),
        float(measured.sum()),
        int(standing.total(state.ROUNDS).sum()),
        (*_assumptions(setup, len(bounds) > 1), *method.assumptions, *assumptions),
        (int(voting.best_mistakes(standing).sum()) if started.any() else 0) if method.votes else None,
        **drawn,
    )


def _parts(setup: Setup, standing: Standing) -> tuple[Floats, Floats, Floats]:
    """Each learner's observed value, and the two parts of its bound."""
    method, charged = setup.runs, standing.total(state.CHARGED)
    if method.votes:
        drift = (charged - standing.total(state.REPLAYED)).ravel()
        return charged.ravel(), np.broadcast_to(method.bound(standing).ravel(), drift.shape), drift
    met = standing.tally(state.PRESENCE) > 0
    theorem = np.broadcast_to(method.bound(standing), met.shape)
    measured = method.measured(standing) if method.measured else standing.tally(state.DRIFT)
    largest = np.arange(len(met)), np.where(met, theorem + measured, -np.inf).argmax(axis=1)
    return (
        np.where(met, standing.tally(state.REGRET), -np.inf).max(axis=1),
        theorem[largest],
        measured[largest],
    )


def _assumptions(setup: Setup, several: bool) -> list[str]:
    said = ["It holds for any sequence of outcomes, and covers the rounds whose outcome is known."]
    if setup.method.votes:
        said.append("It is relative to the best expert, and an absent vote counts as that expert's mistake.")
    else:
        said.append(
            "It compares the total loss with each expert's while that expert was awake. "
            "It does not bound the loss itself: if all the experts fail, so does their mix."
        )
    if several:
        said.append("Each series and horizon has its own best expert, and the figures are their sums.")
    if "outcome_range" in setup.options:
        said.append(
            "Forecasts and outcomes lie from {:g} to {:g}, as checked.".format(
                *setup.options["outcome_range"]
            )
        )
    if setup.loss.kind == LOG:
        said.append(
            f"A forecast of 0 or 1 leaves a probability of {LEAST_PROBABILITY:g} to the other outcome."
        )
    return said
