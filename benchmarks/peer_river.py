"""Print the seconds that river's EWARegressor takes to predict and learn one round of 10 experts."""

import random

from river import base, ensemble

from benchmarks.timing import seconds


class Column(base.Regressor):
    """An expert whose forecast is already in the row, so that only the combining is timed."""

    def __init__(self, name):
        self.name = name

    def learn_one(self, x, y):
        pass

    def predict_one(self, x):
        return x[self.name]


def stream():
    model = ensemble.EWARegressor([Column(name) for name in "abcdefghij"], learning_rate=0.01)
    for row in ROWS:
        model.predict_one(row)
        model.learn_one(row, 0.5)


random.seed(0)
ROWS = [{name: random.random() for name in "abcdefghij"} for _ in range(20_000)]
print(seconds(stream) / len(ROWS))
