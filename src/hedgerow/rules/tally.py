"""Counts of what rules get right and wrong on the training rows."""

from functools import cached_property
from typing import Any

import numpy as np

from hedgerow.rules import cells
from hedgerow.rules.dataset import Column, Dataset
from hedgerow.rules.rule import Condition, Rule, Test


class Tally:
    """Labelled rows. Each column is fetched once and each condition tested once, for all the rules asked."""

    def __init__(self, data: Dataset, codes: np.ndarray, n_classes: int, weights: np.ndarray | None) -> None:
        self._data, self._n_classes, self._weights = data, n_classes, weights
        self._codes = codes.astype(np.min_scalar_type(n_classes))
        self._columns: dict[int, Column] = {}
        self._passing: dict[Condition, np.ndarray] = {}

    @cached_property
    def class_sizes(self) -> list[int]:
        """The rows of each class."""
        return self.by_class(slice(None))

    def by_class(self, rows: Any) -> list[int]:
        """How many of the chosen rows are of each class."""
        return np.bincount(self._codes[rows], minlength=self._n_classes).tolist()

    def column(self, condition: Condition) -> Column:
        """The column that a condition tests."""
        if condition.column not in self._columns:
            self._columns[condition.column] = self._data.column(condition.column)
        return self._columns[condition.column]

    def passing(self, condition: Condition) -> np.ndarray:
        """The rows that pass a condition."""
        if condition not in self._passing:
            self._passing[condition] = condition.holds(self.column(condition))
        return self._passing[condition]

    def holders(self, condition: Condition, value: Any) -> np.ndarray:
        """The rows that hold exactly this threshold or category of a condition."""
        column = self.column(condition)
        if condition.test in (Test.IN, Test.NOT_IN):
            return cells.among(column, [value])
        return (column.cells == value) & ~column.missing

    def lines(self, rule: Rule) -> np.ndarray:
        """The line that decides each row."""
        return rule.decide_by(self.passing, len(self._codes))

    def wrong(self, rule: Rule) -> np.ndarray:
        """The rows that a rule gets wrong."""
        lines, wrong = self.lines(rule), np.zeros(len(self._codes), bool)
        for line, label in enumerate(rule.labels):
            wrong |= (lines == line) & (self._codes != label)
        return wrong

    def weighted_errors(self, rule: Rule) -> float:
        """Their total weight."""
        wrong = self.wrong(rule)
        return float(np.count_nonzero(wrong) if self._weights is None else self._weights @ wrong)

    def by_line(self, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
        """Lines by classes: the rows that each line catches, and their weight."""
        shape = len(rule.labels), self._n_classes
        cell = self.lines(rule).astype(np.intp) * self._n_classes + self._codes
        counts = np.bincount(cell, minlength=shape[0] * shape[1])
        weights = counts if self._weights is None else np.bincount(cell, self._weights, counts.size)
        return counts.reshape(shape), weights.reshape(shape).astype(float)
