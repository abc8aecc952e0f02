import pickle
import threading
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import hedgerow
from hedgerow import RuleClassifier


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "noise": random.random(600),
            "income": np.where(random.random(600) < 0.1, np.nan, random.integers(10, 90, 600)),
            "branch": random.choice(["1", "2", "east"], 600),
            "opened": [date(2020, 1, 1) + timedelta(int(days)) for days in random.integers(300, size=600)],
        }
    )
    late = frame["opened"] > date(2020, 9, 1)
    return frame, pd.Series(
        np.select([late, (frame["income"] <= 40) & (frame["branch"] != "2")], ["new", "bad"], "good"),
        name="fate",
    )


@pytest.fixture(scope="module")
def model(loans):
    return RuleClassifier().fit(*loans)


def test_it_passes_the_checks_of_scikit_learn():
    assert all(check["status"] != "failed" for check in check_estimator(RuleClassifier(), on_skip=None))


def test_predictions_lines_and_probabilities_agree(loans, model):
    X, y = loans
    assert (model.predict(X) == y).all()
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == y).all()
    assert np.bincount(model.apply(X)).tolist() == [sum(row) for row in model.rule_.counts]
    assert model.n_conditions_ == model.rule_.size
    assert model.certificate_.class_error_bounds.keys() == {"bad", "good", "new"}
    assert (model.n_conditions_, 0, model.certificate_.error_bound) in model.model_.curve
    assert list(model.feature_names_in_) == list(X)


def test_a_frame_needs_only_the_rules_columns_in_any_order_and_type(loans, model):
    X, y = loans
    assert (model.predict(X[["opened", "branch", "income"]]) == y).all()
    assert (model.predict(pl.from_pandas(X)) == y).all()
    assert (model.predict(X.astype(str)) == y).all()
    assert (model.predict(X.to_numpy()) == y).all()
    numbered = X["branch"] != "east"
    assert (model.predict(X[numbered].astype({"branch": int})) == y[numbered]).all()
    alone = pl.DataFrame({"income": [None], "branch": ["never seen"], "opened": [None]})
    assert model.predict(alone).tolist() == ["good"]
    with pytest.raises(ValueError, match="lacks 1 column that the rule needs: 'income'"):
        model.predict(X.drop(columns="income"))


def test_a_saved_model_is_the_same_classifier(loans, model, tmp_path):
    model.save(tmp_path / "model.json")
    for twin in hedgerow.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)):
        assert (twin.rule_, twin.certificate_) == (model.rule_, model.certificate_)
        assert (twin.predict_proba(loans[0]) == model.predict_proba(loans[0])).all()
        assert (twin.predict(loans[0]) == loans[1]).all()
        assert clone(twin).fit(*loans).rule_ == model.rule_


@pytest.mark.parametrize(
    "classes",
    [
        np.array([False, True]),
        np.array([7, 3], np.int8),
        np.array([-(2**62), 2**62]),
        np.array([0.5, 1.5]),
        np.array(["b", "a"]),
        np.array([1, "one"], object),
        np.array(["2020-01-01", "2021-01-01"], "M8[ns]"),
    ],
    ids=str,
)
def test_labels_come_back_as_given(classes, tmp_path):
    X = np.random.default_rng(0).integers(2, size=(60, 3))
    y = classes[X[:, 1]]
    model = RuleClassifier().fit(X, y)
    model.save(tmp_path / "model.json")
    assert model.predict(X).dtype == y.dtype
    assert (
        model.predict(sparse.csr_array(X)).tolist()
        == hedgerow.load(tmp_path / "model.json").predict(X).tolist()
        == y.tolist()
    )


def test_a_weight_is_so_many_repeats(loans):
    (X, y), random = loans, np.random.default_rng(1)
    y, weights = y.where(random.random(len(y)) < 0.9, "bad"), random.integers(4, size=len(y))
    weighted = RuleClassifier().fit(X, y, sample_weight=weights)
    repeated = RuleClassifier().fit(X.loc[X.index.repeat(weights)], y.repeat(weights))
    assert weighted.predict_proba(X) == pytest.approx(repeated.predict_proba(X))
    tiny = RuleClassifier().fit(X, y, sample_weight=np.full(len(y), 2.0**-30))
    assert tiny.rule_ == RuleClassifier().fit(X, y).rule_


