"""``verify`` must never take a rule's training rows for fresh ones."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from hedgerow import RuleClassifier, pack


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def fresh_rows(command):
    def count(frame):
        frame.to_csv("new.csv", index=False)
        result = command("verify", "model.json", "new.csv", "--json").json
        assert result["rows"] == len(frame)
        return result["fresh_rows"]

    return count


def drawn(rows, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": random.random(rows), "z": random.normal(size=rows)})
    frame["hue"] = random.choice(["red", "NA", "07", None], rows)
    frame["day"] = np.datetime64("2020-01-01") + random.integers(99, size=rows)
    return frame.assign(y=(frame.x > 0.3) & (frame.hue != "red") & (frame.day > "2020-01-20"))


def iris():
    frame = load_iris(as_frame=True).frame
    return frame.rename(columns={"target": "y"})


@pytest.mark.parametrize("in_python", [False, True])
@pytest.mark.parametrize(
    "frame", [iris(), drawn(60, 0), drawn(40_000, 0), drawn(5000, 0).assign(y=np.arange(5000) % 1000 == 7)]
)
def test_the_training_rows_are_known_in_any_order(command, fresh_rows, frame, in_python):
    if in_python:
        RuleClassifier().fit(frame.drop(columns="y"), frame.y).save("model.json")
    else:
        frame.to_parquet("train.parquet")
        command("rules", "train.parquet", "--target", "y", "--model", "model.json")
    shuffled = frame.sample(frac=1, random_state=0)
    assert fresh_rows(frame) == fresh_rows(shuffled) == fresh_rows(shuffled.iloc[:, ::-1]) == 0
    assert fresh_rows(pd.concat([shuffled, frame[:9]])) == 9


def test_rows_of_weight_0_and_new_rows_around_them_hide_nothing(fresh_rows):
    frame, weights = drawn(600, 0), np.arange(600) % 3
    RuleClassifier().fit(frame.drop(columns="y"), frame.y, weights).save("model.json")
    assert fresh_rows(frame) == fresh_rows(frame[weights > 0]) == 0
    assert fresh_rows(pd.concat([drawn(50, 1), frame, drawn(70, 2)])) == 120
    assert fresh_rows(drawn(600, 1)) == 600


def test_other_columns_tell_a_balanced_design_from_its_repeat(fresh_rows):
    first, second = (drawn(100, seed).assign(flag=[0, 1] * 50, y=[0, 1] * 50) for seed in range(2))
    RuleClassifier().fit(first.drop(columns="y"), first.y).save("model.json")
    assert fresh_rows(second) == 100
    assert fresh_rows(first.assign(x=0.5)) == fresh_rows(first[["flag", "y"]]) == 0


def test_genomes_are_known_by_name(command, tmp_path):
    names, present = [f"s{place}" for place in range(60)], np.arange(60) % 2
    store = pack([(["ACGTTGCAAT"], [present])], "m.store", samples=names)
    RuleClassifier().fit(store, present, np.arange(60) < 40).save("model.json")
    pd.DataFrame({"sample": names, "y": present}).to_csv("labels.csv", index=False)
    for place in range(35, 45):
        (tmp_path / f"s{place}.fa").write_text(">c\nGGGG" + "ACGTTGCAAT" * present[place] + "\n")
    for source, counts in ("m.store", (60, 20)), (tmp_path, (10, 5)):
        result = command("verify", "model.json", source, "--labels", "labels.csv", "--json").json
        assert (result["rows"], result["fresh_rows"]) == counts


def test_other_genomes_under_the_same_names_are_fresh(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, (old, new) = (
        [f"s{place}" for place in range(60)],
        np.random.default_rng(0).integers(2, size=(2, 60)),
    )
    RuleClassifier().fit(pack([(["gene"], [old])], "old.store", samples=names), old).save("model.json")
    pack([(["gene"], [new])], "new.store", samples=names)
    pd.DataFrame({"sample": names, "y": new}).to_csv("labels.csv", index=False)
    result = command("verify", "model.json", "new.store", "--labels", "labels.csv", "--json")
    assert result.json["fresh_rows"] == 60
    assert "taken for new genomes" in result.err
