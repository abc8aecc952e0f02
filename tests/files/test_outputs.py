"""What is written comes back, and text never runs as a formula."""

import csv
import zipfile
from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hedgerow.files.features import typed_features
from hedgerow.files.outputs import check_output, write_table
from hedgerow.files.tables import read_table
from hedgerow.messages import InputError

SUFFIXES = [".csv", ".tsv", ".csv.gz", ".TSV.GZ", ".parquet", ".xlsx"]
RISKY = ["=1+1", "+A1", "-cmd", "@SUM(A1)", "'=quoted"]
TEXTS = st.text("ab1 '\"=+-@,;|\t\né", min_size=1, max_size=6).filter(lambda text: text == text.strip())


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(st.lists(st.tuples(TEXTS, st.none() | st.floats(-1e300, 1e300)), min_size=1, max_size=5), TEXTS)
@example([(text, -1.234) for text in RISKY], "=name")
@example([("a;b", np.inf)], "c;d")
@example([("a", 1.0)], "^b$")
def test_round_trip(suffix, tmp_path_factory, rows, name):
    path = tmp_path_factory.getbasetemp() / f"round-trip{suffix}"
    frame = pl.DataFrame(rows, schema={name: pl.String, "prediction": pl.Float64}, orient="row")
    write_table(path, frame)
    table = read_table(path)
    assert table.names == frame.columns
    assert table.text(name).to_list() == [text for text, _ in rows]
    # A workbook holds 16 digits.
    precision = 1e-15 if suffix == ".xlsx" else 0
    np.testing.assert_allclose(table.numbers("prediction"), frame["prediction"], rtol=precision)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_dates_booleans_and_long_numbers_come_back(suffix, tmp_path):
    frame = pl.DataFrame(
        {
            "day": [date(1850, 1, 2), date(2020, 2, 1)],
            "moment": [datetime(2020, 1, 2, 3, 4, 5), None],
            "flag": [True, False],
            "count": [10**15 + 1, -3],
        }
    )
    write_table(tmp_path / f"x{suffix}", frame)
    assert typed_features(read_table(tmp_path / f"x{suffix}"), frame.columns).equals(frame)


def test_csv_guards_text_and_leaves_numbers(tmp_path):
    frame = pl.DataFrame({"=name": pl.Series([*RISKY, "-1"], dtype=pl.Categorical), "y": -1.5})
    write_table(tmp_path / "x.csv", frame)
    rows = list(csv.reader((tmp_path / "x.csv").read_text().splitlines()))
    assert rows == [["'=name", "y"], *(["'" + text, "-1.5"] for text in RISKY), ["-1", "-1.5"]]
    assert frame.columns == ["=name", "y"]


def test_xlsx_holds_no_formula_or_link(tmp_path):
    write_table(tmp_path / "x.xlsx", pl.DataFrame({"=name": [*RISKY, "{=1}", "mailto:a"], "y": -1.5}))
    sheet = zipfile.ZipFile(tmp_path / "x.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"hyperlink" not in sheet and b"<v>-1.5</v>" in sheet


def test_standard_output_passes_on_no_control_codes(capsys):
    write_table("-", pl.DataFrame({"name": ["\x1b[31mred"], "y": [float("nan")]}))
    assert capsys.readouterr().out == "name,y\n\\x1b[31mred,\n"


def test_bad_paths_are_refused_before_the_work(tmp_path):
    (tmp_path / "folder.csv").mkdir()
    for name, cause in {
        "x.doc": r"\.parquet",
        "absent/x.csv": "no folder",
        "folder.csv": "is a folder",
    }.items():
        with pytest.raises(InputError, match=cause):
            check_output(tmp_path / name)


@pytest.mark.parametrize("column", [pl.zeros(2**20, eager=True), ["x" * 40_000]])
def test_xlsx_is_refused_rather_than_cut_short(column, tmp_path):
    with pytest.raises(InputError, match="Write CSV or Parquet"):
        write_table(tmp_path / "x.xlsx", pl.DataFrame({"x": column}))
    assert not list(tmp_path.iterdir())
