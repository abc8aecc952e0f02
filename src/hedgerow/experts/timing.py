"""Who may know which outcome when: the order of forecasts and lessons that has no look-ahead."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hedgerow.compiled import kernel
from hedgerow.experts.arithmetic import Floats, Integers


class Timing(NamedTuple):
    """A value a row."""

    owners: Integers  # Its learner.
    times: Floats  # When its outcome becomes known.
    limits: Floats  # The latest time whose outcome its forecast may use.
    order: Integers  # The rows, in an order that is likely to save sorting.


def time_table(
    series: Integers, times: Floats | None, cutoffs: Floats | None, delay: int
) -> tuple[Timing, list[tuple[int, int]]]:
    """The timing of a whole table, and each learner's series and horizon. Series count from 0."""
    if times is not None and cutoffs is not None:
        horizons, order = _ranks(times, series, cutoffs)
        span = int(horizons.max()) + 1
        keys, owners = np.unique(series * span + horizons, return_inverse=True)
        return Timing(owners, times, cutoffs, order), [divmod(key, span) for key in keys.tolist()]
    steps = order = np.arange(len(series))
    if times is not None or series.any():
        steps, order = _ranks(order.astype(float) if times is None else times, series)
    known = steps.astype(float)
    return Timing(series, known, known - (1 + delay), order), [(one, 0) for one in range(series.max() + 1)]


def schedule(timing: Timing, issue: Integers | None = None) -> tuple[Integers, Integers]:
    """Order the forecasts of the rows ``issue`` (by default, all) and the lessons of all rows.

    Returns the events up to each learner's last forecast, and the lessons that are left. Both keep
    each learner's events together. Rows that tie stay in the order given.
    """
    owners, times, limits, order = timing
    issue = order if issue is None else issue
    issue = issue[_order(limits[issue], owners[issue])]
    learn = order[_order(times[order], owners[order])]
    events, left = np.empty(len(issue) + len(learn), np.int64), np.empty(len(learn), np.int64)
    count = _merge(issue, learn, owners, times, limits, events, left)
    return events[:count], left[: len(events) - count]


@kernel
def _merge(
    issue: Integers,
    learn: Integers,
    owners: Integers,
    times: Floats,
    limits: Floats,
    events: Integers,
    left: Integers,
) -> int:
    count = taught = 0
    for position in range(issue.size + 1):
        row = issue[position] if position < issue.size else -1
        while taught < learn.size and (row < 0 or owners[learn[taught]] < owners[row]):
            left[position + taught - count] = ~learn[taught]
            taught += 1
        if row < 0:
            break
        while (
            taught < learn.size
            and owners[learn[taught]] == owners[row]
            and times[learn[taught]] <= limits[row]
        ):
            events[count] = ~learn[taught]
            count += 1
            taught += 1
        events[count] = row
        count += 1
    return count


def _order(*keys: np.ndarray) -> Integers:
    """A stable order by the last key, then the one before. Most tables are in order already."""
    rising = np.ones(max(len(keys[0]) - 1, 0), bool)
    for key in keys:
        rising = (key[1:] > key[:-1]) | ((key[1:] == key[:-1]) & rising)
    return np.arange(len(keys[0])) if rising.all() else np.lexsort(keys)


def _ranks(times: Floats, *groups: np.ndarray) -> tuple[Integers, Integers]:
    """How many distinct times come before each row's in its group, and the rows' order."""
    order = _order(times, *groups)
    starts = np.zeros(len(times), bool)
    for group in groups:
        starts[1:] |= np.diff(group[order]) != 0
    steps = np.zeros(len(times), np.int64)
    np.cumsum(np.diff(times[order]) != 0, out=steps[1:])
    ranks = np.empty_like(steps)
    ranks[order] = steps - np.maximum.accumulate(steps * starts)
    return ranks, order


class Calendar:
    """The distinct times of a growing group of rows. New times wait until they are kept."""

    def __init__(self, times: list[float]) -> None:
        self._times = times
        self._start = 0
        self._tail: list[float] = []

    def propose(self, times: Iterable[float], back: int = 0) -> None:
        """Consider these times too. ``before`` may then look ``back`` steps from any of them."""
        new = set(times)
        self._start = max(bisect_left(self._times, min(new)) - back, 0)
        self._tail = sorted(new.union(self._times[self._start :]))

    def rank(self, time: float) -> int:
        return self._start + bisect_left(self._tail, time)

    def before(self, time: float, steps: int) -> float:
        place = bisect_left(self._tail, time) - steps
        return self._tail[place] if place >= 0 else -np.inf

    def keep(self) -> None:
        self._times[self._start :] = self._tail


class Calendars(dict[tuple[int, float], Calendar]):
    """By series and cutoff: a delay counts a series' times, and a horizon those of one cutoff too.

    Each is made from the rows given here when it is first asked for.
    """

    def __init__(self, series: Integers, cutoffs: Floats, times: Floats) -> None:
        order = _order(cutoffs, series)
        self._series, self._times, self._cutoffs = series[order], times[order], cutoffs[order]

    def __missing__(self, key: tuple[int, float]) -> Calendar:
        ends = bisect_left(self._series, key[0]), bisect_right(self._series, key[0])
        rows = slice(bisect_left(self._cutoffs, key[1], *ends), bisect_right(self._cutoffs, key[1], *ends))
        return self.setdefault(key, Calendar(sorted(set(self._times[rows].tolist()))))
