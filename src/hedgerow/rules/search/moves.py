"""The ways to change a rule. Each leaves a rule with blanks in at most one line, for the kernels to fill."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from hedgerow.rules.scan import Floats
from hedgerow.rules.search.space import AND, BLANK, LIST, Tokens

Draft = tuple[tuple[int, ...], ...]
"""A rule in the making: for each line, its literals and then ``~label``. The last line is the default."""

LONGEST_NEW_LINE = 12
_MOST_PLACES = 16
_MOST_NEW_PLACES = 8
_CLASSES_AT_AN_END = 6
_CLASSES_IN_BETWEEN = 2


class Move(NamedTuple):
    """A draft whose given line is to get up to ``blanks`` more literals. See ``aim`` for ``afresh``."""

    draft: Draft
    line: int = 0
    blanks: int = 0
    afresh: bool = False

    def filled(self, literals: Sequence[int]) -> Draft:
        """The draft with these literals at the start of the line."""
        return _replaced(self.draft, self.line, (*literals, *self.draft[self.line]))


def size_of(draft: Draft) -> int:
    """How many literals a draft has."""
    return sum(map(len, draft)) - len(draft)


def without(draft: Draft, place: int, literal: int) -> Draft:
    """The draft without one literal of one line, both given by position."""
    return _replaced(draft, place, draft[place][:literal] + draft[place][literal + 1 :])


def tokens_of(draft: Draft) -> Tokens:
    """A draft as the kernels read it."""
    return np.fromiter(chain.from_iterable(draft), np.int64)


def encode(moves: Sequence[Move]) -> tuple[Tokens, Tokens]:
    """The tokens of all the moves, and the table of them that ``grow`` reads."""
    tokens: list[int] = []
    table = []
    for draft, line, blanks, afresh in moves:
        start = len(tokens)
        tokens += chain.from_iterable(draft)
        place = sum(map(len, draft[:line]))
        tokens[start + place : start + place] = [BLANK] * blanks
        table.append((len(tokens), place, blanks, afresh))
    return np.array(tokens), np.array(table)


def swaps(draft: Draft) -> Iterator[Move]:
    """Replace one literal by the best that could stand in its place."""
    for place in _places(draft, len(draft) - 1):
        for literal in range(len(draft[place]) - 1):
            yield Move(without(draft, place, literal), place, 1)


def rearrangements(draft: Draft, form: int) -> Iterator[Move]:
    """Drop a literal or a line, move a line, or turn the last test round."""
    last = len(draft) - 1
    for place in _places(draft, last):
        line, others = draft[place], draft[:place] + draft[place + 1 :]
        yield Move(others)
        for literal in range(len(line) - 1 if len(line) > 2 else 0):
            yield Move(without(draft, place, literal))
        for target in sorted({0, place + 1, last - 1} - {place, last}) if form == LIST else ():
            yield Move((*others[:target], line, *others[target:]))
    if form == LIST and last and len(draft[-2]) == 2:
        literal, label = draft[-2]
        yield Move((*draft[:-2], (literal ^ 1, *draft[-1]), (label,)))


def additions(draft: Draft) -> Iterator[Move]:
    """Narrow a line by one more literal, or two."""
    for place in _places(draft, len(draft) - 1):
        yield Move(draft, place, 2)
    if len(draft) > 2:
        yield Move(draft, len(draft) - 2, 1, afresh=True)


def first_lines(totals: Floats, form: int, positives: Sequence[int]) -> Iterator[Move]:
    """Start the one line of an ``and`` or ``or`` rule."""
    for positive in positives:
        other = int(np.where(np.arange(len(totals)) == positive, -1, totals).argmax())
        draft = ((~positive,), (~other,))
        yield Move(draft if form == AND else draft[::-1], 0, LONGEST_NEW_LINE, afresh=True)


def insertions(draft: Draft, counts: Floats) -> Iterator[Move]:
    """Start a new line of a list, for the classes that the lines below it most often get wrong."""
    last = len(draft) - 1
    wrong = counts.copy()
    wrong[np.arange(last + 1), [~line[-1] for line in draft]] = 0
    wrong = wrong[::-1].cumsum(axis=0)[::-1]
    worst = np.argsort(-wrong, axis=1, kind="stable")[:, :_CLASSES_AT_AN_END].tolist()
    for place in _places(draft, last + 1, _MOST_NEW_PLACES):
        for label in worst[place][: None if place in (0, last) else _CLASSES_IN_BETWEEN]:
            if wrong[place, label]:
                yield Move((*draft[:place], (~label,), *draft[place:]), place, LONGEST_NEW_LINE)
    # For any other class than the default, a last line starts afresh anyway.
    if wrong[last].any():
        yield Move((*draft, draft[-1]), last, LONGEST_NEW_LINE, afresh=True)


def pairs(draft: Draft, literals: Sequence[int], label: int) -> Iterator[Move]:
    """Start a last line with each literal and its best partner. This finds what no single test shows."""
    for literal in literals:
        yield Move((*draft[:-1], (literal, ~label), draft[-1]), len(draft) - 1, 1, afresh=True)


def _places(draft: Draft, count: int, most: int = _MOST_PLACES) -> list[int]:
    """Which of the first ``count`` places to work on. Between the ends of a long list they take turns."""
    stride, turn = -(-len(draft) // most), size_of(draft)
    return [place for place in range(count) if place in (0, count - 1) or (place + turn) % stride == 0]


def _replaced(draft: Draft, place: int, line: tuple[int, ...]) -> Draft:
    return (*draft[:place], line, *draft[place + 1 :])
