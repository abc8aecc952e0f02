"""A target's labels as class numbers, and the ways in which a user may spell a class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.messages import InputError, listed, unknown
from hedgerow.rules.cells import meaning


@dataclass(frozen=True)
class Target:
    """Row i has the label ``classes[codes[i]]``."""

    classes: tuple[Any, ...]
    codes: np.ndarray
    name: str = "y"

    def take(self, rows: np.ndarray) -> "Target":
        """The labels of some rows, with only the classes that they show."""
        codes = self.codes[rows]
        shown = np.bincount(codes, minlength=len(self.classes)) > 0
        classes = tuple(label for label, kept in zip(self.classes, shown, strict=True) if kept)
        return Target(classes, (np.cumsum(shown) - 1)[codes], self.name)

    def find(self, label: Any, option: str) -> int:
        """The number of the class that an option names."""
        if (code := _Spellings(self.classes).find(label)) is None:
            raise unknown(f"class for {option} named", label, map(str, self.classes))
        return code

    def aligned(self, classes: Sequence[Any]) -> "Target":
        """The same labels, numbered as a model's ``classes`` are. Those that it lacks come after."""
        found = [*map(_Spellings(classes).find, self.classes)]
        unseen = [label for label, code in zip(self.classes, found, strict=True) if code is None]
        if len(unseen) == len(found):
            raise InputError(
                f"The labels in {self.name!r} are {listed(unseen)}, but the rule predicts {listed(classes)}. "
                "Spell them as in the training data."
            )
        later = iter(range(len(classes), len(classes) + len(unseen)))
        codes = np.array([next(later) if code is None else code for code in found])
        return Target((*classes, *unseen), codes[self.codes], self.name)


class _Spellings:
    """Finds a class as it is written, or else in any case or type where only one class fits."""

    def __init__(self, classes: Sequence[Any]) -> None:
        self._exact = {str(label): code for code, label in enumerate(classes)}
        self._loose: dict[Any, int | None] = {}
        for code, key in enumerate(map(meaning, classes)):
            self._loose[key] = None if key in self._loose else code

    def find(self, label: Any) -> int | None:
        return self._exact.get(str(label), self._loose.get(meaning(label)))
