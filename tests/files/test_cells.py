"""Cells are read as their column's role asks: numbers, labels, text or a feature."""

from datetime import date
from math import inf

import numpy as np
import polars as pl
import pytest

from hedgerow.files import tables
from hedgerow.files.features import typed_features
from hedgerow.files.reading import Reading
from hedgerow.files.tables import read_table
from hedgerow.messages import InputError


@pytest.fixture
def read(tmp_path):
    """A table whose column x has these cells, from line 2 on."""

    def run(cells, between=",", beside="a", **options):
        frame = pl.DataFrame({"x": cells}).with_columns(other=pl.lit(beside))
        frame.write_csv(tmp_path / "x.csv", separator=between)
        return read_table(tmp_path / "x.csv", Reading(**options))

    return run


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1e3", "+2", ".5", "-inf"], {}, [1000, 2, 0.5, -inf]),
        (["1,234.5", "1,234", "12,34,567"], {}, [1234.5, 1234, 1234567]),
        (["1,234", "987"], {}, [1234, 987]),
        (["1,234", "0,987"], {}, [1.234, 0.987]),
        (["1.234", "2.345"], {}, [1.234, 2.345]),
        (["1.234", "2.345"], {"between": "\t"}, [1.234, 2.345]),
        (["1.234", "2.5"], {"between": ";"}, [1.234, 2.5]),
        (["1.234", "2.5"], {"beside": "1,2"}, [1.234, 2.5]),
        (["1.234,5", "1.234", "1.234.567"], {"between": ";"}, [1234.5, 1234, 1234567]),
        (["1.234", "987"], {"between": ";", "beside": "0,5"}, [1234, 987]),
        (["1.234", "987"], {"between": "\t", "beside": "0,5"}, [1234, 987]),
        (["1,234", "987"], {"between": ";", "beside": "0,5"}, [1.234, 987]),
        (["1.234", "1,234"], {"between": ";", "decimal": ","}, [1234, 1.234]),
        (["1.234", "1,234"], {"between": ";", "decimal": "."}, [1.234, 1234]),
        (["1 234,5", "1\u00a0234", "1,5E+03"], {"between": ";"}, [1234.5, 1234, 1500]),
        (["1'234.5", "\u22122", "(3.5)", "4-"], {}, [1234.5, -2, -3.5, -4]),
        (["12.3%", "-7 %", "0"], {}, [0.123, -0.07, 0]),
        (["$1,200.50", "-$3", "($4)"], {}, [1200.5, -3, -4]),
        (["1,50 €", "2 €"], {"between": ";"}, [1.5, 2]),
        (["", "?", "NA", "N/A", "NaN", "null", "None", "#N/A", "n/a", "1"], {}, [None] * 9 + [1]),
        (["-999", "-999.0", "-", "?", "1"], {"missing": ("-999", "-")}, [None] * 4 + [1]),
    ],
)
def test_numbers_as_people_write_them(cells, options, expected, read):
    table = read(cells, **options)
    assert table.numbers("x").to_list() == expected
    assert typed_features(table, ["x"]).to_series().to_list() == expected


@pytest.mark.parametrize(
    ("cells", "options", "cause"),
    [
        (["1", "1,234"], {"between": ";"}, "'1,234' on line 3 .* --decimal"),
        (["1", "1.234"], {"between": ";"}, "'1.234' on line 3 .* --decimal"),
        (["1", "1,234"], {"between": "\t"}, "--decimal"),
        (["1,234", "5,678", "1,23"], {"beside": "0.5"}, "--decimal"),
        (["1", "1.234"], {"between": ";", "beside": "01.2020"}, "--decimal"),
        (["987", "1.234", "1.234.567"], {"between": "\t"}, "'1.234.567'"),
        (["1", "2", "about 3"], {}, "'about 3' in column 'x' on line 4 .* --missing"),
        (["1", "2", "#DIV/0!"], {}, "'#DIV/0!' .* line 4"),
        (["1", "2", "1,2,3"], {}, "'1,2,3'"),
        (["1", "2", "1.5"], {"decimal": ","}, "'1.5'"),
        (["5%", "6%", "7"], {}, "'7' .* line 4"),
        (["$5", "$6", "€7"], {}, "'€7'"),
        (["1", "2", "NA"], {"missing": ("-",)}, "'NA'"),
        (["1", "2", "NaN"], {"missing": ("-",)}, "'NaN'"),
        ([*map(str, range(5000)), "tbc", "tbd"], {}, "'tbc' .* line 5002"),
    ],
)
def test_doubtful_numbers_are_refused_in_any_role(cells, options, cause, read):
    table = read(cells, **options)
    for role in (table.numbers, lambda name: typed_features(table, [name])):
        with pytest.raises(InputError, match=cause):
            role("x")


