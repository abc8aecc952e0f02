"""Series names and times, from any column of values to codes and numbers."""

from datetime import UTC, date, datetime
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from hedgerow.columns import column_of, factorised, is_missing, library_of
from hedgerow.combining.table import NO_TIME, Series, Times
from hedgerow.experts.arithmetic import Floats
from hedgerow.experts.panel import Places
from hedgerow.messages import InputError

if TYPE_CHECKING:
    import polars as pl


def series_of(values: Any, places: Places, role: str = "series") -> Series:
    column, lengths = column_of(values, role), None
    if isinstance(column, np.ndarray) and column.dtype != object:  # Look up only the first of each run.
        starts = np.flatnonzero(np.append(True, column[1:] != column[:-1]))[: len(column)]
        column, lengths = column[starts], np.diff(starts, append=len(column))
    distinct, cells = factorised(column)
    names = sorted(
        (name for name in distinct if not is_missing(name)), key=lambda name: (isinstance(name, str), name)
    )
    code_of = {name: code for code, name in enumerate(names)}
    codes = np.array([code_of.get(name, -1) for name in distinct], np.int64)[cells]
    codes = codes if lengths is None else np.repeat(codes, lengths)
    _refuse_missing(codes < 0, role, places)
    return Series(codes, names)


def times_of(time: Any, cutoff: Any, places: Places, guess: bool = True) -> Times | None:
    """Times and cutoffs given from Python: numbers, dates, or dates as text."""
    if time is None:
        if cutoff is not None:
            raise InputError(NO_TIME)
        return None
    given = {"time": time} if cutoff is None else {"time": time, "cutoff": cutoff}
    columns = [_time_values(values, name) for name, values in given.items()]
    if len(columns[-1]) != len(columns[0]):
        raise InputError(f"time has {len(columns[0]):,} values, but cutoff has {len(columns[1]):,}.")
    if any(column.dtype.kind not in "iufM" for column in columns):
        from hedgerow.files.dates import read_times

        written = [_polars(name, column) for name, column in zip(given, columns, strict=True)]
        columns = [column.to_numpy() for column in read_times(written, guess=guess, place=places.row).columns]
    return numbered_times(columns, places)


def one_time(value: Any) -> Any:
    """A column that holds one time, made without a data frame library where that can be done."""
    if isinstance(value, str) and len(value) == len("2020-01-31") and value[4] == value[7] == "-":
        try:
            value = date.fromisoformat(value)
        except ValueError:
            return [value]
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, date) and not is_missing(value):
        return np.array([value], "datetime64[us]")
    return None if value is None else np.array([value], float if isinstance(value, Real) else None)


def _time_values(values: Any, name: str) -> np.ndarray:
    """An array, with pandas' periods and zones turned into plain moments."""
    dates: Any = getattr(values, "dt", values) if library_of(values) == "pandas" else None
    if hasattr(dates, "start_time"):
        values = dates.start_time
    elif getattr(dates, "tz", None):
        values = dates.tz_convert(None)
    times = np.asarray(values)
    if times.ndim != 1:
        raise InputError(f"{name} must have one value for each row, not shape {times.shape}.")
    return times / np.timedelta64(1, "s") if times.dtype.kind == "m" else times


def _polars(name: str, values: np.ndarray) -> "pl.Series":
    import polars as pl

    if values.dtype.kind == "M":
        return pl.Series(name, values.astype("datetime64[us]"))
    if values.dtype.kind != "O":
        return pl.Series(name, values)
    cells = [None if is_missing(value) else value for value in values.tolist()]
    kinds = {type(cell) for cell in cells} - {type(None)}
    plain = len(kinds) == 1 and kinds <= {str, date, int, float}
    return pl.Series(name, cells if plain else [None if cell is None else str(cell) for cell in cells])


def numbered_times(columns: list[np.ndarray], places: Places) -> Times:
    dated = [column.dtype.kind == "M" for column in columns]
    if dated[0] != dated[-1]:
        raise InputError("Times and cutoffs must both be dates or both be numbers.")
    numbers: list[Floats] = []
    for name, column in zip(("time", "cutoff"), columns, strict=False):
        _refuse_missing(~np.isfinite(column), name, places)
        numbers.append((column.astype("datetime64[us]").view(np.int64) if dated[0] else column).astype(float))
        if (
            column.dtype.kind in "iu"
            and abs(numbers[-1]).max(initial=0) > 2**53
            and len(set(numbers[-1])) < len(set(column))
        ):
            raise InputError(
                f"Some values of {name} are too large to tell apart. Give dates, or smaller numbers."
            )
    return Times(numbers[0], numbers[1] if len(numbers) > 1 else None, dated[0])


def _refuse_missing(missing: np.ndarray, name: str, places: Places) -> None:
    if missing.any():
        raise InputError(f"There is no {name} at {places.row(int(missing.argmax()))}. Every row needs one.")
