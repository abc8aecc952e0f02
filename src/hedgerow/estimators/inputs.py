"""Find a rule's columns among those that a caller gives."""

from collections.abc import Container
from typing import Any

from hedgerow.files.store import Store
from hedgerow.frames import as_dataset, as_frame
from hedgerow.messages import InputError, counted, listed
from hedgerow.rules.dataset import Column, Sparse
from hedgerow.rules.model import RuleModel


def rule_columns(model: RuleModel, X: Any) -> tuple[dict[str, Column], int]:
    """The columns that a rule uses, and the number of rows. They go by name if both sides have names."""
    names = list(model.rule.kinds)
    frame = as_frame(X) if model.named else None
    if frame is not None and any(isinstance(title, str) for title in frame.columns):
        _require(names, set(frame.columns))
        # The other columns may be many, or of types that cannot be read.
        data = as_dataset(frame[:, names or frame.columns[:1]].to_native())
        places = {name: place for place, name in enumerate(names)}
    elif model.named and isinstance(X, Store):
        data, places = as_dataset(X), X.find(names)
        _require(names, places)
    else:
        data = as_dataset(X)
        places = {condition.name: condition.column for condition in model.rule.conditions}
        if data.n_columns != model.columns:
            raise InputError(
                f"X has {data.n_columns} features, but RuleClassifier is expecting {model.columns} "
                "features as input."
            )
        if isinstance(data, Sparse) and names:  # Each column of a CSR matrix would take a pass of its own.
            data = Sparse(data.matrix[:, [places[name] for name in names]].tocsc())
            places = {name: place for place, name in enumerate(names)}
    return {name: data.column(places[name]) for name in names}, data.n_rows


def _require(names: list[str], known: Container[str]) -> None:
    if lacking := [name for name in names if name not in known]:
        raise InputError(
            f"X lacks {counted(len(lacking), 'column')} that the rule needs: {listed(lacking, 30)}."
        )
