"""The Occam bound of a learned rule, from what it costs to describe and the errors that it makes."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log
from typing import Any

import numpy as np

from hedgerow import bounds
from hedgerow.messages import InputError
from hedgerow.rules.rule import Condition, Rule, Test
from hedgerow.rules.tally import Tally
from hedgerow.rules.wording import value_text

INDEPENDENT_ROWS = (
    "The rows are independent draws from the population that the rule will meet. "
    "Related or repeated rows break this, and so does drift."
)
INDEPENDENT_GENOMES = (
    "The samples are independent draws from the population that the rule will meet. "
    "Related genomes, as from one outbreak or lineage, are not independent draws."
)
CLASS_SHARES = (
    "The overall bound needs the classes to be as common here as in use. The class bounds do not, "
    "and hold together. The confidence applies to the one and to the others separately."
)
_ALL_CLASSES = "The rows show every class that exists."
_FIXED_COLUMNS = "The columns were not chosen, built or filled in by looking at these rows."
_OWN_FEATURES = (
    "No sample had more than {most:,} features before any screening, and each feature of the rule "
    "is a test for one k-mer or gene that a training sample holds."
)


@dataclass(frozen=True)
class RuleCertificate:
    """A bound on a rule's error on new rows. It holds with probability ``confidence``.

    ``class_error_bounds`` maps each label to a bound on the error among rows of that class. The bounds
    count ``errors`` in ``rows``, and charge ``cost`` nats for having chosen the rule on those rows.
    ``guessing_error`` is the error there of always guessing the commonest class.
    """

    error_bound: float
    class_error_bounds: dict[Any, float]
    confidence: float
    assumptions: tuple[str, ...]
    rows: int
    errors: int
    cost: float
    guessing_error: float
    source: str

    @property
    def vacuous(self) -> bool:
        """Whether the bound says nothing, being no better than always guessing the commonest class."""
        return self.error_bound >= self.guessing_error

    @property
    def verdict(self) -> str:
        """The overall bound in a sentence or two."""
        claim = (
            f"With {self.confidence * 100:.12g}% confidence, the error on new rows is at most "
            f"{bounds.percent_up(self.error_bound)}."
        )
        if not self.vacuous:
            return claim
        return (
            f"{claim} This bound says nothing: it is no better than always guessing the commonest "
            f"class, which errs on {bounds.percent_down(self.guessing_error)} of these rows."
        )

    def __str__(self) -> str:
        classes = [
            f"  among rows of class {value_text(label)}: at most {bounds.percent_up(bound)}"
            + (", which says nothing" if bound > 0.999 else "")
            for label, bound in self.class_error_bounds.items()
        ]
        assumptions = [f"  - {assumption}" for assumption in self.assumptions]
        return "\n".join([self.verdict, *classes, "Assumptions:", *assumptions])


def certificate_of(
    rows: Sequence[int],
    errors: Sequence[int],
    classes: Sequence[Any],
    cost: float,
    confidence: float,
    *,
    guessing_error: float,
    assumptions: Sequence[str],
    source: str,
) -> RuleCertificate:
    """The overall bound and each class's own, from the rows and errors counted in each class."""
    delta = 1 - confidence
    return RuleCertificate(
        error_bound=bounds.occam(sum(errors), sum(rows), cost, delta),
        class_error_bounds={
            label: bounds.occam(wrong, count, cost, delta / len(classes))
            for label, count, wrong in zip(classes, rows, errors, strict=True)
        },
        confidence=confidence,
        assumptions=tuple(assumptions),
        rows=sum(rows),
        errors=sum(errors),
        cost=cost,
        guessing_error=guessing_error,
        source=source,
    )


