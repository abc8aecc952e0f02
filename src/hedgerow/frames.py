"""Take a table as Python holds it: a data frame, a dict, an array, a sparse matrix or a store."""

import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, timedelta
from decimal import Decimal
from itertools import compress
from numbers import Real
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from hedgerow.columns import cells_of, factorised, is_missing, library_of
from hedgerow.files.store import Store
from hedgerow.messages import InputError, listed, note
from hedgerow.rules.dataset import Column, Columns, Dataset, Dense, Kind, Packed, Sparse

_ISO_DAY = re.compile(r"\s*\d{4}-\d\d-\d\d")


def as_dataset(table: Any) -> Dataset:
    """The table as a dataset, without copying a matrix."""
    if isinstance(table, Dataset):
        return table
    if isinstance(table, Store):
        return Packed(table)
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(table):
        _check_shape(table.shape, table.dtype)
        return Sparse(table)
    if isinstance(table, Mapping):
        return _mapping_dataset(table)
    if (frame := as_frame(table)) is not None:
        return _frame_dataset(frame)
    return _array_dataset(table)


def names_of(keys: Sequence[Any]) -> list[str]:
    """The keys of some columns as text, which must tell them apart."""
    names = list(map(str, keys))
    if len(set(names)) < len(names):
        raise _repeated(names)
    return names


def are_positions(keys: Sequence[Any]) -> bool:
    """Whether these are the 0, 1, 2... that pandas gives where there are no names."""
    return all(str(key) == str(place) and not isinstance(key, str) for place, key in enumerate(keys))


def with_dates(data: Dataset) -> Dataset:
    """The dataset, with each column of ISO text read as dates."""
    if not isinstance(data, Columns):
        return data
    return Columns([dated(data.column(j)) for j in range(data.n_columns)], data.names, data.n_rows)


def dated(column: Column) -> Column:
    """Text that is all ISO dates or moments, read as in a file. Other columns stay as they are."""
    texts = column.categories
    if not any(_ISO_DAY.match(str(text)) for text in texts[:3]):  # A word for missing may sort first.
        return column
    import polars as pl

    from hedgerow.files.dates import read_times

    with suppress(InputError):
        (moments,) = read_times([pl.Series(list(map(str, texts)))], guess=False).columns
        return Column.of(np.append(moments.to_numpy(), np.datetime64("NaT", "D"))[column.cells])
    return column


def as_frame(table: Any) -> nw.DataFrame[Any] | None:
    """The table as a Narwhals frame, or None if it is no data frame."""
    try:
        frame = nw.from_native(table, pass_through=True)
    except nw.exceptions.DuplicateError:
        raise _repeated(list(map(str, table.columns))) from None
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame) else None


def _repeated(names: list[str]) -> InputError:
    repeated = [name for name, count in Counter(names).items() if count > 1]
    return InputError(f"Several columns are called {listed(repeated)}. Give each its own name.")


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
    names = None if are_positions(keys) else names_of(keys)
    native = frame.to_native()
    # Asking a wide frame for each column's type takes longer than learning from it.
    if len(set(getattr(native, "dtypes", ()))) == 1:
        dtype = frame.get_column(keys[0]).dtype
        if dtype == nw.Boolean or dtype.is_float() or dtype.is_integer():
            matrix = native.to_numpy()
            if matrix.dtype.kind in ("b" if dtype == nw.Boolean else "f" if dtype.is_float() else "iu"):
                return Dense(matrix, names)
    return Columns([_series_column(series) for series in frame.iter_columns()], names, len(frame))


def _mapping_dataset(table: Mapping[Any, Any]) -> Dataset:
    names, columns = names_of(list(table)), []
    for name, values in zip(names, table.values(), strict=True):
        if isinstance(series := nw.from_native(values, allow_series=True, pass_through=True), nw.Series):
            columns.append(_series_column(series))
        elif (cells := cells_of(values, f"column {name!r}")).ndim == 1:
            columns.append(_cells_column(cells, name))
        else:
            raise InputError(f"Column {name!r} must be a list of cells, one for each row, even for one row.")
        if (rows := len(columns[-1].cells)) != (first := len(columns[0].cells)):
            raise InputError(f"Column {name!r} has {rows:,} cells, but {names[0]!r} has {first:,}.")
    _check_shape((len(columns[0].cells) if columns else 0, len(columns)))
    return Columns(columns, names, len(columns[0].cells))


