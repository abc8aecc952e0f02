"""A rule as an SQL ``CASE`` expression, in which NULL is the missing value."""

import math
from typing import Any

import numpy as np

from hedgerow.messages import InputError
from hedgerow.rules.model import FittedRule
from hedgerow.rules.rereading import missing_numbers
from hedgerow.rules.rule import Condition, Test
from hedgerow.rules.wording import sortable_moment


def to_sql(rule: FittedRule) -> str:
    """An expression that gives the rule's prediction for a row, in SQLite, DuckDB and standard SQL."""
    labels = [_literal(rule.classes[label]) for label in rule.labels]
    tests = ["\n   AND ".join(_condition(test, rule) for test in line.conditions) for line in rule.lines] or [
        "1 = 1"
    ]
    cases = [f"  WHEN {test}\n    THEN {label}" for test, label in zip(tests, labels, strict=False)]
    return "\n".join(["CASE", *cases, f"  ELSE {labels[-1]}", "END"])


def _condition(condition: Condition, rule: FittedRule) -> str:
    column, test, kind = _quoted(condition.name, '"'), condition.test, rule.kinds[condition.name]
    if kind == "number":
        for code in missing_numbers(rule.missing_texts):
            column = f"NULLIF({column}, {_literal(code)})"
    elif rule.missing_texts and not condition.values:
        column = f"CAST({column} AS TEXT)"
        for text in rule.missing_texts:
            column = f"NULLIF({column}, {_literal(text)})"
    values = ", ".join(map(_literal, condition.values))
    if condition.values and isinstance(condition.values[0], np.datetime64):
        # SQLite keeps dates as text. In this spelling, text compares as time does.
        column = f"REPLACE(CAST({column} AS TEXT), 'T', ' ')"
    return {
        Test.AT_MOST: f"{column} <= {values}",
        Test.ABOVE: f"{column} > {values}",
        Test.IN: f"{column} IN ({values})",
        Test.NOT_IN: f"({column} IS NULL OR {column} NOT IN ({values}))",
        Test.MISSING: f"{column} IS NULL",
        Test.PRESENT: f"{column} IS NOT NULL",
        Test.TRUE: f"LOWER(CAST({column} AS TEXT)) IN ('1', '1.0', 'true')",
        Test.FALSE: f"LOWER(CAST({column} AS TEXT)) IN ('0', '0.0', 'false')",
    }[test]


def _literal(value: Any) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float):
        return _float_literal(value)
    if isinstance(value, np.datetime64):
        value = sortable_moment(value)
    return _quoted(str(value), "'")


def _float_literal(value: float) -> str:
    """Digits that a database reads back as exactly this float.

    Without an exponent DuckDB reads a decimal. SQLite rounds twice, which is harmless with up to four
    decimal places, or with all 17 digits.
    """
    if math.isinf(value):
        return "9e999" if value > 0 else "-9e999"
    if value.is_integer() and abs(value) < 2**24:
        return repr(value)
    return f"{value!r}e0" if abs(value) < 1e11 and round(value, 4) == value else f"{value:.16e}"


def _quoted(text: str, mark: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot hold the NUL character in {text!r}. Export to python instead.")
    return mark + text.replace(mark, mark * 2) + mark
