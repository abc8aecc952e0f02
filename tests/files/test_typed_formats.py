"""Parquet and xlsx give what the same table gives as CSV."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from hedgerow.files.features import typed_features
from hedgerow.files.reading import Reading
from hedgerow.files.tables import read_table
from hedgerow.messages import InputError

TABLE = [["id", "y"], ["007", 1.5], ["008", 2]]
VALUES = {"id": ["007", "008"], "y": [1.5, 2]}


def values(table):
    return typed_features(table, table.names).to_dict(as_series=False)


@pytest.fixture
def book(tmp_path):
    def write(rows=None, corner=(0, 0), **sheets):
        with xlsxwriter.Workbook(tmp_path / "x.xlsx", {"default_date_format": "dd/mm/yyyy"}) as workbook:
            for title, cells in (sheets or {"data": rows}).items():
                page = workbook.add_worksheet(title)
                for row, line in enumerate(cells, corner[0]):
                    for column, cell in enumerate(line, corner[1]):
                        if str(cell).startswith("#"):
                            page.write_formula(row, column, "=1/0", None, cell)
                        else:
                            page.write(row, column, cell)
        return tmp_path / "x.xlsx"

    return write


def test_a_title_empty_rows_and_margins_in_a_sheet(book):
    table = read_table(book([["Sales"], [], TABLE[0], TABLE[1], [], TABLE[2]], corner=(2, 1)))
    assert values(table) == VALUES
    assert table.place(1).startswith("row 8 ")


def test_the_types_of_a_sheet(book):
    columns = {
        "exact": [0.1234567890123456, 1e-12],
        "day": [date(2020, 2, 1), date(2020, 1, 2)],
        "moment": [datetime(2020, 1, 2, 3, 4, 5), datetime(2020, 1, 3)],
        "flag": [True, False],
        "region": ["NA", "EU"],
    }
    assert values(read_table(book([list(columns), *zip(*columns.values(), strict=True)]))) == columns


def test_mixed_columns_and_error_cells(book):
    table = read_table(book([["a", "b", 2020], [1, 1, "x"], [" 2.5", 2, 3], ["#N/A", "#DIV/0!", "y"]]))
    assert table.numbers("a").to_list() == [1, 2.5, None]
    assert table.text("2020").to_list() == ["x", "3", "y"]
    with pytest.raises(InputError, match="'#DIV/0!' in column 'b' on row 4"):
        table.numbers("b")


def test_a_decimal_comma_applies_to_text_and_not_to_stored_numbers(book):
    path = book([["stored", "typed"], [1.234, "1.234"], [2.5, "2.345"]], corner=(1, 1))
    assert values(read_table(path, Reading(decimal=","))) == {"stored": [1.234, 2.5], "typed": [1234, 2345]}


def test_several_sheets(book):
    assert values(read_table(book(notes=[["Read me"], ["first"]], data=TABLE, blank=[]))) == VALUES
    path = book(old=[["a", "b"], [1, 2]], new=TABLE)
    assert values(read_table(path, Reading(sheet="NEW"))) == VALUES
    with pytest.raises(InputError, match=r"sheets 'old', 'new'.* --sheet"):
        read_table(path)
    with pytest.raises(InputError, match="Did you mean 'new'"):
        read_table(path, Reading(sheet="news"))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [([], "empty"), ([[" "]], "no rows"), (TABLE[:1], "no rows"), ([["a", "a"], [1, 2]], "both named 'a'")],
)
def test_unusable_sheets(rows, cause, book):
    with pytest.raises(InputError, match=cause):
        read_table(book(rows))


def test_the_types_of_parquet(tmp_path):
    columns = {
        "category": (pl.Series(["a ", "NA"], dtype=pl.Categorical), ["a", "NA"]),
        "decimal": ([Decimal("1.234"), Decimal("0.100")], [1.234, 0.1]),
        "whole": ([2**60 + 1, None], [2**60 + 1, None]),
        "float": ([float("nan"), 1.5], [None, 1.5]),
        "flag": ([True, None], [True, None]),
        "day": ([date(2020, 2, 1), None], [date(2020, 2, 1), None]),
        "duration": ([timedelta(minutes=1), None], [60, None]),
        "digits": (["007", "8"], ["007", "8"]),
        "nothing": ([None, None], [None, None]),
    }
    frame = pl.DataFrame({name: given for name, (given, _) in columns.items()} | {"nested": [[1], [2]]})
    frame.write_parquet(tmp_path / "x.parquet")
    table = read_table(tmp_path / "x.parquet")
    assert typed_features(table, list(columns)).to_dict(as_series=False) == {
        n: v for n, (_, v) in columns.items()
    }
    assert table.labels("flag").to_list() == [True, None]
    with pytest.raises(InputError, match=r"'nested' .* --ignore"):
        typed_features(table, ["nested"])


def test_pandas_row_numbers_are_dropped_but_a_named_index_is_kept(tmp_path):
    pd.DataFrame(VALUES, index=[7, 3]).to_parquet(tmp_path / "x.parquet")
    assert values(read_table(tmp_path / "x.parquet")) == VALUES
    pd.DataFrame(VALUES).set_index("id").to_parquet(tmp_path / "x.parquet")
    assert values(read_table(tmp_path / "x.parquet")) == VALUES


def test_truncated_files_are_called_damaged(book, tmp_path):
    pl.DataFrame(VALUES).write_parquet(tmp_path / "x.parquet")
    for path in (book(TABLE), tmp_path / "x.parquet"):
        path.write_bytes(path.read_bytes()[:-40])
        with pytest.raises(InputError, match="damaged"):
            read_table(path)