def _series_column(series: nw.Series[Any]) -> Column:
    name, series = series.name, series.alias("cells")  # Polars reads some names as patterns.
    dtype, missing = series.dtype, series.is_null().to_numpy().astype(np.bool_, copy=False)
    present = series.drop_nulls() if missing.any() else series
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        present = present.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if dtype in (nw.String, nw.Categorical, nw.Enum) and len(present):
        native = present.to_native()
        distinct, places = factorised(
            native if library_of(native) in ("pandas", "polars") else present.to_numpy()
        )
        if dtype != nw.String or all(isinstance(value, str | None) for value in distinct):
            return _with_gaps(_category_column(distinct, places), missing)
    cells = present.to_numpy()
    return _with_gaps(_cells_column(cells.astype("M8[D]") if dtype == nw.Date else cells, name), missing)


def _array_dataset(table: Any) -> Dataset:
    matrix = cells_of(table, "the table")
    _check_shape(matrix.shape, matrix.dtype)
    if matrix.dtype.kind in "biuf":
        return Dense(matrix)
    return Columns([_cells_column(cells, f"x{j}") for j, cells in enumerate(matrix.T)], None, len(matrix))


def _cells_column(cells: NDArray[Any], name: str) -> Column:
    _check_shape((1, 1), cells.dtype)
    if cells.dtype.kind in "biufmM" and cells.ndim == 1:
        return Column.of(cells)
    values = cells.astype(str).tolist() if cells.dtype.kind == "S" else cells.tolist()
    missing = np.array([*map(is_missing, values)], np.bool_)
    return _with_gaps(_object_column([*compress(values, ~missing)], name), missing)


def _object_column(values: list[Any], name: str) -> Column:
    """Python objects are Booleans, numbers, durations or dates if all of them are, or else categories."""
    types = set(map(type, values))
    if all(issubclass(kind, Real | Decimal | np.bool_) for kind in types):
        cells = np.array(values)
        return Column.of(cells.astype(np.float64) if cells.dtype == object else cells)
    if all(issubclass(kind, timedelta) for kind in types):
        return Column.of(np.array(values, "m8[us]"))
    if all(issubclass(kind, date | np.datetime64) for kind in types):
        naive = [v.astimezone(UTC).replace(tzinfo=None) if getattr(v, "tzinfo", None) else v for v in values]
        return Column.of(np.array(naive, "datetime64"))
    if any(issubclass(kind, Real) for kind in types):
        stray = next(value for value in values if not isinstance(value, Real))
        note(f"Column {name!r} holds {stray!r} as well as numbers, so each of its values is a category.")
    return _category_column(*factorised(np.fromiter(map(_plain, values), object)))


def _plain(value: Any) -> str | int | float:
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, str | int | float) else str(value)


def _category_column(distinct: list[Any], places: NDArray[Any]) -> Column:
    """Sort the categories of cells that are all present, so that their order is the same in any library."""
    plain = [_plain(value) for value in distinct if value is not None]
    categories = sorted(set(plain), key=lambda value: (isinstance(value, str), value))
    code_of = {category: code for code, category in enumerate(categories)}
    codes = np.fromiter(map(code_of.__getitem__, plain), np.intp)[places]
    return Column(Kind.CATEGORY, codes, np.zeros(len(codes), np.bool_), categories)


def _with_gaps(present: Column, missing: NDArray[np.bool_]) -> Column:
    """Spread the cells that are present over all the rows."""
    if not missing.any():
        return present
    cells, gaps = np.zeros(len(missing), present.cells.dtype), missing.copy()
    if cells.dtype.kind in "fM" or present.kind == Kind.CATEGORY:
        cells[:] = {"f": np.nan, "M": "NaT"}.get(cells.dtype.kind, -1)
    cells[~missing], gaps[~missing] = present.cells, present.missing
    return replace(present, cells=cells, missing=gaps)
