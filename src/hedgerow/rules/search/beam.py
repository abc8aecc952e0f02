"""Keep the best few drafts of each size, and try the moves of each, shortest first."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hedgerow.rules.scan import Floats
from hedgerow.rules.search import moves as ways
from hedgerow.rules.search.moves import Draft, Move, size_of
from hedgerow.rules.search.shortlist import Shortlist, T
from hedgerow.rules.search.space import LIST

_SAME = 1e-7
_FRESH, _POLISHED, _DONE = range(3)


@dataclass
class Entry:
    """A draft on its shelf, and how far its moves have been tried."""

    draft: Draft
    score: float
    counts: Floats
    size: int
    stage: int = _FRESH


class Beam:
    """A shelf of drafts for each size. In an ``and`` or ``or`` rule, each positive class has its own."""

    def __init__(self, shortlist: Shortlist, positives: Sequence[int], most: int, width: int) -> None:
        self.shortlist, self._positives, self._most, self._width = shortlist, positives, most, width
        self._form = shortlist.space.form
        self._shelves: dict[tuple[int, int], list[Entry]] = defaultdict(list)
        self._tried: set[Move] = set()
        self.offer(((~0,),))

    def by_size(self) -> list[Entry]:
        """The best draft of each size, shortest first."""
        best: dict[int, Entry] = {}
        for (size, _), shelf in sorted(self._shelves.items()):
            if shelf and (size not in best or shelf[0].score < best[size].score - _SAME):
                best[size] = shelf[0]
        return list(best.values())

    @property
    def winner(self) -> Entry:
        """The draft with the lowest score."""
        return min(self.by_size(), key=lambda entry: entry.score)

    def offer(self, draft: Draft) -> None:
        """Shelve a draft if it is among the best of its size. One that ties counts as a repeat."""
        entry = Entry(*self.shortlist.assess(draft), size_of(draft))
        shelf = self._shelf(entry.draft, entry.size)
        if entry.score < np.inf and all(abs(entry.score - other.score) > _SAME for other in shelf):
            insort(shelf, entry, key=lambda entry: entry.score)
            del shelf[self._width :]

    def reopen(self, entries: Iterable[Entry]) -> None:
        """Try these drafts' moves again, now that there are new patterns."""
        self._tried.clear()
        for entry in entries:
            entry.stage = _FRESH

    def settle(self) -> None:
        """Try moves until no promising draft has any left."""
        while entry := self._next():
            entry.stage += 1
            if entry.stage == _POLISHED:
                self.try_moves([*ways.swaps(entry.draft), *ways.rearrangements(entry.draft, self._form)])
            else:
                self.try_moves(self.growths(entry))

    def growths(self, entry: Entry) -> list[Move]:
        """The moves that make a draft longer."""
        if entry.size >= self._most:
            return []
        insertions = ways.insertions(entry.draft, entry.counts, self._form, self._positives)
        return [*ways.additions(entry.draft, self._form), *insertions]

    def try_moves(self, moves: Iterable[Move]) -> None:
        """Offer the best that the moves lead to."""
        new = [move for move in moves if move not in self._tried]
        if not new or not len(self.shortlist.tests):
            return
        self._tried.update(new)
        literals, scores = self.shortlist.grow(new)
        found = np.nonzero(scores < np.inf)
        order = np.argsort(scores[found].round(7), kind="stable")
        sizes = [size_of(move.draft) for move in new]
        for move, criterion, step, score in zip(
            *(part[order].tolist() for part in (*found, scores[found])), strict=True
        ):
            added = min(step + 1, new[move].blanks)
            if sizes[move] + added <= self._most:
                shelf = self._shelf(new[move].draft, sizes[move] + added)
                if len(shelf) < self._width or score < shelf[-1].score - _SAME:
                    if all(abs(score - other.score) > _SAME for other in shelf):
                        self.offer(new[move].filled(literals[move, criterion, :added].tolist()))

    def _shelf(self, draft: Draft, size: int) -> list[Entry]:
        return self._shelves[size, draft[0][-1] if size and self._form != LIST else 0]

    def _next(self) -> Entry | None:
        """The shortest draft with moves left that is not far behind the best of its size or less."""
        space = self.shortlist.space
        margin = (
            T["margin"] * max(space.prices[::2].mean(), space.least_prices.max()) if len(space.prices) else 0
        )
        best = np.inf
        for _, shelf in sorted(self._shelves.items()):
            if shelf:
                best = min(best, shelf[0].score)
                waiting = [entry for entry in shelf if entry.stage < _DONE and entry.score <= best + margin]
                if waiting:
                    return min(waiting, key=lambda entry: entry.stage)
        return None