@pytest.mark.parametrize(
    ("cells", "dtype", "expected"),
    [
        (["1", "2.0", ""], pl.Int64, [1, 2, None]),
        (["1"] * 2000 + ["2.6"], pl.Float64, [1] * 2000 + [2.6]),
        (["1e20", "1"], pl.Float64, [1e20, 1]),
        (["TRUE", "false", "NA"], pl.Boolean, [True, False, None]),
        (["31/01/2020", "NA", "01/02/2020"], pl.Date, [date(2020, 1, 31), None, date(2020, 2, 1)]),
        (["007", "12"], pl.String, ["007", "12"]),
        (["9007199254740993", "9007199254740992"], pl.String, ["9007199254740993", "9007199254740992"]),
        (["EU", "NA", "None", "?", ""], pl.String, ["EU", "NA", "None", None, None]),
        (["aa", "Aa", "AA"], pl.String, ["aa", "Aa", "AA"]),
        (["A1234", "B5678"], pl.String, ["A1234", "B5678"]),
        (["10-19", "20-29"], pl.String, ["10-19", "20-29"]),
    ],
)
def test_a_feature_has_the_type_of_all_its_rows(cells, dtype, expected, read, caplog):
    column = typed_features(read(cells), ["x"]).to_series()
    assert (column.dtype, column.to_list()) == (dtype, expected)
    assert not caplog.messages


@pytest.mark.parametrize("cells", [["2", "4", "more", "2", "more"], ["2020-01-01", "2020-01-02", "more"]])
def test_words_never_make_categories_unannounced(cells, read, caplog):
    assert typed_features(read(cells), ["x"]).to_series().to_list() == cells
    assert "categories" in caplog.text and "'more'" in caplog.text and "line 4" in caplog.text


def test_an_expert_with_stray_words_or_no_values_still_holds_numbers(read):
    for cells in (["1", "oops"], ["1", "2", "-", "-", "-"], ["", "NA"]):
        assert read(cells).numeric(["x", "other"]) == ["x"]
    assert not read(["a", "b", "1"]).holds_numbers("x")


def test_many_columns_are_read_in_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_BATCH_CELLS", 10)
    numbers = np.random.default_rng(0).normal(size=(4, 9))
    pl.DataFrame(numbers).write_csv(tmp_path / "x.csv", separator=";", decimal_comma=True)
    table = read_table(tmp_path / "x.csv")
    assert np.array_equal(table.matrix(table.names[::-1]), numbers[:, ::-1])


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1", "0.0", "NA", "-1"], {}, [1, 0, None, -1]),
        (["True", "False", "?"], {}, [True, False, None]),
        (["1.000000000000000000e+00", "0E+00"], {}, [1, 0]),
        (["TRUE", "0"], {}, [1, 0]),
        (["01", "1"], {}, ["01", "1"]),
        (["mild", "None", "N/A", "null", "#N/A", "NaN"], {}, ["mild"] + [None] * 5),
        (["mild", "none"], {}, ["mild", "none"]),
        (["mild", "None", "-"], {"missing": ("-",)}, ["mild", "None", None]),
        (["", "NA"], {}, [None, None]),
    ],
)
def test_labels(cells, options, expected, read):
    assert repr(read(cells, **options).labels("x").to_list()) == repr(expected)


def test_labels_merge_into_their_commonest_spelling_with_a_note(read, caplog):
    labels = read(["YES", " Yes", "Yes ", "no", "caf\u00e9", "cafe\u0301"]).labels("x")
    assert labels.to_list() == ["Yes", "Yes", "Yes", "no", "café", "café"]
    assert "'YES'" in caplog.text and "'Yes'" in caplog.text


def test_votes_share_their_labels(read):
    first, second = read(["UP", "down"], beside="up").votes(["x", "other"])
    assert (first.to_list(), second.to_list(), second.name) == (["up", "down"], ["up", "up"], "other")


def test_text_is_as_written(read):
    assert read(["007", "1.50", "NA", "?", "-"], missing=("-",)).text("x").to_list() == [
        "007",
        "1.50",
        "NA",
        None,
        None,
    ]


def test_text_that_looks_alike_is_one_value_with_a_note(read, caplog):
    text = read(["New\u00a0York", "New York", "New York", "caf\u00e9", "cafe\u0301", "Caf\u00e9"]).text("x")
    assert text.to_list() == ["New York"] * 3 + ["caf\u00e9", "caf\u00e9", "Caf\u00e9"]
    assert "invisibly" in caplog.text


def test_booleans(read):
    assert read(["TRUE", "0", "NA"]).booleans("x").to_list() == [True, False, None]
    with pytest.raises(InputError, match=r"'maybe' .* line 3"):
        read(["true", "maybe"]).booleans("x")


def test_times_may_be_numbers_with_separators(read):
    assert read(["999", "1,000"]).times(["x"]).columns[0].to_list() == [999, 1000]
    assert read(["999", "1.000"], ";", "0,5").times(["x"]).columns[0].to_list() == [999, 1000]
    assert read(["2020", "2020,25"], ";").times(["x"]).columns[0].to_list() == [2020, 2020.25]
