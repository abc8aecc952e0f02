"""Cross-validation: the error of the whole learning procedure on rows that it did not see."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hedgerow.messages import InputError, counted, progress


@dataclass(frozen=True)
class CrossValidation:
    """The rows of each class, and the errors on them of rules that were learned from the other folds."""

    folds: int
    rows: tuple[int, ...]
    errors: tuple[int, ...]
    groups: int | None

    @property
    def error(self) -> float:
        """The share of all rows that were predicted wrongly."""
        return sum(self.errors) / sum(self.rows)


def cross_validate(
    learn_and_predict: Callable[[np.ndarray], np.ndarray],
    classes: np.ndarray,
    folds: int,
    groups: np.ndarray | None,
) -> CrossValidation:
    """Count the errors on each fold in turn. The function learns from some rows and predicts them all."""
    fold_of_row, wrong = assign_folds(classes, folds, groups), np.zeros(len(classes), bool)
    for fold in range(folds):
        progress("Cross-validating", fold, folds)
        held_out = fold_of_row == fold
        wrong |= held_out & (learn_and_predict(np.flatnonzero(~held_out)) != classes)
    rows = np.bincount(classes)
    errors = np.bincount(classes[wrong], minlength=len(rows))
    group_count = None if groups is None else int(groups.max()) + 1
    return CrossValidation(folds, tuple(rows.tolist()), tuple(errors.tolist()), group_count)


def assign_folds(classes: np.ndarray, folds: int, groups: np.ndarray | None = None) -> np.ndarray:
    """A fold for each row, with the classes spread evenly. ``groups`` numbers from 0 what stays together.

    >>> np.bincount(assign_folds(np.array([0, 0, 0, 0, 1, 1]), folds=2))
    array([3, 3])
    """
    units = len(classes) if groups is None else int(groups.max()) + 1
    if not 2 <= folds <= units:
        available = counted(units, "row" if groups is None else "group")
        raise InputError(f"folds is {folds}, but must be at least 2 and at most the {available}.")
    shuffled = np.random.default_rng(0).permutation(units)
    fold_of = np.empty(units, np.intp)
    if groups is None:
        fold_of[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(units) % folds
        return fold_of
    sizes, class_sizes = np.bincount(groups), np.bincount(classes)
    members = np.split(classes[np.argsort(groups, kind="stable")], np.cumsum(sizes)[:-1])
    filled, fold_sizes = np.zeros((folds, len(class_sizes))), np.zeros(folds)
    # Largest first, each group goes where its classes are scarcest. Ties go to the smallest fold.
    for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        shares = np.bincount(members[group], minlength=len(class_sizes)) / class_sizes
        fold_of[group] = fold = np.lexsort((fold_sizes, filled @ shares))[0]
        filled[fold] += shares
        fold_sizes[fold] += sizes[group]
    return fold_of[groups]
