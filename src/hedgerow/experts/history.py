"""The rows behind a result, and how its certificate grew over them."""

from typing import NamedTuple

import numpy as np

from hedgerow.experts.arithmetic import Floats, Integers
from hedgerow.experts.certificate import Certificate, certify
from hedgerow.experts.jobs import Rows, rows_of
from hedgerow.experts.panel import Panel, Places
from hedgerow.experts.timing import schedule, time_table


class History(NamedTuple):
    """With a saved state, it includes the rows of earlier runs."""

    rows: Rows
    series: Integers
    times: Floats | None
    cutoffs: Floats | None
    dated: bool  # Times count microseconds from 1970.
    delay: int

    def clock(self) -> Floats:
        """Each row's time or, where there are none, its step within its series, from 1."""
        return time_table(self.series, None, None, 0)[0].times + 1 if self.times is None else self.times


def certificates_over_time(history: History, like: Panel, points: int = 100) -> dict[float, Certificate]:
    """The certificate on the outcomes up to each of some times, by running the rows again.

    It is empty if that does not give the forecasts that were issued, as when a state's outcomes came
    late, because the certificates would then be another run's.
    """
    timing, learners = time_table(history.series, history.times, history.cutoffs, history.delay)
    events, clock = np.concatenate(schedule(timing)), history.clock()
    events = events[np.argsort(timing.owners[rows_of(events)], kind="stable")]
    # A forecast goes with the next lesson, which is its own learner's.
    lessons = np.flatnonzero(events < 0)
    due = np.repeat(clock[~events[lessons]], np.diff(lessons, prepend=-1))
    stops = np.unique(np.quantile(clock, np.linspace(0, 1, points), method="higher"))
    stages = np.searchsorted(stops, due).astype(np.int16)
    panel = Panel(like.setup, len(learners))
    panel.admit(like.experts)
    rows = panel.rows(history.rows.forecasts, history.rows.awake, history.rows.outcomes)
    ordered, certificates = events[np.argsort(stages, kind="stable")], {}
    for stop, stage in zip(stops.tolist(), np.split(ordered, np.bincount(stages).cumsum()), strict=False):
        panel.play(stage, timing.owners, rows, Places())
        certificates[stop] = certify(panel.setup, panel.states)
    return certificates if np.allclose(rows.predictions, history.rows.predictions, 1e-9, 0, True) else {}
