"""Every timed row that a combiner has seen."""

from typing import NamedTuple

import numpy as np

from hedgerow.experts.arithmetic import Floats, Integers
from hedgerow.experts.jobs import Rows
from hedgerow.experts.state import padded

Key = tuple[int, float, float, int]

RECENT_CELLS = 500_000


class Stamps(NamedTuple):
    """What identifies a row, with a value a row."""

    series: Integers
    cutoffs: Floats  # 0 where there are none.
    times: Floats
    ids: Integers  # Hashes, or 0 where there are none.
    fingerprints: Integers  # Of the experts' values, as last stated.

    def keys(self) -> list[Key]:
        return list(zip(*(part.tolist() for part in self[:-1]), strict=True))

    def take(self, rows: Integers | slice) -> "Stamps":
        return Stamps._make(part[rows] for part in self)


def fingerprints(forecasts: Floats, awake: Floats) -> Integers:
    """A hash of each row, which ignores the absent and so outlasts the arrival of new experts."""
    experts = np.arange(awake.shape[1], dtype=np.uint64)
    words = (forecasts + 0.0).view(np.uint64) + awake.view(np.uint64) * (2 * experts + 1)
    words += experts * np.uint64(0x9E3779B97F4A7C15)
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

    def by_key(self, since: float) -> dict[Key, list[int]]:
        """The places of each key's rows, at least from this time on."""
        if since < self._indexed_since:
            self._by_key, self._indexed_rows, self._indexed_since = {}, 0, since
        wanted = self.stamps.times[self._indexed_rows : self.size] >= self._indexed_since
        places = self._indexed_rows + wanted.nonzero()[0]
        for place, key in zip(places.tolist(), self.stamps.take(places).keys(), strict=True):
            self._by_key.setdefault(key, []).append(place)
        self._indexed_rows = self.size
        return self._by_key

    def widen(self, experts: int) -> None:
        forecasts, awake, outcomes, weights, memos = self.rows
        more = (0, 0), (0, experts - forecasts.shape[1])
        forecasts = np.pad(forecasts, more, constant_values=np.nan)
        self.rows = Rows(forecasts, np.pad(awake, more), outcomes, np.pad(weights, more), memos)
