"""The patterns at hand, and the calls into the kernels that work on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hedgerow.compiled import frozen
from hedgerow.rules.candidates import Candidates
from hedgerow.rules.dataset import Rows, Words
from hedgerow.rules.masks import RowMasks
from hedgerow.rules.patterns import TEST, Tests
from hedgerow.rules.rule import Condition, Form, Line, Rule
from hedgerow.rules.scan import Floats
from hedgerow.rules.search.growth import CRITERIA, aim, grow
from hedgerow.rules.search.moves import LONGEST_NEW_LINE, Draft, Move, encode, size_of, tokens_of
from hedgerow.rules.search.space import OR, Space, Tokens, assess

_FORMS: tuple[Form, ...] = ("list", "and", "or")
_WORDS_PER_CALL = 1 << 29
_CLASS_WORDS = 64  # Scoring one class of a line takes about as long as scanning so many words.


class Assessed(NamedTuple):
    """A draft with the best label on each line, its score, and its lines' weights of each class."""

    draft: Draft
    score: float
    counts: Floats


class Shortlist:
    """A growing set of patterns. A draft's literals are numbered within it."""

    def __init__(self, candidates: Candidates, labels: RowMasks, form: str | None) -> None:
        self.candidates, self.labels = candidates, labels
        self.tests: Tests = np.zeros(0, TEST)
        self.work = 0  # Roughly, the words that the kernels have read.
        self._fetched = np.zeros(0, np.intp)
        width = labels.members.shape[1]
        occupied = labels.members != 0
        self.space = Space(
            words=frozen(np.zeros((0, width), np.uint64)),
            prices=np.zeros(0),
            members=labels.members,
            spans=np.column_stack([occupied.argmax(axis=1), width - occupied[:, ::-1].argmax(axis=1)]),
            planes=labels.planes,
            weights=labels.plane_weights,
            everyone=np.bitwise_or.reduce(labels.members),
            # With many rows a trifling gain is significant, so a literal must also matter to its class.
            least_prices=np.minimum(labels.rows / 1000, labels.totals / 100),
            form=_FORMS.index(form),
        )
        self._conditions: dict[int, Condition] = {}
        self._scratch = np.empty((4, width), np.uint64)
        self._masks = np.empty((2, len(labels.planes), 2, width), np.uint64)

    def fetch(self, patterns: Rows) -> bool:
        """Take in some of the candidates, and say whether any was new."""
        new = np.setdiff1d(patterns, self._fetched)
        if len(new):
            self._fetched = np.append(self._fetched, new)
            self.add(self.candidates.tests(new), self.candidates.words(new))
        return bool(len(new))

    def add(self, tests: Tests, words: Words) -> None:
        """Take in some tests with their patterns."""
        self.tests = np.concatenate([self.tests, tests])
        prices = np.log(4 * self.candidates.data.n_columns * self.tests["choices"])
        sides = [prices, np.where(self.tests["one_sided"], np.inf, prices)]
        self.space = self.space._replace(
            words=frozen(np.concatenate([self.space.words, words])),
            prices=np.column_stack(sides[::-1] if self.space.form == OR else sides).ravel(),
        )

    def rule(self, draft: Draft) -> Rule:
        """A draft in the table's own terms."""
        form, default = _FORMS[self.space.form], ~draft[-1][0]
        if form == "or" and len(draft) > 1:
            *literals, rest = draft[0]
            return Rule(form, tuple(Line((self._condition(it ^ 1),), default) for it in literals), ~rest)
        lines = (Line(tuple(map(self._condition, line[:-1])), ~line[-1]) for line in draft[:-1])
        return Rule(form, tuple(lines), default)

    def assess(self, draft: Draft) -> Assessed:
        """Score a draft, and put it in its standard form."""
        labels, counts = np.empty(len(draft), np.int64), np.empty((len(draft), len(self.space.members)))
        score = assess(self.space, tokens_of(draft), labels, counts, self._scratch)
        lines = ((*sorted(line[:-1]), ~label) for line, label in zip(draft, labels.tolist(), strict=True))
        return Assessed(tuple(lines), score, counts)

    def grow(self, moves: Sequence[Move]) -> tuple[Tokens, Floats, Tokens]:
        """The literals that fill the moves' blanks, the scores and the sizes: moves by criteria by steps."""
        space, shape = self.space, (len(moves), CRITERIA, LONGEST_NEW_LINE)
        literals, scores = np.zeros(shape, np.int64), np.full(shape, np.inf)
        lines = max(len(move.draft) for move in moves)
        labels, counts = np.empty(lines, np.int64), np.empty((lines, len(space.members)))
        room = labels, counts, self._masks, np.empty((2, 2, len(space.words))), self._scratch
        scoring = lines * (_CLASS_WORDS * len(space.members) + 4 * space.planes.size)
        work = LONGEST_NEW_LINE * (space.words.size * len(space.planes) + scoring)
        step = 1 + _WORDS_PER_CALL // work
        for start in range(0, len(moves), step):  # Ctrl-C waits for a call to end.
            batch = slice(start, start + step)
            tokens, table = encode(moves[batch])
            grow(space, tokens, table, literals[batch], scores[batch], *room)
        self.work += int(np.count_nonzero(scores < np.inf)) * work // LONGEST_NEW_LINE
        sizes, blanks = np.array([(size_of(move.draft), move.blanks) for move in moves]).T[:, :, None, None]
        return literals, scores, sizes + np.minimum(blanks, np.arange(1, LONGEST_NEW_LINE + 1))

    def aim(self, move: Move) -> Words:
        """The good and bad rows of a move: planes by 2 by words."""
        masks = np.empty_like(self._masks[0])
        aim(self.space, encode([move])[0], move.afresh, masks, self._scratch)
        return masks

    def holds(self, literals: Sequence[int]) -> Words:
        """The rows on which all the literals hold."""
        rows = self.space.everyone.copy()
        for literal in literals:
            pattern = self.space.words[literal >> 1]
            rows &= ~pattern if literal & 1 else pattern
        return rows

    def _condition(self, literal: int) -> Condition:
        if literal not in self._conditions:
            self._conditions[literal] = self.candidates.condition(self.tests[literal >> 1], bool(literal & 1))
        return self._conditions[literal]
