"""A rule's columns in a new table, read as they were in training. A few rows may look like another kind."""

from unicodedata import normalize

import numpy as np
import polars as pl

from hedgerow.files.tables import Table
from hedgerow.messages import InputError, counted, listed, note
from hedgerow.rules.model import RuleModel
from hedgerow.rules.rule import Test
from hedgerow.rules.words import ALWAYS_MISSING, TRUTHS

_SHORT_DIGITS = 14  # A longer number that a float32 holds exactly did not get so by chance.


def read_as_trained(table: Table, model: RuleModel) -> pl.DataFrame:
    """The columns of ``model.rule.kinds``, by position. All those that the table lacks are named."""
    known = {name.casefold() for name in table.names}
    if lacking := [name for name in model.rule.kinds if name.strip().casefold() not in known]:
        raise InputError(
            f"{table.name} lacks {counted(len(lacking), 'column')} that the rule needs: "
            f"{listed(lacking, 30)}. It has {listed(table.names, 12)}."
        )
    columns = {name: _column(table, model, name) for name in model.rule.kinds}
    if empty := [name for name, cells in columns.items() if cells.null_count() == table.rows > 1]:
        note(f"{table.name} has only missing values in {listed(empty)}, which the rule uses.")
    return pl.DataFrame({str(place): cells for place, cells in enumerate(columns.values())})


def _column(table: Table, model: RuleModel, name: str) -> pl.Series:
    conditions = [condition for condition in model.rule.conditions if condition.name == name]
    if model.rule.kinds[name] == "category":
        members = {v for c in conditions for v in c.values if isinstance(v, str)}
        return _categories(table, name, members, codes=name in model.categorical)
    if model.rule.kinds[name] == "date":
        return _dates(table, name, model.date_formats.get(name))
    numbers = _numbers(table, name)
    if any(condition.test in (Test.TRUE, Test.FALSE) for condition in conditions):
        others = (numbers.cast(pl.Float64) != 0) & (numbers.cast(pl.Float64) != 1)
        if others.any():
            note(f"{_first(table, name, others)} is neither true (1) nor false (0), so it fails both tests.")
    return _as_float32(numbers, [value for condition in conditions for value in condition.values])


def _as_float32(numbers: pl.Series, thresholds: list[float]) -> pl.Series:
    """The float32 0.699999988... is saved as 0.7, which must not carry a row across that very threshold."""
    with np.errstate(over="ignore"):
        narrow = [
            t for t in thresholds if len(repr(t)) > _SHORT_DIGITS and float(np.float32(t)) == t != int(t)
        ]
    if not narrow or numbers.dtype != pl.Float64:
        return numbers
    return numbers.replace({float(str(np.float32(threshold))): threshold for threshold in narrow})


def _dates(table: Table, name: str, known_format: str | None) -> pl.Series:
    dates = table.times([name], known_format=known_format, guess=False).columns[0].alias("")
    if dates.dtype.is_numeric() and (rows := dates.is_not_null()).any():
        raise InputError(
            f"{_first(table, name, rows)} is a number, but the rule learned that column as dates. "
            "Write dates there, such as 2020-01-31, or give their format with --date-format."
        )
    return dates


def _numbers(table: Table, name: str) -> pl.Series:
    if not table.holds_numbers(name) and _text(table, name).str.to_lowercase().is_in(list(TRUTHS)).any():
        return table.booleans(name).alias("")
    numbers = table.numbers(name).alias("")
    if (numbers.abs() >= 2.0**53).any():  # A float would round such whole numbers.
        whole = _text(table, name).cast(pl.Int64, strict=False)
        return whole if whole.null_count() == numbers.null_count() else numbers
    return numbers


def _categories(table: Table, name: str, members: set[str], codes: bool) -> pl.Series:
    """Text, with the rule's own spelling given back where a file loses it.

    A rule from Python may name "?", or text with spaces around it. Among numbers only, 2 is saved as 2.0,
    but as ``codes`` those differ. Some systems store an accent as a character of its own.
    """
    spellings = {normalize(form, text.strip()): text for text in sorted(members) for form in ("NFC", "NFD")}
    if not codes:
        spellings |= {
            f"{text}.0": member for text, member in spellings.items() if text.lstrip("-").isdecimal()
        }
    cells = _text(table, name)
    if respelled := {text: member for text, member in spellings.items() if text not in members}:
        cells = cells.replace(respelled)
    if blanks := [spellings[text] for text in ALWAYS_MISSING if text in spellings]:
        cells = cells.fill_null(blanks[-1])
    lowered, distinct = [member.lower() for member in members], cells.unique()
    if alike := set(distinct.filter(distinct.str.to_lowercase().is_in(lowered))) - members:
        note(f"{_first(table, name, cells.is_in(list(alike)))} is not the rule's category: its case differs.")
    return cells


def _text(table: Table, name: str) -> pl.Series:
    return table.text(name).alias("")  # Polars takes a name such as * for a pattern.


def _first(table: Table, name: str, rows: pl.Series) -> str:
    row = rows.arg_true()[0]
    return f"{_text(table, name)[row]!r} in column {name!r} on {table.place(row)}"
