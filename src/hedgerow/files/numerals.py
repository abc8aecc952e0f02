"""Numbers as people write them: decimal commas, thousands separators, percent and currency signs."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from hedgerow.files import dialect
from hedgerow.files.grids import Grid, stacked
from hedgerow.files.reading import Reading
from hedgerow.messages import InputError

_UNIT = r"\s?[%$€£¥₹]\s?"
_GROUP = "[ \u00a0\u202f\u2009'\u2019]"


class Parsed(NamedTuple):
    """Columns read as numbers. Both arrays are columns by rows."""

    values: np.ndarray  # NaN for a cell that is missing or a word.
    words: np.ndarray  # True for a cell that is neither a number nor missing.


class Numerals:
    """Reads the columns of one table as numbers. What one column proves of the decimal mark helps another."""

    def __init__(self, grid: Grid, reading: Reading, place: Callable[[int], str]) -> None:
        self._grid, self._reading, self._place = grid, reading, place

    def parse(self, columns: Sequence[pl.Series]) -> Parsed:
        """Read columns of one type, text or numbers, all in one pass."""
        shape = len(columns), len(self._grid.lines)
        cells = stacked(columns)
        values = cells.cast(pl.Float64, strict=False).to_numpy(writable=True)
        words = np.zeros(len(cells), bool)
        if cells.dtype == pl.String:
            odd = np.isnan(values)
            if self._points_may_group:
                odd |= cells.str.contains(".", literal=True).fill_null(False).to_numpy()
            if odd.any():
                self._reread(
                    cells, np.flatnonzero(odd & cells.is_not_null().to_numpy()), values, words, shape[1]
                )
        if self._reading.missing:
            codes = pl.Series(self._reading.missing, dtype=pl.String).cast(pl.Float64, strict=False)
            values[np.isin(values, codes.to_numpy())] = np.nan
        return Parsed(values.reshape(shape), words.reshape(shape))

    def _reread(
        self, cells: pl.Series, odd: np.ndarray, values: np.ndarray, words: np.ndarray, rows: int
    ) -> None:
        """Settle the cells that a plain cast could not, in place."""
        text = cells.gather(odd)
        present = ~is_missing(text, self._reading).to_numpy()
        values[odd], words[odd] = np.nan, present
        hopeful = present & text.str.contains(r"^[^\p{L}]*[0-9]").to_numpy()
        if not hopeful.any():
            return
        odd, text = odd[hopeful], text.filter(hopeful)
        by_point, by_comma = (self._read(text, mark) for mark in ".,")
        values[odd] = np.where(np.isnan(by_point), by_comma, by_point)
        doubtful = np.flatnonzero(np.abs(by_point - by_comma) > 0)
        for part in _by_column(doubtful, odd[doubtful] // rows):
            column, row = divmod(int(odd[part[0]]), rows)
            if self._mark(cells.slice(column * rows, rows), text[int(part[0])], row) == ",":
                values[odd[part]] = by_comma[part]

        # A sign such as % or $ must be the same down a column, or its numbers are not comparable.
        signed = odd[text.str.contains(_UNIT).to_numpy()]
        for part in _by_column(signed, signed // rows):
            start = part[0] // rows * rows
            units = cells.slice(start, rows).str.extract(f"({_UNIT})").str.strip_chars().fill_null("")
            numbers = np.abs(values[start : start + rows]) > 0
            if numbers.any():
                usual = units.filter(numbers).mode().sort()[0]
                others = start + np.flatnonzero(numbers & (units != usual).to_numpy())
                values[others], words[others] = np.nan, True
        words[odd] = np.isnan(values[odd])

    def _read(self, text: pl.Series, mark: str) -> np.ndarray:
        if mark != (self._reading.decimal or mark):
            return np.full(len(text), np.nan)
        return _with_mark(text, mark).to_numpy()

    def _mark(self, column: pl.Series, cell: str, row: int) -> str:
        """The decimal mark of a column that holds a cell such as 1,234."""
        written = "," if "," in cell else "."
        mark = dialect.choose_decimal((), self._proven, written, self._grid.separator)
        mark = mark or dialect.choose_decimal(_proven(column), self._proven, written, self._grid.separator)
        if not mark:
            raise InputError(
                f"In {cell!r} on {self._place(row)}, the {written!r} could mark decimals or thousands. "
                "Name the decimal mark with --decimal . or --decimal ,"
            )
        return mark

    @cached_property
    def _text(self) -> pl.Series:
        return stacked([column for column in self._grid.columns if column.dtype == pl.String])

    @cached_property
    def _proven(self) -> set[str]:
        return _proven(self._text)

    @cached_property
    def _points_may_group(self) -> bool:
        """Whether 1.234 might be over a thousand in this table."""
        if self._reading.decimal:
            return self._reading.decimal == ","
        if self._grid.separator != ";" and not self._text.str.contains(",", literal=True).any():
            return False
        return dialect.choose_decimal((), self._proven, ".", self._grid.separator) != "."


def is_missing(text: pl.Series, reading: Reading) -> pl.Series:
    """Which cells are missing in a column of numbers, dates or Booleans."""
    if reading.missing is not None:
        return text.is_in(["?", *reading.missing]).fill_null(True)
    return text.str.contains(f"(?i)^(\\?|{'|'.join(dialect.MISSING_WORDS)})$").fill_null(True)


def _pattern(mark: str) -> str:
    """A number with this decimal mark. Thousands are in threes, or in twos above the first as in India."""
    other = "," if mark == "." else r"\."
    grouped = rf"[1-9][0-9]{{0,2}}({other}[0-9]{{3}})+"
    if mark == ".":
        grouped += "|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}"
    whole = rf"([0-9]+|{grouped}|[1-9][0-9]{{0,2}}({_GROUP}[0-9]{{3}})+)"
    digits = rf"({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?"
    amount = rf"({_UNIT}[-\u2212]?{digits}|{digits}({_UNIT})?)"
    return rf"^([-+\u2212]?{amount}|\({amount}\))$"


def _with_mark(text: pl.Series, mark: str) -> pl.Series:
    fits = text.str.contains(_pattern(mark))
    dropped = ["," if mark == "." else ".", *_GROUP[1:-1], *"$€£¥₹)"]
    swaps = {**dict.fromkeys(dropped, ""), mark: ".", "\u2212": "-", "(": "-", "%": "e-2"}
    plain = text.to_frame().select(pl.when(fits).then(pl.first()).str.replace_many(swaps))
    return plain.to_series().cast(pl.Float64, strict=False)


def _proven(text: pl.Series) -> set[str]:
    """The marks that some cell needs, because it is a number with that one and not with the other."""
    point, comma = (text.str.contains(_pattern(mark)) for mark in ".,")
    return {mark for mark, needs in ((".", point & ~comma), (",", comma & ~point)) if needs.any()}


def _by_column(items: np.ndarray, columns: np.ndarray) -> list[np.ndarray]:
    return np.split(items, np.flatnonzero(np.diff(columns)) + 1) if len(items) else []
