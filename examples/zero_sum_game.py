"""Solve a zero-sum game with multiplicative weights, to a certified interval for its value."""

import numpy as np

import hedgerow


def solve(costs, rounds=2000):
    """The row player pays ``costs[row, column]``. Returns both strategies and an interval for the value."""
    rate = np.sqrt(8 * np.log(len(costs)) / rounds) / np.ptp(costs)
    player = hedgerow.Weights(len(costs), method="hedge", learning_rate=rate)
    rows, columns = np.zeros(costs.shape[0]), np.zeros(costs.shape[1])
    for _ in range(rounds):
        weights = player.weights
        reply = np.argmax(weights @ costs)
        player.update(costs[:, reply])
        rows += weights / rounds
        columns[reply] += 1 / rounds
    # Any two strategies pin the value between these. The regret bound makes the interval narrow.
    return rows, columns, ((costs @ columns).min(), (rows @ costs).max())


if __name__ == "__main__":
    # Rock, paper, scissors, where rock's win counts twice.
    strategy, _, (low, high) = solve(np.array([[0, 1, -2], [-1, 0, 1], [2, -1, 0]]))
    print(f"Play {strategy.round(2)}. The value lies between {low:.3f} and {high:.3f}.")
