"""A rule as an immutable value: lines of conditions, tried in order, and a default."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

import numpy as np

from hedgerow.rules import cells
from hedgerow.rules.dataset import Column, Dataset

Form = Literal["list", "and", "or"]


class Test(StrEnum):
    """The eight tests of a cell. A missing cell passes only ``MISSING`` and ``NOT_IN``."""

    __test__ = False  # Not for pytest.

    AT_MOST = "<="
    ABOVE = ">"
    IN = "in"
    NOT_IN = "not in"
    MISSING = "is missing"
    PRESENT = "is present"
    TRUE = "is true"
    FALSE = "is false"


@dataclass(frozen=True)
class Condition:
    """One test of one column. ``values`` holds its threshold or categories, each from a training row."""

    column: int
    name: str
    test: Test
    values: tuple[Any, ...] = ()

    @property
    def size(self) -> int:
        """How many single tests this is: a set counts one for each member."""
        return max(1, len(self.values))

    def holds(self, column: Column) -> np.ndarray:
        """Which cells pass."""
        match self.test:
            case Test.MISSING:
                return column.missing
            case Test.PRESENT:
                return ~column.missing
            case Test.IN:
                return cells.among(column, self.values)
            case Test.NOT_IN:
                return ~cells.among(column, self.values)
            case Test.AT_MOST:
                return cells.at_most(column, self.values[0]) & ~column.missing
            case Test.ABOVE:
                return ~(cells.at_most(column, self.values[0]) | column.missing)
            case _:
                return (column.cells == (self.test == Test.TRUE)) & ~column.missing


@dataclass(frozen=True)
class Line:
    """Predicts the class numbered ``label`` where all its conditions hold."""

    conditions: tuple[Condition, ...]
    label: int


@dataclass(frozen=True)
class Rule:
    """The first line that holds decides a row, and ``default`` is the class of the rest.

    An ``and`` rule has at most one line. An ``or`` rule has a line for each condition, all of one class.
    """

    form: Form
    lines: tuple[Line, ...]
    default: int

    @property
    def conditions(self) -> list[Condition]:
        """The conditions of every line, in order."""
        return [condition for line in self.lines for condition in line.conditions]

    @property
    def size(self) -> int:
        """How many single tests the rule has."""
        return sum(condition.size for condition in self.conditions)

    @property
    def labels(self) -> list[int]:
        """The class of each line, and last the default."""
        return [*(line.label for line in self.lines), self.default]

    def decide(self, data: Dataset) -> np.ndarray:
        """The line that decides each row of the training columns. The default comes after the last line."""
        return self.decide_by(lambda condition: condition.holds(data.column(condition.column)), data.n_rows)

    def decide_by(self, passing: Callable[[Condition], np.ndarray], rows: int) -> np.ndarray:
        """The same, given the rows that pass each condition."""
        undecided, lines = np.ones(rows, bool), np.zeros(rows, np.min_scalar_type(len(self.lines)))
        for line in self.lines:
            caught = undecided.copy()
            for condition in line.conditions:
                caught &= passing(condition)
            undecided ^= caught
            lines += undecided.view(np.uint8)
        return lines

    def predict(self, data: Dataset) -> np.ndarray:
        """The class of each row of the training columns."""
        return np.array(self.labels).take(self.decide(data))
