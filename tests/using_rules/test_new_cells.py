"""New cells are read as the training cells were, by ``predict`` and by the exported Python."""

import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from hedgerow import RuleClassifier
from hedgerow.rules.export_python import to_python
from tests.using_rules.test_exports import function_of


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def learn(command):
    def run(rows, *options):
        Path("train.csv").write_text("\n".join([rows[0], *rows[1:] * 20]))
        return command("rules", "train.csv", "--target", "y", "--model", "model.json", *options)

    return run


@pytest.fixture
def predict(command):
    def run(text):
        Path("new.csv").write_text(text)
        finished = command("predict", "model.json", "new.csv")
        return finished.err if finished.status else "".join(line[0] for line in finished.out.split()[1:])

    return run


@pytest.fixture
def exported(command):
    return lambda: function_of(command("export", "model.json", "--to", "python").out)


def test_the_decimal_mark_is_remembered(learn, predict, exported):
    learn(["x;y", "900,25;a", "1.050,50;a", "4.000,75;b", "7.100,00;b"])
    assert predict("x\n5.400\n") == predict("x;k\n5.400;p\n") == predict("x\tk\n5.400\tp\n") == "b"
    assert predict("x;k\n5,400;p\n") == "a"
    assert predict("x\n5.400\n2.5\n") == "aa"
    assert "--decimal" in predict("x,k\n5.400,p\n")
    assert exported()({"x": 5400.125}) == "b"
    with pytest.raises(ValueError, match="plain number"):
        exported()({"x": "5.400"})


def test_a_given_decimal_mark_is_remembered(learn, command):
    learn(["x\ty", "998\ta", "1.200\ta", "4.998\tb", "7.100\tb"], "--decimal", ",")
    assert command("verify", "model.json", "train.csv", "--json").json["errors"] == 0


def test_a_decimal_point_is_remembered(learn, predict):
    learn(["x,y", "900.25,a", "4000.75,b", "800,a", "5000,b"])
    assert predict("x\tk\n5,400\tp\n") == "b"
    assert "--decimal" in predict("x;k\n5.400;p\n")


def test_codes_are_read_as_written(learn, predict):
    rows = ["x,y", "250,a", "250.1,a", "V58,b", *(f"{code},b" for code in ["250.0", "250.10", *range(40)])]
    assert "--categorical 'x'" in learn(rows).err
    assert learn(rows, "--categorical", "X").status == 0
    assert predict("x\n250\n250.0\n250.1\n250.10\n") == "abab"


def test_padded_hours_are_numbers(learn):
    rows = [f"{hour:02},{hour > 11}" for hour in range(24)]
    assert learn(["x,y", *rows], "--json").json["conditions"] == 1


def test_one_message_has_all_the_missing_flags(learn):
    rows = ["x,z,y", "tbc,1,a", "NA,null,a", "-,2,a", *(f"{x},1,{x > 20}" for x in range(50))]
    assert "--missing 'tbc' --missing='-' --missing 'NA' --missing 'null' if" in learn(rows).err
    assert learn(rows, *(f"--missing={text}" for text in ("tbc", "-", "NA", "null"))).status == 0


def test_labels_from_savetxt_are_whole_numbers(learn):
    learn(["x,y", f"p,{1:.18e}", f"q,{0:.18e}"])
    assert RuleClassifier.load("model.json").classes_.tolist() == [0, 1]


@pytest.mark.parametrize("frequency", ["Y", "Q", "Q-MAR", "M", "D", "h", "min", "s"])
def test_periods_in_parquet_are_as_in_csv(command, frequency):
    periods = [None, *pd.period_range("1969-12-31", periods=12, freq=frequency)] * 9
    frame = pd.DataFrame({"x": pd.PeriodIndex(periods), "y": np.arange(117) % 13 > 6})
    frame.to_parquet("x.parquet")
    frame.to_csv("x.csv", index=False)
    assert (
        command("rules", "x.parquet", "--target", "y").out == command("rules", "x.csv", "--target", "y").out
    )
    RuleClassifier().fit(frame[["x"]], frame.y).save("model.json")
    assert command("verify", "model.json", "x.parquet", "--json").json["errors"] == 0


def test_other_extension_types_are_refused_only_if_used(command):
    weeks, spans = pd.period_range("2020", periods=40, freq="W"), pd.interval_range(0, 40)
    pd.DataFrame({"w": weeks, "s": spans, "x": [0, 1] * 20, "y": [0, 1] * 20}).to_parquet("x.parquet")
    arguments = "rules", "x.parquet", "--target", "y"
    assert all("--ignore" in command(*arguments, "--ignore", name).err for name in "ws")
    assert command(*arguments, "--ignore", "w", "--ignore", "s").status == 0


@pytest.mark.parametrize(
    "values",
    [
        [datetime.time(hour) for hour in range(4)],
        pd.period_range("2020-01", periods=4, freq="M"),
        pd.cut(range(4), 4),
        pd.to_timedelta(range(4), unit="h"),
    ],
)
def test_the_export_takes_what_a_frame_holds(values):
    frame = pd.DataFrame({"x": pd.Series(values).repeat(30)})
    labels = [0] * 60 + [1] * 60
    function = function_of(to_python(RuleClassifier().fit(frame, labels).rule_))
    assert [function(row) for row in frame.to_dict("records")] == labels
    assert [function({"x": value}) for value in frame.x.to_numpy()] == labels


def test_the_export_matches_a_number_with_its_text(learn, exported):
    learn(["x,y", "01234,a", "05678,b", "90210,b"])
    assert [exported()({"x": x}) for x in (1234, 1234.0, "01234", "1234", 5678)] == list("aaabb")


@pytest.mark.parametrize("text", ["25/01/2024", "Jan 2024", "2024-1-5", "2024-01-25T08:00+02:00", 20240125])
def test_the_export_refuses_a_date_that_it_could_misread(learn, exported, text):
    learn(["x,y", "13/01/2024,a", "14/01/2024,a", "25/01/2024,b", "26/01/2024,b"])
    assert [exported()({"x": x}) for x in ("2024-01-13", datetime.date(2024, 1, 26))] == ["a", "b"]
    with pytest.raises(ValueError, match="not a date"):
        exported()({"x": text})


@pytest.mark.parametrize(
    "start",
    ["rules train.csv --target y --model", "rules train.csv --target y --report"]
    + [f"export model.json --to {form} --output" for form in ("sql", "python")],
)
def test_an_output_replaces_its_like_but_never_data(learn, command, start):
    learn(["x,y", "p,a", "q,b"])
    Path("mine.csv").write_text("a,b\n1,2\n")
    assert "looks like data" in command(*start.split(), "mine.csv").err
    assert Path("mine.csv").read_text() == "a,b\n1,2\n"
    assert [command(*start.split(), "out.txt").status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(("source", "cause"), [(".", "Make a matrix"), ("reads.fq", "is FASTQ")])
def test_sequences_are_no_matrix(command, source, cause):
    Path("reads.fq").write_text("@r1\nACGT\n+\nIIII\n")
    Path("labels.csv").write_text("sample,y\na,1\nb,0\n")
    assert cause in command("rules", source, "--labels", "labels.csv").err
    assert cause in command("pack", source, "m.store").err
