import io
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

import hedgerow
from hedgerow import RuleClassifier, bounds
from hedgerow.files.models import save_model
from hedgerow.rules.dataset import Dense
from hedgerow.rules.folds import assign_folds
from hedgerow.rules.rule import Condition, Line, Rule, Test
from hedgerow.rules.target import Target
from tests.using_rules.drawn import model_of


def loans(rows, seed, noise=0.04):
    random = np.random.default_rng(seed)
    income, branch = random.integers(10, 30, rows), random.choice(["1", "2", "east", "NA", "?"], rows)
    bad = ((income <= 15) & (branch != "2")) | (branch == "?")
    fate = np.where(bad ^ (random.random(rows) < noise), "Bad", "Good")
    return pl.DataFrame(
        {"id": [f"{row:05}" for row in range(rows)], "income": income, "branch": branch, "fate": fate}
    )


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans(600, 0).write_csv("train.csv")
    return tmp_path


@pytest.fixture
def learned(command):
    return command("rules", "train.csv", "--target", "FATE", "--model", "model.json", "--json").json


def predictions(finished):
    assert finished.status == 0, finished.err
    return pl.read_csv(io.StringIO(finished.out), infer_schema=False)


def test_the_command_and_the_estimator_give_one_result(command, learned):
    frame = pl.read_csv("train.csv", null_values="?", schema_overrides={"id": pl.String})
    model = RuleClassifier().fit(frame.drop("fate"), frame["fate"])
    assert (learned["rule"], learned["conditions"], learned["rows"]) == (str(model.rule_), 3, 600)
    assert learned["training_errors"] == (model.predict(frame) != frame["fate"].to_numpy()).sum()
    assert learned["certificate"]["error_bound"] == model.certificate_.error_bound
    assert learned["certificate"]["class_error_bounds"] == model.certificate_.class_error_bounds
    text = command("rules", "train.csv", "--target", "fate").out
    assert learned["rule"] in text
    assert f"at most {bounds.percent_up(model.certificate_.error_bound)}" in text


def test_greedy_cover_says_when_the_labels_are_no_conjunction(command):
    finished = command(
        "rules", "train.csv", "--target", "fate", "--method", "greedy-cover", "--positive", "good"
    )
    assert "not a conjunction" in finished.err
    assert "says nothing" in finished.out


def test_predict_reads_a_few_rows_as_it_read_the_training_file(command, learned, folder):
    (folder / "new.csv").write_text("line;Branch;income\n007;2.0;12\n008;1;12\n009;3;20\n010;;NA\n")
    found = predictions(command("predict", "--keep", "line", "model.json", "new.csv"))
    assert found.columns == ["input line", "prediction", "line", "confidence"]
    assert found["input line"].to_list() == ["007", "008", "009", "010"]
    assert found["prediction"].to_list() == ["Good", "Bad", "Good", "Bad"]
    for prediction, line, confidence in found[:, 1:].iter_rows():
        told = learned["lines"][int(line) - 1]
        assert (prediction, float(confidence)) == (
            told["prediction"],
            pytest.approx((told["right"] + 0.5) / (told["rows"] + 1), abs=1e-6),
        )


def test_models_cross_between_files_and_frames(command, learned):
    loans(600, 0).with_columns(branch=" " + pl.col("branch")).write_csv("spaced.csv")
    raw = pd.read_csv("spaced.csv", keep_default_na=False)
    by_command = predictions(command("predict", "model.json", "spaced.csv"))["prediction"].to_list()
    assert hedgerow.load("model.json").predict(raw).tolist() == by_command
    model = RuleClassifier().fit(raw[["income", "branch"]], raw["fate"])
    model.save("python.json")
    assert "' ?'" in str(model.rule_)
    assert predictions(command("predict", "python.json", "spaced.csv"))["prediction"].to_list() == by_command


