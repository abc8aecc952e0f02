"""Keep the best few drafts of each size, and try the moves of each, shortest first."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hedgerow.rules.scan import Floats
from hedgerow.rules.search import moves as ways
from hedgerow.rules.search.moves import Draft, Move, size_of
from hedgerow.rules.search.shortlist import Shortlist
from hedgerow.rules.search.space import AND, LIST

_SAME = 1e-6  # Scores this close differ only by rounding.
_WIDTH = 4
_TIGHT_LIMIT = 12
_ROWS_FOR_NARROW = 1 << 16
_SIZES_PER_NARROWING = 6
_PRICES_BEHIND = 4
# A few seconds' work in words read, and as much again for each long pattern's worth of rows.
_WORK_AT_EASE = 1 << 33
_LONG_PATTERN = 1 << 11
_MOVES_IN_A_HURRY = 7
_FRESH, _DONE = 0, 2  # In between, a draft has been polished but not yet grown.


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

    def __init__(self, shortlist: Shortlist, positives: Sequence[int], most: int) -> None:
        self.shortlist, self._most = shortlist, most
        self._form = shortlist.space.form
        self._groups = [0] if self._form == LIST else positives
        # Under a tight limit on size every literal counts, and there are few shelves to work through.
        self._width = _WIDTH * 2 if most <= _TIGHT_LIMIT else _WIDTH
        if shortlist.labels.size >= _ROWS_FOR_NARROW:
            self._width //= 2
        self._shelves: dict[tuple[int, int], list[Entry]] = defaultdict(list)
        # A gain smaller than this is not worth searching on from.
        self.trifle = max(1.0, shortlist.space.least_prices.max() / 10)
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
        """Shelve a draft if it is among the best of its size."""
        entry = Entry(*self.shortlist.assess(draft), size_of(draft))
        shelf = self._shelf(entry.draft, entry.size)
        if self._admits(shelf, entry.size, entry.score):
            explored = [other.score for other in shelf if other.stage == _DONE]
            if len(explored) >= self._room(entry.size) and explored[0] < entry.score + self.trifle:
                entry.stage = _DONE
            insort(shelf, entry, key=lambda entry: entry.score)
            del shelf[self._room(entry.size) :]

    def reopen(self, entries: Iterable[Entry]) -> None:
        """Try these drafts' moves again, now that there are new patterns."""
        for entry in entries:
            entry.stage = _FRESH

    def settle(self, longest: int) -> None:
        """Try moves until no promising draft with up to ``longest`` literals has any left."""
        while (entry := self.next_entry()) and entry.size <= longest:
            entry.stage += 1
            if entry.stage == _DONE:
                self.try_moves(self.growths(entry))
            elif not self._hurried:
                self.try_moves([*ways.swaps(entry.draft), *ways.rearrangements(entry.draft, self._form)])

    def next_entry(self) -> Entry | None:
        """The shortest draft with moves left that is not far behind the best of its size or less."""
        space = self.shortlist.space
        price = space.prices.reshape(-1, 2).min(axis=1).mean() if len(space.prices) else 0
        margin = max(_PRICES_BEHIND * price, 1.5 * space.least_prices.max())
        best = np.inf
        for (size, _), shelf in sorted(self._shelves.items()):
            # Until it is nearly complete, a long ``and`` or ``or`` does worse than the constant rule.
            if shelf and (size or self._form == LIST):
                best = min(best, shelf[0].score)
            if waiting := [entry for entry in shelf if entry.stage < _DONE and entry.score <= best + margin]:
                return min(waiting, key=lambda entry: entry.stage)
        return None

    def growths(self, entry: Entry) -> list[Move]:
        """The moves that make a draft longer."""
        if entry.size >= self._most:
            return []
        if self._form != LIST and not entry.size:
            return [*ways.first_lines(entry.counts[0], self._form, self._groups)]
        insertions = [*ways.insertions(entry.draft, entry.counts)] if self._form == LIST else []
        if self._hurried and insertions:
            return insertions[-_MOVES_IN_A_HURRY:]
        return [*ways.additions(entry.draft), *insertions]

    def try_moves(self, moves: Sequence[Move]) -> None:
        """Offer the best that the moves lead to."""
        if not moves or not len(self.shortlist.tests):
            return
        literals, scores, sizes = self.shortlist.grow(moves)
        bars = np.full(sizes.max() + 1, -np.inf)
        for size in range(sizes.min(), min(sizes.max(), self._most) + 1):
            bars[size] = max(self._bar(self._shelves[size, group], size) for group in self._groups)
        found = np.nonzero(scores < bars[sizes])
        hopeful = zip(scores[found].round(7).tolist(), *(part.tolist() for part in found), strict=True)
        for score, move, criterion, step in sorted(hopeful):
            size = int(sizes[move, 0, step])
            if self._admits(self._shelf(moves[move].draft, size), size, score):
                added = min(step + 1, moves[move].blanks)
                self.offer(moves[move].filled(literals[move, criterion, :added].tolist()))

    def _room(self, size: int) -> int:
        return 1 if self._hurried else max(1, self._width - size // _SIZES_PER_NARROWING)

    @property
    def _hurried(self) -> bool:
        """Whether so much work has been done that the rest of the search should be plainly greedy."""
        return self.shortlist.work > _WORK_AT_EASE * (1 + self.shortlist.space.planes.size / _LONG_PATTERN)

    def _bar(self, shelf: list[Entry], size: int) -> float:
        return shelf[-1].score - _SAME if len(shelf) >= self._room(size) else np.inf

    def _admits(self, shelf: list[Entry], size: int, score: float) -> bool:
        """A draft that ties with one on the shelf counts as a repeat."""
        return score < self._bar(shelf, size) and all(abs(score - other.score) > _SAME for other in shelf)

    def _shelf(self, draft: Draft, size: int) -> list[Entry]:
        if self._form == LIST or not size:
            return self._shelves[size, self._groups[0]]
        return self._shelves[size, ~draft[0 if self._form == AND else 1][-1]]
