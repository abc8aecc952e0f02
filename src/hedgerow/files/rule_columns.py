"""A rule's columns in a new table, read as they were in training. A few rows may look like another kind."""

import polars as pl

from hedgerow.files.tables import Table
from hedgerow.messages import InputError, counted, listed, note
from hedgerow.rules.model import RuleModel
from hedgerow.rules.rule import Test

ALWAYS_MISSING = ("", "?")


def rule_columns(table: Table, model: RuleModel) -> pl.DataFrame:
    """The columns of ``model.rule.kinds``, by position. All those that the table lacks are named."""
    known = {name.casefold() for name in table.names}
    if lacking := [name for name in model.rule.kinds if name.strip().casefold() not in known]:
        raise InputError(
            f"{table.name} lacks {counted(len(lacking), 'column')} that the rule needs: "
            f"{listed(lacking, 30)}. It has {listed(table.names, 12)}."
        )
    return pl.DataFrame(
        {str(place): _column(table, model, name) for place, name in enumerate(model.rule.kinds)}
    )


def _column(table: Table, model: RuleModel, name: str) -> pl.Series:
    conditions = [condition for condition in model.rule.conditions if condition.name == name]
    if model.rule.kinds[name] == "category":
        return _categories(table, name, {v for c in conditions for v in c.values if isinstance(v, str)})
    if model.rule.kinds[name] == "date":
        return table.times([name], known_format=model.date_formats.get(name), guess=False).columns[0]
    numbers = _numbers(table, name)
    if any(condition.test in (Test.TRUE, Test.FALSE) for condition in conditions):
        others = (numbers.cast(pl.Float64) != 0) & (numbers.cast(pl.Float64) != 1)
        _note_first(table, name, others, "is neither true (1) nor false (0), so it fails both tests.")
    return numbers


def _numbers(table: Table, name: str) -> pl.Series:
    if not table.holds_numbers(name) and _text(table, name).str.to_lowercase().is_in(["true", "false"]).any():
        return table.booleans(name).alias("")
    numbers = table.numbers(name).alias("")
    if (numbers.abs() >= 2.0**53).any():  # A float would round such whole numbers.
        whole = _text(table, name).cast(pl.Int64, strict=False)
        return whole if whole.null_count() == numbers.null_count() else numbers
    return numbers


def _categories(table: Table, name: str, members: set[str]) -> pl.Series:
    """Text, with the rule's own spelling given back where a file loses it.

    A rule from Python may name "?", or text with spaces around it. Among numbers only, 2 is saved as 2.0.
    """
    spellings = {member.strip(): member for member in sorted(members)}
    spellings |= {f"{text}.0": member for text, member in spellings.items() if text.lstrip("-").isdecimal()}
    cells = _text(table, name)
    if respelled := {text: member for text, member in spellings.items() if text not in members}:
        cells = cells.replace(respelled)
    if blanks := [spellings[text] for text in ALWAYS_MISSING if text in spellings]:
        cells = cells.fill_null(blanks[-1])
    lowered, distinct = [member.lower() for member in members], cells.unique()
    if alike := set(distinct.filter(distinct.str.to_lowercase().is_in(lowered))) - members:
        _note_first(table, name, cells.is_in(list(alike)), "differs in case from the rule's category.")
    return cells


def _text(table: Table, name: str) -> pl.Series:
    return table.text(name).alias("")  # Polars takes a name such as * for a pattern.


def _note_first(table: Table, name: str, rows: pl.Series, remark: str) -> None:
    if rows.any():
        row = rows.arg_true()[0]
        note(f"{_text(table, name)[row]!r} in column {name!r} on {table.place(row)} {remark}")
