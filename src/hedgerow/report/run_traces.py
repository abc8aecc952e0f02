"""A run, reduced to the few hundred points that a chart can show."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hedgerow.experts.arithmetic import Floats, Integers
from hedgerow.experts.certificate import Certificate
from hedgerow.experts.history import History, certificates_over_time
from hedgerow.messages import InputError, unknown

if TYPE_CHECKING:
    from hedgerow.combining.run import Run


class Periods(NamedTuple):
    """Rows grouped by time. Each period has about as many distinct times as the next."""

    ends: Floats
    of_row: Integers
    merged: bool  # Whether any has several times.

    def sums(self, values: Floats) -> Floats:
        return np.bincount(self.of_row, values, len(self.ends)).astype(float)

    def means(self, values: Floats) -> Floats:
        """Of the known values, and NaN where there is none."""
        known = ~np.isnan(values)
        counts = self.sums(known)
        return self.sums(np.where(known, values, 0)) / np.where(counts, counts, np.nan)


def periods_of(clock: Floats, most: int) -> Periods:
    """At most so many periods, which end at the last time.

    >>> periods_of(np.array([4.0, 1.0, 2.0, 3.0, 3.0]), 2)
    Periods(ends=array([2., 4.]), of_row=array([1, 0, 0, 1, 1]), merged=True)
    """
    times = np.unique(clock)
    step = -(-len(times) // most)
    ends = times[::-step][::-1]
    return Periods(ends, np.searchsorted(ends, clock), step > 1)


def one_series(run: "Run", name: Any) -> "Run":
    """The part of a run that belongs to one series."""
    names = [str(known) for known in run.series_names]
    if run.series_names == [None]:
        raise InputError(f"series is {name!r}, but this run has only one series. Leave it out.")
    if str(name) not in names:
        raise unknown("series", name, names)
    code = names.index(str(name))
    own = [place for place, (series, _) in enumerate(run.learners) if series == code]
    return replace(
        run,
        states=run.states.take(np.array(own)),
        history=_taken(run.history, np.flatnonzero(run.history.series == code)),
        shown=slice(None),
        series_names=[run.series_names[code]],
        learners=[(0, run.learners[place][1]) for place in own],
        like=None,
    )


def largest_series(run: "Run") -> int:
    """The series with the most scored votes or, for numbers, the largest total of outcomes."""
    past = run.hindsight
    sizes = None if run.panel.method.votes else abs(past.outcomes)
    return int(np.bincount(run.history.series[past.scored], sizes, 1).argmax())


def freshest_rows(history: History, series: int, clock: Floats) -> Integers:
    """A series' rows in order of time. Of a time's several cutoffs, only the latest is kept."""
    rows = np.flatnonzero(history.series == series)
    if history.cutoffs is None:
        return rows[np.argsort(clock[rows], kind="stable")]
    rows = rows[np.lexsort((history.cutoffs[rows], clock[rows]))]
    return rows[np.diff(clock[rows], append=np.inf) > 0]


def baseline_losses(run: "Run") -> dict[str, Floats]:
    """The loss on each scored row, for each of the run's baselines."""
    past = run.hindsight
    best = np.repeat(past.expert_totals.argmin(axis=1), np.diff(past.starts, append=len(past.scored)))
    losses = {"mean": past.mean, "best_expert": past.losses(past.filled[np.arange(len(best)), best])}
    return losses if run.panel.method.votes else losses | {"median": past.median, "best_mix": past.best_mix}


def best_experts(run: "Run", most: int) -> Integers:
    """Those with the least loss over all series, the plain average standing in for the absent."""
    past = run.hindsight
    met = np.isfinite(past.expert_totals)
    totals = np.where(met, past.expert_totals, np.add.reduceat(past.mean, past.starts)[:, None]).sum(axis=0)
    order = np.argsort(totals, kind="stable")
    return order[np.isin(order, np.flatnonzero(met.any(axis=0)))][:most]


def certificate_trail(run: "Run") -> dict[float, Certificate]:
    """The certificate at some times, or nothing unless they lead to the run's own."""
    trail = {
        time: certificate
        for time, certificate in certificates_over_time(run.history, run.panel).items()
        if certificate.rounds
    }
    if not trail:
        return {}
    last, own = trail[max(trail)], run.certificate
    return trail if np.allclose([last.observed, last.bound], [own.observed, own.bound], 1e-9, 0) else {}


def _taken(history: History, rows: Integers) -> History:
    return history._replace(
        rows=history.rows.take(rows),
        series=np.zeros(len(rows), np.int64),
        times=None if history.times is None else history.times[rows],
        cutoffs=None if history.cutoffs is None else history.cutoffs[rows],
    )
