"""The loop on one row at a time, with everything but that row prepared in advance."""

from typing import Any

import numpy as np

from hedgerow.experts.jobs import Job, Rows
from hedgerow.experts.loop import loop_of
from hedgerow.experts.panel import Panel, Places
from hedgerow.experts.state import States

_FORECAST, _FORECAST_AND_LEARN = np.array([0]), np.array([0, ~0])


class Stepper:
    """Write a round into ``values`` (and ``awake``), then call ``forecast`` or ``learn``.

    It works on ``states`` in place, so a panel that has grown needs a new one.
    """

    def __init__(self, panel: Panel, states: States) -> None:
        shape = (1, len(panel.experts))
        self.panel, self.states = panel, states
        self.rows = panel.rows(np.zeros(shape), np.ones(shape), np.zeros(1))
        self.values, self.awake = self.rows.forecasts[0], self.rows.awake[0]
        self.owner = np.zeros(1, np.int64)
        # A buffer reads and writes one number several times faster than an array does.
        self._outcome: Any = self.rows.outcomes.data
        self._memo: Any = self.rows.memos[0].data
        arguments = Job(
            panel.method.name, panel.setup.settings, _FORECAST, self.owner, self.rows, states
        ).arguments()
        self._look: tuple[Any, ...] = (_FORECAST, *arguments, False)
        self._step: tuple[Any, ...] = (_FORECAST_AND_LEARN, *arguments, True)
        # The arguments' types never change, so the calls skip Numba's dispatch.
        dispatcher: Any = loop_of(panel.method)
        self._loop = dispatcher.compile(tuple(map(dispatcher.typeof_pyval, self._look)))

    def forecast(self) -> float:
        self._outcome[0] = np.nan
        if stop := self._loop(*self._look):
            raise self.panel.refusal(stop, self.rows, THIS_ROUND)
        return self._memo[0]

    def learn(self, outcome: Any) -> None:
        self._outcome[0] = outcome
        if stop := self._loop(*self._step):
            raise self.panel.refusal(stop, self.rows, THIS_ROUND)

    def play(self, owner: int, row: Rows, learning: bool) -> float:
        """Write in one learner's round, forecast it, and learn from it if asked."""
        self.owner[0], self.values[:] = owner, row.forecasts[0]
        self.awake[:] = row.awake[0] if len(row.awake) else 1.0
        if not learning:
            return self.forecast()
        self.learn(row.outcomes[0])
        return self._memo[0]


THIS_ROUND = Places(lambda _: "this round", "outcome")
