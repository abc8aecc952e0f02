"""The cells of a file, cut down to its table: named columns, and the line of each row."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from hedgerow.messages import InputError, note

_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.1|__index_level_\d+__")
_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt", re.IGNORECASE)
_NO_ROWS = np.empty(0, int)


class Grid(NamedTuple):
    """What a format's reader found.

    The Series do not bear the names, because Polars would take one such as ^a$ for a pattern.
    """

    names: list[str]  # Empty for a column with no name.
    columns: list[pl.Series]  # Text has no spaces around it, and an empty cell is null.
    lines: np.ndarray  # Where each row is in the file, counted from 1.
    unit: str = "line"
    separator: str = ","  # Typed formats write numbers as a comma-separated file does.
    commas: bool = True  # False where no cell can hold a comma, which saves a search.


def stacked(columns: Sequence[pl.Series]) -> pl.Series:
    """Columns end to end, so that one call serves them all, however wide the table."""
    return pl.concat(columns).alias("") if columns else pl.Series(dtype=pl.String)


def unstacked(cells: pl.Series, count: int) -> list[pl.Series]:
    """The inverse of ``stacked``."""
    rows = len(cells) // max(count, 1)
    cells = cells.rechunk()
    return [cells.slice(column * rows, rows) for column in range(count)]


def trimmed(cells: pl.Series) -> pl.Series:
    """Text without spaces around it, and null where that leaves nothing."""
    text = pl.first().str.strip_chars()
    return cells.to_frame().select(pl.when(text != "").then(text)).to_series()


def note_title(name: str, unit: str, header: int) -> None:
    """Say that text above the header was passed over."""
    note(f"The table starts on {unit} {header} of {name}. What stands above it is left out.")


def tidied(grid: Grid, name: str, row_numbers: bool, optional: Collection[str]) -> Grid:
    """Drop rows that are not data, unnamed empty columns and row numbers, and name every column."""
    empty_is_data = {title.casefold() for title in grid.names} <= {title.casefold() for title in optional}
    if empty_is_data and len(empty := _empty_rows(grid, name)):
        note(f"Empty rows of {name}, first {grid.unit} {grid.lines[empty[0]]}, count as missing values.")
    for find in (_repeated_headers,) if empty_is_data else (_empty_rows, _repeated_headers, _totals):
        if len(dropped := find(grid, name)):
            kept = pl.repeat(True, len(grid.lines), eager=True).scatter(dropped, False)
            columns = [column.filter(kept) for column in grid.columns]
            grid = grid._replace(columns=columns, lines=np.delete(grid.lines, dropped))
    if not len(grid.lines):
        raise InputError(f"{name} has no rows below its header.")
    places: dict[str, int] = {}
    for place, (title, column) in enumerate(zip(grid.names, grid.columns, strict=True)):
        if _UNNAMED.fullmatch(title):
            index = not row_numbers and (title or not places) and len(grid.names) > 1
            if column.null_count() == len(column) or (index and _numbers_rows(column)):
                continue
            title = f"column {place + 1}"
        if title in places:
            raise InputError(
                f"Columns {places[title] + 1} and {place + 1} of {name} are both named {title!r}. "
                "Give each column its own name."
            )
        places[title] = place
    if not places:
        raise InputError(f"{name} has no named columns. Put a line of names above its rows.")
    return grid._replace(names=list(places), columns=[grid.columns[place] for place in places.values()])


def _empty_rows(grid: Grid, name: str) -> np.ndarray:
    return _rows_where(column.is_null() for column in grid.columns)


def _repeated_headers(grid: Grid, name: str) -> np.ndarray:
    """Files joined end to end repeat their header."""
    if sum(map(bool, grid.names)) < 2:
        return _NO_ROWS
    named = ((title, column) for title, column in zip(grid.names, grid.columns, strict=True) if title)
    rows = _rows_where(
        c.eq_missing(title) if c.dtype == pl.String else pl.Series([False]) for title, c in named
    )
    if len(rows):
        note(f"The header of {name} comes again on {grid.unit} {grid.lines[rows[0]]}. Repeats are left out.")
    return rows


def _totals(grid: Grid, name: str) -> np.ndarray:
    """A last row of sums after the word "Total". A series of that name has a time, which is no sum."""
    if len(grid.lines) < 3 or len(grid.columns) < 2 or grid.columns[0].dtype != pl.String:
        return _NO_ROWS
    filled = (column for column in grid.columns if column[-1] is not None)
    first = next(filled)
    if not _TOTAL.fullmatch(str(first[-1])) or (first == first[-1]).sum() > 1:
        return _NO_ROWS
    if not (sums := list(filled)) or not all(map(_is_sum, sums)):
        return _NO_ROWS
    note(f"The totals on {grid.unit} {grid.lines[-1]} of {name} are left out.")
    return np.array([len(grid.lines) - 1])


def _is_sum(column: pl.Series) -> bool:
    """Whether the last cell is the sum of the others, rounding apart, with either decimal mark."""
    text = column.cast(pl.String, strict=False)
    for digits in (text.str.replace_all(",", ""), text.str.replace_many({".": "", ",": "."})):
        numbers = digits.str.replace_all(r"[\s'$€£%]", "").cast(pl.Float64, strict=False)
        if numbers[-1] is not None and math.isclose(numbers[-1], numbers[:-1].sum(), rel_tol=0.01):
            return True
    return False


def _rows_where(tests: Iterable[pl.Series]) -> np.ndarray:
    """The rows that pass every test. It stops as soon as none is left."""
    passing = None
    for test in tests:
        passing = test if passing is None else passing & test
        if not passing.any():
            break
    return _NO_ROWS if passing is None else passing.arg_true().to_numpy()


def _numbers_rows(column: pl.Series) -> bool:
    """Whether a column can be row numbers. They may have been filtered, shuffled or joined."""
    if column.dtype == pl.String:
        return not column.has_nulls() and column.str.contains(r"^(0|[1-9][0-9]{0,8})$").all()
    return column.dtype.is_integer()
