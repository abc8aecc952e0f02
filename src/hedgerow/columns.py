"""Columns from NumPy, pandas, Polars or plain lists, taken apart without a loop over their cells."""

from collections.abc import Sequence
from datetime import date, timedelta
from numbers import Number
from typing import Any

import numpy as np

from hedgerow.messages import InputError

_SAMPLE = 1000
_BLOCK_ROWS = 2048
_SMALL = 2**16
_SCALARS = (float, int, np.generic, Number, date, timedelta)


def is_missing(value: Any) -> bool:
    """Whether a cell is None, NaN, NaT or pandas' NA."""
    if isinstance(value, str):
        return False
    if isinstance(value, _SCALARS):
        return bool(value != value)
    return value is None or type(value).__name__ == "NAType"


def library_of(values: Any) -> str:
    return type(values).__module__.partition(".")[0]


def cells_of(values: Any, what: str) -> np.ndarray:
    """An array in which each cell keeps its type, with NaN for those that are masked."""
    if np.ma.is_masked(values):
        cells = values.data if values.dtype.kind in "iuf" else values.data.astype(object)
        return np.where(values.mask, np.nan, cells)
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"Every row of {what} must have the same number of values.") from None
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):  # NumPy has made text of any numbers.
        return np.array(values, object)
    return array


def array_of(values: Any, what: str) -> np.ndarray:
    """The cells, with times as text."""
    array = cells_of(values, what)
    return array.astype(str) if array.dtype.kind in "mM" else array


def column_of(values: Any, what: str) -> Any:
    """An array or, for text, a data frame's own column, which its library factorises faster."""
    if library_of(values) in ("pandas", "polars") and str(getattr(values, "dtype", "")).lower()[:3] in (
        "str",
        "cat",
    ):
        return values
    column = array_of(values, what)
    if column.ndim != 1 and column.shape[1:] != (1,):
        raise InputError(f"{what} must have one value for each row, not shape {column.shape}.")
    return column.ravel()


def factorised(column: Any) -> tuple[list[Any], np.ndarray]:
    """A column's distinct values, and each cell's place among them."""
    if library_of(column) == "polars":
        column = column.alias("").cast(str)
        distinct = column.unique().drop_nulls().to_list()
        places = column.replace_strict(distinct, list(range(len(distinct))), default=-1, return_dtype=int)
        return [*distinct, None], places.to_numpy()
    if library_of(column) == "pandas":
        places, distinct = column.factorize()
        return [*distinct, None], places
    if column.dtype == object:
        cells = column.tolist()
        try:
            place_of = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
        except TypeError:
            raise InputError("A cell must hold one number or one label.") from None
        return list(place_of), np.fromiter(map(place_of.__getitem__, cells), np.int64, len(cells))
    if column.dtype.kind in "biu" and len(column) > _SAMPLE and column.min() >= 0 and column.max() < _SMALL:
        numbers = column.astype(np.intp)
        present = np.bincount(numbers) > 0
        places = numbers if present.all() else (np.cumsum(present) - 1)[numbers]
        return np.flatnonzero(present).astype(column.dtype).tolist(), places
    distinct = np.unique(column[:_SAMPLE])  # Labels are few, so the first cells often show them all.
    places = np.searchsorted(distinct, column)
    if not np.array_equal(distinct.take(places, mode="clip"), column):
        distinct, places = np.unique(column, return_inverse=True)
    return distinct.tolist(), places


def side_by_side(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Columns as rows by columns of floats, copied in blocks so that both sides stay in cache."""
    matrix = np.empty((len(columns[0]), len(columns)))
    for start in range(0, len(matrix), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        matrix[rows] = np.array([column[rows] for column in columns]).T
    return matrix
