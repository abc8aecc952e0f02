"""Every condition that a learner may choose from: scanned as bits, and worded only once chosen."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hedgerow.rules.bits import pack_columns
from hedgerow.rules.dataset import Column, Dataset, Dense, Kind, Packed, Rows, Words
from hedgerow.rules.masks import RowMasks
from hedgerow.rules.patterns import Tests, as_floats, make_tests, table_patterns
from hedgerow.rules.rule import Condition, Test
from hedgerow.rules.scan import Questions, Scanner, scan

_OPPOSITE = {
    one: other
    for pair in [
        (Test.ABOVE, Test.AT_MOST),
        (Test.IN, Test.NOT_IN),
        (Test.PRESENT, Test.MISSING),
        (Test.TRUE, Test.FALSE),
    ]
    for one, other in (pair, pair[::-1])
}


class Candidates:
    """The patterns of a dataset. Where every cell is 0 or 1, pattern j is just column j.

    See ``table_patterns`` for ``fenced`` and ``exhaustive``.
    """

    def __init__(
        self,
        data: Dataset,
        labels: RowMasks,
        left_out: Sequence[int] = (),
        fenced: Sequence[int] = (),
        exhaustive: bool = False,
        scanner: Scanner | None = None,
    ) -> None:
        self.data, self._scanner = data, scanner
        self._tests: Tests | None = None
        self._words = pack_columns(data.matrix) if isinstance(data, Dense) and not left_out else None
        if self._words is None and not isinstance(data, Packed):
            columns = np.delete(np.arange(data.n_columns), list(left_out))
            self._tests, self._words = table_patterns(data, columns, labels, fenced, exhaustive)

    def __len__(self) -> int:
        return self.data.n_columns if self._tests is None else len(self._tests)

    def best_literals(self, questions: Questions) -> Rows:
        """Scan every pattern, and return the literals of each ranking in turn."""
        one_sided = None if self._tests is None else np.ascontiguousarray(self._tests["one_sided"])
        top = (self._scanner or partial(scan, self._all_words(), one_sided=one_sided))(questions)
        return top.literals[top.scores > 0]

    def tests(self, patterns: Rows) -> Tests:
        """What the given patterns test."""
        return make_tests(patterns, 0, np.inf) if self._tests is None else self._tests[patterns]

    def words(self, patterns: Rows) -> Words:
        """The given patterns."""
        if self._scanner and isinstance(self.data, Packed):  # The workers hold the rest.
            return np.concatenate([self.data.source.rows(j, j + 1) for j in patterns.tolist()])
        return self._all_words()[patterns]

    def condition(self, test: np.void, negated: bool) -> Condition:
        """A test or its complement, in the table's own terms."""
        index = int(test["column"])
        if self._tests is None:
            return Condition(index, self.data.name(index), Test.FALSE if negated else Test.TRUE)
        kind, values = _worded(self.data.column(index), test["low"], test["high"], negated)
        return Condition(index, self.data.name(index), kind, values)

    def _all_words(self) -> Words:
        if self._words is None:
            assert isinstance(self.data, Packed)
            return self.data.words
        return self._words


def _worded(column: Column, low: float, high: float, negated: bool) -> tuple[Test, tuple]:
    cells = column.cells
    values: tuple = ()
    if np.isnan(low) and high == np.inf:
        kind = Test.PRESENT
    elif column.kind == Kind.CATEGORY:
        others = cells[cells != high]
        if negated and len(others) and not column.missing.any() and (others == others[0]).all():
            return Test.IN, (column.categories[others[0]],)
        kind, values = Test.IN, (column.categories[int(high)],)
    elif (
        column.kind != Kind.DATE and 0 in (low, high) and ((cells == 0) | (cells == 1) | column.missing).all()
    ):
        kind = Test.FALSE if np.isnan(low) else Test.TRUE
    else:
        kind, cut = (Test.AT_MOST, high) if np.isnan(low) else (Test.ABOVE, low)
        rows = np.flatnonzero(as_floats(column) == cut)  # Moments a few nanoseconds apart round to one float.
        values = (column.value(rows[cells[rows].argmax()]),)
    return _OPPOSITE[kind] if negated else kind, values
