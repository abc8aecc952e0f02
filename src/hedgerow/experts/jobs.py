"""Running the loop: in short calls, on all cores, or on other machines."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from hedgerow.compiled import cores, frozen, in_threads
from hedgerow.experts import loop
from hedgerow.experts.arithmetic import Floats, Integers
from hedgerow.experts.methods import METHODS
from hedgerow.experts.state import PREDICTION, States
from hedgerow.messages import progress

# Applies a function to items on other machines, and returns the results in order.
Spread = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]

_EVENT_CELLS = 30  # An event's fixed cost, as a number of experts.
_THREADED_CELLS = 400_000  # Less work than this is done before a thread has woken.
_CALL_CELLS = 50_000_000  # Python answers Ctrl-C only between calls.
_REMOTE_PIECES = 16


class Rows(NamedTuple):
    """Rows to combine, with room for the results."""

    forecasts: Floats  # rows x experts, NaN for the absent
    awake: Floats  # The same shape, or no rows where every confidence is 1.
    outcomes: Floats  # NaN where not known.
    weights: Floats
    memos: Floats

    @property
    def predictions(self) -> Floats:
        return self.memos[:, PREDICTION]

    def take(self, rows: Integers | slice) -> "Rows":
        return Rows(*(part[rows] if len(part) else part for part in self))


class Job(NamedTuple):
    method: str
    settings: Floats
    events: Integers  # Each learner's are together, and learners are in order.
    owners: Integers
    rows: Rows
    states: States

    def arguments(self) -> tuple[Any, ...]:
        """What the loop takes after the events."""
        forecasts, awake, outcomes, weights, memos = self.rows
        work = np.empty((loop.SPARE + METHODS[self.method].spare, forecasts.shape[1]))
        inputs = map(frozen, (forecasts, awake, outcomes))
        return (
            self.owners,
            *inputs,
            weights,
            memos,
            self.settings,
            *self.states,
            work,
            np.empty(memos.shape[1]),
        )


def run_here(job: Job) -> int:
    """Run the job and return the loop's status."""
    if not len(job.events):
        return loop.DONE
    compiled = loop.loop_of(METHODS[job.method])
    cells = len(job.events) * (job.rows.forecasts.shape[1] + _EVENT_CELLS)
    if cells < _THREADED_CELLS:
        return compiled(job.events, *job.arguments(), True)
    calls = cells // _CALL_CELLS + 1
    lanes = [np.array_split(events, calls) for events in _split(job, cores())]
    for done, pieces in enumerate(zip(*lanes, strict=True)):
        if calls > 1:
            progress("Combining", done, calls)
        for stop in filter(None, in_threads(lambda events: compiled(events, *job.arguments(), True), pieces)):
            return stop
    return loop.DONE


def run_elsewhere(job: Job, spread: Spread) -> int:
    """Send each group of learners, with its rows alone, to another machine."""
    pieces, places = [], []
    for events in _split(job, _REMOTE_PIECES):
        rows, renumbered = np.unique(rows_of(events), return_inverse=True)
        learners, owners = np.unique(job.owners[rows], return_inverse=True)
        events = np.where(events < 0, ~renumbered, renumbered)
        pieces.append(
            Job(job.method, job.settings, events, owners, job.rows.take(rows), job.states.take(learners))
        )
        places.append((rows, learners))
    for (rows, learners), (stop, *results) in zip(places, spread(_run_copy, pieces), strict=True):
        if stop:
            row, status = divmod(stop, loop.STATUSES)
            return int(rows[row]) * loop.STATUSES + status
        (
            job.rows.weights[rows],
            job.rows.memos[rows],
            job.states.tables[learners],
            job.states.scalars[learners],
        ) = results
    return loop.DONE


def _run_copy(job: Job) -> tuple[Any, ...]:
    """A task can be run twice when a worker dies, so it leaves its input as it is."""
    rows = job.rows._replace(weights=job.rows.weights.copy(), memos=job.rows.memos.copy())
    states = job.states.copy()
    stop = run_here(Job(job.method, job.settings.copy(), job.events.copy(), job.owners.copy(), rows, states))
    return stop, rows.weights, rows.memos, *states


def _split(job: Job, parts: int) -> list[Integers]:
    """At most so many runs of events, of about equal length, that share no learner."""
    if len(job.states.scalars) == 1 or not len(job.events):
        return [job.events] if len(job.events) else []

    def owner(event: int) -> int:
        return job.owners[max(event, ~event)]

    marks = job.events[np.arange(parts) * len(job.events) // parts]
    cuts = {bisect_left(job.events, owner(event), key=owner) for event in marks}
    return [job.events[start:stop] for start, stop in pairwise(sorted({*cuts, len(job.events)}))]


def rows_of(events: Integers) -> Integers:
    return np.maximum(events, ~events)
