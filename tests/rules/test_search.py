import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hedgerow import compiled, pack
from hedgerow.frames import as_dataset
from hedgerow.rules.learn import learn
from hedgerow.rules.options import RuleOptions
from hedgerow.rules.rule import Test
from hedgerow.rules.search import beam


def learned(X, y, weights=None, **options):
    return learn(as_dataset(X), y.astype(np.intp), int(y.max()) + 1, RuleOptions(**options), weights)


def errors(rule, X, y):
    return int((rule.predict(as_dataset(X)) != y).sum())


def columns(rule):
    return sorted(condition.column for condition in rule.conditions)


def flipped(y, share=0.05):
    return y ^ (np.random.default_rng(99).random(len(y)) < share)


def flags(rows, width, seed=0):
    return np.random.default_rng(seed).integers(0, 2, (rows, width), bool)


def noisy_numbers(rows, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 6))
    return X, X[:, 0] + X[:, 1] * X[:, 2] + random.normal(size=rows) / 2 > 0


@pytest.mark.parametrize("form", ["list", "and", "or"])
@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_conjunction_among_ten_thousand_columns_is_recovered(form, seed):
    X = flags(2000, 10_000, seed)
    y = X[:, 7] & ~X[:, 5000] & X[:, 9999]
    rule = learned(X, flipped(y), form=form).rule
    assert (columns(rule), errors(rule, X, y)) == ([7, 5000, 9999], 0)
    assert len(rule.lines) == {"and": 1, "or": 3, "list": 1}[form]


@pytest.mark.parametrize("form", ["list", "and", "or"])
def test_a_conjunction_longer_than_one_move_is_recovered(form):
    X = flags(60_000, 30)
    assert columns(learned(X, X[:, :9].all(axis=1), form=form).rule) == list(range(9))


@pytest.mark.parametrize("form", ["and", "or"])
def test_one_class_is_told_from_several_others_despite_gaps(form):
    random = np.random.default_rng(0)
    X = np.where(random.random((3000, 200)) < 0.2, np.nan, random.integers(0, 20, (3000, 200)))
    positive = (np.logical_and if form == "and" else np.logical_or)(X[:, 3] > 9, X[:, 8] <= 7)
    y = np.where(positive, 1, 2 * (random.random(3000) < 0.7))
    rule = learn(as_dataset(X), y, 3, RuleOptions(form=form), positive=1).rule
    assert (rule.predict(as_dataset(X)) == np.where(positive, 1, 2)).all()
    assert columns(rule) == [3, 8]


@pytest.mark.parametrize("seed", range(3))
def test_xor_is_found_among_flags_and_among_numbers(seed):
    X = np.random.default_rng(seed).normal(size=(2000, 50))
    y = (X[:, 11] > 0) ^ (X[:, 40] > 0)
    for table, allowed in ((X > 0, 0), (X, 4)):
        rule = learned(table, y).rule
        assert set(columns(rule)) == {11, 40}
        assert errors(rule, table, y) <= allowed


@pytest.mark.parametrize("seed", range(3))
def test_a_list_of_ten_classes_is_recovered(seed):
    X, fresh = np.split(flags(12_000, 60, seed), 2)

    def classes(table):
        return np.select([table[:, 2 * line] & ~table[:, 2 * line + 1] for line in range(9)], range(9), 9)

    rule = learned(X, classes(X)).rule
    assert (rule.size, errors(rule, fresh, classes(fresh))) == (18, 0)


def test_a_search_that_has_spent_its_work_still_finishes_the_list(monkeypatch):
    monkeypatch.setattr(beam, "_WORK_AT_EASE", 0)
    y = np.arange(2000) % 20
    X = y[:, None] == np.arange(20)
    assert errors(learned(X, y).rule, X, y) == 0


@pytest.mark.parametrize("shape", [(100, 5), (300, 20), (2000, 50)])
@pytest.mark.parametrize("numeric", [False, True])
def test_random_labels_give_the_constant_rule(shape, numeric):
    constant = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        X = random.normal(size=shape)
        constant += not learned(X if numeric else X > 0, random.random(len(X)) < 0.5).rule.lines
    assert constant >= 18


@pytest.mark.parametrize("most", [0, 1, 4])
@pytest.mark.parametrize("form", ["list", "and", "or"])
def test_max_conditions_is_obeyed(most, form):
    found = learned(*noisy_numbers(1500), max_conditions=most, form=form)
    assert min(most, 1) <= found.rule.size <= most
    assert [rule.size for rule in found.by_size] == list(range(len(found.by_size)))
    assert found.rule in found.by_size


@pytest.mark.parametrize("rows", [400, 20_000])
def test_scale_and_threads_change_nothing(rows, monkeypatch):
    X, y = noisy_numbers(rows)
    scaled = X * [1e-200, 1e200, 3, 1, 1, 1] + [0, 0, 1e6, 0, 0, 0]
    expected = learned(X, y).rule
    assert (learned(scaled, y).rule.predict(as_dataset(scaled)) == expected.predict(as_dataset(X))).all()
    monkeypatch.setattr(compiled, "cores", lambda: 1)
    assert learned(X, y).rule == expected


