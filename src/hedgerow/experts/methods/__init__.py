"""The registry of methods. The command, the Python calls and the shared tests all read it."""

from importlib import import_module

from hedgerow.experts.method import Method

_MODULES = (
    "auto",
    "hedge",
    "fixed_share",
    "adahedge",
    "ml_poly",
    "boa",
    "bayes",
    "halving",
    "restarted_halving",
    "weighted_majority",
    "randomized",
)

METHODS: dict[str, Method] = {
    method.name: method for method in (import_module(f"{__name__}.{name}").METHOD for name in _MODULES)
}
