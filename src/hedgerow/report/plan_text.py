"""What ``hedgerow plan`` prints."""

from hedgerow.bounds import SamplePlan, percent_down, rounded_up, whole_mistakes
from hedgerow.messages import counted
from hedgerow.report.columns import aligned


def mistakes_text(
    methods: dict[str, dict[str, float | None]],
    experts: int,
    best_mistakes: int,
    beta: float,
    epsilon: float,
    rounds: int | None,
    delta: float,
) -> str:
    """The bound of each voting method beside the textbook's."""
    table = [["Method", "Mistakes at most", "Textbook", "Accuracy at least" if rounds else ""]]
    for name, method in methods.items():
        bound, textbook, accuracy = method["bound"], method["textbook"], method.get("accuracy")
        if bound is None:
            most = "no bound"
        else:
            most = rounded_up(bound) if "actual_bound" in method else f"{whole_mistakes(bound):,}"
        closed_form = "-" if textbook is None else rounded_up(textbook)
        table.append([name, most, closed_form, "" if accuracy is None else percent_down(accuracy)])
    actual = whole_mistakes(methods["randomized-weighted-majority"]["actual_bound"] or 0)
    lines = [
        f"{counted(experts, 'expert')}, of whom the best makes {counted(best_mistakes, 'mistake')}"
        + (f" in {counted(rounds, 'round')}" if rounds else "")
        + f" (beta {beta:g}, epsilon {epsilon:g}).",
        "",
        *aligned(table),
        "",
        "The bounds hold for any votes and outcomes. The randomized one is on expected mistakes;",
        f"its actual mistakes are at most {actual:,} with probability {percent_down(1 - delta)}.",
    ]
    if best_mistakes:
        lines.append("Halving needs an expert who is never wrong.")
    restarted = methods["restarted-halving"]
    if (restarted["textbook"] or 0) < (restarted["bound"] or 0):
        lines.append("The textbook's figure for restarted halving is too low: it forgets the last phase.")
    return "\n".join(lines)


def samples_text(
    plan: SamplePlan,
    least: int,
    elimination: int,
    textbook: int,
    variables: int,
    size: int,
    epsilon: float,
    delta: float,
) -> str:
    """The planner's sample size beside the textbook's, and the options that it holds for."""
    stop = "" if plan.max_uncovered is None else f" --max-uncovered {plan.max_uncovered}"
    table = [
        ["Exact planner", f"{least} rows"],
        ["Elimination", f"{elimination} rows"],
        ["Textbook (Chernoff)", f"{textbook} rows"],
    ]
    return "\n".join(
        [
            f"For an error of at most {epsilon:g} with probability {percent_down(1 - delta)}, where the "
            "labels equal a conjunction",
            f"of at most {size:,} of {counted(variables, 'yes/no variable')} and the rows are independent:",
            "",
            *aligned(table),
            "",
            f"With exactly {plan.samples} rows, run:",
            f"  hedgerow rules TABLE --target COL --positive LABEL --method {plan.method}{stop}",
            "Another number of rows needs its own options: add --rows to get them.",
        ]
    )
