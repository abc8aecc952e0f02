"""A rule model, cut to what a page, a notebook view or a figure can show."""

from typing import NamedTuple

import numpy as np

from hedgerow.report.short_forms import shortened
from hedgerow.rules.model import FittedRule
from hedgerow.rules.rule import Condition
from hedgerow.rules.wording import phrases, value_text

_LONG_NAME, _LONG_SEQUENCE, _LONG_PHRASE, _LONG_LABEL = 80, 24, 400, 40
_MOST_CLASSES, _MOST_PHRASES = 12, 32
_READING = "This confusion matrix counts the training rows. Those on the diagonal are right."


class Step(NamedTuple):
    """A line of the rule, and the training rows that it catches."""

    opening: str
    tests: list[str]
    label: str
    rows: int
    right: int


class Confusion(NamedTuple):
    """``counts`` is true classes by predicted ones, and ``shares`` sets the depth of each cell's colour."""

    labels: list[str]
    counts: np.ndarray
    shares: np.ndarray
    caption: str


def class_name(label: object) -> str:
    return shortened(value_text(label), _LONG_LABEL)


def short_names(rule: FittedRule) -> dict[str, str]:
    """A stand-in for each name that is too long to read. Its number tells it from similar ones."""
    longest = _LONG_SEQUENCE if rule.presence else _LONG_NAME
    long = [name for name in dict.fromkeys(test.name for test in rule.conditions) if len(name) > longest]
    return {
        name: f"feature {number} ({shortened(name, 13 if rule.presence else 41)})"
        for number, name in enumerate(long, 1)
    }


def steps_of(rule: FittedRule, most: int) -> list[Step]:
    """Each line and last the default. Past ``most`` lines, the later ones are counted together."""
    stand_ins, later = short_names(rule), "Or if" if rule.form == "or" else "Else if"
    counts = [(sum(row), row[label]) for row, label in zip(rule.counts, rule.labels, strict=True)]
    steps = [
        Step(
            later if place else "If",
            _tests(line.conditions, rule.presence, stand_ins),
            class_name(rule.classes[line.label]),
            *counts[place],
        )
        for place, line in enumerate(rule.lines[:most])
    ]
    if rest := counts[most:-1]:
        rows, right = map(sum, zip(*rest, strict=True))
        steps.append(Step(later, [f"one of {len(rest):,} more lines applies"], "its class", rows, right))
    return [
        *steps,
        Step("Otherwise" if steps else "Always", [], class_name(rule.classes[rule.default]), *counts[-1]),
    ]


def confusion_of(rule: FittedRule) -> Confusion:
    """The confusion matrix. With many classes, the rarest share a row and a column."""
    counts, labels = rule.confusion(), [class_name(label) for label in rule.classes]
    if len(labels) <= _MOST_CLASSES:
        return Confusion(labels, counts, _shares(counts), _READING)
    kept = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[: _MOST_CLASSES - 1])
    places = np.full(len(labels), len(kept))
    places[kept] = np.arange(len(kept))
    merged = np.zeros((_MOST_CLASSES, _MOST_CLASSES), int)
    np.add.at(merged, (places[:, None], places), counts)
    shares = _shares(merged)
    shares[-1, -1] = 0
    names = [*(labels[one] for one in kept), f"{len(labels) - len(kept):,} others"]
    return Confusion(names, merged, shares, f"{_READING} The last cell holds both right and wrong rows.")


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def _tests(conditions: tuple[Condition, ...], presence: bool, stand_ins: dict[str, str]) -> list[str]:
    texts = list(phrases(conditions, presence))
    long = sorted({test.name for test in conditions} & stand_ins.keys(), key=len, reverse=True)
    shown = []
    for text in texts[:_MOST_PHRASES]:
        for name in long:
            text = text.replace(value_text(name), stand_ins[name])
        shown.append(shortened(text, _LONG_PHRASE))
    hidden = len(texts) - len(shown)
    return shown + [f"{hidden:,} more tests pass"] * bool(hidden) or ["anything"]
