"""A table from a file. Its cells stay as written until a column's role says how to read them."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

import numpy as np
import polars as pl

from hedgerow.files import sources
from hedgerow.files.atomic import PathLike
from hedgerow.files.classes import merge_lookalikes, read_labels
from hedgerow.files.dates import Times, read_times
from hedgerow.files.delimited import read_delimited
from hedgerow.files.grids import Grid, stacked, tidied, unstacked
from hedgerow.files.numerals import Numerals, Parsed, is_missing
from hedgerow.files.reading import DEFAULT_READING, Reading
from hedgerow.messages import InputError, listed, unknown
from hedgerow.rules.words import TRUTHS

_BATCH_CELLS = 2**20
_FLAGS = 5  # The most stray words that one message lists.
_STEP = re.compile(r"[-+]?[\d.,'\s]+")


def read_table(
    path: PathLike,
    reading: Reading = DEFAULT_READING,
    *,
    header: bool = True,
    row_numbers: bool = False,
    optional: Collection[str] = (),
    known_decimal: str | None = None,
) -> "Table":
    """Read CSV, TSV, their gzipped forms, Parquet or xlsx, from a path or ``-``. The content tells which.

    Without a ``header`` the columns are "column 1", "column 2" and so on. An unnamed first column of
    whole numbers is dropped, unless ``row_numbers`` keeps it as "column 1". Empty rows are dropped,
    unless every column is among the ``optional`` ones, which may all be missing at once.
    ``known_decimal`` is an earlier file's ``Table.decimal``, for numbers that this one leaves in doubt.
    """
    name = sources.name_of(path)
    with sources.open_bytes(path) as stream:
        kind = sources.format_of(stream)
        if kind == "parquet":
            from hedgerow.files.parquet import read_parquet

            grid = read_parquet(stream.read(), name)
        elif kind == "xlsx":
            from hedgerow.files.sheets import read_sheet

            grid = read_sheet(stream.read(), name, reading, header)
        else:
            data = b"".join(sources.decoded(stream, name, reading.encoding))
            grid = read_delimited(data, name, reading.separator, header)
    return Table(tidied(grid, name, row_numbers, optional), name, reading, known_decimal)


class Table:
    """Named columns, each read on request as numbers, labels, times or text.

    Methods take names as ``find`` does, and give Polars Series in which null is a missing value.
    """

    def __init__(self, grid: Grid, name: str, reading: Reading, known_decimal: str | None = None) -> None:
        self.name, self.names, self.rows = name, grid.names, len(grid.lines)
        self._grid, self.reading = grid, reading
        self._columns = dict(zip(grid.names, grid.columns, strict=True))
        self._numerals = Numerals(grid, reading, self.place, known_decimal)

    @property
    def decimal(self) -> str | None:
        """The decimal mark that was given or proved, or else the known one. Save it for later files."""
        return self._numerals.decimal

    def find(self, name: str) -> str:
        """The column of this name, in any letter case where that is unambiguous."""
        if name in self._columns:
            return name
        matches = [known for known in self.names if known.casefold() == name.strip().casefold()]
        if len(matches) > 1:
            raise InputError(f"{name!r} could be any of the columns {listed(matches)}. Type it exactly.")
        if not matches:
            raise unknown(f"column in {self.name} named", name, self.names)
        return matches[0]

    def place(self, row: int) -> str:
        """Where a row, counted from 0, is in the file, such as "line 12 of x.csv"."""
        return f"{self._grid.unit} {self._grid.lines[row]} of {self.name}"

    def text(self, name: str) -> pl.Series:
        """Identifiers or categories, as written. NA and its like are text here."""
        cells = merge_lookalikes(self.written(name), f"column {name!r} of {self.name}")
        missing = cells.is_in(["?", *(self.reading.missing or ())]).fill_null(False)
        return (cells.set(missing, None) if missing.any() else cells).alias(self.find(name))

    def as_stored(self, name: str) -> pl.Series:
        """A column to copy to an output: with its type if the file stores one, and otherwise as ``text``."""
        column = self.column(name)
        return self.text(name) if column.dtype == pl.String else column.alias(self.find(name))

    def numbers(self, name: str) -> pl.Series:
        """A column as Float64. A stray word is refused with its line."""
        return pl.Series(self.find(name), self.matrix([name])[:, 0], nan_to_null=True)

    def matrix(self, names: Sequence[str]) -> np.ndarray:
        """Many columns of ``numbers`` at once: rows by columns, with NaN for a missing value."""
        matrix = np.empty((len(names), self.rows))
        for index, (name, values, words) in enumerate(self._parsed(names)):
            if words is not None:
                raise self.stray(name, words, "a number")
            matrix[index] = values
        return matrix.T

    def holds_numbers(self, name: str) -> bool:
        """Whether a column is meant as numbers, though it may be empty or have stray words."""
        return bool(self.numeric([name]))

    def numeric(self, names: Sequence[str]) -> list[str]:
        """Those of many columns that hold numbers."""
        parsed = self._parsed(names)
        return [
            name
            for name, values, words in parsed
            if words is None or self.mostly_numbers(name, values, words)
        ]

    def booleans(self, name: str) -> pl.Series:
        """A column of true and false, or of 1 and 0."""
        cells = self.written(name)
        truths = TRUTHS | {"1": True, "0": False, "1.0": True, "0.0": False}
        read = cells.str.to_lowercase().replace_strict(truths, default=None, return_dtype=pl.Boolean)
        missing = is_missing(cells, self.reading)
        if (words := read.is_null() & ~missing).any():
            raise self.stray(self.find(name), words.to_numpy(), "true, false, 1 or 0")
        return read.set(missing, None).alias(self.find(name))

    def labels(self, name: str) -> pl.Series:
        """A target: whole numbers, Booleans or text, with the spellings of each label merged."""
        return self.votes([name])[0]

    def votes(self, names: Sequence[str]) -> list[pl.Series]:
        """Several columns that share one set of ``labels``."""
        names = [self.find(name) for name in names]
        what = f"column {names[0]!r} of {self.name}" if len(names) == 1 else self.name
        labels = read_labels(stacked([self.written(name) for name in names]), self.reading, what)
        return list(map(pl.Series.alias, unstacked(labels, len(names)), names))

    def times(self, names: Sequence[str], *, known_format: str | None = None, guess: bool = True) -> Times:
        """Several columns of dates or numbers, read with one format as ``read_times`` reads them."""
        columns = [self._steps(name).alias(self.find(name)) for name in names]
        return read_times(columns, self.reading, known_format=known_format, guess=guess, place=self.place)

    def _steps(self, name: str) -> pl.Series:
        """A column of times, as numbers if they are written as 1,000 or 2020,25."""
        column = self.column(name)
        if column.dtype != pl.String or self.reading.date_format or not _STEP.fullmatch(str(column.max())):
            return column
        _, values, words = next(self._parsed([name]))
        numbers = pl.Series(values, nan_to_null=True)
        if words is not None or numbers.equals(column.cast(pl.Float64, strict=False)):
            return column
        whole = numbers.cast(pl.Int64, strict=False)
        return whole if whole.equals(numbers) else numbers

    def mostly_numbers(self, name: str, values: np.ndarray, words: np.ndarray) -> bool:
        """Whether a column with some words is one of numbers all the same, by cells or by distinct values."""
        numbers = values[~np.isnan(values)]
        if len(numbers) == 0 or len(numbers) >= words.sum():
            return len(numbers) > 0
        return len(np.unique(numbers)) > self._columns[name].filter(words).n_unique()

    def stray(self, name: str, words: np.ndarray, expected: str, otherwise: str = "") -> InputError:
        """The refusal of the first of a column's ``words``."""
        row = int(words.argmax())
        return InputError(
            f"{self.written(name)[row][:80]!r} in column {name!r} on {self.place(row)} is not {expected}. "
            f"Correct it, or pass {self.missing_flags(name, words)} if it means a missing value.{otherwise}"
        )

    def missing_flags(self, name: str, words: np.ndarray) -> str:
        """The flags that make a column's ``words`` missing, and keep NA and its like so among numbers."""
        strays = self.written(name).filter(words).unique(maintain_order=True)
        texts = [*(self.reading.missing or ()), *strays[:_FLAGS]]
        for cells in (column for column in self._columns.values() if column.dtype == pl.String):
            usual = cells.filter(is_missing(cells, DEFAULT_READING) & (cells != "?"))
            if len(usual) and cells.str.contains(f"(?i)^({_STEP.pattern}|{'|'.join(TRUTHS)})$").any():
                texts += usual.unique(maintain_order=True).to_list()
        flags = (f"--missing{'=' if text[:1] == '-' else ' '}{text[:80]!r}" for text in texts)
        return " ".join(dict.fromkeys(flags))

    def _parsed(self, names: Sequence[str]) -> Iterator[tuple[str, np.ndarray, np.ndarray | None]]:
        """Each column's name, numbers and mask of words (None if it has none)."""
        for batch, (values, words) in self.batches(names):
            for name, numbers, mask in zip(batch, values, words, strict=True):
                yield name, numbers, mask if mask.any() else None

    def batches(self, names: Sequence[str]) -> Iterator[tuple[list[str], Parsed]]:
        """Columns in order, parsed as numbers many of one type at a time, so that wide tables are quick."""
        step = max(1, _BATCH_CELLS // self.rows)
        for _, run in groupby(map(self.find, names), lambda name: self.column(name).dtype):
            alike = list(run)
            for start in range(0, len(alike), step):
                batch = alike[start : start + step]
                yield batch, self._numerals.parse([self._columns[name] for name in batch])

    def column(self, name: str) -> pl.Series:
        """A column as the file holds it, without its name."""
        name = self.find(name)
        column = self._columns[name]
        if isinstance(column.dtype, pl.List | pl.Array | pl.Struct | pl.Binary | pl.Extension):
            raise InputError(
                f"Column {name!r} of {self.name} holds {column.dtype}, not numbers, dates or text. "
                "Leave it out with --ignore."
            )
        return column

    def written(self, name: str) -> pl.Series:
        """The same as text."""
        return self.column(name).cast(pl.String)