@dataclass(frozen=True)
class Code:
    """How rules are described. Nothing in it may depend on the training rows but their number.

    ``columns`` counts every column, also those that the search left out. ``screened`` features may have
    come from the rows. ``positive_fixed`` says that the class of an AND or OR was not picked by its fit.
    """

    rows: int
    columns: int
    classes: int
    screened: bool
    positive_fixed: bool

    def cost(self, rule: Rule, witnesses: int = 0) -> float:
        """The rule's cost. Screened features are named among those of so many ``witnesses`` rows."""
        lines = [[self._test_cost(test, witnesses) for test in line.conditions] for line in rule.lines]
        cost = bounds.witness_cost(self.rows, witnesses) if self.screened else 0.0
        if rule.form == "list":
            return cost + bounds.list_cost(lines, self.classes)
        # With two classes, the one that the rule describes settles the other.
        choices = (not self.positive_fixed) + (self.classes > 2)
        return (
            cost + bounds.conjunction_cost([c for line in lines for c in line]) + choices * log(self.classes)
        )

    def _test_cost(self, condition: Condition, witnesses: int) -> float:
        if self.screened:
            return log(bounds.witnessed_literals(self.columns, witnesses))
        if condition.test in (Test.IN, Test.NOT_IN):
            return bounds.set_cost(self.columns, self.rows, len(condition.values))
        if condition.values:
            return bounds.threshold_cost(self.columns, self.rows)
        return bounds.plain_test_cost(self.columns)


def certify(
    rule: Rule,
    tally: Tally,
    classes: Sequence[Any],
    code: Code,
    confidence: float,
    assumptions: Sequence[str] = (),
) -> RuleCertificate:
    """Bound the error of a merged rule, however it was found. ``tally`` holds all the training rows.

    The rule's description points at the rows that gave it its values or features. It depends on them,
    so they are left out of the count. Given them, the other rows are independent of it.
    """
    wrong = tally.wrong(rule)
    pointed = _witnesses(rule, tally, wrong) if code.screened else _value_rows(rule, tally, wrong)
    if code.screened:
        most = bounds.witnessed_literals(code.columns, 1) // 2
        stated = [INDEPENDENT_GENOMES, _OWN_FEATURES.format(most=most)]
    else:
        stated = [INDEPENDENT_ROWS, _FIXED_COLUMNS]
    counted = np.ones(code.rows, bool)
    if pointed is None:
        counted[:] = False
        stated.insert(0, "There is no bound, because the rule uses a feature or value that no row has.")
    else:
        counted[list(pointed)] = False
    return certificate_of(
        tally.by_class(counted),
        tally.by_class(counted & wrong),
        classes,
        0.0 if pointed is None else code.cost(rule, len(pointed)),
        confidence,
        guessing_error=(code.rows - max(tally.class_sizes)) / code.rows,
        assumptions=[*stated, _ALL_CLASSES, CLASS_SHARES, *assumptions],
        source="sample compression" if code.screened else "Occam's razor",
    )


def _value_rows(rule: Rule, tally: Tally, wrong: np.ndarray) -> set[int] | None:
    """A row that holds each threshold and category. If it can be, it is one that the rule gets right."""
    pointed = set()
    for condition in rule.conditions:
        for value in condition.values:
            holders = tally.holders(condition, value)
            if not holders.any():
                return None
            right = holders & ~wrong
            pointed.add(int((right if right.any() else holders).argmax()))
    return pointed


def _witnesses(rule: Rule, tally: Tally, wrong: np.ndarray) -> set[int] | None:
    """A few rows that together hold every feature of the rule, found by greedy cover."""
    for condition in rule.conditions:
        if condition.test not in (Test.TRUE, Test.FALSE):
            raise InputError(
                f"screened=True is for features that are 0 or 1, but {condition.name!r} has other values "
                "or missing ones. Make the features Boolean."
            )
    features = {Condition(condition.column, condition.name, Test.TRUE) for condition in rule.conditions}
    held, witnesses = np.array([tally.passing(feature) for feature in features]), set()
    if features and not held.any(axis=1).all():
        return None
    while len(held):
        row = int((2 * held.sum(axis=0) - wrong).argmax())
        witnesses.add(row)
        held = held[~held[:, row]]
    return witnesses
