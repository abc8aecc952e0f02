"""Shorten a learned rule: merge tests of one column, and drop what the training rows do not need."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from hedgerow.rules.rule import Condition, Line, Rule, Test

_JOINABLE = {Test.AT_MOST, Test.ABOVE, Test.IN}
_NEED_A_VALUE = {Test.AT_MOST, Test.ABOVE, Test.IN, Test.TRUE, Test.FALSE}


def merged(rule: Rule) -> Rule:
    """The same rule, for every possible row, with tests of one column merged into a range or a set."""
    lines = [Line(_merged_conditions(line.conditions), line.label) for line in rule.lines]
    always = next((place for place, line in enumerate(lines) if not line.conditions), None)
    default = rule.default if always is None else lines[always].label
    runs = groupby(lines[:always], key=lambda line: line.label)
    return Rule(rule.form, tuple(line for _, run in runs for line in _merged_lines(list(run))), default)


def pruned(rule: Rule, errors: Callable[[Rule], float]) -> Rule:
    """The merged rule without any line, condition or member of a set that saves no errors."""
    rule = merged(rule)
    while True:
        allowed = errors(rule) * (1 + 1e-12)
        shorter = next((other for other in _shorter_rules(rule) if errors(other) <= allowed), None)
        if shorter is None:
            return rule
        rule = merged(shorter)


def _shorter_rules(rule: Rule) -> Iterator[Rule]:
    places = range(len(rule.lines) - 1, -1, -1)
    for place in places:
        yield replace(rule, lines=rule.lines[:place] + rule.lines[place + 1 :])
    for place in places:
        line = rule.lines[place]
        for conditions in _shorter_conditions(line.conditions):
            shorter = Line(conditions, line.label)
            yield replace(rule, lines=(*rule.lines[:place], shorter, *rule.lines[place + 1 :]))


def _shorter_conditions(conditions: tuple[Condition, ...]) -> Iterator[tuple[Condition, ...]]:
    for place, condition in enumerate(conditions):
        before, after, values = conditions[:place], conditions[place + 1 :], condition.values
        yield before + after
        for member in range(len(values) if len(values) > 1 else 0):
            yield (*before, replace(condition, values=values[:member] + values[member + 1 :]), *after)


def _merged_conditions(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    by_column: dict[int, list[Condition]] = {}
    for condition in conditions:
        by_column.setdefault(condition.column, []).append(condition)
    return tuple(kept for same_column in by_column.values() for kept in _merged_column(same_column))


def _merged_column(conditions: list[Condition]) -> list[Condition]:
    """The fewest tests that say what all these tests of one column say together."""
    found: dict[Test, list[tuple]] = {}
    for condition in conditions:
        found.setdefault(condition.test, []).append(condition.values)
    kept: dict[Test, tuple] = dict.fromkeys(found, ())
    if Test.ABOVE in found:
        kept[Test.ABOVE] = max(found[Test.ABOVE])
    if Test.AT_MOST in found:
        kept[Test.AT_MOST] = min(found[Test.AT_MOST])
    barred = set().union(*found.get(Test.NOT_IN, []))
    if barred:
        kept[Test.NOT_IN] = _in_order(barred)
    if Test.IN in found:
        allowed = set.intersection(*map(set, found[Test.IN])) - barred
        if not allowed:  # No row can pass, and an empty set is not a test.
            return list(dict.fromkeys(conditions))
        kept[Test.IN] = _in_order(allowed)
    if Test.IN in kept or Test.MISSING in kept:
        kept.pop(Test.NOT_IN, None)
    if _NEED_A_VALUE & kept.keys():
        kept.pop(Test.PRESENT, None)
    order = sorted(kept, key=lambda test: test != Test.ABOVE)
    return [replace(conditions[0], test=test, values=kept[test]) for test in order]


def _merged_lines(same_class: list[Line]) -> list[Line]:
    """Join neighbouring lines of one class that differ only in one set or one threshold."""
    if len(same_class) == 1:
        return same_class
    kept: list[Line] = []
    place_of: dict[tuple, int] = {}
    for line in same_class:
        for shape, theirs in _shapes(line).items():
            earlier = kept[place_of[shape]] if shape in place_of else None
            if earlier and (ours := _shapes(earlier).get(shape)):  # An earlier join may have changed it.
                conditions = tuple(_either(c, theirs) if c == ours else c for c in earlier.conditions)
                kept[place_of[shape]] = Line(conditions, line.label)
                break
        else:
            place_of |= dict.fromkeys(_shapes(line), len(kept))
            kept.append(line)
    return kept


def _shapes(line: Line) -> dict[tuple, Condition]:
    """For each condition, what another line must share to be joined to this one there."""
    whole = frozenset(line.conditions)
    return {(whole - {c}, replace(c, values=()) if c.test in _JOINABLE else c): c for c in line.conditions}


def _either(one: Condition, other: Condition) -> Condition:
    if one.test == Test.IN:
        return replace(one, values=_in_order({*one.values, *other.values}))
    return (min if one.test == Test.ABOVE else max)(one, other, key=lambda condition: condition.values)


def _in_order(members: Iterable) -> tuple:
    return tuple(sorted(members, key=lambda member: (type(member).__name__, member)))
