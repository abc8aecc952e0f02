"""Checking a method's options, and turning them into the settings that its kernels read."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from hedgerow.experts.arithmetic import Floats
from hedgerow.experts.losses import GIVEN_LOSSES, LARGEST_VALUE, LOSSES, Loss
from hedgerow.experts.method import Method
from hedgerow.experts.methods import METHODS
from hedgerow.messages import InputError, listed, unknown

# What ``auto`` runs on labels. Updating only after mistakes keeps a majority that works.
AUTO_VOTING = ("weighted-majority", {"beta": 0.7, "update": "mistakes"})

_BETWEEN = (lambda value: 0 < value < 1, "a number above 0 and below 1")
_NUMBERS: dict[str, tuple[Callable[[float], bool], str]] = {
    "beta": _BETWEEN,
    "epsilon": _BETWEEN,
    "quantile": _BETWEEN,
    "confidence": _BETWEEN,
    "learning_rate": (lambda value: 1e-150 < value < 1e150, "a finite number above 0"),
    "share": (lambda value: value == 0 or 1e-100 < value <= 1, "a number from 0 to 1"),
    "seed": (lambda value: 0 <= value < 2**53 and value % 1 == 0, "a whole number from 0 to 2**53"),
    "delay": (lambda value: 0 <= value < 2**53 and value % 1 == 0, "a whole number of steps, 0 or more"),
}
_WORDS = {"update": ("always", "mistakes")}


@dataclass(frozen=True)
class Setup:
    """A method with a loss and a value for each option that applies."""

    method: Method
    loss: Loss
    options: dict[str, Any]

    @cached_property
    def settings(self) -> Floats:
        options = self.options
        allowed = options.get("outcome_range", (self.loss.lowest, self.loss.highest))
        own = [
            _WORDS[key].index(options[key]) if key in _WORDS else options[key] for key in self.method.options
        ]
        return np.array(
            [self.loss.kind, options.get("quantile", 0.5), options["gradient"], *allowed, *own], float
        )

    @property
    def runs(self) -> Method:
        """Without sharing, Fixed Share is Hedge, whose weights cannot underflow."""
        return METHODS["hedge"] if self.options.get("share") == 0 else self.method


def set_up(name: str, loss: str | Loss | None, given: Mapping[str, Any], labels: bool = False) -> Setup:
    """Check the options. ``labels`` says whether the data are labels, which ``auto`` then votes on."""
    given = {key: value for key, value in given.items() if value is not None}
    if not isinstance(name, str) or name not in METHODS:
        raise unknown("method", name, METHODS)
    method = METHODS[name]
    loss = loss or ("pinball" if "quantile" in given else None)
    defaults = {"confidence": 0.95, **method.options}
    if name == "auto" and (loss == "zero-one" or (labels and loss is None)):
        method, defaults = METHODS[AUTO_VOTING[0]], defaults | AUTO_VOTING[1]
    loss = loss or ("log" if method.needs_range and "outcome_range" not in given else method.losses[0])
    if loss is not GIVEN_LOSSES:
        _check_loss(method, loss)
    defaults["gradient"] = method.gradient[0]
    defaults |= {"quantile": 0.5} if loss == "pinball" else {}
    defaults |= {"outcome_range": None} if method.needs_range and loss != "log" else {}

    for key in sorted(given.keys() - defaults.keys() - {"seed"}):
        if key != "prior" or not method.takes_prior:
            raise _misplaced(key, name)
    options = {key: checked(key, value) for key, value in (defaults | given).items() if value is not None}
    for key in defaults.keys() - options.keys():
        raise InputError(f"The method {name} needs {_spelled(key)}. The method auto needs no options.")
    if options["gradient"] not in method.gradient:
        needs = "needs" if method.gradient[0] else "cannot use"
        raise InputError(
            f"The guarantee of the method {name} {needs} the gradient trick: leave gradient unset."
        )
    return Setup(method, LOSSES[loss] if isinstance(loss, str) else loss, options | {"loss": loss})


def checked(key: str, value: Any) -> Any:
    """An option's value in the plain form that is compared and saved."""
    if key == "prior":
        return _checked_prior(value)
    if key == "outcome_range":
        ends = list(value) if np.ndim(value) == 1 else []
        if len(ends) != 2 or not all(map(_is_number, ends)) or not 1e-60 < ends[1] - ends[0] < LARGEST_VALUE:
            raise InputError(f"outcome_range must be two finite numbers, the lower first, not {value!r}.")
        return [float(end) for end in ends]
    if key == "gradient" or key in _WORDS:
        choices = _WORDS.get(key, (True, False))
        if np.ndim(value) or value not in choices:
            raise InputError(f"{key} must be one of {listed(choices)}, not {value!r}.")
        return choices[choices.index(value)]
    allows, allowed = _NUMBERS.get(key, (math.isfinite, "a finite number"))
    if not _is_number(value) or not allows(value):
        raise InputError(f"{key} must be {allowed}, not {value!r}.")
    return int(value) if key in ("seed", "delay") else float(value)


def _checked_prior(prior: Any) -> dict[str, float] | list[float]:
    named = hasattr(prior, "items")
    pairs = list(prior.items() if named else enumerate(prior) if np.ndim(prior) == 1 else [])
    for expert, mass in pairs or [("each expert", prior)]:
        if not pairs or not _is_number(mass) or not 1e-100 < mass < 1e100:
            raise InputError(f"The prior of {expert} must be a finite number above 0, not {mass!r}.")
    return (
        {str(expert): float(mass) for expert, mass in pairs} if named else [float(mass) for _, mass in pairs]
    )


def _check_loss(method: Method, loss: Any) -> None:
    if not isinstance(loss, str) or loss not in LOSSES:
        raise unknown("loss", loss, LOSSES)
    if loss not in method.losses:
        others = [name for name, other in METHODS.items() if loss in other.losses]
        raise InputError(
            f"The method {method.name} has no guarantee under {loss} loss. It takes {listed(method.losses)}; "
            f"the methods for {loss} loss are {listed(others)}."
        )


def _misplaced(key: str, name: str) -> InputError:
    owners = [other for other, method in METHODS.items() if key in method.options]
    owners += [other for other, method in METHODS.items() if key == "prior" and method.takes_prior]
    home = {"quantile": "pinball loss", "outcome_range": "the method bayes under square loss"}.get(key)
    if not owners and not home:
        return unknown("option", key, [*_NUMBERS, *_WORDS, "gradient", "outcome_range", "prior"])
    return InputError(
        f"{_spelled(key)} does not apply to this run of {name}. It is for {home or listed(owners)}."
    )


def _spelled(key: str) -> str:
    return f"{key} (--{key.replace('_', '-')})"


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
