import numpy as np
import pytest
from scipy.optimize import linprog

from examples.adaboost import boost
from examples.zero_sum_game import solve


@pytest.mark.parametrize("seed", range(3))
def test_the_interval_holds_the_value_of_the_game_and_is_narrow(seed):
    costs = np.random.default_rng(seed).random((6, 9))
    most = np.c_[costs.T, -np.ones(9)]
    value = linprog(np.eye(7)[6], most, np.zeros(9), [[*np.ones(6), 0]], [1]).fun
    low, high = solve(costs, 500)[2]
    assert low <= value <= high <= low + np.ptp(costs) * np.sqrt(np.log(6) / 1000)


@pytest.mark.parametrize("rounds", [1, 5, 60])
def test_adaboost_stays_under_its_bound(rounds):
    votes = np.random.default_rng(0).choice([-1, 1], (300, 10))
    labels = np.sign(votes[:, :3].sum(axis=1))
    says, bound = boost(votes, labels, rounds)
    assert np.mean(np.exp(-labels * (votes @ says))) == pytest.approx(bound)
    assert np.mean(np.sign(votes @ says) != labels) <= bound < 0.9**rounds
