"""A panel of experts and the learners that follow it. It feeds the loop and explains its refusals."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hedgerow.experts import loop, state
from hedgerow.experts.arithmetic import Floats, Integers
from hedgerow.experts.jobs import Job, Rows, Spread, run_elsewhere, run_here
from hedgerow.experts.losses import LARGEST_VALUE
from hedgerow.experts.method import Standing
from hedgerow.experts.setup import Setup
from hedgerow.experts.state import States, padded
from hedgerow.messages import InputError, listed


class Places(NamedTuple):
    """How a message names a row and the outcomes' column."""

    row: Callable[[int], str] = "row {} (counting from 0)".format
    target: str = "outcomes"


class Panel:
    """The state of each learner over one growing list of experts."""

    def __init__(self, setup: Setup, learners: int = 1) -> None:
        self.setup, self.method = setup, setup.runs
        self.experts: list[str] = []
        tables = np.zeros((learners, state.OWN_ROWS + self.method.rows, 0))
        self.states = States(tables, np.zeros((learners, state.OWN_SCALARS + self.method.scalars)))

    def admit(self, names: Sequence[str]) -> None:
        """Add experts, who count as absent until now."""
        first, experts = len(self.experts), [*self.experts, *names]
        masses = self._masses(experts)
        self.experts = experts
        self.states = self.states._replace(
            tables=np.pad(self.states.tables, ((0, 0), (0, 0), (0, len(names))))
        )
        self._start(self.states, first, masses)

    def reserve(self, learners: int) -> None:
        """Make sure of this many learners. Spare ones have seen nothing, and count for nothing."""
        held = len(self.states.scalars)
        if learners > held:
            self.states = States(*(padded(part, max(learners, 2 * held)) for part in self.states))
            self._start(self.states.take(slice(held, None)), 0, self._masses(self.experts))

    def _start(self, states: States, first: int, masses: Floats) -> None:
        states.tables[:, state.PRIOR] = masses
        if self.method.admit:
            self.method.admit(Standing(self.setup.options, states), first)

    def _masses(self, experts: list[str]) -> Floats:
        prior = self.setup.options.get("prior")
        if prior is None:
            return np.ones(len(experts))
        if isinstance(prior, list):
            if len(prior) != len(experts):
                raise InputError(f"The prior has {len(prior)} weights, but there are {len(experts)} experts.")
            return np.array(prior)
        if lacking := [name for name in experts if name not in prior]:
            raise InputError(
                f"The prior gives no weight to {listed(lacking)}. Give it again with all the experts."
            )
        return np.array([prior[name] for name in experts])

    def rows(self, forecasts: Floats, awake: Floats | None, outcomes: Floats) -> Rows:
        awake = np.empty((0, forecasts.shape[1])) if awake is None else awake
        memos = np.zeros((len(forecasts), state.OWN_MEMO + self.method.memo))
        return Rows(forecasts, awake, outcomes, np.empty(forecasts.shape), memos)

    def play(
        self,
        events: Integers,
        owners: Integers,
        rows: Rows,
        places: Places,
        states: States | None = None,
        spread: Spread | None = None,
    ) -> None:
        """Run events that keep each learner's together, on this panel's states or on ``states``."""
        job = Job(self.method.name, self.setup.settings, events, owners, rows, states or self.states)
        if stop := run_elsewhere(job, spread) if spread else run_here(job):
            raise self.refusal(stop, rows, places)

    def next_weights(self, states: States) -> Floats:
        """Each learner's weights if all the experts that it has met were awake, and agreed."""
        met = states.tables[:, state.PRESENCE] > 0
        met |= ~met.any(axis=1, keepdims=True)
        forecasts = np.where(met, self.setup.settings[state.HIGHEST_ALLOWED], np.nan)
        rows, learners = self.rows(forecasts, None, np.full(len(met), np.nan)), np.arange(len(met))
        self.play(learners, learners, rows, Places(), states.copy())
        return rows.weights

    def refusal(self, stop: int, rows: Rows, places: Places) -> InputError:
        """Say why the loop stopped."""
        row, status = divmod(stop, loop.STATUSES)
        if status == loop.ASSUMPTION_FAILED:
            return InputError(self.method.failure.format(place=places.row(row)))
        least, most = self.setup.settings[[state.LOWEST_ALLOWED, state.HIGHEST_ALLOWED]]
        what, column, value = "outcome", places.target, rows.outcomes[row]
        if status == loop.BAD_FORECAST:
            outside = (rows.forecasts[row] < least) | (rows.forecasts[row] > most)
            expert = int(np.argmax(outside & (rows.awake[row] > 0) if len(rows.awake) else outside))
            what, column, value = "forecast", self.experts[expert], rows.forecasts[row, expert]
        loss = f"{self.setup.options['loss']} loss"
        if least <= value <= most:
            why = f"{loss} cannot take it, because {self.setup.loss.outcomes}"
        elif abs(value) > LARGEST_VALUE:
            why = f"values must be finite and within {LARGEST_VALUE:g} of 0. An unknown one is left empty"
        else:
            owner = "outcome_range" if "outcome_range" in self.setup.options else loss
            why = f"{owner} allows only {least:g} to {most:g}"
        if self.method.needs_range and "outcome_range" not in self.setup.options:
            why += f". Under square loss, the method {self.method.name} needs outcome_range (--outcome-range)"
        return InputError(f"The {what} in column {column!r} at {places.row(row)} is {value:g}: {why}.")
