"""What learning a rule leaves behind: enough to print it, apply it, save it and draw it, but no rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hedgerow.rules.dataset import Column
from hedgerow.rules.fingerprints import Fingerprint
from hedgerow.rules.rereading import CellKind, as_in_a_file, read_as
from hedgerow.rules.rule import Rule
from hedgerow.rules.wording import rule_text

if TYPE_CHECKING:
    from hedgerow.rules.certificate import RuleCertificate
    from hedgerow.rules.equivalents import Equivalents
    from hedgerow.rules.folds import CrossValidation


@dataclass(frozen=True, repr=False)
class FittedRule(Rule):
    """A rule with its classes' labels and the training rows of each line. ``str`` gives the printed rule.

    ``counts[i][c]`` is how many rows of class c line i catches, the default being the last line.
    ``weights`` is the same with the rows' weights. ``kinds`` says how to read each column that it uses.
    A rule from a file reads text as the file's reader did: trimmed, and missing if in ``missing_texts``.
    ``decimal`` is that file's decimal mark, if it was given or proved.
    """

    classes: tuple[Any, ...]
    counts: tuple[tuple[int, ...], ...]
    weights: tuple[tuple[float, ...], ...]
    kinds: dict[str, CellKind]
    presence: bool = False
    saw_missing: bool = False
    missing_texts: tuple[str, ...] = ()
    decimal: str | None = None

    def apply(self, columns: Mapping[str, Column], rows: int) -> np.ndarray:
        """The line that decides each new row, given the columns that it uses, however they are typed."""
        read = {
            name: read_as(kind, as_in_a_file(columns[name], self.missing_texts), name)
            for name, kind in self.kinds.items()
        }
        return self.decide_by(lambda condition: condition.holds(read[condition.name]), rows)

    @property
    def probabilities(self) -> np.ndarray:
        """Lines by classes: the share of each class in a line, with one imagined row spread over them all."""
        weights = np.array(self.weights, float) + 1 / len(self.classes)
        weights[np.arange(len(weights)), self.labels] *= 1 + 1e-9  # A tie goes to the line's own class.
        return weights / weights.sum(axis=1, keepdims=True)

    def confusion(self, counts: Any = None) -> np.ndarray:
        """True classes by predicted classes, for the training rows or for other ``counts`` by line."""
        by_line = np.array(self.counts if counts is None else counts)
        matrix = np.zeros((len(self.classes), by_line.shape[1]), int)
        np.add.at(matrix, self.labels, by_line)
        return matrix.T

    def __repr__(self) -> str:
        return rule_text(self)


class CurvePoint(NamedTuple):
    """The best rule that the search found with so many conditions."""

    conditions: int
    training_errors: int
    error_bound: float


@dataclass(frozen=True)
class RuleModel:
    """A fitted rule, its certificate, and how it was made.

    ``columns`` counts the training columns, and ``named`` says whether they had names of their own.
    ``fingerprint`` recognises the training rows. ``date_formats`` records the order of day and month in
    the training file, which a few new rows could not settle. ``categorical`` names the columns of codes.
    """

    rule: FittedRule
    certificate: "RuleCertificate"
    target: str
    columns: int
    named: bool
    options: dict[str, Any]
    fingerprint: Fingerprint
    notes: tuple[str, ...] = ()
    curve: tuple[CurvePoint, ...] = ()
    equivalents: "tuple[Equivalents, ...]" = ()
    cross_validation: "CrossValidation | None" = None
    date_formats: dict[str, str] = field(default_factory=dict)
    categorical: tuple[str, ...] = ()

    @property
    def rows(self) -> int:
        """How many training rows there were."""
        return sum(map(sum, self.rule.counts))

    @property
    def training_errors(self) -> int:
        """How many of them the rule gets wrong."""
        return self.rows - sum(
            row[label] for row, label in zip(self.rule.counts, self.rule.labels, strict=True)
        )

    def __str__(self) -> str:
        return f"{self.rule}\n\n{self.certificate}"
