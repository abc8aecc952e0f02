"""The cells of a file, cut down to its table: named columns, and the line of each row."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from hedgerow.messages import InputError, note

_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.1|__index_level_\d+__")


class Grid(NamedTuple):
    """What a format's reader found."""

    names: list[str]  # Empty for a column with no name.
    columns: list[pl.Series]  # Text has no spaces around it, and an empty cell is null.
    lines: np.ndarray  # Where each row is in the file, counted from 1.
    unit: str = "line"
    separator: str = ","  # Typed formats write numbers as a comma-separated file does.


def stacked(columns: Sequence[pl.Series]) -> pl.Series:
    """Columns end to end, so that one call serves them all, however wide the table."""
    return pl.concat(columns) if columns else pl.Series(dtype=pl.String)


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
    note(f"The column names are on {unit} {header} of {name}. What stands above them is left out.")


def tidied(grid: Grid, name: str, row_numbers: bool) -> Grid:
    """Drop empty rows, unnamed empty columns and row numbers. Give each column a name of its own."""
    if all(column.has_nulls() for column in grid.columns):
        filled = np.zeros(len(grid.lines), bool)
        for column in grid.columns:
            filled |= column.is_not_null().to_numpy()
            if filled.all():
                break
        else:
            kept = pl.Series(filled)
            grid = grid._replace(columns=[c.filter(kept) for c in grid.columns], lines=grid.lines[filled])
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
    return grid._replace(
        names=list(places), columns=[grid.columns[place].alias(title) for title, place in places.items()]
    )


def _numbers_rows(column: pl.Series) -> bool:
    """Whether a column can be row numbers. They may have been filtered, shuffled or joined."""
    if column.dtype == pl.String:
        return not column.has_nulls() and column.str.contains(r"^(0|[1-9][0-9]{0,8})$").all()
    return column.dtype.is_integer()
