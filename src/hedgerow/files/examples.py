"""The rows of a file, to learn a rule from or to apply one to: a table, a matrix, a store or assemblies."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from hedgerow.files import genomes
from hedgerow.files.reading import Reading
from hedgerow.files.rule_columns import ALWAYS_MISSING, rule_columns
from hedgerow.files.tables import Table, read_table
from hedgerow.frames import as_dataset
from hedgerow.messages import InputError, counted, listed, note
from hedgerow.rules.dataset import Dataset
from hedgerow.rules.model import RuleModel
from hedgerow.rules.target import Target


@dataclass(frozen=True)
class Training:
    """Labelled rows. ``groups`` numbers the sets of related rows. ``table`` is None for a matrix."""

    data: Dataset
    labels: Target
    groups: np.ndarray | None = None
    weights: np.ndarray | None = None
    table: Table | None = None


@dataclass(frozen=True)
class Decided:
    """The line of a rule that decides each row, with the rows' labels or else the columns that name them."""

    lines: np.ndarray
    labels: Target | None = None
    keys: list[pl.Series] = field(default_factory=list)


def read_training(
    path: Path,
    reading: Reading,
    *,
    target: str | None,
    labels: Path | None = None,
    ignore: Sequence[str] = (),
    groups: str | None = None,
    weights: str | None = None,
    assume_absent: bool = False,
) -> Training:
    """The rows that have a label. In a table, every column without another role is a feature."""
    if labels is not None or genomes.is_presence(path, reading):
        if ignore or weights:
            raise InputError(
                "--ignore and --sample-weight name columns of a table, not of a presence matrix."
            )
        found = genomes.read_training(
            path, labels, target, reading, groups=groups, assume_absent=assume_absent
        )
        assert found.labels is not None
        return Training(found.data, _target(found.labels), _groups(found.groups))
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
    outcomes, labelled = _labelled(table, target)
    if len(lone := np.flatnonzero(np.bincount(outcomes.codes) == 1)) and len(lone) < table.rows / 20:
        note(f"Check the labels that only one row has: {listed(outcomes.classes[c] for c in lone)}.")
    return Training(
        as_dataset(table.features(features).filter(labelled)),
        outcomes,
        None if groups is None else _groups(table.text(groups).filter(labelled)),
        None if weights is None else _weights(table, weights, labelled),
        table,
    )


def with_reading(model: RuleModel, training: Training, reading: Reading) -> RuleModel:
    """Record what was decided about the training file that a few new rows could not settle."""
    if (table := training.table) is None:
        return model
    dated = [name for name, kind in model.rule.kinds.items() if kind == "date"]
    formats = {name: form for name in dated if (form := table.times([name], guess=False).format)}
    rule = replace(model.rule, missing_texts=(*ALWAYS_MISSING, *(reading.missing or ())))
    return replace(model, rule=rule, date_formats=formats)


def decide_rows(
    model: RuleModel,
    paths: Sequence[Path],
    reading: Reading,
    *,
    target: str | None = None,
    labels: Path | None = None,
    keep: Sequence[str] = (),
    assume_absent: bool = False,
) -> Decided:
    """Apply a rule to new rows. With a ``target``, only to those that have a label."""
    names = list(model.rule.kinds)
    if not paths:
        raise InputError("Name a table, a presence matrix, a store or some FASTA files after the model.")
    if labels or len(paths) > 1 or genomes.holds_genomes(paths[0], names, reading, model.rule.presence):
        if target is not None and labels is None:
            raise InputError(f"{paths[0]} holds genomes, which have no labels. Add --labels FILE.")
        if set(keep) - {"sample"}:
            raise InputError("--keep names a column of a table. Genomes are named in the output anyway.")
        found = genomes.read_features(
            paths, names, reading, labels=labels, target=target, assume_absent=assume_absent
        )
        outcomes = None if found.labels is None else _target(found.labels)
        return Decided(_lines(model, found.data), outcomes, [pl.Series("sample", found.samples, pl.String)])
    missing = (*model.rule.missing_texts[len(ALWAYS_MISSING) :], *(reading.missing or ()))
    table = read_table(paths[0], replace(reading, missing=missing or None), optional=names)
    lines = _lines(model, as_dataset(rule_columns(table, model))) if names else np.zeros(table.rows, np.uint8)
    if target is None:
        return Decided(lines, keys=[table.as_stored(name) for name in dict.fromkeys(map(table.find, keep))])
    outcomes, labelled = _labelled(table, target)
    return Decided(lines[labelled.to_numpy()], outcomes)


def _lines(model: RuleModel, data: Dataset) -> np.ndarray:
    columns = {name: data.column(place) for place, name in enumerate(model.rule.kinds)}
    return model.rule.apply(columns, data.n_rows)


def _labelled(table: Table, target: str) -> tuple[Target, pl.Series]:
    """The labels that are there, and which rows they belong to."""
    labels = table.labels(target)
    name, labelled = labels.name, labels.alias("").is_not_null()
    if not labelled.any():
        raise InputError(f"Column {name!r} of {table.name} has no labels: every cell is missing.")
    if labels.has_nulls():
        first = table.place(int(labelled.to_numpy().argmin()))
        note(f"Left out {counted(labels.null_count(), 'row')} with no label in {name!r}, first {first}.")
    return _target(labels.filter(labelled)), labelled


def _target(labels: pl.Series) -> Target:
    return Target(*_numbered(labels), labels.name)


def _groups(names: pl.Series | None) -> np.ndarray | None:
    if names is None:
        return None
    if names.has_nulls():
        note(f"Column {names.name!r} is empty in {counted(names.null_count(), 'row')}, which form one group.")
    return _numbered(names.alias("").fill_null(""))[1]


def _numbered(values: pl.Series) -> tuple[tuple, np.ndarray]:
    """The distinct values in order, and each row's place among them."""
    values = values.alias("")  # Polars takes a name such as * for a pattern.
    distinct = values.unique().sort()
    codes = values.replace_strict(distinct, np.arange(len(distinct)))
    return tuple(distinct.to_list()), codes.to_numpy().astype(np.intp)


def _weights(table: Table, name: str, labelled: pl.Series) -> np.ndarray:
    weights = table.numbers(name).alias("")
    if (bad := ~(weights.is_finite() & (weights >= 0)).fill_null(False) & labelled).any():
        row = bad.arg_true()[0]
        raise InputError(
            f"The weight on {table.place(row)} is {'missing' if weights[row] is None else weights[row]}, "
            "but must be a finite number from 0 up."
        )
    return weights.filter(labelled).to_numpy()
