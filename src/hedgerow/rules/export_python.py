"""A rule as the source of one Python function that imports nothing."""

import math
from textwrap import indent
from typing import Any

import numpy as np

from hedgerow.rules.cells import missing_numbers
from hedgerow.rules.model import FittedRule
from hedgerow.rules.rule import Condition, Test
from hedgerow.rules.wording import sortable_moment

_OPENING = '''\
def predict(row):
    """The rule's prediction for one row: a mapping from column names to values."""
'''

# The function gets a reader for each kind of column that it uses. Each gives None for a missing value.
_READERS = {
    "category": """\
def category(name):
    value = row[name]
    if isinstance(value, str):
        return value
    return None if str(value) in ("None", "nan", "NaN", "NaT", "<NA>") else value
""",
    "number": """\
def number(name):
    value = category(name)
    word = str(value).strip().lower()
    if word in ("", "?", "none", "na", "n/a", "nan", "null", "#n/a"):
        return None
    if word in ("true", "false"):
        return word == "true"
    return int(word) if word.lstrip("-").isdecimal() else float(value)
""",
    "date": """\
def date(name):
    # As ISO text in UTC, which compares as time does.
    value = category(name)
    if getattr(value, "tzinfo", None):
        value = value.replace(tzinfo=None) - value.utcoffset()
    text = str(value).strip().replace("T", " ").rstrip("Z")
    return text if text[:1].isdigit() else None
""",
}
_TRIMMING = """\
row = {{name: row[name] for name in {names!r}}}
row = {{name: value.strip() if isinstance(value, str) else value for name, value in row.items()}}
row = {{name: None if category(name) in {missing!r} else value for name, value in row.items()}}
"""


def to_python(rule: FittedRule) -> str:
    """The source of ``predict(row)``. Users' text appears in it only as string literals."""
    needed = {"category", *rule.kinds.values()} if rule.kinds else set()
    readers = [source for kind, source in _READERS.items() if kind in needed]
    if rule.missing_texts and rule.kinds:
        missing = [*rule.missing_texts, *missing_numbers(rule.missing_texts)]
        readers.append(_TRIMMING.format(names=list(rule.kinds), missing=missing))
    variables = {name: f"x{place}" for place, name in enumerate(rule.kinds, 1)}
    steps = [f"{variables[name]} = {kind}({name!r})" for name, kind in rule.kinds.items()]
    for line in rule.lines:
        tests = [_condition(condition, variables[condition.name]) for condition in line.conditions]
        steps += [f"if {' and '.join(tests)}:", f"    return {_literal(rule.classes[line.label])}"]
    steps.append(f"return {_literal(rule.classes[rule.default])}")
    return _OPENING + indent("\n".join(["", *readers, *steps]), "    ")


def _condition(condition: Condition, cell: str) -> str:
    values = ", ".join(map(_literal, condition.values))
    return {
        Test.AT_MOST: f"{cell} is not None and {cell} <= {values}",
        Test.ABOVE: f"{cell} is not None and {cell} > {values}",
        Test.IN: f"{cell} in [{values}]",
        Test.NOT_IN: f"{cell} not in [{values}]",
        Test.MISSING: f"{cell} is None",
        Test.PRESENT: f"{cell} is not None",
        Test.TRUE: f"{cell} == 1",
        Test.FALSE: f"{cell} == 0",
    }[condition.test]


def _literal(value: Any) -> str:
    if isinstance(value, np.datetime64):
        return repr(sortable_moment(value))
    if isinstance(value, float) and math.isinf(value):
        return f'float("{value}")'
    return repr(value if isinstance(value, int | float) else str(value))
