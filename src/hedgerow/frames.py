"""Take a table as Python holds it: a data frame, an array, a sparse matrix or a store."""

import sys
from datetime import UTC, date
from decimal import Decimal
from itertools import compress
from numbers import Real
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from hedgerow.files.store import Store
from hedgerow.messages import InputError, listed, note
from hedgerow.rules.dataset import Column, Columns, Dataset, Dense, Kind, Packed, Sparse


def as_dataset(table: Any) -> Dataset:
    """The table as a dataset, without copying a matrix."""
    if isinstance(table, Dataset):
        return table
    if isinstance(table, Store):
        return Packed(table)
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(table):
        _check_shape(table.shape, table.dtype)
        return Sparse(table)
    if (frame := as_frame(table)) is not None:
        return _frame_dataset(frame)
    return _array_dataset(table)


def as_frame(table: Any) -> nw.DataFrame[Any] | None:
    """The table as a Narwhals frame, or None if it is no data frame."""
    try:
        frame = nw.from_native(table, pass_through=True)
    except nw.exceptions.DuplicateError:
        names = list(table.columns)
        repeated = dict.fromkeys(name for name in names if names.count(name) > 1)
        raise InputError(f"Several columns are called {listed(repeated)}. Give each its own name.") from None
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def _check_shape(shape: tuple[int, ...], dtype: np.dtype[Any] | None = None) -> None:
    """Some of the words are those that scikit-learn's users and checks know."""
    if len(shape) != 2:
        raise InputError(
            f"The table has the shape {shape}, but must be rows by columns. Reshape your data with "
            "reshape(-1, 1) if it is one column, or reshape(1, -1) if it is one row."
        )
    if 0 in shape:
        what = "feature(s)" if shape[0] else "sample(s)"
        raise InputError(
            f"The table is empty: it has 0 {what} (shape={shape}) while a minimum of 1 is required."
        )
    if dtype is not None and dtype.kind == "c":
        raise InputError("Complex data not supported. Give the real and imaginary parts a column each.")


def _frame_dataset(frame: nw.DataFrame[Any]) -> Dataset:
    _check_shape(frame.shape)
    keys = frame.columns
    names = keys if all(isinstance(key, str) for key in keys) else None
    native = frame.to_native()
    # Asking a wide frame for each column's type takes longer than learning from it.
    if len(set(getattr(native, "dtypes", ()))) == 1:
        dtype = frame.get_column(keys[0]).dtype
        if dtype == nw.Boolean or dtype.is_float() or dtype.is_integer():
            matrix = native.to_numpy()
            if matrix.dtype.kind in ("b" if dtype == nw.Boolean else "f" if dtype.is_float() else "iu"):
                return Dense(matrix, names)
    return Columns([_series_column(series) for series in frame.iter_columns()], names, len(frame))


def _series_column(series: nw.Series[Any]) -> Column:
    name, series = series.name, series.alias("cells")  # Polars reads some names as patterns.
    dtype, missing = series.dtype, series.is_null().to_numpy().astype(np.bool_, copy=False)
    present = series.drop_nulls() if missing.any() else series
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        present = present.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if dtype in (nw.String, nw.Categorical, nw.Enum) and len(present):
        distinct = present.unique().to_list()
        if all(isinstance(value, str) for value in distinct):
            categories = sorted(distinct)
            codes = present.replace_strict(
                categories, range(len(categories)), return_dtype=nw.Int64
            ).to_numpy()
            return _with_gaps(
                Column(Kind.CATEGORY, codes, np.zeros(len(codes), np.bool_), categories), missing
            )
        if dtype != nw.String:
            return _with_gaps(_category_column(present.to_list()), missing)
    cells = present.to_numpy()
    return _with_gaps(_cells_column(cells.astype("M8[D]") if dtype == nw.Date else cells, name), missing)


def _array_dataset(table: Any) -> Dataset:
    try:
        matrix = np.asarray(table)
    except ValueError:
        raise InputError(
            "The table's rows differ in length. Give each row a cell for every column."
        ) from None
    if matrix.dtype.kind == "U" and isinstance(table, list | tuple):  # NumPy has made text of its numbers.
        matrix = np.array(table, object)
    _check_shape(matrix.shape, matrix.dtype)
    if np.ma.is_masked(table):
        matrix = np.where(table.mask, np.nan if matrix.dtype.kind in "biuf" else None, matrix)  # type: ignore[arg-type]
    if matrix.dtype.kind in "biuf":
        return Dense(matrix)
    return Columns([_cells_column(cells, f"x{j}") for j, cells in enumerate(matrix.T)], None, len(matrix))


def _cells_column(cells: NDArray[Any], name: str) -> Column:
    _check_shape((1, 1), cells.dtype)
    if cells.dtype.kind == "m":
        return Column.of(cells / np.timedelta64(1, "s"))
    if cells.dtype.kind in "biufM" and cells.ndim == 1:
        return Column.of(cells)
    values = cells.astype(str).tolist() if cells.dtype.kind == "S" else cells.tolist()
    missing = np.array([*map(_is_missing, values)], np.bool_)
    return _with_gaps(_object_column([*compress(values, ~missing)], name), missing)


def _is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return False
    if isinstance(value, Real | Decimal | date | np.datetime64):
        return bool(value != value)
    return value is None or type(value).__name__ == "NAType"  # pandas' NA, without importing pandas.


def _object_column(values: list[Any], name: str) -> Column:
    """Python objects are Booleans, numbers or dates if all of them are, and otherwise categories."""
    types = set(map(type, values))
    if all(issubclass(kind, Real | Decimal | np.bool_) for kind in types):
        cells = np.array(values)
        return Column.of(cells.astype(np.float64) if cells.dtype == object else cells)
    if all(issubclass(kind, date | np.datetime64) for kind in types):
        naive = [v.astimezone(UTC).replace(tzinfo=None) if getattr(v, "tzinfo", None) else v for v in values]
        return Column.of(np.array(naive, "datetime64"))
    if any(issubclass(kind, Real) for kind in types):
        stray = next(value for value in values if not isinstance(value, Real))
        note(f"Column {name!r} holds {stray!r} as well as numbers, so each of its values is a category.")
    return _category_column(values)


def _category_column(values: list[Any]) -> Column:
    plain = [value.item() if isinstance(value, np.generic) else value for value in values]
    plain = [value if isinstance(value, str | int | float) else str(value) for value in plain]
    categories = sorted(set(plain), key=lambda value: (isinstance(value, str), value))
    code_of = {category: code for code, category in enumerate(categories)}
    codes = np.fromiter(map(code_of.__getitem__, plain), np.intp, len(plain))
    return Column(Kind.CATEGORY, codes, np.zeros(len(codes), np.bool_), categories)


def _with_gaps(present: Column, missing: NDArray[np.bool_]) -> Column:
    """Spread the cells that are present over all the rows."""
    if not missing.any():
        return present
    cells, gaps = np.zeros(len(missing), present.cells.dtype), missing.copy()
    if cells.dtype.kind in "fM" or present.kind == Kind.CATEGORY:
        cells[:] = {"f": np.nan, "M": "NaT"}.get(cells.dtype.kind, -1)
    cells[~missing], gaps[~missing] = present.cells, present.missing
    return Column(present.kind, cells, gaps, present.categories)
