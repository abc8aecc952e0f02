"""The charts of a rule model."""

from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hedgerow.messages import counted
from hedgerow.report.charts import BLUE, GREY, INK, ORANGE, SKY, Chart, Key, figure_of, literal
from hedgerow.report.rule_parts import Step, confusion_of, steps_of
from hedgerow.report.scales import in_percent
from hedgerow.report.short_forms import shortened
from hedgerow.rules.model import RuleModel

_MOST_LINES, _MOST_TEXT_ROWS = 32, 8


def model_figure(model: RuleModel) -> Figure:
    """The rule's lines, its confusion matrix and, if other sizes were tried, their errors and bounds."""
    text_rows = sum(len(_wrapped(step)) + 1 for step in steps_of(model.rule, _MOST_LINES))
    charts = [lines_chart(model), confusion_chart(model)]
    heights = [1.0 + 0.22 * text_rows, 1.9 + 0.33 * len(confusion_of(model.rule).labels)]
    if len(model.curve) > 1:
        charts, heights = [*charts, curve_chart(model)], [*heights, 3.2]
    return figure_of(charts, heights)


def lines_chart(model: RuleModel) -> Chart:
    steps = steps_of(model.rule, _MOST_LINES)
    texts = [_wrapped(step) for step in steps]
    rows, right = np.array([(step.rows, step.right) for step in steps]).T

    def draw(axes: Axes) -> list[Key]:
        room = np.array([len(text) + 1 for text in texts])
        y = room.cumsum() - room / 2
        axes.barh(y, right, 1.1, color=BLUE)
        bars = axes.barh(y, rows - right, 1.1, right, color=ORANGE)
        axes.bar_label(bars, [counted(step.rows, "row") for step in steps], padding=4, color=GREY)
        left = -2.6 * rows.max()
        for middle, text in zip(y, texts, strict=True):
            axes.text(left, middle, "\n".join(text), va="center", color=INK, size=9.5, **literal())
        axes.set(ylim=(room.sum(), 0), xlim=(left, 1.6 * rows.max()), xticks=[])
        axes.set_yticks(room.cumsum(), [""] * len(room))
        return [Key("Right", BLUE, "area"), Key("Wrong", ORANGE, "area")]

    return Chart(f"The rule for {shortened(model.target, 60)}", model.certificate.verdict, draw)


def confusion_chart(model: RuleModel) -> Chart:
    confusion = confusion_of(model.rule)

    def draw(axes: Axes) -> list[Key]:
        colours = to_rgba_array([ORANGE, SKY])[np.eye(len(confusion.labels), dtype=int)]
        colours[..., 3] = confusion.shares
        axes.imshow(colours, aspect="auto", interpolation="nearest")
        for (true, predicted), count in np.ndenumerate(confusion.counts):
            axes.text(predicted, true, f"{count:,}", ha="center", va="center", color=INK if count else GREY)
        places, labels = range(len(confusion.labels)), [shortened(name, 20) for name in confusion.labels]
        crowded = len(labels) * max(map(len, labels)) > 60
        slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if crowded else {}
        axes.set_xticks(places, labels, **slant, **literal())
        axes.set_yticks(places, labels, **literal())
        axes.set(xlabel="The rule says", ylabel="True class")
        axes.grid(False)
        return [Key("Right", SKY, "area"), Key("Wrong", ORANGE, "area")]

    return Chart("Right and wrong, by class", confusion.caption, draw)


def curve_chart(model: RuleModel) -> Chart:
    sizes, errors, bounds = np.array(model.curve).T
    certificate = model.certificate

    def draw(axes: Axes) -> list[Key]:
        keys = bound, error, guessing, chosen = [
            Key("Bound on new rows", ORANGE, "dashed"),
            Key("Training error", BLUE),
            Key("Always guessing", GREY, "dotted"),
            Key("This rule", INK, "dot"),
        ]
        axes.axhline(certificate.guessing_error, linewidth=1.2, **guessing.pen)
        axes.plot(sizes, bounds, linewidth=2, **bound.pen)
        axes.plot(sizes, errors / model.rows, linewidth=2, **error.pen)
        own = [model.training_errors / model.rows, certificate.error_bound]
        axes.plot([model.rule.size] * 2, own, markersize=7, clip_on=False, **chosen.pen)
        axes.set(ylim=(0, 1.08 * max(axes.dataLim.ymax, certificate.guessing_error)))
        axes.set(xlabel="Number of conditions", ylabel="Error")
        axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True))
        in_percent(axes)
        return keys

    caption = (
        "The best rule that was found of each size. More conditions can fit the training rows better, "
        "but tend to widen the gap to what can be promised on new rows."
    )
    return Chart("Error and bound against size", caption, draw)


def _wrapped(step: Step) -> list[str]:
    tests = [f"{'and' if place else step.opening} {test}" for place, test in enumerate(step.tests)]
    rows = [row for test in tests for row in wrap(test, 52, subsequent_indent="    ")]
    if len(rows) > _MOST_TEXT_ROWS:
        rows[_MOST_TEXT_ROWS - 1 :] = ["…"]
    return [*rows, f"{'then' if rows else step.opening} {step.label}"]