def test_missing_codes_and_date_order_carry_over_to_new_files(command, folder):
    days = np.datetime64("2020-01-01") + np.arange(400) * 7 % 300
    debts = np.where(np.arange(400) % 5, np.arange(400) % 7, -999)
    rows = [
        f"{day.item():%d/%m/%Y},{debt},{day > days[10] and debt != -999}"
        for day, debt in zip(days, debts, strict=True)
    ]
    (folder / "dated.csv").write_text("\n".join(["day,debt,y", *rows]))
    command("rules", "dated.csv", "--target", "y", "--missing=-999", "--model", "model.json")
    (folder / "new.csv").write_text("day,debt\n01/06/2020,1\n06/01/2020,1\n01/06/2020,-999\n")
    assert predictions(command("predict", "model.json", "new.csv"))["prediction"].to_list() == [
        "true",
        "false",
        "false",
    ]
    (folder / "serial.csv").write_text("day,debt\n44197,1\n")
    assert "on line 2 of serial.csv is a number" in command("predict", "model.json", "serial.csv").err
    new = pd.DataFrame({"day": pd.to_datetime(["2020-06-01"] * 2), "debt": [1, -999]})
    assert hedgerow.load("model.json").predict(new).tolist() == [True, False]


def test_huge_integers_keep_their_last_digit(command):
    serials = 2**62 + np.arange(200) % 4
    pl.DataFrame({"serial": serials, "y": serials > 2**62 + 1}).write_parquet("huge.parquet")
    rule = Rule("list", (Line((Condition(0, "serial", Test.ABOVE, (2**62 + 1,)),), 1),), 0)
    target = Target((False, True), np.arange(200) % 4 // 2)
    save_model(model_of(Dense(serials[:, None], ["serial"]), target, rule), "model.json")
    assert command("verify", "model.json", "huge.parquet", "--json").json["errors"] == 0


def test_a_float32_on_the_threshold_stays_there_when_saved_as_text(command):
    frame = pd.DataFrame({"dose": np.float32([0.5, 0.7, 0.9] * 40), "y": [0, 0, 1] * 40})
    RuleClassifier().fit(frame[["dose"]], frame["y"]).save("model.json")
    frame.to_csv("doses.csv", index=False)
    assert command("verify", "model.json", "doses.csv", "--json").json["errors"] == 0


def test_names_are_never_patterns(command):
    loans(600, 0).rename({"id": "^i$", "income": "*", "branch": "^b$", "fate": "^f$"}).write_csv("odd.csv")
    assert (
        command("rules", "odd.csv", "--target", "^f$", "--model", "model.json", "--json").json["conditions"]
        == 3
    )
    assert predictions(command("predict", "model.json", "odd.csv", "--keep", "*")).columns[0] == "*"


def test_values_that_may_surprise_are_noted(command, folder):
    random = np.random.default_rng(0)
    flag, hue = random.integers(2, size=200), random.choice(["red", "green", "blue"], 200)
    pl.DataFrame({"flag": flag, "hue": hue, "y": (flag == 1) & (hue == "red")}).write_csv("flags.csv")
    command("rules", "flags.csv", "--target", "y", "--form", "and", "--model", "model.json")
    (folder / "new.csv").write_text("flag,hue\n1,red\n2,red\n1,Red\n")
    finished = command("predict", "model.json", "new.csv")
    assert predictions(finished)["prediction"].to_list() == ["true", "false", "false"]
    assert "'2' in column 'flag' on line 3" in finished.err
    assert "'Red' in column 'hue' on line 4" in finished.err


def test_an_accent_matches_however_it_is_stored(command, folder):
    (folder / "shops.csv").write_text(
        "shop,y\n" + "caf\u00e9,a\nbar,b\ninn,b\n" * 30 + "inn,b.\n", encoding="utf-8"
    )
    assert (
        "only one row has: 'b.'"
        in command("rules", "shops.csv", "--target", "y", "--model", "model.json").err
    )
    (folder / "new.csv").write_text("shop\ncafe\u0301\ncafe\n", encoding="utf-8")
    assert predictions(command("predict", "model.json", "new.csv"))["prediction"].to_list() == ["a", "b"]


def test_verify_gives_the_holdout_bound_whatever_the_labels_case(command, learned):
    fresh = loans(500, 1)
    fresh.with_columns(pl.col("fate").str.to_uppercase()).write_csv("fresh.csv")
    errors = (hedgerow.load("model.json").predict(fresh) != fresh["fate"].to_numpy()).sum()
    result = command("verify", "model.json", "fresh.csv", "--json").json
    assert (result["rows"], result["errors"]) == (500, errors)
    assert result["error_bound"] == pytest.approx(bounds.holdout(errors, 500))
    assert result["error_bound"] < learned["certificate"]["error_bound"]
    assert (
        f"at most {bounds.percent_up(result['error_bound'])}"
        in command("verify", "model.json", "fresh.csv").out
    )


def test_verify_counts_an_unseen_label_as_an_error_and_skips_a_missing_one(command, learned, folder):
    (folder / "fresh.csv").write_text("income,branch,fate\n29,1,Good\n29,1,Ugly\n29,1,\n")
    finished = command("verify", "model.json", "fresh.csv", "--json")
    assert (finished.json["rows"], finished.json["class_errors"]) == (2, {"Good": 0, "Ugly": 1})
    assert "never predicts 'Ugly'" in finished.err
    assert "Left out 1 row" in finished.err


def test_training_rows_give_no_holdout_bound(command, learned):
    again = command("verify", "model.json", "train.csv", "--json").json
    assert (again["errors"], again["fresh_rows"]) == (learned["training_errors"], 0)
    assert again["error_bound"] == learned["certificate"]["error_bound"]
    loans(300, 1).write_csv("fresh.csv")
    pl.concat([loans(600, 0), loans(300, 1)]).write_csv("grown.csv")
    fresh, grown = (
        command("verify", "model.json", name, "--json").json for name in ("fresh.csv", "grown.csv")
    )
    assert (grown["rows"], grown["error_bound"]) == (900, fresh["error_bound"])


def test_groups_show_what_plain_folds_hide(command):
    patient = np.repeat(np.arange(12), 30)
    ill = np.random.default_rng(0).permutation(12)[patient] < 6
    pl.DataFrame({"patient": patient, "ward": [f"w{p}" for p in patient], "ill": ill}).write_csv("visits.csv")
    arguments = "rules", "visits.csv", "--target", "ill", "--folds", 3, "--json"
    plain = command(*arguments, "--ignore", "patient").json
    grouped = command(*arguments, "--groups", "patient").json
    assert plain["cross_validation"]["class_errors"] == {"False": 0, "True": 0}
    assert grouped["cross_validation"]["error"] >= 0.5
    assert "share a group" in grouped["certificate"]["assumptions"][-1]
    assert "patient" not in grouped["rule"]


@pytest.mark.parametrize("seed", range(3))
def test_folds_keep_groups_whole_and_spread_the_classes(seed):
    random = np.random.default_rng(seed)
    groups = np.unique(random.geometric(0.02, 2000), return_inverse=True)[1]
    classes = (random.random(2000) < 0.1).astype(int)
    folds = assign_folds(classes, 5, groups)
    assert len(set(zip(groups, folds, strict=True))) == groups.max() + 1
    for label in 0, 1:
        assert np.bincount(folds[classes == label]) == pytest.approx((classes == label).sum() / 5, rel=0.15)
        assert np.ptp(np.bincount(assign_folds(classes, 5)[classes == label])) <= 1


def test_a_matrix_goes_through_to_new_genomes(command, folder):
    random = np.random.default_rng(0)
    kmers = ["".join(random.choice(list("ACGT"), 21)) for _ in range(30)]
    present = random.random((30, 120)) < 0.5
    present[9] = present[4]
    samples, resistant = [f"s{i}" for i in range(120)], present[4] & ~present[7]
    pl.DataFrame({"Gene": kmers} | dict(zip(samples, present.T.astype(int), strict=True))).write_csv(
        "m.Rtab", separator="\t"
    )
    pl.DataFrame({"sample": samples, "resistant": resistant.astype(int)}).write_csv("labels.csv")
    result = command("rules", "m.Rtab", "--labels", "labels.csv", "--model", "model.json", "--json").json
    assert (result["training_errors"], result["certificate"]["source"]) == (0, "sample compression")
    assert f"{kmers[4]}\t{kmers[9]}\tsame" in command("export", "model.json", "--to", "equivalents").out
    assert {kmers[4], kmers[7], kmers[9]} <= set(command("export", "model.json", "--to", "fasta").out.split())
    for place in range(6):
        (folder / f"s{place}.fasta").write_text(">c\n" + "N".join(np.array(kmers)[present[:, place]]))
    files = [f"s{place}.fasta" for place in range(6)]
    found = predictions(command("predict", "model.json", *files))
    assert found.equals(predictions(command("predict", "model.json", "m.Rtab"))[:6])
    assert found["prediction"].to_list() == [str(int(label)) for label in resistant[:6]]
    assert command("verify", "model.json", *files, "--labels", "labels.csv", "--json").json["errors"] == 0


def test_text_from_a_file_stays_text(command):
    name, category, label = "[bold]\x1b[31mhue", "\x1b]0;title\x07", "=cmd|calc"
    hues = [category, "plain"] * 50
    pl.DataFrame({name: hues, "\x1b[2Jy": [label, "\x9bok"] * 50}).write_csv("odd.csv")
    shown = command("rules", "odd.csv", "--target", "\x1b[2Jy", "--model", "model.json", "--folds", 2)
    verified = command("verify", "model.json", "odd.csv")
    assert "[bold]" in shown.out
    assert "Errors: 0 of 100" in verified.out
    assert not set("\x1b\x07\x9b") & set(shown.out + shown.err + verified.out + verified.err)
    assert predictions(command("predict", "model.json", "odd.csv"))["prediction"][0] == f"'{label}"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("rules train.csv", "--target"),
        ("rules train.csv --target fat", "Did you mean 'fate'"),
        ("rules train.csv --target id", "600 different values"),
        ("rules one.csv --target fate", "only one class"),
        ("rules train.csv --target fate --ignore fate", "a column of their own"),
        ("rules train.csv --target fate --positive god", "Did you mean 'Good'"),
        ("rules train.csv --target fate --folds 1", "folds is 1"),
        ("rules train.csv --target fate --groups branch", "needs --folds"),
        ("rules train.csv --target fate --groups branch --folds 9", "the 5 groups"),
        ("rules train.csv --target fate --class-weight Bad", "LABEL=WEIGHT"),
        ("rules train.csv --target fate --confidence 1", "confidence is 1.0"),
        ("rules one.csv --target fate --sample-weight income", "line 3 of one.csv"),
        ("rules train.csv --target fate --model train.csv", "input"),
        ("predict model.json one.csv", "lacks 1 column that the rule needs: 'branch'"),
        ("predict model.json words.csv", "'lots' in column 'income' on line 2"),
        ("predict model.json train.csv --output model.json", "model.json"),
        ("predict model.json", "Name a table"),
        ("verify model.json relabelled.csv", "but the rule predicts 'Bad', 'Good'"),
        ("export model.json --to fasta", "DNA"),
        ("export model.json --to equivalents", "no equivalents"),
    ],
)
def test_bad_input_gets_one_message(command, learned, folder, arguments, cause):
    (folder / "one.csv").write_text("income,age,fate\n1,5,Good\n-2,6,Good\n")
    (folder / "words.csv").write_text("income,branch\nlots,1\n")
    (folder / "relabelled.csv").write_text("income,branch,fate\n1,1,0\n1,1,1\n")
    finished = command(*arguments.split())
    assert (finished.status, finished.out, finished.err.count("Error:")) == (2, "", 1)
    assert cause in finished.err


def test_the_commands_load_no_heavy_library():
    script = """
import sys
from hedgerow.cli.main import main
assert main("rules train.csv --target fate --folds 2 --model m.json".split()) == 0
for command in "predict m.json train.csv", "verify m.json train.csv", "export m.json --to sql":
    assert main(command.split()) == 0
assert not {"sklearn", "pandas", "scipy.stats", "dask"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("new", "expected"),
    [("x\n1\n\n9\n\n", "aab"), ('x\n1\n9\n""\n', "aba"), ("id,x\n1,1\n,\n2,9\n", "ab")],
)
def test_a_row_of_missing_values_is_predicted_but_padding_is_not(command, tmp_path, new, expected):
    rows = [f"{x},{'b' if x > 6 else 'a'}" for x in range(10)] * 9 + [",a"] * 9
    (tmp_path / "old.csv").write_text("\n".join(["x,y", *rows]))
    (tmp_path / "new.csv").write_text(new)
    command("rules", tmp_path / "old.csv", "--target", "y", "--model", tmp_path / "model.json")
    lines = command("predict", tmp_path / "model.json", tmp_path / "new.csv").out.splitlines()
    assert "".join(line[0] for line in lines[1:]) == expected