@pytest.mark.parametrize("seed", range(8))
def test_whole_weights_give_the_rule_of_repeated_rows_in_any_order(seed):
    X, y = noisy_numbers(15 + 60 * seed, seed)
    y = y + (X[:, 3] > 0.5) * (seed % 2)
    random = np.random.default_rng(seed)
    weights = random.integers(1, 5, len(y))
    repeats = random.permutation(np.repeat(np.arange(len(y)), weights))
    assert learned(X, y, weights.astype(float)).rule == learned(X[repeats], y[repeats]).rule


def test_a_sharp_threshold_among_many_rows_is_found_exactly():
    X = np.random.default_rng(0).random((30_000, 8))
    y = (X[:, 1] > 0.3137) & (X[:, 6] <= 0.7219)
    rule = learned(X, y).rule
    assert (columns(rule), errors(rule, X, y)) == ([1, 6], 0)


@pytest.mark.parametrize("kind", ["tail", "band", "corner", "beside noise"])
def test_a_rare_class_is_found(kind):
    X = np.random.default_rng(0).random((50_000, 8))
    rare = {
        "band": abs(X[:, 2] - 0.4) < 0.0004,
        "corner": (X[:, 2] > 0.9) & (X[:, 3] < 0.1) & (X[:, 4] > 0.9),
    }.get(kind, X[:, 2] > 0.9993)
    y = np.where(rare, 2, flipped(X[:, 0] > 0.5, 0.3) if kind == "beside noise" else 0)
    assert ((learned(X, y).rule.predict(as_dataset(X)) == 2) != rare).sum() <= 2


@pytest.mark.parametrize("kind", ["rising", "shuffled", "named", "text"])
def test_an_identifier_is_left_out_with_a_note(kind):
    random = np.random.default_rng(0)
    y = np.arange(400) >= 200
    numbers = np.sort(random.choice(10**9, 400)) if kind == "named" else np.arange(400)
    name = "patient_id" if kind == "named" else "n"
    frame = pd.DataFrame({name: numbers.astype(str) if kind == "text" else numbers, "sign": flipped(y, 0.1)})
    order = np.arange(400) if kind == "rising" else random.permutation(400)[:300]
    found = learned(frame.iloc[order], y[order])
    assert columns(found.rule) == [1]
    assert repr(name) in found.notes[0]
    if kind != "text":
        assert 0 in columns(learned(frame.iloc[order], y[order], keep_identifiers=True).rule)


def test_missing_values_dates_and_one_of_many_categories_are_conditions():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "dose": np.where(random.random(4000) < 0.2, np.nan, random.random(4000)),
            "day": np.datetime64("2020-01-01") + random.integers(0, 20, 4000),
            "town": np.where(random.random(4000) < 0.05, "Ayr", random.integers(0, 900, 4000).astype(str)),
        }
    )
    y = (frame.dose.isna() & (frame.day > "2020-01-09") | (frame.town == "Ayr")).to_numpy()
    rule = learned(frame, y).rule
    assert errors(rule, frame, y) == 0
    assert rule.size == 3
    assert {Test.MISSING, Test.PRESENT} & {condition.test for condition in rule.conditions}


def test_every_container_of_the_same_flags_gives_the_same_rule(tmp_path):
    X = flags(700, 6000)
    y = flipped(X[:, 3] & X[:, 4] | X[:, 5] & ~X[:, 5999])
    names = [f"x{j}" for j in range(X.shape[1])]
    store = pack([(names, X.T)], tmp_path / "flags.store", samples=[f"s{i}" for i in range(700)])
    expected = learned(X, y).rule
    assert columns(expected) == [3, 4, 5, 5999]
    for table in (X.astype(float), sparse.csr_array(X), pd.DataFrame(X, columns=names), store):
        assert learned(table, y).rule == expected
    some = np.random.default_rng(0).permutation(700)[:500]
    assert learned(as_dataset(store).take(some), y[some]).rule == learned(X[some], y[some]).rule


def test_a_large_sparse_matrix_is_searched():
    tokens = np.random.default_rng(0).zipf(1.1, (20_000, 20)) % 50_000
    X = sparse.csr_array((np.ones(tokens.size), (np.repeat(np.arange(20_000), 20), tokens.ravel())))
    assert columns(learned(X, np.isin(tokens, [30, 700]).any(axis=1)).rule) == [30, 700]


@pytest.mark.parametrize("cell", [7.0, np.nan, np.inf, "a", None])
@pytest.mark.parametrize("method", ["search", "greedy-cover", "elimination"])
def test_constant_columns_give_a_constant_rule(cell, method):
    X, y = np.full((30, 2), cell), np.arange(30) % 3 > 0
    assert learned(X, y, method=method).rule.predict(as_dataset(X)).all()
