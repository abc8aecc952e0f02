from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from hedgerow.frames import as_dataset
from hedgerow.messages import InputError
from hedgerow.rules.dataset import Kind

CELLS = {
    "floats": (Kind.NUMBER, [1.5, None, -2.0], None),
    "decimals": (Kind.NUMBER, [Decimal("1.5"), None, Decimal("2.0")], None),
    "flags": (Kind.BOOLEAN, [True, None, False], None),
    "words": (Kind.CATEGORY, ["b", None, "NA"], None),
    "days": (Kind.DATE, [date(2020, 1, 2), None, date(1, 1, 1)], ["2020-01-02", None, "0001-01-01"]),
    "moments": (Kind.DATE, [datetime(2020, 1, 2, 3, tzinfo=UTC), None], ["2020-01-02T03", None]),
}
CONTAINERS = {
    "pandas": lambda cells: pd.DataFrame({"*": cells}),
    "nullable": lambda cells: pd.DataFrame({"*": cells}).convert_dtypes(),
    "arrow": lambda cells: pl.DataFrame({"a": cells}).to_pandas(use_pyarrow_extension_array=True),
    "objects": lambda cells: pd.DataFrame({"*": cells}, dtype=object),
    "polars": lambda cells: pl.DataFrame({"*": cells}),
    "lists": lambda cells: [[cell] for cell in cells],
}


def read(table, column=0):
    data = as_dataset(table)
    return [data.column(column).value(row) for row in range(data.n_rows)]


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("content", CELLS)
def test_cells_keep_their_kind_and_value(container, content):
    kind, cells, dates = CELLS[content]
    table = CONTAINERS[container](cells)
    assert as_dataset(table).column(0).kind == kind
    assert read(table) == ([day and np.datetime64(day) for day in dates] if dates else cells)


def test_large_integers_beside_gaps_stay_exact():
    cells = [2**62 + 1, None]
    assert read(pl.DataFrame({"a": cells})) == read(pd.DataFrame({"a": pd.array(cells, "Int64")})) == cells


@pytest.mark.parametrize("cells", [["b", None, "a"], [30, None, 10]])
def test_declared_categories_stay_categories(cells):
    frame = pd.DataFrame({"a": pd.Categorical(cells)}, index=[5, 5, 0])
    assert as_dataset(frame).column(0).kind == Kind.CATEGORY
    assert read(frame) == cells


def test_a_word_among_numbers_is_announced(caplog):
    assert read(pd.DataFrame({"dose": [1, "high", 2.5]})) == [1, "high", 2.5]
    assert "'dose' holds 'high'" in caplog.text


def test_a_matrix_is_not_copied_and_its_mask_means_missing():
    matrix = np.eye(3)
    assert as_dataset(matrix).matrix is matrix
    assert read(np.ma.masked_equal(matrix, 1)) == [None, 0, 0]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (np.zeros(3), "rows by columns"),
        (np.zeros((0, 3)), "empty"),
        (np.zeros((2, 2), complex), "Complex"),
        ([[1, 2], [3]], "same number of values"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "called 'a'"),
    ],
)
def test_bad_tables_are_refused(table, words):
    with pytest.raises(InputError, match=words):
        as_dataset(table)
