"""Move a draft's thresholds off the grid, to the values that the rows favour."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hedgerow.rules.bits import pack, unpack
from hedgerow.rules.dataset import Rows, Words
from hedgerow.rules.patterns import as_floats, pack_tests
from hedgerow.rules.scan import Floats
from hedgerow.rules.search.moves import Draft, Move, without
from hedgerow.rules.search.shortlist import Shortlist
from hedgerow.rules.search.space import LINES_SHARE
from hedgerow.rules.thresholds import MANY_ROWS

_MARKS = 1 << 10
_TEMPERATURE = 2
_MOST_BEHIND = 3  # Nats. A long run of poor values must not outvote the one that fits exactly.


class _Window(NamedTuple):
    """A column's values and, for the rows ``near`` a threshold, the distinct ones and each row's rank."""

    values: Floats
    distinct: Floats
    ranks: NDArray[np.int32]
    near: Words


class Sharpener:
    """Puts each threshold at the median of its posterior, the rest of the draft being fixed.

    Where many values do about equally well this is the middle of them, which leaves a margin on both sides.
    """

    def __init__(self, shortlist: Shortlist) -> None:
        self._shortlist = shortlist
        self._windows: dict[int, _Window] = {}
        self._settled: set[Draft] = set()

    def sharpened(self, draft: Draft) -> Draft:
        """The draft with each threshold moved in turn. New tests join the shortlist."""
        if draft in self._settled:
            return draft
        for place in range(len(draft) - 1):
            for index in range(len(draft[place]) - 1):
                rest = Move(without(draft, place, index), place)
                draft = rest.filled([self._moved(draft, rest, draft[place][index])])
        draft = self._shortlist.assess(draft).draft
        self._settled.add(draft)
        return draft

    def _moved(self, draft: Draft, rest: Move, literal: int) -> int:
        shortlist = self._shortlist
        test = shortlist.tests[[literal >> 1]]
        side, limit = ("high", "low") if np.isnan(test["low"][0]) else ("low", "high")
        if test["choices"][0] == 1 or np.isfinite(test[limit][0]):  # It is no threshold, or the only one.
            return literal
        window = self._windows.get(literal >> 1) or _window(
            as_floats(shortlist.candidates.data.column(int(test["column"][0]))), test[side][0]
        )
        self._windows[literal >> 1] = window
        values, distinct, ranks, near = window
        if not np.isfinite(distinct[:-1]).any():
            return literal
        rows, gains = self._gains(draft, rest, near)
        at_most = np.bincount(ranks[rows], gains, len(distinct))[:-1].cumsum(dtype=float)
        merit = at_most if (side == "high") != literal & 1 else -at_most
        merit[~np.isfinite(distinct[:-1])] = -np.inf
        behind = merit.max() - merit
        belief = (np.exp(-behind / _TEMPERATURE) * (behind < _MOST_BEHIND)).cumsum()
        cut = distinct[np.searchsorted(belief, belief[-1] * (0.5 + 1e-6))]
        if cut == test[side][0]:
            return literal
        test[side] = cut
        self._windows[len(shortlist.tests)] = window
        shortlist.add(test, pack_tests(values[None], np.zeros(1, np.intp), test))
        return 2 * (len(shortlist.tests) - 1) + (literal & 1)

    def _gains(self, draft: Draft, rest: Move, near: Words) -> tuple[Rows, Floats]:
        """The rows that the threshold decides, and the nats that each saves if the line keeps it."""
        shortlist, labels = self._shortlist, self._shortlist.labels
        counts = shortlist.assess(draft).counts
        n_classes = counts.shape[1]
        predicted = np.array([~line[-1] for line in draft])[:, None] == np.arange(n_classes)
        odds = (counts[predicted].sum() + 1) * (n_classes - 1) / (counts[~predicted].sum() + 1)
        shares = (counts + 1 / n_classes) / (counts.sum(axis=1, keepdims=True) + 1)
        nats = LINES_SHARE * np.log(shares) + (1 - LINES_SHARE) * predicted * np.log(max(odds, 1))
        left = near & shortlist.holds(rest.draft[rest.line][:-1])
        found, gains = [], []
        for place, line in enumerate(draft):
            if place != rest.line:
                caught = left & shortlist.holds(line[:-1])
                left &= ~caught
                if place > rest.line:
                    found.append(np.flatnonzero(unpack(caught)))
                    gains.append((nats[rest.line] - nats[place])[labels.classes[found[-1]]])
        rows = np.concatenate(found)
        return rows, np.concatenate(gains) * (1 if labels.weights is None else labels.weights[rows])


def _window(values: Floats, cut: float) -> _Window:
    """All the rows of a short column, and of a long one those within a step or so of the cut."""
    low, high = -np.inf, np.inf
    if len(values) >= MANY_ROWS:
        marks = np.sort(values[:: len(values) // _MARKS])
        marks = np.concatenate([[-np.inf], marks[~np.isnan(marks)], [np.inf]])
        low = marks[max(0, int(np.searchsorted(marks, cut, "left")) - _MARKS // 12)]
        high = marks[min(len(marks) - 1, int(np.searchsorted(marks, cut, "right")) + _MARKS // 12)]
    near = (values >= low) & (values <= high)
    rows, ranks = np.flatnonzero(near), np.empty(len(values), np.int32)
    distinct, ranks[rows] = np.unique(values[rows], return_inverse=True)
    return _Window(values, distinct, ranks, pack(near))
