"""Combine forecasts and learn short rules, with a proof of how wrong they can be."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hedgerow import bounds
    from hedgerow.combining.batch import combine
    from hedgerow.combining.live import Combiner
    from hedgerow.estimators.classifier import RuleClassifier
    from hedgerow.estimators.winnow import Winnow
    from hedgerow.experts.weights import Weights
    from hedgerow.files.packing import pack
    from hedgerow.loading import load

__all__ = ["Combiner", "RuleClassifier", "Weights", "Winnow", "bounds", "combine", "load", "pack"]

# Each name loads on first use, so that importing the package loads nothing heavy.
_HOMES = {
    "Combiner": "combining.live",
    "RuleClassifier": "estimators.classifier",
    "Weights": "experts.weights",
    "Winnow": "estimators.winnow",
    "combine": "combining.batch",
    "load": "loading",
    "pack": "files.packing",
}


def __getattr__(name: str) -> Any:
    if name == "bounds":
        return import_module("hedgerow.bounds")
    if name == "__version__":
        return import_module("importlib.metadata").version("hedgerow")
    if name not in _HOMES:
        raise AttributeError(f"module 'hedgerow' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"hedgerow.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
