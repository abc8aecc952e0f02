"""Find a rule's columns among those that a caller gives."""

from typing import Any

from hedgerow.files.store import Store
from hedgerow.frames import as_dataset, column_names
from hedgerow.messages import InputError, counted, listed
from hedgerow.rules.dataset import Column
from hedgerow.rules.model import RuleModel


def rule_columns(model: RuleModel, X: Any) -> tuple[dict[str, Column], int]:
    """The columns that a rule uses, and the number of rows. They go by name if both sides have names."""
    names = list(model.rule.kinds)
    places = _places_by_name(X, names) if model.named else None
    if places is None:
        places = {condition.name: condition.column for condition in model.rule.conditions}
        data = as_dataset(
            X, list(places.values()) if getattr(X, "shape", ())[1:] == (model.columns,) else None
        )
        if data.n_columns != model.columns:
            raise InputError(
                f"X has {data.n_columns} features, but RuleClassifier is expecting {model.columns} "
                "features as input."
            )
    elif lacking := [name for name in names if name not in places]:
        raise InputError(
            f"X lacks {counted(len(lacking), 'column')} that the rule needs: {listed(lacking, 30)}."
        )
    else:
        data = as_dataset(X, [places[name] for name in names])
    return {name: data.column(places[name]) for name in names}, data.n_rows


def _places_by_name(X: Any, names: list[str]) -> dict[str, int] | None:
    if isinstance(X, Store):
        return X.find(names)
    titles = column_names(X)
    return None if titles is None else {title: place for place, title in enumerate(titles)}
