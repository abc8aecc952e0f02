import ast
import builtins
import sqlite3
from contextlib import closing
from dataclasses import replace

import duckdb
import numpy as np
import pytest
from hypothesis import given, settings

from hedgerow.files.models import save_model
from hedgerow.rules.dataset import Column, Columns
from hedgerow.rules.export_python import to_python
from hedgerow.rules.export_sql import to_sql
from hedgerow.rules.rule import Condition, Line, Rule, Test
from hedgerow.rules.target import Target
from tests.using_rules.drawn import NAMES, cases, model_of, slow_predictions, table

TYPES = ["DOUBLE", "FLOAT", "BIGINT", "TIMESTAMP", "BOOLEAN", "TEXT"]


@pytest.fixture(scope="module")
def databases():
    with closing(sqlite3.connect(":memory:")) as lite, duckdb.connect() as duck:
        yield lite, duck


def records(data, moment):
    def plain(value):
        return moment(value.item()) if isinstance(value, np.datetime64) else value

    return [[plain(data.column(j).value(row)) for j in range(data.n_columns)] for row in range(data.n_rows)]


def select(database, expression, names, types, rows):
    columns = ", ".join(
        '"{}" {}'.format(name.replace('"', '""'), kind) for name, kind in zip(names, types, strict=True)
    )
    database.execute("DROP TABLE IF EXISTS t")
    database.execute(f"CREATE TABLE t (place INTEGER, {columns})")
    marks = ", ".join([f"(?{', ?' * len(names)})"] * len(rows))
    database.execute(
        f"INSERT INTO t VALUES {marks}", [v for place, row in enumerate(rows) for v in (place, *row)]
    )
    return [label for (label,) in database.execute(f"SELECT {expression} FROM t ORDER BY place").fetchall()]


def function_of(source):
    namespace = {}
    exec(source, namespace)
    return namespace["predict"]


@settings(max_examples=80)
@given(case=cases())
def test_sql_and_python_agree_with_the_rule_on_every_row(databases, case):
    data, labels, rule = case
    fitted, (lite, duck) = model_of(*case).rule, databases
    expected = [labels.classes[label] for label in slow_predictions(rule, data)]
    for spelling in (str, lambda moment: moment.isoformat()):
        assert select(lite, to_sql(fitted), NAMES, TYPES, records(data, spelling)) == expected
    rows = records(data, lambda moment: moment)
    assert select(duck, to_sql(fitted), NAMES, TYPES, rows) == expected
    predict = function_of(to_python(fitted))
    assert [predict(dict(zip(NAMES, row, strict=True))) for row in rows] == expected
    predict = function_of(to_python(replace(fitted, missing_texts=("", "?"))))
    as_text = [[" ?" if cell is None else str(cell) for cell in row] for row in rows]
    assert [predict(dict(zip(NAMES, row, strict=True))) for row in as_text] == expected


@given(cases())
def test_users_text_is_never_python_code(case):
    tree = ast.parse(to_python(model_of(*case).rule))
    called = {
        node.func.id for node in ast.walk(tree) if isinstance(node, ast.Call) and hasattr(node.func, "id")
    }
    assert [type(node) for node in tree.body] == [ast.FunctionDef]
    assert called <= {*dir(builtins), "meaning", "among", "cell", "category", "number", "date", "kind"} - {
        "eval",
        "exec",
    }
    assert not any(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.walk(tree))


def test_databases_read_thresholds_to_the_last_bit(databases):
    random = np.random.default_rng(0)
    misread = [-0.2635315478341341, 1.528330717803562, -0.4492737738909445]  # By SQLite, if spelled so.
    thresholds = np.sort([*misread, *random.random(150) * 10.0 ** random.integers(-30, 30, 150)])
    cells = np.concatenate([thresholds, np.nextafter(thresholds, np.inf)])
    lines = [
        Line((Condition(0, "x", Test.AT_MOST, (t,)),), place % 2)
        for place, t in enumerate(thresholds.tolist())
    ]
    data = Columns([Column.of(cells)], ["x"], len(cells))
    rule = model_of(data, Target((0, 1), np.arange(len(cells)) % 2), Rule("list", tuple(lines), 0)).rule
    for database in databases:
        assert (
            select(database, to_sql(rule), ["x"], ["DOUBLE"], cells[:, None].tolist())
            == rule.predict(data).tolist()
        )


def test_the_command_keeps_a_carriage_return_in_sql(command, tmp_path):
    data = table(0)
    rule = Rule("list", (Line((Condition(5, NAMES[5], Test.IN, ("cr\r\nlf",)),), 1),), 0)
    model = model_of(data, Target((0, 1), np.arange(data.n_rows) % 2), rule)
    save_model(model, tmp_path / "model.json")
    assert "'cr\r\nlf'" in command("export", tmp_path / "model.json", "--to", "sql").out
    command("export", tmp_path / "model.json", "--to", "sql", "--output", tmp_path / "rule.sql")
    assert (tmp_path / "rule.sql").read_bytes().decode() == to_sql(model.rule) + "\n"
