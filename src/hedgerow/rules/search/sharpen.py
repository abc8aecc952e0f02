"""Move a draft's thresholds off the grid, to the values that the rows favour."""

import numpy as np
from numpy.typing import NDArray

from hedgerow.rules.bits import unpack
from hedgerow.rules.dataset import Kind, Words
from hedgerow.rules.patterns import as_floats, pack_tests
from hedgerow.rules.scan import Floats
from hedgerow.rules.search.moves import Draft, Move
from hedgerow.rules.search.shortlist import Shortlist, T


class Sharpener:
    """Puts each threshold at the median of its posterior, the rest of the draft being fixed.

    Where many values do about equally well this is the middle of them, which leaves a margin on both sides.
    """

    def __init__(self, shortlist: Shortlist) -> None:
        self._shortlist = shortlist
        self._columns: dict[int, tuple[Floats, Floats, NDArray[np.intp]]] = {}

    def sharpened(self, draft: Draft) -> Draft:
        """The draft with each threshold moved in turn. New tests join the shortlist."""
        for place in range(len(draft) - 1):
            for index in range(len(draft[place]) - 1):
                line = draft[place]
                rest = Move((*draft[:place], line[:index] + line[index + 1 :], *draft[place + 1 :]), place)
                moved = (*line[:index], self._moved(draft, rest, line[index]), *line[index + 1 :])
                draft = (*draft[:place], moved, *draft[place + 1 :])
        return self._shortlist.assess(draft).draft

    def _moved(self, draft: Draft, rest: Move, literal: int) -> int:
        shortlist = self._shortlist
        test = shortlist.tests[[literal >> 1]]
        column = int(test["column"][0])
        if test["choices"][0] == 1 or shortlist.candidates.column(column).kind == Kind.CATEGORY:
            return literal
        values, distinct, ranks = self._column(column)
        side = "high" if np.isnan(test["low"][0]) else "low"
        rows, gains = self._gains(draft, rest)
        at_most = np.bincount(ranks[rows], gains, len(distinct))[: len(distinct) - 1].cumsum(dtype=float)
        merit = at_most if (side == "high") != literal & 1 else -at_most
        merit[~np.isfinite(distinct[:-1])] = -np.inf
        belief = np.exp(np.maximum(T["temp"] * (merit - merit.max()), -50)).cumsum()
        cut = distinct[np.searchsorted(belief, belief[-1] * (0.5 + 1e-6))]
        if cut == test[side][0]:
            return literal
        test[side] = cut
        shortlist.add(test, pack_tests(values[None], np.zeros(1, np.intp), test))
        return 2 * (len(shortlist.tests) - 1) + (literal & 1)

    def _gains(self, draft: Draft, rest: Move) -> tuple[NDArray[np.intp], Floats]:
        """The rows that the threshold decides, and the nats that each saves if the line keeps it."""
        shortlist, labels = self._shortlist, self._shortlist.labels
        counts = shortlist.assess(draft).counts
        n_classes = counts.shape[1]
        predicted = np.array([~line[-1] for line in draft])[:, None] == np.arange(n_classes)
        odds = (counts[predicted].sum() + 1) * (n_classes - 1) / (counts[~predicted].sum() + 1)
        shares = (counts + 1 / n_classes) / (counts.sum(axis=1, keepdims=True) + 1)
        nats = T["mix"] * np.log(shares) + (1 - T["mix"]) * predicted * np.log(max(odds, 1))
        left = shortlist.holds(rest.draft[rest.line][:-1])
        found, gains = [], []
        for place, line in enumerate(draft):
            if place != rest.line:
                caught = left & shortlist.holds(line[:-1])
                left &= ~caught
                if place > rest.line:
                    found.append(_rows_of(caught))
                    gains.append((nats[rest.line] - nats[place])[labels.classes[found[-1]]])
        rows = np.concatenate(found)
        return rows, np.concatenate(gains) * (1 if labels.weights is None else labels.weights[rows])

    def _column(self, column: int) -> tuple[Floats, Floats, NDArray[np.intp]]:
        """A column's values, its distinct ones, and each row's rank among those. The missing rank last."""
        if column not in self._columns:
            values = as_floats(self._shortlist.candidates.column(column))
            distinct, ranks = np.unique(values, return_inverse=True)
            self._columns[column] = values, distinct[~np.isnan(distinct)], ranks
        return self._columns[column]


def _rows_of(mask: Words) -> NDArray[np.intp]:
    return np.flatnonzero(unpack(mask))
