"""The tables of a run's page and notebook view."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hedgerow.messages import counted
from hedgerow.report.run_text import loss_table
from hedgerow.report.short_forms import alike, shortened

if TYPE_CHECKING:
    from hedgerow.combining.run import Run

_WEIGHTS_SHOWN = 8
_SAME = 1e-9  # Losses this close differ only by rounding.


class Bar(NamedTuple):
    """A row of a table, with a bar whose length is from 0 to 1."""

    name: str
    cells: list[str]
    length: float


class SeriesResult(NamedTuple):
    """``change`` is the loss over the plain average's, less 1. It is below 0 where combining helped."""

    name: str
    cells: list[str]
    change: float


class SeriesTable(NamedTuple):
    """``results`` has the most helped first. With very many series, the middle ones are left out."""

    summary: str
    results: list[SeriesResult]
    total: int


def grouped(text: str) -> str:
    """Put commas into the long numbers of our own wording.

    >>> grouped("The regret is -1117135, of 0.0204781 or 12345.67.")
    'The regret is -1,117,135, of 0.0204781 or 12,345.67.'
    """
    return re.sub(r"(?<![\d.])\d{4,}", lambda digits: f"{int(digits[0]):,}", text)


def loss_bars(run: "Run") -> tuple[list[str], list[Bar]]:
    """The headings, and a row for the run and each baseline."""
    (_, *headings), *rows = loss_table(run)
    losses = [run.mean_loss, *(loss for loss in run.baselines.values() if loss is not None)]
    votes, longest = run.panel.method.votes, max(losses) or 1
    return headings, [
        Bar(shortened(name, 90), list(map(grouped, cells)) if votes else [text], loss / longest)
        for (name, *cells), loss, text in zip(rows, losses, alike(losses), strict=True)
    ]


def weight_bars(run: "Run") -> list[Bar]:
    """The heaviest experts after the last outcome, averaged over the series, and then the rest."""
    weights = run.mean_next_weights
    order = np.argsort(-weights, kind="stable")
    bars = [
        Bar(shortened(run.experts[expert], 60), [f"{weights[expert]:.1%}"], weights[expert] / weights.max())
        for expert in order[:_WEIGHTS_SHOWN]
    ]
    if len(rest := order[_WEIGHTS_SHOWN:]):
        bars.append(Bar(counted(len(rest), "other"), [f"{weights[rest].sum():.1%}"], 0))
    return bars


def series_table(run: "Run", most: int = 1000) -> SeriesTable | None:
    """Where combining helped and where it did not, if several series have outcomes."""
    past = run.hindsight
    if len(past.starts) < 2:
        return None
    rows = np.diff(past.starts, append=len(past.scored))
    ours, plain = (np.add.reduceat(losses, past.starts) for losses in (past.combined, past.mean))
    means = np.stack([ours, plain, past.expert_totals.min(axis=1)], axis=1) / rows[:, None]
    change = np.divide(ours, plain, out=np.where(ours > 0, np.inf, 1.0), where=plain > 0) - 1
    change[abs(change) <= _SAME] = 0
    order = np.argsort(change, kind="stable")
    if len(order) > most:
        order = np.concatenate([order[: most // 2], order[-most // 2 :]])
    codes, votes = run.history.series[past.scored[past.starts]], run.panel.method.votes
    results = [
        SeriesResult(
            shortened(str(run.series_names[codes[one]]), 40),
            [f"{rows[one]:,}", *(map("{:.1%}".format, means[one]) if votes else alike(means[one]))],
            float(change[one]),
        )
        for one in order
    ]
    summary = f"Combining helped in {(change < 0).sum():,} of {len(change):,} series"
    if tied := (change == 0).sum():
        summary += f", made no difference in {tied:,},"
    summary += f" and did worse in {(change > 0).sum():,}."
    if unscored := len(run.series_names) - len(change):
        summary += f" There is no outcome to score yet in {unscored:,} more."
    return SeriesTable(summary, results, len(change))
