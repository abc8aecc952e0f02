"""Numbers as people write them: decimal commas, thousands separators, percent and currency signs."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from hedgerow.files import dialect
from hedgerow.files.grids import Grid, stacked
from hedgerow.files.reading import Reading
from hedgerow.messages import InputError
from hedgerow.rules.words import MISSING_WORDS

_UNIT = r"\s?[%$€£¥₹]\s?"
_MONTH = r"^[01]?[0-9]\.(19|20)[0-9][0-9]$"  # Such as 01.2020, which proves no decimal point.
_FIRST_CELLS = 10_000  # They usually prove a decimal point, which saves a search of the rest.
_GROUP = "[ \u00a0\u202f\u2009'\u2019]"


class Kind(IntEnum):
    """What a column holds, as far as its numbers tell."""

    WORDY = 0
    STORED_WHOLE = 1  # The file gave it an integer type.
    IDENTIFIER = 2  # It has leading zeros, or more digits than a float can hold.
    WHOLE = 3
    REAL = 4


class Parsed(NamedTuple):
    """Columns read as numbers. Both arrays are columns by rows."""

    values: np.ndarray  # NaN for a cell that is missing or a word.
    words: np.ndarray  # True for a cell that is neither a number nor missing.

    def kinds(self, columns: Sequence[pl.Series]) -> list[Kind]:
        """The kind of each of the columns that were parsed."""
        dtype, wordy = columns[0].dtype, self.words.any(axis=1)
        whole = ((np.rint(self.values) == self.values) | np.isnan(self.values)).all(axis=1) & ~wordy
        huge = (np.abs(self.values) >= 2**53).any(axis=1)
        coded = np.zeros(len(columns), bool)
        if dtype == pl.String and (places := np.flatnonzero(whole)).size:
            cells = stacked([columns[place] for place in places.tolist()])
            for pattern, matters in (("^0[0-9]+$", whole), ("^[0-9]{16,}$", huge)):
                if matters.any():
                    found = cells.str.contains(pattern).fill_null(False).to_numpy().reshape(len(places), -1)
                    coded[places] |= found.any(axis=1) & matters[places]
        tests = [wordy, whole & dtype.is_integer(), coded, whole & ~huge & (not dtype.is_float())]
        return [Kind(kind) for kind in np.select(tests, range(len(tests)), Kind.REAL)]


class Numerals:
    """Reads the columns of one table as numbers. What one column proves of the decimal mark helps another."""

    def __init__(self, grid: Grid, reading: Reading, place: Callable[[int], str], known: str | None) -> None:
        self._grid, self._reading, self._place, self._known = grid, reading, place, known

    @property
    def decimal(self) -> str | None:
        """The decimal mark that was given, or else proved, or else known."""
        if self._reading.decimal:
            return self._reading.decimal
        if not self._points_may_group and _proven(self._text.head(_FIRST_CELLS)) == {"."}:
            return "."
        return next(iter(self._proven)) if len(self._proven) == 1 else self._known

    def parse(self, columns: Sequence[pl.Series]) -> Parsed:
        """Read columns of one type, all in one pass."""
        shape = len(columns), len(self._grid.lines)
        cells = stacked(columns)
        cells = cells if cells.dtype.is_numeric() else cells.cast(pl.String)
        is_text = cells.dtype == pl.String
        plain = cells.str.replace(",", ".", literal=True) if is_text and self._commas_are_decimal else cells
        values = plain.cast(pl.Float64, strict=False).to_numpy(writable=True)
        words = np.zeros(len(cells), bool)
        if is_text:
            odd = np.isnan(values)
            if self._points_may_group:
                odd |= cells.str.contains(".", literal=True).fill_null(False).to_numpy()
            if np.count_nonzero(odd) > cells.null_count():
                odd &= cells.is_not_null().to_numpy()
                self._reread(cells, np.flatnonzero(odd), values, words, shape[1])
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
        doubtful = np.flatnonzero((by_point < by_comma) | (by_point > by_comma))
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
        numbers = _with_mark(text, mark)
        if mark == "," and not self._points_may_group:  # 1.234 is a decimal here, so 1.234.567 is no number.
            numbers = numbers.set(~text.str.contains(",", literal=True), None)
        return numbers.to_numpy()

    def _mark(self, column: pl.Series, cell: str, row: int) -> str:
        """The decimal mark of a column that holds a cell such as 1,234."""
        written = "," if "," in cell else "."
        mark = self._chosen(written)
        # Where the table points both ways, the column decides. One typed 1,23 must not turn 1,234 over.
        if not mark and (own := _proven(column)) in ({"."}, self._proven) and len(own) == 1:
            mark = own.pop()
        if not mark:
            raise InputError(
                f"In {cell!r} on {self._place(row)}, the {written!r} could mark decimals or thousands. "
                "Name the decimal mark with --decimal . or --decimal ,"
            )
        return mark

    def _chosen(self, written: str) -> str:
        return dialect.choose_decimal(self._proven, written, self._grid.separator, self._known)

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
        suspected = self._grid.separator == ";" or self._known == ","
        if not suspected and not (self._grid.commas and self._text.str.contains(",").any()):
            return False
        return self._chosen(".") != "."

    @cached_property
    def _commas_are_decimal(self) -> bool:
        if self._reading.decimal or not self._points_may_group:
            return self._points_may_group
        return self._chosen(",") == ","


def is_missing(text: pl.Series, reading: Reading) -> pl.Series:
    """Which cells are missing in a column of numbers, dates or Booleans."""
    if reading.missing is not None:
        return text.is_in(["?", *reading.missing]).fill_null(True)
    return text.str.contains(f"(?i)^(\\?|{'|'.join(MISSING_WORDS)})$").fill_null(True)


def _pattern(mark: str) -> str:
    """A number with this decimal mark. Thousands are in threes, or in twos above the first as in India."""
    other = "," if mark == "." else r"\."
    grouped = rf"[1-9][0-9]{{0,2}}({other}[0-9]{{3}})+"
    if mark == ".":
        grouped += "|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}"
    whole = rf"([0-9]+|{grouped}|[1-9][0-9]{{0,2}}({_GROUP}[0-9]{{3}})+)"
    digits = rf"({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][-+]?[0-9]+)?"
    amount = rf"({_UNIT}[-\u2212]?{digits}|{digits}({_UNIT})?)"
    return rf"^([-+\u2212]?{amount}|{amount}-|\({amount}\))$"


def _with_mark(text: pl.Series, mark: str) -> pl.Series:
    fits = text.str.contains(_pattern(mark))
    dropped = ["," if mark == "." else ".", *_GROUP[1:-1], *"$€£¥₹)"]
    swaps = {**dict.fromkeys(dropped, ""), mark: ".", "\u2212": "-", "(": "-", "%": "e-2"}
    plain = text.set(~fits, None).str.replace_many(swaps)
    if plain.str.ends_with("-").any():
        plain = plain.str.replace("^(.*)-$", "-$1")
    return plain.cast(pl.Float64, strict=False)


def _proven(text: pl.Series) -> set[str]:
    """The marks that some cell needs, because it is a number with that one and not with the other."""
    text = text.filter(text.str.contains("[.,]"))
    point, comma = (text.str.contains(_pattern(mark)) for mark in ".,")
    needs = {".": ~text.filter(point & ~comma).str.contains(_MONTH), ",": comma & ~point}
    return {mark for mark, cells in needs.items() if cells.any()}


def _by_column(items: np.ndarray, columns: np.ndarray) -> list[np.ndarray]:
    return np.split(items, np.flatnonzero(np.diff(columns)) + 1) if len(items) else []
