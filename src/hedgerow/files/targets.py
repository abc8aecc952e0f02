"""A file's labels as the classes of a rule."""

import numpy as np
import polars as pl

from hedgerow.files.tables import Table
from hedgerow.messages import InputError, counted, note
from hedgerow.rules.target import Target


def labelled_rows(table: Table, target: str) -> tuple[Target, pl.Series]:
    """The labels that are there, and which rows they belong to."""
    labels = table.labels(target)
    name, labelled = labels.name, labels.alias("").is_not_null()
    if not labelled.any():
        raise InputError(f"Column {name!r} of {table.name} has no labels: every cell is missing.")
    if labels.has_nulls():
        first = table.place(int(labelled.to_numpy().argmin()))
        note(f"Left out {counted(labels.null_count(), 'row')} with no label in {name!r}, first {first}.")
    return target_of(labels.filter(labelled)), labelled


def target_of(labels: pl.Series) -> Target:
    """Labels, none of them missing, as class numbers."""
    return Target(*numbered(labels), labels.name)


def numbered(values: pl.Series) -> tuple[tuple, np.ndarray]:
    """The distinct values in order, and each row's place among them."""
    values = values.alias("")  # Polars takes a name such as * for a pattern.
    distinct = values.unique().sort()
    codes = values.replace_strict(distinct, np.arange(len(distinct)))
    return tuple(distinct.to_list()), codes.to_numpy().astype(np.intp)
