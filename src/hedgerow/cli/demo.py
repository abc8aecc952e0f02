"""``hedgerow demo``: both jobs, on simulated data."""

from hedgerow.cli import terminal

ADVISERS, DAYS = 100, 1_000
CUSTOMERS, FLIPPED = 2_000, 0.05


def demo(*, seed: int = 0) -> None:
    """Run both jobs on simulated data: stock advisers' votes, then a hidden rule.

    Parameters
    ----------
    seed
        The seed of the simulation.
    """
    from hedgerow.experts.setup import checked

    seed = checked("seed", seed)
    terminal.show("All the data in this demo are simulated.\n")
    terminal.show(_advisers(seed))
    terminal.show(_hidden_rule(seed))
    terminal.show(
        "\nNext, on your own files: hedgerow combine TABLE, or hedgerow rules TABLE --target COLUMN."
    )


def _advisers(seed: int) -> str:
    import numpy as np

    from hedgerow.combining.batch import combine

    rng = np.random.default_rng(seed)
    rises = rng.random(DAYS) < 0.5
    skill = rng.uniform(0.4, 0.6, ADVISERS)
    skill[rng.integers(ADVISERS)] = 0.9
    calls = np.where(rises[:, None] == (rng.random((DAYS, ADVISERS)) < skill), "up", "down")
    advisers = {f"adviser {number + 1}": calls[:, number] for number in range(ADVISERS)}
    run = combine(advisers, np.where(rises, "up", "down"), method="weighted-majority")
    return (
        f"1. COMBINE. {ADVISERS} stock advisers say up or down on each of {DAYS:,} days. One of them\n"
        f"is good, and nobody knows which.\n\n{run}\n"
    )


def _hidden_rule(seed: int) -> str:
    import numpy as np

    from hedgerow.report.rule_text import model_text
    from hedgerow.rules.dataset import Dense
    from hedgerow.rules.fitting import FitOptions, fit_model
    from hedgerow.rules.target import Target

    rng = np.random.default_rng(seed)
    names = ["monthly_contract", "called_support", "has_discount", *(f"answer_{n + 1}" for n in range(197))]
    facts = rng.random((CUSTOMERS, len(names))) < 0.6
    leaves = (facts[:, 0] & facts[:, 1] & ~facts[:, 2]) ^ (rng.random(CUSTOMERS) < FLIPPED)
    target = Target(("stays", "leaves"), leaves.astype(np.intp), "customer")
    return (
        f"2. RULES. {CUSTOMERS:,} customers have {len(names)} yes/no facts each. A hidden rule says that one "
        f"leaves\nif {names[0]} and {names[1]} but not {names[2]}. "
        f"{FLIPPED:.0%} of the labels are flipped.\n\n"
        + model_text(fit_model(Dense(facts, names), target, FitOptions()))
    )
