"""The rows to learn a rule from: a table, a presence matrix or a store."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from hedgerow.files import genomes
from hedgerow.files.features import typed_features
from hedgerow.files.reading import Reading
from hedgerow.files.tables import Table, read_table
from hedgerow.files.targets import labelled_rows, numbered, target_of
from hedgerow.frames import as_dataset
from hedgerow.messages import InputError, counted, listed, note
from hedgerow.rules.dataset import Dataset
from hedgerow.rules.model import RuleModel
from hedgerow.rules.target import Target
from hedgerow.rules.words import ALWAYS_MISSING


@dataclass(frozen=True)
class Training:
    """Labelled rows. ``groups`` numbers the sets of related rows. ``table`` is None for a matrix."""

    data: Dataset
    labels: Target
    groups: np.ndarray | None = None
    weights: np.ndarray | None = None
    table: Table | None = None
    categorical: Sequence[str] = ()


def read_training(
    path: Path,
    reading: Reading,
    *,
    target: str | None,
    labels: Path | None = None,
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    groups: str | None = None,
    weights: str | None = None,
    assume_absent: bool = False,
) -> Training:
    """The rows that have a label. In a table, every column without another role is a feature."""
    if labels is not None or genomes.is_presence(path, reading):
        if ignore or categorical or weights:
            raise InputError(
                "--ignore, --categorical and --sample-weight name columns of a table, not of a matrix."
            )
        found = genomes.read_labelled(
            path, labels, target, reading, groups=groups, assume_absent=assume_absent
        )
        assert found.labels is not None
        return Training(found.data, target_of(found.labels), _groups(found.groups))
    table = read_table(path, reading)
    if target is None:
        raise InputError(
            f"Name the column to predict with --target. {table.name} has {listed(table.names, 12)}."
        )
    roles = [table.find(name) for name in (target, groups, weights) if name is not None]
    ignored = set(map(table.find, ignore))
    if len(set(roles)) < len(roles) or roles[0] in ignored:
        raise InputError(
            "--target, --groups and --sample-weight each need a column of their own, not ignored."
        )
    features = [name for name in table.names if name not in ignored and name not in roles]
    if not features:
        raise InputError(f"{table.name} has no column to learn from besides {listed([*roles, *ignored])}.")
    outcomes, labelled = labelled_rows(table, target)
    if len(lone := np.flatnonzero(np.bincount(outcomes.codes) == 1)) and len(lone) < table.rows / 20:
        note(f"Check the labels that only one row has: {listed(outcomes.classes[c] for c in lone)}.")
    categorical = [table.find(name) for name in categorical]
    return Training(
        as_dataset(typed_features(table, features, categorical).filter(labelled)),
        outcomes,
        None if groups is None else _groups(table.text(groups).filter(labelled)),
        None if weights is None else _weights(table, weights, labelled),
        table,
        categorical,
    )


def with_reading(model: RuleModel, training: Training) -> RuleModel:
    """Record what was decided about the training file that a few new rows could not settle."""
    if (table := training.table) is None:
        return model
    kinds = model.rule.kinds
    dated = [name for name, kind in kinds.items() if kind == "date"]
    formats = {name: form for name in dated if (form := table.times([name], guess=False).format)}
    missing = (*ALWAYS_MISSING, *(table.reading.missing or ()))
    rule = replace(model.rule, missing_texts=missing, decimal=table.decimal)
    codes = tuple(name for name in kinds if name in training.categorical)
    return replace(model, rule=rule, date_formats=formats, categorical=codes)


def _groups(names: pl.Series | None) -> np.ndarray | None:
    if names is None:
        return None
    if names.has_nulls():
        note(f"Column {names.name!r} is empty in {counted(names.null_count(), 'row')}, which form one group.")
    return numbered(names.alias("").fill_null(""))[1]


def _weights(table: Table, name: str, labelled: pl.Series) -> np.ndarray:
    weights = table.numbers(name).alias("")
    if (bad := ~(weights.is_finite() & (weights >= 0)).fill_null(False) & labelled).any():
        row = bad.arg_true()[0]
        raise InputError(
            f"The weight on {table.place(row)} is {'missing' if weights[row] is None else weights[row]}, "
            "but must be a finite number from 0 up."
        )
    return weights.filter(labelled).to_numpy()
