"""The arguments of a Python call, as a table of experts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hedgerow.combining.cells import cells_of
from hedgerow.combining.columns import array_of, column_of
from hedgerow.combining.keys import series_of, times_of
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
    cells = cells_of(columns.chosen(experts), column_of(given["target"], "outcomes"), experts, places, votes)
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
        self._frame = frame_of(data)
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

    def chosen(self, names: list[str]) -> Any:
        """The array, or a list of these columns."""
        if not names:
            raise InputError("There are no experts: the table needs at least one column of forecasts.")
        return (
            [column_of(self.column(name), f"Column {name!r}") for name in names] if self.named else self._data
        )


def confidences_of(awake: Any, experts: list[str], named: bool, forecasts: Floats) -> Floats:
    columns = _Columns(awake, "awake")
    if columns.named and named:
        if strangers := sorted(set(columns.names) - set(experts)):
            raise InputError(f"awake names {listed(strangers)}, but the experts are {listed(experts)}.")
        position = {name: index for index, name in enumerate(experts)}
        given: Any = [position[name] for name in columns.names]
    else:
        given = slice(None)
    values, confidences = columns.chosen(columns.names), np.ones(forecasts.shape)
    cells = cells_of(
        values, np.zeros(len(values[0] if columns.named else values)), columns.names, Places(), False
    )
    if cells.forecasts.shape != confidences[:, given].shape:
        raise InputError(
            f"awake has shape {cells.forecasts.shape}, but the forecasts have shape {forecasts.shape}."
        )
    confidences[:, given] = cells.forecasts
    confidences[np.isnan(forecasts) & np.isnan(confidences)] = 0
    return confidences


def _check_alignment(forecasts: Any, others: dict[str, Any]) -> None:
    """Rows are paired by position, which would be silently wrong for pandas objects in different orders."""
    index: Any = getattr(forecasts, "index", None)
    for name, other in others.items() if hasattr(index, "equals") else ():
        theirs: Any = getattr(other, "index", None)
        if hasattr(theirs, "equals") and not index.equals(theirs) and set(index) == set(theirs):
            name = "outcomes" if name == "target" else name
            raise InputError(f"{name} has the forecasts' index in another order. Reindex it to match.")
