"""A rule as the source of one Python function that imports nothing."""

import math
from textwrap import indent
from typing import Any

import numpy as np

from hedgerow.rules.model import FittedRule
from hedgerow.rules.rereading import missing_numbers
from hedgerow.rules.rule import Condition, Test
from hedgerow.rules.wording import sortable_moment
from hedgerow.rules.words import LOWERED_MISSING, TRUTH_DIGITS

_OPENING = '''\
def predict(row):
    """The rule's prediction for one row: a mapping from column names to values."""
'''

# The function gets a reader for each kind of column that it uses. Each gives None for a missing value.
_CELL = """\
def meaning(value):
    # What 1, "01", "1.0" and True have in common.
    word = str(value).strip().lower()
    for kind in int, float:
        try:
            return kind({truths!r}.get(word, word))
        except ValueError:
            pass
    return word

def among(value, members):
    return value is not None and any(
        value == member
        if isinstance(value, str) == isinstance(member, str)
        else meaning(value) == meaning(member)
        for member in members
    )

def cell(name):
    value, missing = row[name], {missing!r}
    if isinstance(value, str):
        value = value.strip() if missing else value
    elif str(value) in ("None", "nan", "NaN", "NaT", "<NA>"):
        return None
    return None if among(value, missing) else value
"""
_READERS = {
    "category": """\
def category(name):
    value = cell(name)
    return value if value is None or hasattr(value, "__float__") else str(value)
""",
    "number": """\
def number(name):
    value = cell(name)
    word = str(value).strip().lower()
    if word in {words!r}:
        return None
    if hasattr(value, "total_seconds"):
        return value.total_seconds()
    if type(value).__name__ == "timedelta64":
        return value / type(value)(1, "s")
    if isinstance(meaning(value), str){unless_grouped}:
        raise ValueError(f"{{value!r}} in column {{name!r}} is not a plain number. Convert it.")
    value = meaning(value) if isinstance(meaning(value), int) else float(value)
    return None if value in {codes!r} else value
""",
    "date": """\
def date(name):
    # As ISO text in UTC, which compares as time does.
    value = cell(name)
    if str(value).strip().lower() in {words!r}:
        return None
    if getattr(value, "tzinfo", None):
        value = value.replace(tzinfo=None) - value.utcoffset()
    text = str(value).strip().replace("T", " ").removesuffix("Z").removesuffix("+00:00")
    shape = "".join("0" if character.isdigit() else character for character in text)
    if len(shape) < 7 or not "0000-00-00 00:00:00.000000000".startswith(shape):
        raise ValueError(f"{{value!r}} in column {{name!r}} is not a date like 2020-01-31. Convert it.")
    return text
""",
}
# After training with a decimal comma, the text 5.400 may be over a thousand.
_GROUPED = ' or (isinstance(value, str) and word[-4:-3] == ".")'


def to_python(rule: FittedRule) -> str:
    """The source of ``predict(row)``. Users' text appears in it only as string literals."""
    sources = [_CELL, *(_READERS[kind] for kind in sorted(set(rule.kinds.values())))] if rule.kinds else []
    settings = {
        "truths": TRUTH_DIGITS,
        "words": LOWERED_MISSING,
        "missing": list(rule.missing_texts),
        "codes": [code for code in missing_numbers(rule.missing_texts) if math.isfinite(code)],
        "unless_grouped": _GROUPED if rule.decimal == "," else "",
    }
    readers = [source.format_map(settings) for source in sources]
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
        Test.IN: f"among({cell}, [{values}])",
        Test.NOT_IN: f"not among({cell}, [{values}])",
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
