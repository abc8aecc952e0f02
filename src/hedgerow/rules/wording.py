"""A rule in words, with the table's own names and exact values."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hedgerow.messages import counted
from hedgerow.rules.rule import Condition, Test

if TYPE_CHECKING:
    from hedgerow.rules.model import FittedRule

MISSING_VALUES = 'A missing value passes "is missing" and "is not" tests, and fails all others.'

_PLAIN = re.compile(r"[\w.+\-/%$#@:'()\[\]<>=&*^~|?!]+( [\w.+\-/%$#@:'()\[\]&*^~|?!]+)*")
_GRAMMAR = {"if", "else", "then", "and", "or", "is", "not", "of"}
_TEST_WORDS = {"missing", "known", "true", "false", "present", "absent"}
_WIDTH = 76


def rule_text(rule: "FittedRule") -> str:
    """The lines of a rule, each with how many training rows it catches and gets right."""
    lines = line_texts(rule)
    width = max((len(line) for line in lines if len(line) <= _WIDTH), default=0)
    counts = [
        f"({counted(sum(row), 'row')}, {row[label]:,} right)"
        for row, label in zip(rule.counts, rule.labels, strict=True)
    ]
    printed = [f"{line:<{width}}   {count}" for line, count in zip(lines, counts, strict=True)]
    return "\n".join(printed + [MISSING_VALUES] * rule.saw_missing)


def line_texts(rule: "FittedRule") -> list[str]:
    """Each line as a sentence, and last the default."""
    labels = [value_text(rule.classes[label]) for label in rule.labels]
    opening = "or if" if rule.form == "or" else "else if"
    texts = [
        f"{opening if place else 'if'} {' and '.join(phrases(line.conditions, rule.presence))} then {label}"
        for place, (line, label) in enumerate(zip(rule.lines, labels, strict=False))
    ]
    return [*texts, f"{'else' if texts else 'always'} {labels[-1]}"]


def value_text(value: Any) -> str:
    """A name or value, never rounded. Text is quoted where it could be taken for the rule's own words.

    >>> value_text(2.0), value_text(0.1 + 0.2), value_text("Never married"), value_text("salt and pepper")
    ('2', '0.30000000000000004', 'Never married', "'salt and pepper'")
    """
    if isinstance(value, np.datetime64):
        text = str(np.datetime_as_string(value, unit="auto"))
        return text.replace("T", " ")
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, str) and not (_PLAIN.fullmatch(value) and _GRAMMAR.isdisjoint(value.split())):
        return repr(str(value))
    return str(value)


def sortable_moment(moment: np.datetime64) -> str:
    """A moment as text that no ISO spelling of it, or of an earlier one, sorts after."""
    return str(np.datetime_as_string(moment, unit="ns")).replace("T", " ")


def phrases(conditions: Sequence[Condition], presence: bool) -> Iterator[str]:
    """A phrase for each condition, but one for the two ends of a range."""
    lows = {c.column: c for c in conditions if c.test == Test.ABOVE}
    ranges = lows.keys() & {c.column for c in conditions if c.test == Test.AT_MOST}
    for condition in conditions:
        if condition.column not in ranges or condition.test not in (Test.ABOVE, Test.AT_MOST):
            yield _phrase(condition, presence)
        elif condition.test == Test.AT_MOST:
            yield f"{value_text(lows[condition.column].values[0])} < {_phrase(condition, presence)}"


def _phrase(condition: Condition, presence: bool) -> str:
    name, test, values = value_text(condition.name), condition.test, condition.values
    if test in (Test.AT_MOST, Test.ABOVE):
        return f"{name} {test} {value_text(values[0])}"
    if test in (Test.IN, Test.NOT_IN):
        members = [repr(value) if value in _TEST_WORDS else value_text(value) for value in values]
        which = members[0] if len(members) == 1 else f"one of {{{', '.join(members)}}}"
        return f"{name} {'is' if test == Test.IN else 'is not'} {which}"
    if presence:
        return f"{name} is {'present' if test == Test.TRUE else 'absent'}"
    return f"{name} {'is known' if test == Test.PRESENT else test}"
