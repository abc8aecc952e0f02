"""Recognise row numbers and identifiers, which describe the file and not the world."""

import re
from collections.abc import Iterable

import numpy as np

from hedgerow.rules.dataset import Column, Dataset, Dense, Kind, Packed, Sparse

_LEAST_ROWS = 20
_MOST_ROWS_OF_A_NAME = 2
_MOST_ROWS_OF_AN_ID = 10  # On average, under a name that says it is one.
_EXPECTED_REPEATS = 12
_NEARLY_ALL = 0.9
_NAMED_ID = re.compile(r"(?i:^|[^a-z])(?i:id)$|[a-z](Id|ID)$")


def find_identifiers(data: Dataset) -> list[int]:
    """The columns that number or name the rows. A table's only column is never one."""
    if data.n_rows < _LEAST_ROWS or data.n_columns < 2:
        return []
    return [j for j in _suspects(data) if _is_identifier(data.column(j), data.name(j))]


def _suspects(data: Dataset) -> Iterable[int]:
    """Rule out most columns of a matrix without reading them whole."""
    if isinstance(data, Packed):
        return []
    if isinstance(data, Sparse):
        return np.flatnonzero((data.matrix != 0).sum(axis=0) >= _NEARLY_ALL * data.n_rows).tolist()
    if isinstance(data, Dense):
        head = data.matrix[:_LEAST_ROWS]
        large = np.flatnonzero(np.fmax.reduce(head) >= _LEAST_ROWS // 2)
        whole = large[~(head[:, large] > np.floor(head[:, large])).any(axis=0)]
        return sorted(
            {*whole.tolist(), *(j for j, name in enumerate(data.names or ()) if _is_named_id(name))}
        )
    return range(data.n_columns)


def _is_named_id(name: str) -> bool:
    return name[-2:].lower() == "id" and bool(_NAMED_ID.search(name))


def _is_identifier(column: Column, name: str) -> bool:
    named = _is_named_id(name)
    if column.kind == Kind.CATEGORY:
        sizes = np.bincount(column.cells[~column.missing])
        sizes = sizes[sizes > 0]
        return len(sizes) >= _LEAST_ROWS and bool(
            sizes.max() <= _MOST_ROWS_OF_A_NAME or (named and sizes.mean() <= _MOST_ROWS_OF_AN_ID)
        )
    if column.kind != Kind.NUMBER:
        return False
    if not named and 2 * len(set(column.cells[:_LEAST_ROWS].tolist())) < _LEAST_ROWS:
        return False
    cells = column.cells[~column.missing]
    if len(cells) < _LEAST_ROWS or not np.isfinite(cells).all() or (cells != np.floor(cells)).any():
        return False
    ordered = np.sort(cells)
    rows, repeats = len(cells), int(np.count_nonzero(ordered[1:] == ordered[:-1]))
    in_order = np.array_equal(cells, ordered) or np.array_equal(cells, ordered[::-1])
    if named:
        distinct = rows - repeats
        return distinct >= _NEARLY_ALL * _LEAST_ROWS and (in_order or rows <= _MOST_ROWS_OF_AN_ID * distinct)
    if rows - repeats < _NEARLY_ALL * len(column.cells):
        return False
    steps = np.diff(cells)
    counts_on = np.mean(steps == np.sort(steps)[len(steps) // 2]) >= _NEARLY_ALL
    # Shuffled row numbers: measurements that lay so close together would repeat far more often.
    crowded = rows**2 > 2 * _EXPECTED_REPEATS * (1 + repeats) * (ordered[-1].item() - ordered[0].item())
    return bool(counts_on or crowded or (in_order and rows - repeats == len(column.cells)))
