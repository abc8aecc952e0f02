"""Knowing a row again when it comes back.

Its key settles that, except among rows that tie and have no ids. Those are paired by their experts'
values, and then by order. Doubt remains only where a call may go on with a time that an earlier call began.
"""

from collections import defaultdict

import numpy as np

from hedgerow.experts.arithmetic import Integers
from hedgerow.experts.jobs import Rows
from hedgerow.experts.journal import Journal, Key, Stamps

_LATEST_ROWS = 500  # Enough to show whether rows tie.
_ROUNDED = 0.01  # Values this close are the same ones, written with fewer digits.


class Matching:
    """The rows of one call against a journal. Among ``votes``, equal outcomes prove nothing."""

    def __init__(self, journal: Journal, stamps: Stamps, given: Rows, votes: bool) -> None:
        self._journal, self._stamps, self._given, self._votes = journal, stamps, given, votes
        self._known = journal.by_key(since=stamps.times.min())
        self._places = [-1] * len(stamps.times)

    def of_table(self) -> Integers:
        """Each row's place in the journal, or -1 if it is new."""
        groups: dict[Key, list[int]] = defaultdict(list)
        for row, key in enumerate(self._stamps.keys() if self._known else ()):
            groups[key].append(row)
        seams = self._seams(groups)
        for key, rows in groups.items():
            old = self._known.get(key, [])
            if not old or (len(rows) == 1 == len(old) and key[:3] not in seams):
                self._pair(rows, old)
                continue
            rest, old_rest = self._pair_equal(rows, old)
            mostly_equal = 2 * (len(rows) - len(rest)) >= min(len(rows), len(old))
            if key[:3] not in seams or mostly_equal or self._restates(rows, old):
                self._pair(rest, old_rest)
            else:  # The few that are equal are so by chance.
                self._pair(rows, [-1] * len(rows))
        return np.array(self._places)

    def of_round(self) -> Integers:
        """The same for a single round. Other values make a new, tied one, unless they bring an outcome."""
        rest, old = self._pair_equal([0], self._known.get(self._stamps.keys()[0], []))
        if rest and not np.isnan(self._given.outcomes[0]):
            alike = [place for place in old if self._resembles(0, place)]
            self._pair(rest, alike or [place for place in reversed(old) if self._awaits(place)])
        return np.array(self._places)

    def _pair(self, rows: list[int], places: list[int]) -> None:
        for row, place in zip(rows, places, strict=False):
            self._places[row] = place

    def _pair_equal(self, rows: list[int], old: list[int]) -> tuple[list[int], list[int]]:
        """Pair rows of equal values, first those of equal outcomes too. Return what is left on each side."""
        journal = self._journal
        for marks in (slice(2), slice(1)):
            waiting = defaultdict(list)
            for place in reversed(old):
                waiting[(journal.stamps.fingerprints[place], journal.rows.outcomes[place])[marks]].append(
                    place
                )
            for row in rows:
                if equal := waiting.get((self._stamps.fingerprints[row], self._given.outcomes[row])[marks]):
                    self._places[row] = equal.pop()
            rows = [row for row in rows if self._places[row] < 0]
            old = sorted(place for left in waiting.values() for place in left)
        return rows, old

    def _seams(self, groups: dict[Key, list[int]]) -> set[tuple[int, float, float]]:
        """Where rows tie, each series' first step, if that is also the journal's last."""
        size = self._journal.size
        latest = self._journal.stamps.take(slice(max(size - _LATEST_ROWS, 0), size)).keys()
        if len(set(latest)) == len(latest) and all(len(rows) == 1 for rows in groups.values()):
            return set()
        first = {key[0]: key[:3] for key in sorted(groups, reverse=True)}
        last = {key[0]: key[:3] for key in sorted(self._known)}
        return set(first.values()) & set(last.values())

    def _restates(self, rows: list[int], old: list[int]) -> bool:
        """Whether rows at a seam are the old ones, though their values differ."""
        if len(rows) == len(old) and all(map(self._awaits, old)):
            return True
        return len(rows) >= len(old) and all(map(self._resembles, rows, old))

    def _awaits(self, place: int) -> bool:
        return bool(np.isnan(self._journal.rows.outcomes[place]))

    def _resembles(self, row: int, place: int) -> bool:
        """Whether a row has an old one's very outcome, or its values but for rounding and new experts."""
        old, outcome = self._journal.rows, self._given.outcomes[row]
        if outcome == old.outcomes[place] and not self._votes and outcome not in (0, 1):
            return True
        if abs(outcome - old.outcomes[place]) > _ROUNDED * abs(outcome) * (not self._votes):
            return False
        shared = (self._given.awake[row] > 0) & (old.awake[place] > 0)
        ours, theirs = self._given.forecasts[row, shared], old.forecasts[place, shared]
        return bool(shared.any()) and np.allclose(ours, theirs, _ROUNDED * (not self._votes), 0)


def awaiting_the_same(journal: Journal, stamps: Stamps, given: Rows, places: Integers) -> dict[int, float]:
    """Rows of other cutoffs that await an outcome which this call brings, by their places."""
    brought: dict[tuple[int, float, int], set[float]] = defaultdict(set)
    for (series, _, time, identity), outcome in zip(stamps.keys(), given.outcomes.tolist(), strict=True):
        if outcome == outcome:
            brought[series, time, identity].add(outcome)
    known = journal.by_key(since=stamps.times.min())
    awaiting = np.isnan(journal.rows.outcomes[: journal.size]) & ~np.isnan(
        journal.rows.predictions[: journal.size]
    )
    others = np.setdiff1d(np.flatnonzero(awaiting), places)
    return {
        place: outcomes.copy().pop()
        for place, key in zip(others.tolist(), journal.stamps.take(others).keys(), strict=True)
        if len(outcomes := brought.get((key[0], *key[2:]), set())) == 1 and len(known[key]) == 1
    }
