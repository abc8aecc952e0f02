"""Tables as people really have them, through the classifier."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from hedgerow import RuleClassifier
from hedgerow.messages import InputError


def used(model):
    return [condition.name for condition in model.rule_.conditions]


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize("form", ["%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S.25+02:00"])
def test_iso_text_is_read_as_dates(read, form):
    days = pd.Series(pd.date_range("2024-01-01", periods=400)).sample(frac=1, random_state=0)
    text = pd.DataFrame({"d": days.dt.strftime(form), "other": 1})
    text.iloc[0, 0] = "NA"
    X, y = read(io.StringIO(text.to_csv(index=False))), (days > "2024-07-01").to_numpy() & (text.d != "NA")
    model = RuleClassifier().fit(X, y)
    assert (model.rule_.kinds, model.n_conditions_, model.score(X, y)) == ({"d": "date"}, 1, 1)


def test_text_that_is_only_partly_dates_stays_categories():
    X = {"when": ["2024-01-01", "2024-02-01", "never"] * 20}
    model = RuleClassifier().fit(X, [1, 0, 0] * 20)
    assert model.rule_.kinds == {"when": "category"}
    assert model.predict({"when": ["2024-01-01", "2024-02-01"]}).tolist() == [1, 0]


@pytest.mark.parametrize("kind", ["clock", "clock text", "day first", "free text"])
def test_a_column_of_little_use_is_named(kind):
    moments = pd.Series(pd.date_range("2024-01-01", periods=600, freq="61h")).sample(frac=1, random_state=0)
    cells = {
        "clock": moments.dt.time,
        "clock text": moments.dt.strftime("%H:%M"),
        "day first": moments.dt.strftime("%d/%m/%Y"),
        "free text": [f"remark {row % 200}" for row in range(600)],
    }[kind]
    model = RuleClassifier().fit({"c": cells, "town": list("abc") * 200}, np.arange(600) < 300)
    assert "only match whole values of 'c', and" in model.model_.notes[-1]


@pytest.mark.parametrize("dtype", [None, object])
def test_the_unit_of_a_duration_is_told(dtype):
    hours = np.arange(200) % 10
    X = pd.DataFrame({"wait": pd.to_timedelta(hours, "h")}, dtype=dtype)
    model = RuleClassifier().fit(X, hours > 4)
    assert model.rule_.conditions[0].values == (4 * 3600,)
    assert model.model_.notes == ("The rule gives the durations in 'wait' in seconds.",)


ROWS = np.arange(1000)


@pytest.mark.parametrize("other", [float, str])
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("id", np.where(ROWS == 3, np.nan, ROWS)),
        ("n", np.where(ROWS == 3, np.nan, ROWS)),
        ("patient_id", ROWS // 2),
        ("patient_id", ROWS // 25),
        ("n", np.where(ROWS == 700, 699, ROWS)),
        ("n", np.where(ROWS == 700, 5, 10 * ROWS)),
    ],
)
def test_an_imperfect_identifier_is_left_out(name, cells, other):
    y = ROWS >= 500
    sign = y ^ (np.random.default_rng(0).random(1000) < 0.1)
    assert used(RuleClassifier().fit(pd.DataFrame({name: cells * 1.0, "sign": sign.astype(other)}), y)) == [
        "sign"
    ]


@pytest.mark.parametrize("kind", ["sorted income", "sorted age", "day of the year", "shop_id", "paid"])
def test_a_real_feature_is_kept(kind):
    random = np.random.default_rng(0)
    cells = {
        "sorted income": np.sort(random.integers(20_000, 90_000, 1000)),
        "sorted age": np.sort(random.integers(18, 90, 1000)),
        "day of the year": ROWS % 365,
        "shop_id": random.integers(30, size=1000),
        "paid": random.integers(5000, size=1000),
    }[kind]
    assert used(
        RuleClassifier().fit({kind: cells, "noise": random.random(1000)}, cells > np.median(cells))
    ) == [kind]


@pytest.mark.parametrize("names", [["z", 2020], [2019, 2020], [1, 0], [("a", "b"), ("a", "c")]])
def test_names_that_are_not_text_still_find_their_columns(names):
    X = pd.DataFrame(np.random.default_rng(0).random((200, 2)), columns=names)
    y = X[names[1]] > 0.5
    model = RuleClassifier().fit(X, y)
    assert (used(model), model.score(X[names[::-1]], y)) == ([str(names[1])], 1)


@pytest.mark.parametrize(
    "container", [np.asarray, sparse.csr_array, lambda X: {"a": X[:, 0], "b": X[:, 1] / 1}]
)
@pytest.mark.parametrize("base", [2**60, -(2**62), np.uint64(2**63)])
def test_huge_integers_keep_their_thresholds(container, base):
    k = np.random.default_rng(0).integers(28, size=(3000, 2)).astype(type(base))
    model = RuleClassifier().fit(container(base + k), k[:, 0] > 13)
    assert [condition.values for condition in model.rule_.conditions] == [(base + 13,)]


def test_a_dict_of_columns_is_a_table():
    X = {"dose": [1, None, 3, 4] * 10, "town": pl.Series(list("aabb") * 10), "day": np.zeros(40)}
    model = RuleClassifier().fit(X, [0, 0, 0, 1] * 10)
    assert model.predict({"unread": object(), "dose": [4, 2, None]}).tolist() == [1, 0, 0]
    for table, cause in [
        ({"a": [1, 2], "b": [1]}, "'b' has 1 cells"),
        ({"a": 1}, "list of cells"),
        ({}, "empty"),
    ]:
        with pytest.raises(InputError, match=cause):
            RuleClassifier().fit(table, [0, 1])


@pytest.mark.parametrize("weight", [None, 3])
def test_reaching_the_usual_limit_on_size_is_told(weight):
    codes = np.random.default_rng(0).integers(50, size=5000)
    X, y = {"c": codes.astype(str)}, codes % 10
    (note,) = RuleClassifier().fit(X, y, weight).model_.notes
    assert "max_conditions" in note
    assert ("repeated rows" in note) == bool(weight)
    assert not RuleClassifier(max_conditions=8).fit(X, y, weight).model_.notes


def test_one_clean_threshold_is_one_condition():
    for seed in range(60):
        random = np.random.default_rng(seed)
        X = random.normal(size=(300, 3))
        y = X[:, 0] > random.normal() * 0.7
        model = RuleClassifier().fit(X, y)
        assert (seed, used(model), model.score(X, y)) == (seed, ["x0"], 1)


@pytest.mark.parametrize("shares", [[0.95, 0.05], [0.99, 0.01], [0.6, 0.3, 0.07, 0.03]])
def test_balancing_does_not_fit_noise(shares):
    sizes = []
    for random in map(np.random.default_rng, range(10)):
        X, y = random.normal(size=(2000, 10)), random.choice(len(shares), 2000, p=shares)
        sizes.append(RuleClassifier(class_weight="balanced").fit(X, y).n_conditions_)
    assert sizes.count(0) >= 8


def test_balancing_finds_a_rare_class():
    random = np.random.default_rng(0)
    X = random.normal(size=(5000, 10))
    for y in random.random(5000) < np.where(X[:, 0] > 1, 0.4, 0.02), X[:, 0] > np.sort(X[:, 0])[-6]:
        assert used(RuleClassifier(class_weight="balanced").fit(X, y)) == ["x0"]
