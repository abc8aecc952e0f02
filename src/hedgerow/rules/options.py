"""What a user can choose about learning a rule."""

from dataclasses import dataclass
from numbers import Integral, Real

from hedgerow.messages import InputError, unknown

METHODS = ("search", "greedy-cover", "elimination")
FORMS = ("list", "and", "or")


@dataclass(frozen=True)
class RuleOptions:
    """Checked options of the rule learners.

    Parameters
    ----------
    method
        ``search``, ``greedy-cover`` or ``elimination``.
    form
        ``list``, ``and`` or ``or``. Unset, it is ``list`` for the search and ``and`` for the others.
    max_conditions
        The most single tests that the rule may have.
    epsilon, max_uncovered
        Greedy cover stops when at most ``epsilon * rows / 2``, or ``max_uncovered``, rows remain.
    keep_identifiers
        Whether columns that look like row numbers or identifiers may be used.
    """

    method: str = "search"
    form: str | None = None
    max_conditions: int | None = None
    epsilon: float = 0.0
    max_uncovered: int | None = None
    keep_identifiers: bool = False

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise unknown("rule method", self.method, METHODS)
        if self.form is None:
            object.__setattr__(self, "form", "list" if self.method == "search" else "and")
        if self.form not in FORMS:
            raise unknown("rule form", self.form, FORMS)
        if self.form == "list" and self.method != "search":
            raise InputError(
                f"The method {self.method!r} learns the forms 'and' and 'or'. For a list, use 'search'."
            )
        for name in ("max_conditions", "max_uncovered"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Integral) and int(value) >= 0):
                raise InputError(f"{name} is {value!r}, but must be a whole number from 0 up, or unset.")
        if not (isinstance(self.epsilon, Real) and 0 <= self.epsilon < 1):
            raise InputError(f"epsilon is {self.epsilon!r}, but must be a number from 0 to below 1.")
        if self.epsilon and self.max_uncovered is not None:
            raise InputError("epsilon and max_uncovered both say where to stop. Give only one of them.")
        if (self.epsilon or self.max_uncovered is not None) and self.method != "greedy-cover":
            raise InputError(
                f"epsilon and max_uncovered belong to the method 'greedy-cover', not {self.method!r}. "
                "Choose that method, or leave them out."
            )
