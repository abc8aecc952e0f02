"""The rows that a rule is learned from or applied to, whatever holds them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hedgerow.messages import InputError
from hedgerow.rules import bits

Words = bits.Words
Rows = NDArray[np.intp]

_COLUMNS_KEPT = 32
_EXACT_IN_A_FLOAT = 2**53


def fits_floats(cells: NDArray[Any]) -> bool:
    """False for integers so large that floats would merge some of them."""
    if cells.dtype.kind not in "iu" or cells.itemsize < 8:
        return True
    return max(-int(cells.min(initial=0)), int(cells.max(initial=0))) <= _EXACT_IN_A_FLOAT


class Kind(StrEnum):
    """What a column holds."""

    NUMBER = "number"
    DATE = "date"
    BOOLEAN = "Boolean"
    CATEGORY = "category"


@dataclass(frozen=True)
class Column:
    """One typed column.

    ``cells`` holds integers or floats, ``datetime64`` values, Booleans, or positions in ``categories``.
    A cell means nothing where ``missing`` is set. Numbers that stand for durations have a ``unit``.
    """

    kind: Kind
    cells: NDArray[Any]
    missing: NDArray[np.bool_]
    categories: Sequence[Any] = ()
    unit: str = ""

    @classmethod
    def of(cls, cells: NDArray[Any]) -> "Column":
        """A column of Booleans, numbers, durations or dates, in which NaN and NaT are missing."""
        if cells.dtype.kind == "m":
            return replace(cls.of(cells / np.timedelta64(1, "s")), unit="seconds")
        kind = {"b": Kind.BOOLEAN, "M": Kind.DATE}.get(cells.dtype.kind, Kind.NUMBER)
        if cells.dtype.kind == "f":  # NumPy would round a threshold to a narrower float before comparing.
            cells = cells.astype(np.float64, copy=False)
        return cls(kind, cells, cells != cells)

    def value(self, row: int) -> Any:
        """The exact content of a cell: a Python value, a ``datetime64``, or None where it is missing."""
        if self.missing[row]:
            return None
        if self.kind == Kind.CATEGORY:
            return self.categories[self.cells[row]]
        return self.cells[row] if self.kind == Kind.DATE else self.cells[row].item()

    def take(self, rows: Rows) -> "Column":
        """The cells of the given rows."""
        return replace(self, cells=self.cells[rows], missing=self.missing[rows])


class Dataset(ABC):
    """Named, typed columns of equal length. Columns without names are called ``x0``, ``x1``, ..."""

    def __init__(self, n_rows: int, n_columns: int, names: Sequence[str] | None = None) -> None:
        self.n_rows, self.n_columns, self.names = n_rows, n_columns, names

    def name(self, column: int) -> str:
        """The name of one column."""
        return f"x{column}" if self.names is None else self.names[column]

    @abstractmethod
    def column(self, column: int) -> Column:
        """One column, by its position."""

    @abstractmethod
    def take(self, rows: Rows) -> "Dataset":
        """The rows with the given numbers, in that order and each at most once."""


class Columns(Dataset):
    """A table whose columns each have their own type."""

    def __init__(self, columns: Sequence[Column], names: Sequence[str] | None, n_rows: int) -> None:
        super().__init__(n_rows, len(columns), names)
        self._columns = columns

    def column(self, column: int) -> Column:
        return self._columns[column]

    def take(self, rows: Rows) -> "Columns":
        return Columns([column.take(rows) for column in self._columns], self.names, len(rows))


class Dense(Dataset):
    """A matrix of numbers or Booleans, rows by columns."""

    def __init__(self, matrix: NDArray[Any], names: Sequence[str] | None = None) -> None:
        super().__init__(matrix.shape[0], matrix.shape[1], names)
        self.matrix = matrix
        self._read: dict[int, Column] = {}

    @cached_property
    def fits_floats(self) -> bool:
        """Whether floats tell all the cells apart."""
        return fits_floats(self.matrix)

    def column(self, column: int) -> Column:
        found = self._read.get(column) or Column.of(np.ascontiguousarray(self.matrix[:, column]))
        if len(self._read) < _COLUMNS_KEPT:  # Reading down a tall matrix is slow.
            self._read[column] = found
        return found

    def take(self, rows: Rows) -> "Dense":
        return Dense(self.matrix[rows], self.names)


class Sparse(Dataset):
    """A SciPy sparse matrix, rows by columns. A cell that is not stored is 0."""

    def __init__(self, matrix: Any, names: Sequence[str] | None = None) -> None:
        super().__init__(matrix.shape[0], matrix.shape[1], names)
        self.matrix = matrix if matrix.format in ("csr", "csc") else matrix.tocsc()

    @cached_property
    def fits_floats(self) -> bool:
        """Whether floats tell all the cells apart."""
        return fits_floats(self.matrix.data)

    def column(self, column: int) -> Column:
        return Column.of(self.matrix[:, [column]].toarray().ravel())

    def take(self, rows: Rows) -> "Sparse":
        return Sparse(self.matrix[rows], self.names)


class PackedSource(Protocol):
    """Presence features, a row of words each: sample i is bit ``i % 64`` of word ``i // 64``."""

    @property
    def shape(self) -> tuple[int, int]:
        """Samples by features."""

    def rows(self, start: int, stop: int) -> Words:
        """The words of a range of features."""

    def name(self, feature: int) -> str:
        """The name of one feature."""


class Packed(Dataset):
    """Some samples of a packed source, which is never copied. Row i is its sample ``places[i]``."""

    def __init__(self, source: PackedSource, places: Rows | None = None) -> None:
        self.source = source
        self.places = np.arange(source.shape[0]) if places is None else np.asarray(places, np.intp)
        super().__init__(len(self.places), source.shape[1])

    @cached_property
    def words(self) -> Words:
        """Every feature over all the source's samples."""
        return self.source.rows(0, self.n_columns)

    def name(self, column: int) -> str:
        return self.source.name(column)

    def column(self, column: int) -> Column:
        return Column.of(bits.unpack(self.source.rows(column, column + 1))[0, self.places])

    def take(self, rows: Rows) -> "Packed":
        return Packed(self.source, self.places[rows])

    @property
    def shape(self) -> tuple[int, int]:
        """Rows by columns. With this and indexing, scikit-learn can split the rows into folds."""
        return self.n_rows, self.n_columns

    def __getitem__(self, rows: Any) -> "Packed":
        places = self.places[rows]
        if places.ndim != 1 or len(np.unique(places)) < len(places):
            raise InputError("Choose a store's samples by a slice, a mask or a list of distinct positions.")
        return Packed(self.source, places)
