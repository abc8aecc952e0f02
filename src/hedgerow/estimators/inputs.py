"""Find a rule's columns among those that a caller gives."""

from collections.abc import Mapping
from typing import Any

from hedgerow.files.genomes import looked_up
from hedgerow.files.store import Store
from hedgerow.frames import are_positions, as_dataset, as_frame, dated, names_of
from hedgerow.messages import InputError, counted, listed
from hedgerow.rules.dataset import Column, Dataset, Dense, Packed, Sparse
from hedgerow.rules.model import RuleModel

_ADVICE = "If none of its samples has such a feature, use `hedgerow predict` with --assume-absent."


def rule_columns(model: RuleModel, X: Any) -> tuple[dict[str, Column], int]:
    """The columns that a rule uses, and the number of rows. They go by name if both sides have names."""
    kinds = model.rule.kinds
    data = _by_name(list(kinds), X) if model.named else None
    places = {name: place for place, name in enumerate(kinds)}
    if data is None:
        data = as_dataset(X)
        if data.n_columns != model.columns:
            raise InputError(
                f"X has {data.n_columns} features, but RuleClassifier is expecting {model.columns} "
                "features as input."
            )
        trained = {condition.name: condition.column for condition in model.rule.conditions}
        if isinstance(data, Sparse) and kinds:  # Each column of a CSR matrix would take a pass of its own.
            data = Sparse(data.matrix[:, [trained[name] for name in kinds]].tocsc())
        else:
            places = trained
    columns = {name: data.column(places[name]) for name in kinds}
    return columns | {name: dated(columns[name]) for name in kinds if kinds[name] == "date"}, data.n_rows


def _by_name(names: list[str], X: Any) -> Dataset | None:
    """Just these columns, since the others may be many or unreadable. None if ``X`` has no names."""
    if isinstance(X, Store):
        X = Packed(X)
    if isinstance(X, Packed) and isinstance(X.source, Store):
        return Dense(looked_up(X.source, names, "X", assume_absent=False, advice=_ADVICE)[:, X.places].T)
    frame = as_frame(X)
    if frame is None and not isinstance(X, Mapping):
        return None
    keys = list(X) if frame is None else frame.columns
    place_of = {name: place for place, name in enumerate(names_of(keys))}
    if lacking := [name for name in names if name not in place_of]:
        if are_positions(keys):
            return None
        raise InputError(
            f"X lacks {counted(len(lacking), 'column')} that the rule needs: {listed(lacking, 30)}."
        )
    places = [place_of[name] for name in names] or [0][: len(keys)]  # A constant rule still counts the rows.
    if frame is None:
        return as_dataset({keys[place]: X[keys[place]] for place in places})
    return as_dataset(frame[:, places].to_native())
