"""Turn columns into patterns: for each test worth trying, the packed rows that pass it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.compiled import cores, in_threads, kernel
from hedgerow.messages import progress
from hedgerow.rules.bits import frozen, width_of
from hedgerow.rules.dataset import Column, Dataset, Dense, Kind, Rows, Sparse, Words
from hedgerow.rules.labels import Labels
from hedgerow.rules.scan import Floats
from hedgerow.rules.thresholds import fences, grid

# A cell passes when low < cell <= high, a low of NaN being no limit. A missing cell never passes, so
# the complement of a threshold is no test in a column with missing cells: such a pattern is one-sided.
# ``choices`` counts the tests that the column offers, which is what picking one of them costs.
TEST = np.dtype(
    [("column", np.intp), ("low", float), ("high", float), ("choices", float), ("one_sided", bool)],
    align=True,
)
Tests = NDArray[np.void]

_BLOCK_CELLS = 1 << 19
_MOST_CATEGORIES = 128
_LEAST_SPARSE_COLUMNS = 512
_MOST_SPARSE_CELLS = 1 << 24


def as_floats(column: Column) -> Floats:
    """The cells as floats in the same order, with NaN for the missing."""
    values = column.cells.astype(np.float64)
    values[column.missing] = np.nan
    return values


def make_tests(column: Any, low: Any, high: Any, choices: Any = 1, one_sided: Any = False) -> Tests:
    """Tests from their fields, which are broadcast together."""
    fields = dict(column=column, low=low, high=high, choices=choices, one_sided=one_sided)  # noqa: C408
    tests = np.zeros(np.broadcast(*fields.values()).shape, TEST)
    for name, values in fields.items():
        tests[name] = values
    return tests


def pack_tests(values: Floats, which: Rows, tests: Tests) -> Words:
    """The pattern of each test, where ``values[which[i]]`` is the column of test i."""
    words = np.empty((len(tests), width_of(values.shape[1])), np.uint64)
    _pack_ranges(frozen(values), frozen(which), frozen(tests["low"]), frozen(tests["high"]), words)
    return words


def table_patterns(
    data: Dataset, columns: Rows, labels: Labels, fenced: Sequence[int], exhaustive: bool
) -> tuple[Tests, Words]:
    """The tests of the given columns, and their patterns.

    Thresholds tightly enclose each of the ``fenced`` classes. Unless ``exhaustive``, only the most
    telling of very many categories or sparse columns are tried.
    """
    if isinstance(data, Sparse):
        data = Sparse(data.matrix.tocsc())
        if not exhaustive:
            columns = _telling_columns(data, columns, labels)
    enclosed = [labels.classes == label for label in fenced]

    def block_patterns(block: Rows) -> tuple[Tests, Words]:
        values, is_category = _block_values(data, block)
        gappy = np.isnan(values).any(axis=1)
        parts = [
            _threshold_tests(values, ~is_category, gappy, labels.weights, enclosed),
            *(_category_tests(j, values[j], labels, exhaustive) for j in np.flatnonzero(is_category)),
            make_tests(np.flatnonzero(gappy), np.nan, np.inf),
        ]
        tests = np.concatenate(parts, dtype=TEST)
        tests = tests[np.argsort(tests["column"], kind="stable")]
        words = pack_tests(values, tests["column"], tests)
        tests["column"] = block[tests["column"]]
        return tests, words

    step, batch = max(1, _BLOCK_CELLS // data.n_rows), 4 * cores()
    blocks = [columns[start : start + step] for start in range(0, len(columns), step)]
    found = [(np.zeros(0, TEST), np.zeros((0, width_of(data.n_rows)), np.uint64))]
    for done in range(0, len(blocks), batch):
        if done:
            progress("Preparing conditions", done, len(blocks))
        found += in_threads(block_patterns, blocks[done : done + batch])
    return np.concatenate([tests for tests, _ in found]), np.concatenate([words for _, words in found])


def _block_values(data: Dataset, block: Rows) -> tuple[Floats, NDArray[np.bool_]]:
    """A row of floats for each column, and which of them number categories."""
    if not isinstance(data, Dense | Sparse):
        columns = [data.column(j) for j in block]
        return np.array([*map(as_floats, columns)]), np.array([c.kind == Kind.CATEGORY for c in columns])
    adjacent = block[-1] - block[0] == len(block) - 1
    cells = data.matrix[:, slice(block[0], block[-1] + 1) if adjacent else block].T
    values = np.ascontiguousarray(cells.toarray() if isinstance(data, Sparse) else cells, np.float64)
    return values, np.zeros(len(block), np.bool_)


def _threshold_tests(
    values: Floats,
    wanted: NDArray[np.bool_],
    gappy: NDArray[np.bool_],
    weights: Floats | None,
    enclosed: Sequence[NDArray[np.bool_]],
) -> Tests:
    numbers = values if wanted.all() else values[wanted]
    cuts = np.sort(np.hstack([grid(numbers, weights), *(fences(numbers, rows) for rows in enclosed)]))
    usable = np.isfinite(cuts) & (cuts != np.roll(cuts, 1, axis=1))
    local, place = np.nonzero(usable)
    column, cut, choices = np.flatnonzero(wanted)[local], cuts[local, place], usable.sum(axis=1)[local]
    above = make_tests(column, cut, np.inf, choices, gappy[column])
    at_most = above[above["one_sided"]]
    at_most["high"], at_most["low"] = at_most["low"], np.nan
    return np.concatenate([above, at_most])


def _category_tests(column: int, codes: Floats, labels: Labels, exhaustive: bool) -> Tests:
    rows = np.flatnonzero(~np.isnan(codes))
    present = codes[rows].astype(np.intp)
    seen = np.flatnonzero(np.bincount(present))
    kept = seen
    if len(seen) > _MOST_CATEGORIES and not exhaustive:
        kept = seen[_most_telling(_association(present, rows, seen[-1] + 1, labels)[seen], _MOST_CATEGORIES)]
    elif len(seen) == 2 and len(rows) == len(codes):
        kept, seen = seen[1:], seen[1:]  # The other is its complement.
    return make_tests(column, kept - 1, kept, len(seen))


def _telling_columns(data: Sparse, columns: Rows, labels: Labels) -> Rows:
    """The fuller columns of a large sparse matrix, and those whose stored cells best go with a class."""
    most = max(_LEAST_SPARSE_COLUMNS, _MOST_SPARSE_CELLS // data.n_rows)
    if len(columns) <= most:
        return columns
    sizes = np.diff(data.matrix.indptr)
    owners = np.repeat(np.arange(data.n_columns), sizes)
    telling = _association(owners, data.matrix.indices, data.n_columns, labels)[columns]
    return np.union1d(columns[sizes[columns] > data.n_rows // 8], columns[_most_telling(telling, most)])


def _association(groups: Rows, rows: Rows, n_groups: int, labels: Labels) -> Floats:
    """How many nats it saves to know each group's own class shares. ``rows[i]`` is in ``groups[i]``."""
    weights = None if labels.weights is None else labels.weights[rows]
    n_classes = len(labels.totals)
    pairs, pair_of = np.unique(groups * n_classes + labels.classes[rows], return_inverse=True)
    group, label = np.divmod(pairs, n_classes)
    observed = np.bincount(pair_of, weights)
    expected = np.bincount(group, observed)[group] * labels.totals[label] / labels.rows
    return np.bincount(group, observed * np.log(observed / expected), n_groups)


def _most_telling(association: Floats, most: int) -> Rows:
    return np.sort(np.argsort(-association, kind="stable")[:most])


@kernel
def _pack_ranges(values: Floats, which: Rows, lows: Floats, highs: Floats, words: Words) -> None:
    for first in range(
        0, words.shape[1], 32
    ):  # A stretch of each column stays in the cache for all its tests.
        for test in range(len(which)):
            low, high = lows[test], highs[test]
            for word in range(first, min(first + 32, words.shape[1])):
                cells = values[which[test], 64 * word : 64 * word + 64]
                passed = np.uint64(0)
                for bit in range(len(cells)):
                    passed |= np.uint64((cells[bit] <= high) & ~(cells[bit] <= low)) << np.uint64(bit)
                words[test, word] = passed
