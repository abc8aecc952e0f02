from math import ceil, comb

import pytest
from pytest import approx
from scipy import stats

from hedgerow import bounds


def test_known_mistake_bounds():
    assert bounds.halving(100) == 6
    assert [bounds.halving(2**60 + step) for step in (-1, 0)] == [59, 60]
    assert bounds.restarted_halving(100, 100) == 706
    assert bounds.weighted_majority(100, 100, 0.5) == approx(256.949930, abs=1e-6)
    assert bounds.weighted_majority(100, 100, 0.9) == approx(295.189107, abs=1e-6)
    assert bounds.randomized_expected(100, 100, 0.1) == approx(151.412218, abs=1e-6)
    assert bounds.randomized_actual(151.412218, 0.1, 0.05) == approx(190.293986, abs=1e-6)


@pytest.mark.parametrize("epsilon", [0.01, 0.1, 0.3, 0.5])
@pytest.mark.parametrize("problem", [(2, 0), (100, 100), (10**6, 3)])
def test_the_textbook_forms_are_looser(problem, epsilon):
    beta = 1 - epsilon
    assert bounds.weighted_majority(*problem, beta) <= bounds.textbook_weighted_majority(*problem, beta)
    assert bounds.randomized_expected(*problem, epsilon) <= bounds.textbook_randomized(*problem, epsilon)


@pytest.mark.parametrize(
    ("goal", "textbook", "plan", "elimination"),
    [
        ((20, 3, 0.1), 2892, (231, 13, 0), 237),
        ((100, 3, 0.1), 4050, (509, 15, 0), 1072),
        ((100, 5, 0.05), 16116, (1582, 29, 0), 2201),
        ((1000, 2, 0.1), 3883, (578, 8, 2), 10456),
        ((1000, 5, 0.05), 22911, (3201, 32, 0), 21477),
        ((1000, 5, 0.01), 163485, (19497, 40, 0), 109610),
        ((10**6, 3, 0.05), 26170, (4467, 15, 9), 21418303),
        ((10**6, 10, 0.1), 35011, (6678, 50, 30), 10427202),
    ],
)
def test_known_sample_sizes(goal, textbook, plan, elimination):
    found = bounds.plan_samples(*goal, 0.05)
    assert (found.samples, found.picks, found.max_uncovered) == plan
    assert bounds.textbook_samples(*goal, 0.05) == textbook
    assert bounds.elimination_samples(goal[0], goal[2], 0.05) == elimination


def passes(variables, size, epsilon, delta, rows):
    picks, uncovered = 0, rows
    while uncovered:
        picks, uncovered = picks + 1, uncovered - ceil(uncovered / size)
        rules = 1 + sum(comb(variables, j) * 2**j for j in range(picks + 1))
        if float(rules) * stats.binom.cdf(uncovered, rows, epsilon) <= delta:
            return True
    return False


@pytest.mark.parametrize(
    "goal", [(5, 5, 0.3, 0.2), (50, 1, 0.2, 0.01), (10**5, 2, 0.5, 0.1), (10**4, 3, 0.8, 0.3)]
)
def test_the_planner_finds_the_least_size_that_passes(goal):
    least = next(rows for rows in range(1, 1000) if passes(*goal, rows))
    assert bounds.plan_samples(*goal).samples == least
    assert bounds.plan_stop(*goal, least - 1) is None


def test_plan_mistakes(command):
    arguments = "plan", "mistakes", "--experts", 100, "--best-mistakes", 100
    words = command(*arguments, "--rounds", 1000).out.split()
    assert {"706", "256", "151.42", "257.02", "156.06", "29.4%"} <= set(words)
    result = command(*arguments, "--json").json
    assert result["halving"] == {"bound": None, "textbook": None}
    assert result["weighted-majority"]["bound"] == approx(256.94993)
    assert result["restarted-halving"]["textbook"] == approx(764.38562)
    assert command(*arguments[:-1], 0, "--json").json["halving"]["bound"] == 6


def test_plan_samples(command):
    arguments = "plan", "samples", "--variables", 1000, "--size", 2, "--epsilon", 0.1, "--delta", 0.05
    text = command(*arguments).out
    assert {"578", "3883"} <= set(text.split())
    assert "--method greedy-cover --max-uncovered 2" in text
    expected = {"samples": 578, "textbook": 3883, "method": "greedy-cover", "max_uncovered": 2}
    assert expected.items() <= command(*arguments, "--json").json.items()
    assert command(*arguments, "--rows", 1000, "--json").json["max_uncovered"] == 31


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("mistakes --experts 0 --best-mistakes 1", "experts is 0"),
        ("mistakes --experts 5 --best-mistakes -1", "best_mistakes is -1"),
        ("mistakes --experts 5 --best-mistakes 1 --beta 1", "beta is 1.0"),
        ("mistakes --experts 5 --best-mistakes 1 --epsilon nan", "epsilon is nan"),
        ("mistakes --experts 5 --best-mistakes 9 --rounds 3", "rounds is 3"),
        ("samples --variables 3 --size 4 --epsilon 0.1", "size is 4"),
        ("samples --variables 9 --size 2 --epsilon 1e-300", "epsilon is 1e-300"),
        ("samples --variables 9 --size 2 --epsilon 0.1 --delta 5", "delta is 5.0"),
        ("samples --variables 9 --size 2 --epsilon 0.1 --rows 5", "With 5 rows"),
    ],
)
def test_a_bad_plan_gets_one_message(command, arguments, cause):
    finished = command("plan", *arguments.split())
    assert finished.status != 0
    assert cause in finished.err
    assert not finished.out
