"""Combining rows that arrive over many calls: each is forecast once, and learned once, in time.

An outcome is held until a forecast is entitled to it. So the forecasts are those of one batch run,
also under delays, cutoffs and ties.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from hedgerow.experts.arithmetic import Floats, Integers
from hedgerow.experts.jobs import Rows, Spread
from hedgerow.experts.journal import Journal, Stamps, fingerprints
from hedgerow.experts.matching import Matching, awaiting_the_same
from hedgerow.experts.panel import Panel, Places
from hedgerow.experts.state import States
from hedgerow.experts.timing import Calendar, Calendars, Timing, schedule


class Call(NamedTuple):
    """Timed rows, with a key each."""

    series: Integers
    cutoffs: Floats
    times: Floats
    ids: Integers
    rows: Rows
    cut: bool  # Whether the cutoffs are real, and not all 0.
    table: bool  # Whether the rows are a table, and not a single round.
    naming: Places
    spread: Spread | None


class Receipt(NamedTuple):
    """What became of the rows of one call."""

    places: Integers  # Where each stands in the journal.
    revised: Integers  # The rows whose outcome differs from the one first given.
    too_late: Integers  # New rows that cannot be forecast, because later outcomes are learned.


class Ledger:
    def __init__(self, panel: Panel, delay: int) -> None:
        self.panel, self.delay = panel, delay
        self.learners: dict[tuple[int, int], int] = {}  # By series and horizon.
        self.frontiers: dict[int, float] = {}  # The latest time that each learner has learned.
        self.held: dict[int, list[int]] = {}  # The rows whose outcome each learner has yet to learn.
        integers, floats, cells = np.zeros(0, np.int64), np.zeros(0), np.zeros((0, len(panel.experts)))
        self.open(
            Journal(
                Stamps(integers, floats, floats, integers, integers),
                integers,
                panel.rows(cells, cells, floats),
            )
        )

    def open(self, journal: Journal) -> None:
        self.journal = journal
        self._calendars = Calendars(*journal.stamps.take(slice(journal.size))[:3])

    def learner(self, series: int, horizon: int = 0) -> int:
        owner = self.learners.setdefault((series, horizon), len(self.learners))
        self.panel.reserve(owner + 1)
        return owner

    def settled(self) -> States:
        """The learners' states once the held outcomes are learned too."""
        states = self.panel.states.take(slice(len(self.learners))).copy()
        if held := sorted(place for places in self.held.values() for place in places):
            owners, times = self.journal.owners[held], self.journal.stamps.times[held]
            rows = np.arange(len(held))
            lessons = schedule(Timing(owners, times, times, rows), rows[:0])[1]
            self.panel.play(lessons, owners, self.journal.rows.take(np.array(held)), Places(), states)
        return states

    def feed(self, call: Call) -> Receipt:
        """Forecast the new rows and take in the new outcomes. A refusal leaves nothing half done."""
        journal, given = self.journal, call.rows
        stamps = Stamps(
            call.series, call.cutoffs, call.times, call.ids, fingerprints(given.forecasts, given.awake)
        )
        matching = Matching(journal, stamps, given, self.panel.method.votes)
        places = matching.of_table() if call.table or call.ids.any() else matching.of_round()
        shared = awaiting_the_same(journal, stamps, given, places) if call.table and call.cut else {}
        new = places < 0
        size = journal.size + int(new.sum())
        journal.reserve(size)
        places[new] = np.arange(journal.size, size)

        before, known = np.where(new, np.nan, journal.rows.outcomes[places]), ~np.isnan(given.outcomes)
        awaiting, unforecast = np.isnan(before), new | np.isnan(journal.rows.predictions[places])
        # A row that comes back with no values brings only its outcome.
        stated = new | given.awake.any(axis=1)
        changed = new | (stated & (stamps.fingerprints != journal.stamps.fingerprints[places]))
        issued = changed & (unforecast | (awaiting & ~known))
        revised = np.flatnonzero(known & ~awaiting & (before != given.outcomes))
        active = too_late = np.flatnonzero(issued | (awaiting & known))
        with self._holding(shared):
            if len(active):
                work = _Work(active, places[active], issued[active], unforecast[active])
                taken = given._replace(outcomes=np.where(awaiting, given.outcomes, before)).take(active)
                too_late = self._advance(work, stamps.take(active), taken, call)
        for column, values in zip(journal.stamps, stamps, strict=True):
            column[places[stated]] = values[stated]
        journal.size = size
        if call.table:
            journal.restore(places, given)
        return Receipt(places, revised, too_late)

    @contextmanager
    def _holding(self, outcomes: dict[int, float]) -> Iterator[None]:
        """Give awaiting rows their outcomes, unless the block fails."""
        held, places = self.held, list(outcomes)
        if outcomes:
            self.held = {owner: list(rows) for owner, rows in held.items()}
            self.journal.rows.outcomes[places] = list(outcomes.values())
            for place in places:
                self.held.setdefault(int(self.journal.owners[place]), []).append(place)
        try:
            yield
        except BaseException:
            self.held, self.journal.rows.outcomes[places] = held, np.nan
            raise

    def _advance(self, work: "_Work", stamps: Stamps, given: Rows, call: Call) -> Integers:
        """Play the active rows, with the held ones of their learners, on copies. Then keep the result."""
        journal = self.journal
        calendars, proposed = self._propose(stamps)
        owners, limits = self._timing(stamps, call.cut, calendars, work.places)
        frontiers = np.array([self.frontiers.get(owner, -np.inf) for owner in owners.tolist()])
        too_late = work.unforecast & work.issued & (frontiers > limits)
        given.awake[too_late] = 0

        learners = sorted(set(owners.tolist()))
        held = [place for owner in learners for place in self.held.get(owner, ())]
        places = np.array(sorted({*work.places.tolist(), *held}))
        own, order = np.searchsorted(places, work.places), np.arange(len(places))
        rows, issue = journal.rows.take(places), own[work.issued]
        rows.outcomes[own] = given.outcomes
        rows.forecasts[issue], rows.awake[issue] = given.forecasts[work.issued], given.awake[work.issued]
        all_owners, times = journal.owners[places], journal.stamps.times[places]
        all_limits = np.zeros(len(places))
        all_owners[own], times[own], all_limits[own] = owners, stamps.times, limits

        def place(row: int) -> str:
            source = work.sources[own == row]
            return call.naming.row(int(source[0])) if len(source) else "a row of an earlier run"

        local, naming = np.searchsorted(learners, all_owners), call.naming._replace(row=place)
        events, left = schedule(Timing(local, times, all_limits, order), np.sort(issue))
        states = self.panel.states.take(np.array(learners))
        self.panel.play(events, local, rows, naming, states, call.spread)
        # An outcome that will be refused must be refused now, while its row can be corrected.
        self.panel.play(left, local, rows, naming, states.copy())

        self.panel.states.tables[learners], self.panel.states.scalars[learners] = states
        for column, values in zip(journal.rows, rows, strict=True):
            column[places] = values
        journal.owners[places] = all_owners
        for calendar in proposed:
            calendar.keep()
        counts = ~np.isnan(rows.outcomes + rows.predictions)
        self._note_lessons(learners, ~events[events < 0], ~left, counts, places, all_owners, times)
        return work.sources[too_late]

    def _note_lessons(
        self,
        learners: list[int],
        learned: Integers,
        left: Integers,
        counts: np.ndarray,
        places: Integers,
        owners: Integers,
        times: Floats,
    ) -> None:
        learned, left = learned[counts[learned]], left[counts[left]]
        # Lessons are in order of time, so the last of each learner's stays in the dictionary.
        for owner, time in dict(zip(owners[learned].tolist(), times[learned].tolist(), strict=True)).items():
            self.frontiers[owner] = max(time, self.frontiers.get(owner, -np.inf))
        self.held.update({owner: [] for owner in learners})
        for owner, place in zip(owners[left].tolist(), places[left].tolist(), strict=True):
            self.held[owner].append(place)

    def _propose(self, stamps: Stamps) -> tuple[list[Calendar], list[Calendar]]:
        """Each row's calendar, and the distinct calendars, which now consider the rows' times."""
        calendars = [
            self._calendars[key] for key in zip(stamps.series.tolist(), stamps.cutoffs.tolist(), strict=True)
        ]
        new_times = defaultdict(list)
        for calendar, time in zip(calendars, stamps.times.tolist(), strict=True):
            new_times[calendar].append(time)
        for calendar, times in new_times.items():
            calendar.propose(times, back=1 + self.delay)
        return calendars, list(new_times)

    def _timing(
        self, stamps: Stamps, cut: bool, calendars: list[Calendar], places: Integers
    ) -> tuple[Integers, Floats]:
        """Each row's learner, and the latest time whose outcome its forecast may use."""
        series, dated = stamps.series.tolist(), list(zip(calendars, stamps.times.tolist(), strict=True))
        keys = [
            (one, calendar.rank(time) if cut else 0)
            for one, (calendar, time) in zip(series, dated, strict=True)
        ]
        owner_of = {key: self.learner(*key) for key in sorted(set(keys))}
        owners = np.where(
            places < self.journal.size, self.journal.owners[places], [owner_of[key] for key in keys]
        )
        if cut:
            return owners, stamps.cutoffs
        return owners, np.array([calendar.before(time, 1 + self.delay) for calendar, time in dated])


class _Work(NamedTuple):
    """The rows of a call that need a forecast or bring an outcome."""

    sources: Integers  # Their places in the call.
    places: Integers  # Their places in the journal.
    issued: np.ndarray
    unforecast: np.ndarray
