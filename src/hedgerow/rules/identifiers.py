"""Recognise row numbers and identifiers, which describe the file and not the world."""

import re
from collections.abc import Iterable

import numpy as np

from hedgerow.rules.dataset import Column, Dataset, Dense, Kind, Packed, Sparse

_LEAST_ROWS = 20
_MOST_ROWS_OF_A_NAME = 2
_EXPECTED_REPEATS = 12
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
        return np.flatnonzero((data.matrix != 0).sum(axis=0) >= data.n_rows - 1).tolist()
    if isinstance(data, Dense):
        head = data.matrix[:_LEAST_ROWS]
        large = np.flatnonzero(head.max(axis=0) >= _LEAST_ROWS // 2)
        return large[(head[:, large] == np.floor(head[:, large])).all(axis=0)].tolist()
    return range(data.n_columns)


def _is_identifier(column: Column, name: str) -> bool:
    cells, rows = column.cells, len(column.cells)
    if column.kind == Kind.CATEGORY:
        sizes = np.bincount(cells[~column.missing])
        return bool(np.count_nonzero(sizes) >= _LEAST_ROWS and sizes.max() <= _MOST_ROWS_OF_A_NAME)
    head = cells[:_LEAST_ROWS]
    if column.kind != Kind.NUMBER or 2 * len(set(head.tolist())) < _LEAST_ROWS:
        return False
    if column.missing.any() or not np.isfinite(cells).all() or (cells != np.floor(cells)).any():
        return False
    if (cells[1:] > cells[:-1]).all() or (cells[1:] < cells[:-1]).all():
        return True
    ordered = np.sort(cells)
    repeats = int(np.count_nonzero(ordered[1:] == ordered[:-1]))
    if _NAMED_ID.search(name):
        return repeats <= rows // 10
    # Shuffled row numbers: measurements that lay so close together would repeat.
    return not repeats and rows**2 > 2 * _EXPECTED_REPEATS * (float(ordered[-1]) - float(ordered[0]))
