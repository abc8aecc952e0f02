"""Every timed row that a combiner has seen, and how to recognise one when it comes again."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from hedgerow.experts.arithmetic import Floats, Integers
from hedgerow.experts.jobs import Rows
from hedgerow.experts.state import padded

Key = tuple[int, float, float]

RECENT_CELLS = 500_000


class Stamps(NamedTuple):
    """What identifies a row, with a value a row."""

    series: Integers
    times: Floats
    cutoffs: Floats  # 0 where there are none.
    fingerprints: Integers  # Of the experts' values, as last stated.

    def keys(self) -> list[Key]:
        return list(zip(self.series.tolist(), self.times.tolist(), self.cutoffs.tolist(), strict=True))

    def take(self, rows: Integers | slice) -> "Stamps":
        return Stamps._make(part[rows] for part in self)


def fingerprints(forecasts: Floats, awake: Floats) -> Integers:
    """A hash of each row, which ignores the absent and so outlasts the arrival of new experts."""
    words = (forecasts + 0.0).view(np.uint64) + awake.view(np.uint64) * np.arange(
        1, 2 * awake.shape[1], 2, dtype=np.uint64
    )
    words += np.arange(awake.shape[1], dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for _ in range(2):
        words ^= words >> np.uint64(31)
        words *= np.uint64(0xBF58476D1CE4E5B9)
    return np.add.reduce(words, axis=1, where=awake > 0).view(np.int64)


class Journal:
    """The first ``size`` rows of each array are in use."""

    def __init__(self, stamps: Stamps, owners: Integers, rows: Rows, size: int = 0, aged: int = 0) -> None:
        self.stamps, self.owners, self.rows, self.size = stamps, owners, rows, size
        self._aged = aged  # Rows before this have lost their cells already.
        # A morning's run asks only about the last days, so rows are indexed as they are asked for.
        self._by_key: dict[Key, list[int]] = {}
        self._indexed_rows, self._indexed_since = 0, np.inf

    def reserve(self, size: int) -> None:
        if size > len(self.owners):
            size = max(size, 2 * len(self.owners))
            self.stamps = Stamps._make(padded(part, size) for part in self.stamps)
            self.rows = Rows(*(padded(part, size) for part in self.rows))
            self.owners = padded(self.owners, size)

    @property
    def first_recent(self) -> int:
        """When saved, learned rows before this one keep their forecast and outcome but lose their cells."""
        return max(self.size - RECENT_CELLS // max(self.rows.forecasts.shape[1], 1), self._aged)

    def restore(self, places: Integers, given: Rows) -> None:
        """Give old rows their experts' values again, from a table that repeats them."""
        old = np.flatnonzero(places < self._aged)
        old = old[~self.rows.awake[places[old]].any(axis=1) & ~np.isnan(self.rows.predictions[places[old]])]
        self.rows.forecasts[places[old]] = given.forecasts[old]
        self.rows.awake[places[old]] = given.awake[old]
        self.rows.weights[places[old]] = np.nan  # Those are gone.

    def _index(self, since: float) -> None:
        if since < self._indexed_since:
            self._by_key, self._indexed_rows, self._indexed_since = {}, 0, since
        wanted = self.stamps.times[self._indexed_rows : self.size] >= self._indexed_since
        places = self._indexed_rows + wanted.nonzero()[0]
        for place, key in zip(places.tolist(), self.stamps.take(places).keys(), strict=True):
            self._by_key.setdefault(key, []).append(place)
        self._indexed_rows = self.size

    def widen(self, experts: int) -> None:
        forecasts, awake, outcomes, weights, memos = self.rows
        more = (0, 0), (0, experts - forecasts.shape[1])
        forecasts = np.pad(forecasts, more, constant_values=np.nan)
        self.rows = Rows(forecasts, np.pad(awake, more), outcomes, np.pad(weights, more), memos)

    def find(self, stamps: Stamps, outcomes: Floats, table: bool) -> Integers:
        """Each row's place in the journal, or -1 if it is new.

        A ``table`` may state rows again with other values. Calls that bring one row each cannot be
        told from rows that tie, so other values make a new row there, unless they bring an outcome.
        """
        self._index(stamps.times.min())
        places = [-1] * len(outcomes)
        groups: dict[Key, list[int]] = defaultdict(list)
        for row, key in enumerate(stamps.keys() if self._by_key else ()):
            if key in self._by_key:
                groups[key].append(row)
        tied = {}
        for key, rows in groups.items():
            if table and len(rows) == 1 == len(self._by_key[key]):
                places[rows[0]] = self._by_key[key][0]
            else:
                tied[key] = self._match_equal(key, rows, stamps.fingerprints, places)
        restated = self._restated_series(stamps, np.array(places)) if table and tied else set()
        for key, (rows, unmatched) in tied.items():
            if key[0] not in restated:  # The rows may go on with a time that was cut in two.
                unmatched = [place for place in unmatched if np.isnan(self.rows.outcomes[place])]
            if not table:
                unmatched = [] if np.isnan(outcomes[0]) else unmatched[-1:]
            for row, place in zip(rows, unmatched, strict=False):
                places[row] = place
        return np.array(places, np.int64)

    def _match_equal(
        self, key: Key, rows: list[int], prints: Integers, places: list[int]
    ) -> tuple[list[int], list[int]]:
        """Pair the rows of one key that have the same values. Return what is left on each side."""
        known: dict[int, list[int]] = defaultdict(list)
        for place in reversed(self._by_key[key]):
            known[self.stamps.fingerprints[place]].append(place)
        for row in rows:
            if equal := known.get(prints[row]):
                places[row] = equal.pop()
        return [row for row in rows if places[row] < 0], sorted(
            place for left in known.values() for place in left
        )

    def _restated_series(self, stamps: Stamps, places: Integers) -> set[int]:
        found = places >= 0
        same = stamps.fingerprints[found] == self.stamps.fingerprints[places[found]]
        return set(stamps.series[found][same].tolist())
