import numpy as np
import pytest
from scipy.optimize import linprog, minimize

import hedgerow
from hedgerow.experts.best_mix import best_mix
from hedgerow.experts.losses import LOSSES, loss_of


def test_baselines_are_chosen_for_each_series_with_the_mean_standing_in():
    forecasts = [[1, 3, 8], [2, None, 6], [0, 4, 5], [1, 1, 7], [5, 5, 5]]
    run = hedgerow.combine(forecasts, [1, 2, 5, 7, None], series=list("aabbb"))
    assert run.baselines == pytest.approx(
        {"mean": (9 + 4 + 4 + 16) / 4, "median": (4 + 4 + 1 + 36) / 4, "best_expert": 0, "best_mix": 0}
    )
    absent = hedgerow.combine([[None, 4, 6], [1, 9, 9]], [4, 1])
    assert absent.baselines["best_expert"] == 0.5


def test_the_verdict_says_so_either_way():
    outcomes = np.random.default_rng(0).normal(size=50)
    around = hedgerow.combine(
        np.c_[outcomes - 1, outcomes + 1][:, ::-1] + 0.0, outcomes, "hedge", learning_rate=9
    )
    assert not around.helped
    assert around.verdict.startswith("Combining did not help")
    lopsided = hedgerow.combine(np.c_[outcomes, outcomes + 1], outcomes)
    assert lopsided.helped
    assert lopsided.verdict.startswith("Combining helped")
    assert "too early" in str(hedgerow.combine([[1.5, 2.5]], [None]))


def test_on_votes_the_plain_majority_is_the_baseline():
    run = hedgerow.combine([["a", "b", "b"], ["a", "c", None], ["a", "a", "c"]], ["a", "a", "a"])
    assert run.baselines == {"mean": 2 / 3, "median": None, "best_expert": 0, "best_mix": None}


@pytest.mark.parametrize("loss", ["square", "absolute", "percentage", "pinball", "log"])
@pytest.mark.parametrize(("rows", "experts"), [(1, 1), (1, 3), (5, 12), (6, 30), (200, 6)])
@pytest.mark.parametrize("twist", ["none", "copies", "perfect", "huge"])
def test_best_mix_matches_a_general_solver(loss, rows, experts, twist, monkeypatch):
    monkeypatch.setattr("hedgerow.experts.best_mix._FEW_EXPERTS", 0)
    rng, kind = np.random.default_rng(rows), LOSSES[loss].kind
    outcomes = rng.integers(2, size=rows) * 1.0 if loss == "log" else rng.uniform(0.2, 1, rows)
    forecasts = (outcomes[:, None] + rng.normal(0, 0.4, (rows, experts))).clip(0.01, 0.99)
    forecasts[:, -1] = {"copies": forecasts[:, 0], "perfect": outcomes}.get(twist, forecasts[:, -1])
    forecasts[:, 0] *= 1e6 if twist == "huge" and loss != "log" and experts > 1 else 1
    weights = best_mix(kind, 0.8, forecasts, outcomes)
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)

    def total(mix):
        return loss_of(kind, 0.8, forecasts @ mix, outcomes).sum()

    if loss in ("square", "log"):
        one = {"type": "eq", "fun": lambda mix: mix.sum() - 1}
        other = minimize(total, np.eye(experts)[-1], bounds=[(0, 1)] * experts, constraints=one, tol=1e-12).x
    else:
        prices = [loss_of(kind, 0.8, outcomes + step, outcomes) for step in (1, -1)]
        equations = np.block(
            [[forecasts, -np.eye(rows), np.eye(rows)], [np.ones(experts), np.zeros(2 * rows)]]
        )
        other = linprog(np.r_[np.zeros(experts), *prices], A_eq=equations, b_eq=np.r_[outcomes, 1]).x[
            :experts
        ]
    assert total(weights) <= total(other.clip(0) / other.clip(0).sum()) * (1 + 1e-6) + 1e-8 * rows
