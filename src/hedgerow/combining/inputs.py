"""The arguments of a Python call, as a table of experts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hedgerow.combining.cells import cells_of
from hedgerow.combining.keys import is_missing, series_of, times_of
from hedgerow.combining.roles import assign_roles
from hedgerow.combining.table import ExpertTable
from hedgerow.experts.arithmetic import Floats
from hedgerow.experts.panel import Places
from hedgerow.messages import InputError, listed, unknown


def frame_of(data: Any) -> Any:
    """The Narwhals view of a data frame, or None for anything else."""
    if not hasattr(data, "columns"):
        return None
    if twice := [name for name, count in Counter(map(str, data.columns)).items() if count > 1]:
        raise InputError(f"The column {listed(twice)} appears twice. Give each column its own name.")
    import narwhals as nw

    frame = nw.from_native(data)
    return frame.collect() if isinstance(frame, nw.LazyFrame) else frame


def table_of(
    forecasts: Any, given: dict[str, Any], awake: Any, ignore: Sequence[str], votes: bool, guess: bool = True
) -> ExpertTable:
    """``given`` holds the target, time, series and cutoff: each as values, a column's name or None."""
    _check_alignment(forecasts, {**given, "awake": awake})
    columns = _Columns(forecasts, "forecasts")
    experts, places = columns.names, Places()
    # Only a table that holds its own outcomes is searched for the usual names of the other roles.
    whole = columns.named and (given["target"] is None or isinstance(given["target"], str))
    chosen = {role: name for role, name in given.items() if isinstance(name, str) or (whole and name is None)}
    if columns.named:
        roles = assign_roles(experts, columns.find, chosen, [ignore] if isinstance(ignore, str) else ignore)
        experts, places = roles.experts, Places(target=roles.columns.get("target", places.target))
        given = given | {role: columns.column(name) for role, name in roles.columns.items()}
    elif chosen or ignore or given["target"] is None:
        raise InputError(
            "An array has no column names. Give outcomes, and any keys, as a value for each row."
        )
    outcomes = array_of(given["target"], "outcomes")
    outcomes = outcomes[:, 0] if outcomes.shape[1:] == (1,) else outcomes
    if outcomes.ndim != 1:
        raise InputError(f"outcomes must have one value for each row, not shape {outcomes.shape}.")
    cells = cells_of(columns.matrix(experts), outcomes, experts, places, votes)
    return ExpertTable(
        experts,
        columns.named,
        cells,
        None if awake is None else confidences_of(awake, experts, columns.named, cells.forecasts),
        None if given["series"] is None else series_of(given["series"], places),
        times_of(given["time"], given["cutoff"], places, guess),
        places,
    )


class _Columns:
    """A data frame, a dictionary of columns, a list of dictionaries, or an array."""

    def __init__(self, data: Any, what: str) -> None:
        if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
            names = dict.fromkeys(name for row in data for name in row)
            data = {name: [row.get(name) for row in data] for name in names}
        self._frame, self._what = frame_of(data), what
        self.named = self._frame is not None or isinstance(data, Mapping)
        self._data = data if self.named else array_of(data, what)
        if not self.named and self._data.ndim != 2:
            if not self._data.size:
                raise InputError("The table is empty: it has no rows.")
            raise InputError(f"{what} must be rows by experts, not of shape {self._data.shape}.")
        keys = (
            self._frame.columns
            if self._frame is not None
            else data
            if self.named
            else range(self._data.shape[1])
        )
        self._keys = {str(key): key for key in keys}
        self.names = list(self._keys)

    def find(self, name: str) -> str:
        if name not in self._keys:
            raise unknown("column named", name, self.names)
        return name

    def column(self, name: str) -> Any:
        key = self._keys[name]
        return self._data[key] if self._frame is None else self._frame.get_column(key).to_native()

    def matrix(self, names: list[str]) -> np.ndarray:
        if not self.named:
            return self._data
        if not names:
            raise InputError("There are no experts: the table needs at least one column of forecasts.")
        columns = [array_of(self.column(name), self._what) for name in names]
        if any(column.shape != columns[0].shape or column.ndim != 1 for column in columns):
            raise InputError(f"Every column of {self._what} must have one value for each row.")
        if (
            len({column.dtype.kind for column in columns} - set("iuf"))
            and len({c.dtype for c in columns}) > 1
        ):
            columns = [column.astype(object) for column in columns]
        return side_by_side(columns)


def side_by_side(columns: Sequence[np.ndarray]) -> np.ndarray:
    """Columns as rows by columns, copied a block of rows at a time so that both sides stay in cache."""
    matrix = np.empty((len(columns[0]), len(columns)), np.result_type(*{column.dtype for column in columns}))
    for start in range(0, len(matrix), 2048):
        matrix[start : start + 2048] = np.array([column[start : start + 2048] for column in columns]).T
    return matrix


def array_of(values: Any, what: str) -> np.ndarray:
    if np.ma.isMaskedArray(values):
        return np.where(
            values.mask, np.nan, values.data if values.dtype.kind in "iuf" else values.data.astype(object)
        )
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"Every row of {what} must have the same number of values.") from None
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):  # NumPy has made text of any numbers.
        return np.array(values, object)
    return array.astype(str) if array.dtype.kind in "mM" else array


def confidences_of(awake: Any, experts: list[str], named: bool, forecasts: Floats) -> Floats:
    columns = _Columns(awake, "awake")
    if columns.named and named:
        if strangers := sorted(set(columns.names) - set(experts)):
            raise InputError(f"awake names {listed(strangers)}, but the experts are {listed(experts)}.")
        position = {name: index for index, name in enumerate(experts)}
        given: Any = [position[name] for name in columns.names]
    else:
        given = slice(None)
    values, confidences = columns.matrix(columns.names), np.ones(forecasts.shape)
    if values.shape != confidences[:, given].shape:
        raise InputError(f"awake has shape {values.shape}, but the forecasts have shape {forecasts.shape}.")
    if values.dtype == object:
        values = np.where(np.vectorize(is_missing)(values), np.nan, values)
    try:
        confidences[:, given] = values
    except (TypeError, ValueError):
        raise InputError("awake takes numbers from 0 to 1.") from None
    confidences[np.isnan(forecasts) & np.isnan(confidences)] = 0
    return confidences


def _check_alignment(forecasts: Any, others: dict[str, Any]) -> None:
    """Rows are paired by position, which would be silently wrong for pandas objects in different orders."""
    index = getattr(forecasts, "index", None)
    for name, other in others.items() if hasattr(index, "equals") else ():
        theirs = getattr(other, "index", None)
        if hasattr(theirs, "equals") and not index.equals(theirs) and set(index) == set(theirs):
            name = "outcomes" if name == "target" else name
            raise InputError(f"{name} has the forecasts' index in another order. Reindex it to match.")
