"""``hedgerow plan``: mistake bounds and sample sizes, before there is any data."""

from dataclasses import asdict

from cyclopts import App

from hedgerow import bounds
from hedgerow.bounds.ranges import require_count
from hedgerow.cli import terminal
from hedgerow.cli.flags import Flag
from hedgerow.messages import InputError
from hedgerow.report.plan_text import mistakes_text, samples_text

plan = App(name="plan", help="Work out mistake bounds and sample sizes before there is data.")


@plan.command
def mistakes(
    *,
    experts: int,
    best_mistakes: int,
    beta: float = 0.5,
    epsilon: float = 0.1,
    rounds: int | None = None,
    delta: float = 0.05,
    json: Flag = False,
) -> None:
    """Bound the mistakes of each voting method, whatever the votes and outcomes.

    Parameters
    ----------
    experts
        How many experts vote.
    best_mistakes
        How many mistakes the best of them makes.
    beta
        What weighted majority multiplies a wrong expert's weight by.
    epsilon
        The share of its weight that a wrong expert loses under the randomized method.
    rounds
        How many rounds there are, to turn each bound into a guaranteed accuracy.
    delta
        The chance that the randomized method's actual mistakes may exceed their bound.
    json
        Print one JSON object.
    """
    perfect = best_mistakes == 0
    expected = bounds.randomized_expected(experts, best_mistakes, epsilon)
    methods: dict[str, dict[str, float | None]] = {
        "halving": {
            "bound": bounds.halving(experts) if perfect else None,
            "textbook": bounds.textbook_halving(experts) if perfect else None,
        },
        "restarted-halving": {
            "bound": bounds.restarted_halving(experts, best_mistakes),
            "textbook": bounds.textbook_restarted_halving(experts, best_mistakes),
        },
        "weighted-majority": {
            "bound": bounds.weighted_majority(experts, best_mistakes, beta),
            "textbook": bounds.textbook_weighted_majority(experts, best_mistakes, beta),
        },
        "randomized-weighted-majority": {
            "bound": expected,
            "textbook": bounds.textbook_randomized(experts, best_mistakes, epsilon),
            "actual_bound": bounds.randomized_actual(expected, epsilon, delta),
        },
    }
    if rounds is not None:
        require_count("rounds", rounds, least=max(1, best_mistakes))
        for name, method in methods.items():
            if (most := method["bound"]) is not None and not name.startswith("randomized"):
                most = bounds.whole_mistakes(most)
            method["accuracy"] = None if most is None else max(0, rounds - most) / rounds
    if json:
        terminal.show_json(methods)
    else:
        terminal.show(mistakes_text(methods, experts, best_mistakes, beta, epsilon, rounds, delta))


@plan.command
def samples(
    *,
    variables: int,
    size: int,
    epsilon: float,
    delta: float = 0.05,
    rows: int | None = None,
    json: Flag = False,
) -> None:
    """Work out how many rows it takes to learn a conjunction from labels without noise.

    Parameters
    ----------
    variables
        How many yes/no columns there are.
    size
        The most conditions that the true conjunction has.
    epsilon
        The error on new rows to stay within.
    delta
        The chance of missing it.
    rows
        How many rows you have collected, to get the options for that number.
    json
        Print one JSON object.
    """
    goal = variables, size, epsilon, delta
    least = bounds.plan_samples(*goal)
    chosen = least if rows is None else bounds.plan_stop(*goal, rows)
    if chosen is None:
        raise InputError(
            f"With {rows:,} rows neither learner is proved to reach that goal. Use exactly "
            f"{least.samples:,}, or raise --epsilon or --delta."
        )
    textbook, elimination = (
        bounds.textbook_samples(*goal),
        bounds.elimination_samples(variables, epsilon, delta),
    )
    if json:
        terminal.show_json({**asdict(chosen), "textbook": textbook, "elimination": elimination})
    else:
        terminal.show(samples_text(chosen, least.samples, elimination, textbook, *goal))
