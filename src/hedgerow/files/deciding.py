"""Apply a saved rule to the rows of a table, a matrix, a store or assemblies."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from hedgerow.files import genomes
from hedgerow.files.features import typed_features
from hedgerow.files.reading import Reading
from hedgerow.files.rule_columns import read_as_trained
from hedgerow.files.tables import Table, read_table
from hedgerow.files.targets import labelled_rows, target_of
from hedgerow.frames import as_dataset
from hedgerow.messages import InputError
from hedgerow.rules.dataset import Column, Dataset
from hedgerow.rules.model import RuleModel
from hedgerow.rules.target import Target
from hedgerow.rules.words import ALWAYS_MISSING


@dataclass(frozen=True)
class Decided:
    """The line of a rule that decides each row.

    Labelled rows come with a mask of those that the rule was ``trained_on``, and others with the columns
    that name them.
    """

    lines: np.ndarray
    labels: Target | None = None
    trained_on: np.ndarray | None = None
    keys: list[pl.Series] = field(default_factory=list)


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
        return _decide_genomes(model, found)
    flagged = [text for text in model.rule.missing_texts if text not in ALWAYS_MISSING]
    reading = replace(reading, missing=(*flagged, *(reading.missing or ())) or None)
    table = read_table(paths[0], reading, optional=names, known_decimal=model.rule.decimal)
    return _decide_table(model, table, target, keep)


def _decide_genomes(model: RuleModel, found: genomes.Genomes) -> Decided:
    columns = _by_name(model, found.data)
    lines = model.rule.apply(columns, found.data.n_rows)
    if found.labels is None:
        return Decided(lines, keys=[pl.Series("sample", found.samples, pl.String)])
    labels = target_of(found.labels)
    return Decided(lines, labels, model.fingerprint.recognise(columns, labels, samples=found.samples))


def _decide_table(model: RuleModel, table: Table, target: str | None, keep: Sequence[str]) -> Decided:
    columns = _by_name(model, as_dataset(read_as_trained(table, model))) if model.rule.kinds else {}
    lines = model.rule.apply(columns, table.rows)
    if target is None:
        return Decided(lines, keys=[table.as_stored(name) for name in dict.fromkeys(map(table.find, keep))])
    labels, labelled = labelled_rows(table, target)
    rows = np.flatnonzero(labelled.to_numpy())
    columns = {name: column.take(rows) for name, column in columns.items()}
    return Decided(
        lines[rows], labels, model.fingerprint.recognise(columns, labels, partial(_other, table, rows))
    )


def _by_name(model: RuleModel, data: Dataset) -> dict[str, Column]:
    return {name: data.column(place) for place, name in enumerate(model.rule.kinds)}


def _other(table: Table, rows: np.ndarray, name: str) -> Column | None:
    """Some rows of a column that the rule does not need, if the table has it and it can be read."""
    try:
        return as_dataset(typed_features(table, [name])).column(0).take(rows)
    except InputError:
        return None
