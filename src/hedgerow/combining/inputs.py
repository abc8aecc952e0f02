"""The arguments of a Python call, as a table of experts."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from hedgerow.columns import array_of, column_of
from hedgerow.combining.book import Book
from hedgerow.combining.cells import numbered_cells
from hedgerow.combining.keys import series_of, times_of
from hedgerow.combining.roles import Roles, assign_roles
from hedgerow.combining.table import NO_EXPERTS, ExpertTable
from hedgerow.experts.arithmetic import Floats
from hedgerow.experts.panel import Places
from hedgerow.messages import InputError, listed, unknown


def frame_of(data: Any) -> Any:
    """The Narwhals view of a data frame, or None for anything else."""
    data = data.collect() if type(data).__name__ == "LazyFrame" else data
    if not hasattr(data, "columns"):
        return None
    if twice := [name for name, count in Counter(map(str, data.columns)).items() if count > 1]:
        raise InputError(f"The column {listed(twice)} appears twice. Give each column its own name.")
    import narwhals as nw

    return nw.from_native(data, eager_only=True)


def table_of(
    forecasts: Any, given: dict[str, Any], awake: Any, ignore: Any, book: Book, kept: bool = False
) -> tuple[ExpertTable, Any]:
    """The table, and the Narwhals frame that it came from, if any.

    ``given`` holds each role as values, a column's name or None. A book that is ``kept`` guesses no dates.
    """
    _check_alignment(forecasts, {**given, "awake": awake})
    columns = _Columns(forecasts, "forecasts")
    experts, places = columns.names, Places()
    ignored = [] if ignore is None else [str(name) for name in np.atleast_1d(ignore)]
    if columns.named:
        ignored += [name for name in book.columns.get("ignore", ()) if name in experts]
        roles = _roles(columns, given, ignored)
        experts, places = roles.experts, Places(target=roles.columns.get("target", places.target))
        given = given | {role: columns.column(name) for role, name in roles.columns.items()}
    elif ignored or given["target"] is None or any(isinstance(value, str) for value in given.values()):
        raise InputError(
            "An array has no column names. Give outcomes, and any keys, as a value for each row."
        )
    outcomes = column_of(given["target"], "outcomes")
    cells = numbered_cells(columns.chosen(experts), outcomes, experts, places, book.takes_text)
    table = ExpertTable(
        experts,
        columns.named,
        cells,
        None if awake is None else confidences_of(awake, experts, columns.named, cells.forecasts),
        None if given["series"] is None else series_of(given["series"], places),
        times_of(given["time"], given["cutoff"], places, guess=not kept),
        places,
        None if given.get("id") is None else series_of(given["id"], places, "id"),
    )
    return table, columns.frame


def _roles(columns: "_Columns", given: dict[str, Any], ignored: list[str]) -> Roles:
    chosen = {role: name for role, name in given.items() if name is None or isinstance(name, str)}
    if "target" not in chosen:  # The outcomes may have been left among the forecasts too.
        for name in {"y", str(getattr(given["target"], "name", "y"))} & set(columns.names):
            ours, theirs = (
                array_of(values, "outcomes") for values in (given["target"], columns.column(name))
            )
            if np.array_equal(ours, theirs, equal_nan=ours.dtype.kind == theirs.dtype.kind == "f"):
                chosen["target"] = name
    roles = assign_roles([*columns.names, *columns.levels], columns.find, chosen, ignored)
    return roles._replace(experts=[name for name in roles.experts if name not in columns.levels])


class _Columns:
    """A data frame, a dictionary of columns, a list of dictionaries, or an array."""

    def __init__(self, data: Any, what: str) -> None:
        if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
            names = dict.fromkeys(name for row in data for name in row)
            data = {name: [row.get(name) for row in data] for name in names}
        self.frame = frame_of(data)
        self.named = self.frame is not None or isinstance(data, Mapping)
        self._data: Any = data if self.named else array_of(data, what)
        if self.named:
            keys = data if self.frame is None else self.frame.columns
        elif self._data.ndim == 2 or not self._data.size:
            self._data = self._data if self._data.ndim == 2 else self._data.reshape(0, 1)
            keys = range(self._data.shape[1])
        else:
            raise InputError(f"{what} must be rows by experts, not of shape {self._data.shape}.")
        self._keys = {str(key): key for key in keys}
        self.names = list(self._keys)
        # The named levels of a pandas index can be keys, but not experts.
        levels = getattr(getattr(data, "index", None), "names", ())
        self.levels = [name for name in levels if isinstance(name, str) and name not in self._keys]

    def find(self, name: str) -> str:
        if name not in self._keys and name not in self.levels:
            raise unknown("column named", name, self.names)
        return name

    def column(self, name: str) -> Any:
        if name in self.levels:
            return self._data.index.get_level_values(name)
        key = self._keys[name]
        return self._data[key] if self.frame is None else self.frame.get_column(key).to_native()

    def chosen(self, names: list[str]) -> Any:
        """The array, or a list of these columns."""
        if not names:
            raise InputError(NO_EXPERTS)
        if not self.named:
            return self._data
        return [column_of(self.column(name), f"Column {name!r}") for name in names]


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
    cells = numbered_cells(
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
