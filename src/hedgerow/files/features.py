"""The type of a feature, decided from all its rows."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from hedgerow.files.dates import NotATime
from hedgerow.files.numerals import Kind
from hedgerow.files.tables import Table
from hedgerow.messages import InputError, note
from hedgerow.rules.words import TRUTHS

_FEW_VALUES = 25  # So few numbers beside some words may be categories, as with 1, 2, 3 and "more".
_SAMPLE_CELLS = 20
_DATED = re.compile(r"(?<!\d)[12]\d{3}(?!\d)|\d\d?[-/. ]\w+[-/. ]\d\d")


def typed_features(table: Table, names: Sequence[str], categorical: Collection[str] = ()) -> pl.DataFrame:
    """Columns as Int64, Float64, Boolean, Date, Datetime or String. ``categorical`` ones stay as written."""
    names = [table.find(name) for name in names]
    features = {name: table.text(name) for name in names if name in categorical}
    for batch, parsed in table.batches([name for name in names if name not in features]):
        kinds = parsed.kinds([table.column(name) for name in batch])
        for name, kind, values, words in zip(batch, kinds, parsed.values, parsed.words, strict=True):
            features[name] = _feature(table, name, kind, values, words)
    return pl.DataFrame([features[name] for name in names])


def _feature(table: Table, name: str, kind: Kind, values: np.ndarray, words: np.ndarray) -> pl.Series:
    if kind == Kind.WORDY:
        return _wordy_feature(table, name, values, words)
    if kind == Kind.IDENTIFIER and not _is_clock(values):
        return table.text(name)
    if kind == Kind.STORED_WHOLE:
        return table.column(name).set(pl.Series(np.isnan(values)), None).alias(name)
    numbers = pl.Series(name, values, nan_to_null=True)
    return numbers if kind == Kind.REAL else numbers.cast(pl.Int64)


def _is_clock(values: np.ndarray) -> bool:
    """Whether numbers with leading zeros are just the hours 00 to 23 or the minutes 00 to 59."""
    last = np.nanmax(values)
    return last in (23, 59) and np.array_equal(np.unique(values[~np.isnan(values)]), np.arange(last + 1))


def _wordy_feature(table: Table, name: str, values: np.ndarray, words: np.ndarray) -> pl.Series:
    if table.column(name).dtype.is_temporal():
        return table.times([name]).columns[0]
    if table.mostly_numbers(name, values, words):
        _announce_categories(table, name, values, words)
        return table.text(name)
    cells = table.written(name)
    sample = cells.gather(np.flatnonzero(words)[:_SAMPLE_CELLS]).to_list()
    if sample[0].lower() in TRUTHS and cells.filter(words).str.to_lowercase().is_in(list(TRUTHS)).all():
        with suppress(InputError):  # Numbers other than 0 and 1 beside them make it categories.
            return table.booleans(name)
    if table.reading.date_format or 2 * sum(bool(_DATED.search(cell)) for cell in sample) >= len(sample):
        try:
            return table.times([name], guess=False).columns[0]
        except NotATime as refusal:
            if refusal.share <= 0.5:
                note(f"Column {name!r} is read as categories, because {refusal}")
    return table.text(name)


def _announce_categories(table: Table, name: str, values: np.ndarray, words: np.ndarray) -> None:
    """Refuse words that are clearly strays among numbers, and say so where they could be categories."""
    numbers, strays = values[~np.isnan(values)], table.column(name).filter(words)
    lone = len(strays) == 1 and len(numbers) > 1
    if lone or len(np.unique(numbers)) > max(_FEW_VALUES, 10 * strays.n_unique()):
        raise table.stray(
            name, words, "a number", f" If the column holds codes, pass --categorical {name!r}."
        )
    note(
        f"Column {name!r} is read as categories, because it has {strays[0]!r} on "
        f"{table.place(int(words.argmax()))}. If that is a missing number, "
        f"pass {table.missing_flags(name, words)}."
    )