def test_class_weights_steer_the_search():
    random = np.random.default_rng(0)
    X = random.random((2000, 3)) < 0.2
    y = np.where(random.random(2000) < 0.01 + 0.3 * X[:, 0], "ill", "well")
    assert set(RuleClassifier().fit(X, y).predict(X)) == {"well"}
    for class_weight in "balanced", {"ill": 8}:
        predicted = RuleClassifier(class_weight=class_weight).fit(X, y).predict(X)
        assert ((predicted == "ill") == X[:, 0]).mean() > 0.95


def test_it_works_in_a_grid_search_of_a_pipeline(loans):
    search = GridSearchCV(make_pipeline(RuleClassifier()), {"ruleclassifier__max_conditions": [1, 6]}, cv=2)
    assert search.fit(*loans).best_params_ == {"ruleclassifier__max_conditions": 6}


def test_a_store_may_have_samples_with_no_label(tmp_path):
    present = np.random.default_rng(0).random((50, 200)) < 0.5
    names, samples = [f"gene{j}" for j in range(50)], [f"s{i}" for i in range(200)]
    store = hedgerow.pack([(names, present)], tmp_path / "genes.store", samples=samples)
    y = np.where(present[3] & ~present[8], "R", "S")
    model = RuleClassifier().fit(store, [*y[:150], *[None] * 50])
    assert (model.model_.rows, model.classes_.tolist()) == (150, ["R", "S"])
    assert model.certificate_.source == "sample compression"
    turned = hedgerow.pack([(names[::-1], present[::-1])], tmp_path / "turned.store", samples=samples)
    assert (model.predict(turned) == y).all()


@pytest.fixture
def kmers(tmp_path):
    present = np.random.default_rng(0).random((3, 120)) < 0.5
    samples = [f"s{i}" for i in range(120)]
    store = hedgerow.pack([(["AAAAC", "AAACC", "AACCC"], present)], tmp_path / "kmers.store", samples=samples)
    return store, pd.Series(present[1].astype(int), samples)


@pytest.mark.parametrize("container", [pd.Series, dict])
def test_a_stores_labels_go_by_name(kmers, container):
    store, y = kmers
    some = container(y.sample(100, random_state=0))
    model = RuleClassifier().fit(store, some)
    assert (model.model_.rows, model.score(store, some)) == (100, 1)
    assert (model.predict(store) == y).all()
    assert RuleClassifier().fit(store, y, container(y[::-1] * 0 + (y.index != "s0")[::-1])).model_.rows == 119
    with pytest.raises(ValueError, match="the store's samples are 's0'"):
        model.fit(store, container(y.rename(str.upper)))


def test_a_store_can_be_cross_validated(kmers):
    store, y = kmers
    for labels in y, y.reset_index(drop=True), y.tolist():
        assert cross_val_score(RuleClassifier(), store, labels).tolist() == [1] * 5
    with pytest.raises(ValueError, match="reindex"):
        cross_val_score(RuleClassifier(), store, y[::-1], error_score="raise")


def test_a_store_may_name_the_other_strand(kmers, tmp_path):
    store, y = kmers
    turned = hedgerow.pack([(["GGTTT"], y.to_numpy(bool)[None])], tmp_path / "t.store", samples=store.samples)
    assert (RuleClassifier().fit(store, y).predict(turned) == y).all()


def test_clones_share_the_client_and_pickles_leave_it_out():
    uncopyable = threading.Lock()
    assert pickle.loads(pickle.dumps(RuleClassifier(client=uncopyable))).client is None
    assert clone(RuleClassifier(client=uncopyable)).client is uncopyable


@pytest.mark.parametrize(
    ("options", "arguments", "cause"),
    [
        ({}, {"y": [1] * 30}, "only one class"),
        ({}, {"y": np.arange(30) / 7}, "30 different values in 30 rows"),
        ({}, {"y": [0, 1] * 14}, "30 rows but 28 labels"),
        ({}, {"y": ["a", "b", None] * 10}, "label of row 2 is None"),
        ({}, {"y": pd.Series([1, None, 0] * 10, dtype="Int64")}, "label of row 1 is"),
        ({}, {"sample_weight": [1, -1] * 15}, "weight of row 1 is -1"),
        ({}, {"sample_weight": np.zeros(30)}, "Every weight is zero"),
        ({"confidence": 95}, {}, "confidence is 95"),
        ({"positive": "yes"}, {}, "no class for positive named 'yes'"),
        ({"class_weight": {2: 1}}, {}, "no class for class_weight named 2"),
        ({"class_weight": "even"}, {}, "class_weight is 'even'"),
    ],
)
def test_bad_input_is_named(options, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        RuleClassifier(**options).fit(np.eye(30), **{"y": [0, 1] * 15, **arguments})
