"""A combining run, in words and plain-text tables."""

from decimal import ROUND_CEILING, Context
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from hedgerow.bounds import rounded_up, whole_mistakes
from hedgerow.messages import counted
from hedgerow.report.columns import aligned

if TYPE_CHECKING:
    from hedgerow.combining.run import Run
    from hedgerow.experts.certificate import Certificate
    from hedgerow.experts.panel import Panel

_WEIGHTS_SHOWN = 10
_BASELINES = {
    "mean": "plain average",
    "median": "median",
    "best_expert": "best expert in hindsight",
    "best_mix": "best fixed mix in hindsight",
}


def figure(value: float) -> str:
    """Seven significant digits, without an exponent where that is readable.

    >>> figure(1117135.4), figure(0.02047812345), figure(16203411.2)
    ('1117135', '0.02047812', '16203411')
    """
    return f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.7g}"


def figure_up(bound: float) -> str:
    """The same for a bound, which is rounded up.

    >>> figure_up(1117135.4), figure_up(0.12345671)
    ('1117136', '0.1234568')
    """
    if 1e6 <= abs(bound) < 1e15:
        return figure(np.ceil(bound))
    return figure(float(Context(7, ROUND_CEILING).create_decimal(repr(bound))))


def verdict(run: "Run") -> str:
    """One sentence on whether combining helped."""
    if not len(run.hindsight.scored):
        return "No forecast has its outcome yet, so it is too early to say whether combining helps."
    votes = run.panel.method.votes
    plain, measure = float(run.hindsight.mean.mean()), run.panel.setup.loss.words
    subject, rival = (
        (f"its {measure}", "the plain majority's")
        if votes
        else (f"its mean {measure}", "the plain average's")
    )
    best = run.hindsight.best_expert_loss
    return (
        f"Combining {'helped' if run.helped else 'did not help'}: {subject} is "
        f"{_against(run.mean_loss, plain)} {rival}, "
        f"and {_against(run.mean_loss, best)} the best expert's in hindsight."
    )


def _against(ours: float, theirs: float) -> str:
    if abs(ours - theirs) <= 1e-9 * theirs:
        return "the same as"
    side = "below" if ours < theirs else "above"
    change = abs(ours / theirs - 1) if theirs > 0 else np.inf
    if change > 1:
        return f"{change + 1:,.1f} times" if change < 1e6 else side
    return f"{change:.1%} {side}" if change >= 0.001 else f"just {side}"


def heading(run: "Run") -> str:
    rows, scored = len(run.history.series), len(run.hindsight.scored)
    parts = [counted(len(run.experts), "expert"), counted(rows, "row")]
    parts += [counted(len(run.series_names), "series", "series")] if len(run.series_names) > 1 else []
    scope = "" if scored == rows else f" ({scored:,} scored)"
    earlier = ", earlier runs included" if len(run.history.series[run.shown]) < rows else ""
    return f"{method_name(run.asked, run.panel)} on {', '.join(parts)}{scope}{earlier}"


def method_name(asked: str, panel: "Panel") -> str:
    return asked if asked == panel.setup.method.name else f"{asked} ({panel.setup.method.name})"


def loss_table(run: "Run") -> list[list[str]]:
    """The run's loss beside the baselines', with a header."""
    votes, past = run.panel.method.votes, run.hindsight
    names = _BASELINES | ({"mean": "plain average (majority)"} if votes else {})
    if len(past.starts) == 1:
        names["best_expert"] += f" ({run.experts[past.expert_totals[0].argmin()]})"
    losses = {"combined": run.mean_loss} | {
        names[key]: loss for key, loss in run.baselines.items() if loss is not None
    }
    if votes:
        rows = [[name, f"{round(loss * len(past.scored))}", f"{loss:.2%}"] for name, loss in losses.items()]
        return [["", "mistakes", "error rate"], *rows]
    return [
        ["", f"mean {run.panel.setup.loss.words}"],
        *([name, figure(loss)] for name, loss in losses.items()),
    ]


def certificate_claims(certificate: "Certificate") -> list[str]:
    """What was observed and its bound, as sentences."""
    c = certificate
    if c.quantity == "regret":
        claims = [f"The regret is {figure(c.observed)}, and its bound is {figure_up(c.bound)}."]
    elif c.actual_bound is None:
        claims = [
            f"It made {counted(round(c.observed), 'mistake')}, and the bound is {whole_mistakes(c.bound):,}."
        ]
    else:
        claims = [
            f"Its expected mistakes are {c.observed:.2f}, and their bound is {rounded_up(c.bound)}.",
            f"Its actual mistakes are {c.actual_mistakes:,}, and with probability {c.confidence:.4g} their "
            f"bound is {whole_mistakes(c.actual_bound):,}.",
        ]
    if c.measured:
        claims.append(
            f"Of the bound, {figure(c.theorem)} is the theorem's and {figure(c.measured)} was measured, "
            "not promised: the effect of late outcomes and, under auto, of clipping and absences."
        )
    if c.best_mistakes is not None:
        claims.append(f"Counting its absences, the best expert made {counted(c.best_mistakes, 'mistake')}.")
    return claims


def run_text(run: "Run") -> str:
    lines = [heading(run), fill(verdict(run), 100)]
    if len(run.hindsight.scored):
        lines += ["", *aligned(loss_table(run))]
    weights = run.mean_next_weights
    order = np.argsort(-weights, kind="stable")
    table = [[run.experts[expert], f"{weights[expert]:.4f}"] for expert in order[:_WEIGHTS_SHOWN]]
    if len(rest := order[_WEIGHTS_SHOWN:]):
        table.append([counted(len(rest), "other"), f"{weights[rest].sum():.4f}"])
    lines += [
        "",
        "Final weights" + (", averaged over the series" if len(run.learners) > 1 else ""),
        *aligned(table),
    ]
    return "\n".join([*lines, "", *_certificate_lines(run.certificate)])


def combiner_text(asked: str, panel: "Panel", mean_loss: float, certificate: "Certificate") -> str:
    opening = f"Combiner: {method_name(asked, panel)} on {counted(len(panel.experts), 'expert')}"
    if not certificate.rounds:
        return f"{opening}, with no outcomes yet"
    loss = f"{counted(certificate.rounds, 'round')}, mean loss {figure(mean_loss)}"
    return "\n".join([f"{opening}, {loss}", *_certificate_lines(certificate)])


def _certificate_lines(certificate: "Certificate") -> list[str]:
    claims = [
        fill(claim, 100, initial_indent="  ", subsequent_indent="  ")
        for claim in certificate_claims(certificate)
    ]
    assumed = [
        fill(text, 100, initial_indent="  - ", subsequent_indent="    ") for text in certificate.assumptions
    ]
    return ["Certificate", *claims, *assumed]
