"""Turn columns into patterns: for each test worth trying, the packed rows that pass it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.compiled import frozen, kernel, leaf
from hedgerow.rules.batches import in_batches
from hedgerow.rules.bits import pack, width_of
from hedgerow.rules.dataset import Column, Dataset, Dense, Kind, Rows, Sparse, Words, fits_floats
from hedgerow.rules.masks import RowMasks
from hedgerow.rules.scan import Floats
from hedgerow.rules.thresholds import MANY_ROWS, even_sample, fences, grid

# A cell passes when low < cell <= high, a low of NaN being no limit. A missing cell never passes, so
# the complement of a threshold is no test in a column with missing cells: such a pattern is one-sided.
# ``choices`` counts the tests that the column offers, which is what picking one of them costs.
TEST = np.dtype(
    [("column", np.intp), ("low", float), ("high", float), ("choices", float), ("one_sided", bool)],
    align=True,
)
Tests = NDArray[np.void]

_STEP = "Preparing conditions"
_BLOCK_CELLS = 1 << 18
_TILE_ROWS = 1 << 11
_MOST_CATEGORIES = 128
_LEAST_SPARSE_COLUMNS = 512
_MOST_SPARSE_CELLS = 1 << 24


def as_floats(column: Column) -> Floats:
    """The cells as floats in the same order, with NaN for the missing. Huge integers give their ranks."""
    cells = column.cells if fits_floats(column.cells) else np.unique(column.cells, return_inverse=True)[1]
    values = cells.astype(np.float64, copy=False)
    return np.where(column.missing, np.nan, values) if column.missing.any() else values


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
    data: Dataset, columns: Rows, labels: RowMasks, fenced: Sequence[int], exhaustive: bool
) -> tuple[Tests, Words]:
    """The tests of the given columns, and their patterns.

    Thresholds tightly enclose each of the ``fenced`` classes. Only the most telling of very many
    categories or sparse columns are tried, but ``exhaustive`` allows far more categories, and every column.
    """
    if isinstance(data, Sparse):
        data = Sparse(data.matrix.tocsc())
        if not exhaustive:
            columns = _telling_columns(data, columns, labels)
    tests = _choose_tests(data, columns, labels, fenced, exhaustive)
    words, present = _pack_table(data, columns, tests)
    gappy = np.flatnonzero(np.bitwise_count(present).sum(axis=1) < data.n_rows)
    if not len(gappy):
        return tests, words
    tests["one_sided"] = np.isin(tests["column"], columns[gappy]) & (tests["high"] == np.inf)
    above = tests[tests["one_sided"]]
    at_most = make_tests(above["column"], np.nan, above["low"], above["choices"], one_sided=True)
    rest = present[np.searchsorted(columns, above["column"])] & ~words[tests["one_sided"]]
    has_value = make_tests(columns[gappy], np.nan, np.inf)
    return np.concatenate([tests, at_most, has_value]), np.concatenate([words, rest, present[gappy]])


def _choose_tests(
    data: Dataset, columns: Rows, labels: RowMasks, fenced: Sequence[int], exhaustive: bool
) -> Tests:
    """For each column in order, its ``>`` or ``==`` tests."""
    sampled = labels.size >= MANY_ROWS and 4 * data.n_rows >= MANY_ROWS and not exhaustive
    rows = even_sample(data.n_rows, labels.weights) if sampled else slice(None)
    enclosed = [labels.classes == label for label in fenced]

    def threshold_tests(block: Rows) -> Tests:
        parts = [grid(_values(data, block, rows), None if sampled else labels.weights, labels.size)]
        if enclosed:
            values = _values(data, block, slice(None))
            parts += [fences(values, members) for members in enclosed]
        cuts = np.sort(np.hstack(parts))
        usable = np.isfinite(cuts) & (cuts != np.roll(cuts, 1, axis=1))
        which = np.nonzero(usable)[0]
        return make_tests(block[which], cuts[usable], np.inf, usable.sum(axis=1)[which])

    named = (
        []
        if isinstance(data, Dense | Sparse)
        else [j for j in columns if data.column(j).kind == Kind.CATEGORY]
    )
    height = MANY_ROWS if sampled and not enclosed and not isinstance(data, Sparse) else data.n_rows
    found = in_batches(
        _STEP, threshold_tests, _blocks(np.setdiff1d(columns, np.array(named, np.intp)), height)
    )
    found += [_category_tests(j, data.column(j), labels, exhaustive) for j in named]
    tests = np.concatenate([np.zeros(0, TEST), *found])
    return tests[np.argsort(tests["column"], kind="stable")] if named else tests


def _pack_table(data: Dataset, columns: Rows, tests: Tests) -> tuple[Words, Words]:
    """The tests' patterns, and each column's rows that have a value. It goes a cached tile at a time."""
    words, present = (np.empty((len(part), width_of(data.n_rows)), np.uint64) for part in (tests, columns))
    by_rows = isinstance(data, Dense) and data.fits_floats and not data.matrix.flags.f_contiguous
    height = min(data.n_rows, _TILE_ROWS) if by_rows else data.n_rows
    owners = np.searchsorted(columns, tests["column"])

    def pack_tile(tile: tuple[Rows, int]) -> None:
        block, top = tile
        first, stop = np.searchsorted(owners, [block[0], block[-1] + 1])
        values = _values(data, columns[block], slice(top, top + height))
        span = slice(top // 64, width_of(top + height))
        words[first:stop, span] = pack_tests(values, owners[first:stop] - block[0], tests[first:stop])
        present[block, span] = pack(values == values)

    blocks = _blocks(np.arange(len(columns)), height)
    in_batches(_STEP, pack_tile, [(block, top) for block in blocks for top in range(0, data.n_rows, height)])
    return words, present


def _blocks(columns: Rows, height: int) -> list[Rows]:
    step = max(1, _BLOCK_CELLS // height)
    return [columns[start : start + step] for start in range(0, len(columns), step)]


def _values(data: Dataset, block: Rows, rows: Rows | slice) -> Floats:
    """A row of floats for each column of the block."""
    if not (isinstance(data, Dense | Sparse) and data.fits_floats):
        return np.array([as_floats(data.column(j))[rows] for j in block])
    chosen = slice(block[0], block[-1] + 1) if block[-1] - block[0] == len(block) - 1 else block
    if isinstance(data, Sparse):
        cells = data.matrix[:, chosen].toarray(order="F")[rows]
    else:
        cells = data.matrix[rows][:, chosen] if isinstance(rows, slice) else data.matrix[np.ix_(rows, block)]
    return np.ascontiguousarray(cells.T, np.float64)


def _category_tests(column: int, cells: Column, labels: RowMasks, exhaustive: bool) -> Tests:
    rows = np.flatnonzero(~cells.missing)
    present = cells.cells[rows]
    seen = np.flatnonzero(np.bincount(present))
    kept, most = seen, _MOST_CATEGORIES * (32 if exhaustive else 1)
    if len(seen) > most:
        kept = seen[_most_telling(_association(present, rows, seen[-1] + 1, labels)[seen], most)]
    elif len(seen) == 2 and len(rows) == len(cells.cells):
        kept, seen = seen[1:], seen[1:]  # The other is its complement.
    return make_tests(column, kept - 1, kept, len(seen))


def _telling_columns(data: Sparse, columns: Rows, labels: RowMasks) -> Rows:
    """The fuller columns of a large sparse matrix, and those whose stored cells best go with a class."""
    most = max(_LEAST_SPARSE_COLUMNS, _MOST_SPARSE_CELLS // data.n_rows)
    if len(columns) <= most:
        return columns
    sizes = np.diff(data.matrix.indptr)
    owners = np.repeat(np.arange(data.n_columns), sizes)
    telling = _association(owners, data.matrix.indices, data.n_columns, labels)[columns]
    return np.union1d(columns[sizes[columns] > data.n_rows // 8], columns[_most_telling(telling, most)])


def _association(groups: Rows, rows: Rows, n_groups: int, labels: RowMasks) -> Floats:
    """How many nats it saves to know each group's own class shares. ``rows[i]`` is in ``groups[i]``."""
    weights = None if labels.weights is None else labels.weights[rows]
    n_classes = len(labels.totals)
    pairs, pair_of = np.unique(groups * n_classes + labels.classes[rows], return_inverse=True)
    group, label = np.divmod(pairs, n_classes)
    observed = np.bincount(pair_of, weights)
    expected = np.bincount(group, observed)[group] * labels.totals[label] / labels.rows
    return np.bincount(group, observed * np.log(observed / expected), n_groups).astype(np.float64)


def _most_telling(association: Floats, most: int) -> Rows:
    return np.sort(np.argsort(-association, kind="stable")[:most])


@partial(kernel, allocates=False)
def _pack_ranges(values: Floats, which: Rows, lows: Floats, highs: Floats, words: Words) -> None:
    whole, spare = divmod(values.shape[1], 64)
    for first in range(0, words.shape[1], 32):  # A stretch of a column stays cached for all its tests.
        for test in range(len(which)):
            cells, low, high = values[which[test]], lows[test], highs[test]
            for word in range(first, min(first + 32, whole)):
                words[test, word] = _passing(cells[64 * word :], 64, low, high)
            if spare and first + 32 > whole:
                words[test, whole] = _passing(cells[64 * whole :], spare, low, high)


@leaf
def _passing(cells: Floats, size: int, low: float, high: float) -> np.uint64:
    passed = np.uint64(0)
    for bit in range(size):
        passed |= np.uint64((cells[bit] <= high) & ~(cells[bit] <= low)) << np.uint64(bit)
    return passed
