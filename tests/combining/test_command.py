"""``hedgerow combine``, with and without a state."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import hedgerow
from benchmarks.kills import kill_combine
from hedgerow.experts import journal
from tests.combining.cases import table_for

FORECASTS, OUTCOMES = table_for("auto", 24, 3)
TABLE = pl.DataFrame(
    {
        "series": ["01", "02"] * 12,
        "time": [f"2020-01-{day // 2 + 1:02}" for day in range(24)],
        "y": OUTCOMES,
        **dict(zip("abc", FORECASTS.T, strict=True)),
    }
).fill_nan(None)
EXPECTED = hedgerow.combine(TABLE)


@pytest.fixture
def combine(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(table, *options):
        text = table if isinstance(table, str) else table.write_csv()
        (tmp_path / "table.csv").write_text(text)
        return command("combine", "table.csv", "--output", "out.csv", *options)

    return run


@pytest.fixture
def daily(combine):
    return lambda table, *options: combine(table, "--state", "state.json", *options)


def predictions():
    return pl.read_csv("out.csv")["prediction"].to_list()


def morning(day, since=1):
    """The rows from one day to another, whose outcomes are not in yet."""
    return TABLE.with_columns(y=pl.when(pl.int_range(24) < 2 * day - 2).then("y"))[2 * since - 2 : 2 * day]


def test_outputs_keep_the_rows_order_and_keys(combine):
    shuffled = TABLE.with_columns(prediction=EXPECTED.predictions).sample(24, shuffle=True, seed=0)
    result = combine(shuffled.drop("prediction"), "--weights", "weights.csv", "--json").json
    written = pl.read_csv("out.csv", schema_overrides={"series": pl.String})
    assert written.equals(shuffled.select("series", "time", "prediction"))
    assert pl.read_csv("weights.csv").columns == ["series", "time", "a", "b", "c", "offset"]
    assert (result["method"], result["loss"], result["rows"], result["experts"]) == ("auto", "square", 24, 3)
    assert result["mean_loss"] == pytest.approx(EXPECTED.mean_loss)
    assert result["baselines"] == pytest.approx(EXPECTED.baselines)
    assert result["helped"] is EXPECTED.helped
    assert result["certificate"]["bound"] == EXPECTED.certificate.bound


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--method boa --prior c=1 --prior a=2 --prior b=3", {"method": "boa", "prior": [2, 3, 1]}),
        (
            "--method adahedge --prior 2,3,1 --no-gradient",
            {"method": "adahedge", "prior": [2, 3, 1], "gradient": False},
        ),
        ("--method bayes --outcome-range -1 2", {"method": "bayes", "outcome_range": (-1, 2)}),
        ("--loss pinball --quantile 0.9 --delay 1 --ignore B", {"quantile": 0.9, "delay": 1, "ignore": "b"}),
    ],
)
def test_flags_are_the_python_options(combine, flags, options):
    assert combine(TABLE, *flags.split()).status == 0
    assert predictions() == hedgerow.combine(TABLE, **options).predictions.to_list()


def test_confidences_come_from_a_file(combine):
    awake = TABLE.select("time", b=pl.int_range(24) / 24)
    awake.write_csv("awake.csv")
    assert combine(TABLE, "--awake", "awake.csv").status == 0
    assert predictions() == hedgerow.combine(TABLE, awake=awake.drop("time")).predictions.to_list()
    assert "differs from the table's on line 2" in combine(TABLE.reverse(), "--awake", "awake.csv").err


@pytest.mark.parametrize(
    ("no", "yes", "written"), [("down", "up", "up"), ("0", "1", "1"), ("False", "True", "true")]
)
def test_votes_print_their_mistakes_and_both_bounds(combine, no, yes, written):
    table = f"y,a,b\n{yes},{yes},{yes}\n{no},{no},\n{no},,\n{yes},{yes},{no}\n"
    result = combine(table, "--method", "randomized-weighted-majority")
    assert "expected mistakes are 0.47" in result.out
    assert "actual mistakes" in result.out
    assert "1 row with no expert awake" in result.err
    assert pl.read_csv("out.csv", infer_schema=False)["prediction"][0] == written
    assert combine(table, "--json").json["loss"] == "zero-one"


@pytest.mark.parametrize(
    ("table", "flags", "words"),
    [
        ("y,a\n", "", "no rows"),
        ("y\n1\n", "", "no experts"),
        ("load,a\n1,2\n", "", "--target"),
        ("load,a\n1,2\n", "--target lod", "Did you mean 'load'"),
        ("y,a\n1,2\n2,3\n3,oops\n", "", "'oops' in column 'a' on line 4"),
        ("date,y,a\n2020-01-01,1,2\n2020-01-02,1,2\n", "", "Column 'date' holds text"),
        ("y,a,b\n1,2,3\n2,3,inf\n", "", "column 'b' at line 3"),
        ("y,a,b\n1,2,3\n0,3,4\n", "--loss percentage", "column 'y' at line 3"),
        ("y,a,b\n1,0,1\n1,1,0\n", "--method halving", "restarted-halving"),
        ("y,a\n1,2\n", "--state state.json", "time column"),
        ("y,a\n1,2\n", "--weights table.csv", "is an input"),
        ("y,a\n1,2\n", "--method boa --prior a=x", "NAME=WEIGHT"),
    ],
)
def test_bad_input_gets_one_message(combine, table, flags, words):
    result = combine(table, *flags.split())
    assert (result.status, result.out, result.err.count("Error")) == (2, "", 1)
    assert words in result.err


@pytest.mark.parametrize("grown", [True, False])
def test_the_daily_loop_gives_the_batch_forecasts_and_a_repeat_changes_nothing(daily, tmp_path, grown):
    for day in range(1, 13):
        since = 1 if grown else max(day - 1, 1)
        table = morning(day, since).select(*np.random.default_rng(day).permutation(TABLE.columns))
        first = daily(table if day > 1 else morning(1))
        assert predictions() == pytest.approx(
            EXPECTED.predictions[2 * since - 2 : 2 * day].to_list(), rel=1e-12
        )
        saved = (tmp_path / "state.json").read_bytes()
        assert daily(table).out == first.out
        assert (tmp_path / "state.json").read_bytes() == saved
    live = hedgerow.load("state.json")
    assert (
        live.predict(TABLE.select(*"abc").row(22, named=True), series="01", time="2020-01-12")
        == predictions()[-2]
    )


def test_a_revised_outcome_is_noted_and_the_first_value_stands(daily):
    daily(morning(6))
    result = daily(morning(8).with_columns(y=pl.when(pl.int_range(16) == 3).then(9.0).otherwise("y")))
    assert "1 outcome revised" in result.err
    assert "line 5" in result.err
    assert "new state file" in result.err
    assert predictions() == EXPECTED.predictions[:16].to_list()


def test_changed_values_are_forecast_again_only_while_the_outcome_is_awaited(daily):
    daily(morning(6).with_columns(a=pl.when(pl.int_range(12) >= 10).then(5.0).otherwise("a")))
    assert predictions()[10:] != EXPECTED.predictions[10:12].to_list()
    daily(morning(6))
    assert predictions() == EXPECTED.predictions[:12].to_list()
    daily(morning(7).with_columns(a=pl.when(pl.int_range(14) < 12).then(5.0).otherwise("a")))
    assert predictions() == EXPECTED.predictions[:14].to_list()


def test_a_row_that_comes_after_later_outcomes_gets_no_forecast(daily):
    daily(morning(6).filter(pl.int_range(12) != 2))
    assert "1 new row older than outcomes already learned" in daily(morning(7)).err
    assert [row for row, value in enumerate(predictions()) if value is None] == [2]


def test_tied_rows_are_known_again_in_any_order_and_when_cut_in_two(daily):
    tied = TABLE.drop("series").with_columns(time=pl.int_range(24) // 4)
    expected = hedgerow.combine(tied).predictions
    for start in range(0, 18, 3):
        daily(tied[start : start + 3])
    daily(pl.concat([tied[:18].reverse(), tied[18:]]))
    assert predictions() == [*expected[:18].reverse(), *expected[18:]]


def test_a_column_may_join_and_another_retire(daily):
    table = TABLE.with_columns(
        c=pl.when(pl.int_range(24) >= 12).then("c"), b=pl.when(pl.int_range(24) < 12).then("b")
    )
    daily(table[:12].drop("c"))
    assert "New experts join: 'c'" in daily(table[12:].drop("b")).err
    assert predictions() == pytest.approx(hedgerow.combine(table).predictions[12:].to_list(), rel=1e-12)


def test_a_state_remembers_its_options_and_refuses_others(daily, tmp_path):
    table = TABLE.rename({"y": "load"})
    daily(table[:12], "--method", "boa", "--target", "load", "--ignore", "c", "--delay", "1")
    saved = (tmp_path / "state.json").read_bytes()
    for flags in [
        "--method auto",
        "--loss absolute",
        "--delay 0",
        "--target a",
        "--no-gradient",
        "--beta 0.5",
    ]:
        assert "The state was started with" in daily(table, *flags.split()).err
    assert "series" in daily(table.drop("series")).err
    assert "dates" in daily(table.with_columns(time=pl.int_range(24))).err
    assert (tmp_path / "state.json").read_bytes() == saved
    assert daily(table, "--loss", "square").status == 0
    assert predictions() == hedgerow.combine(TABLE.drop("c"), method="boa", delay=1).predictions.to_list()


def test_a_state_keeps_the_order_of_day_and_month(daily):
    assert "--date-format" in daily("time,y,a,b\n01/02/2020,1.5,1,2\n").err
    daily("time,y,a,b\n31/01/2020,1,1,2\n")
    daily("time,y,a,b\n01/02/2020,,1,2\n")
    assert predictions()[0] < 1.5


def test_two_runs_at_once_lose_no_update_and_load_nothing_heavy(tmp_path):
    script = (
        "import sys; from hedgerow.cli.main import main; status = main(sys.argv[1:]);"
        "sys.exit(status or bool({'sklearn', 'pandas', 'dask', 'matplotlib'} & sys.modules.keys()))"
    )
    runs = []
    for (name,), rows in TABLE.group_by("series"):
        rows.write_csv(tmp_path / f"{name}.csv")
        runs.append(
            subprocess.Popen(
                [sys.executable, "-c", script, "combine", f"{name}.csv", "--state", "s.json"], cwd=tmp_path
            )
        )
    assert [run.wait() for run in runs] == [0, 0]
    assert hedgerow.load(tmp_path / "s.json").certificate.rounds == 24


def test_kills_lose_nothing(tmp_path):
    assert kill_combine(tmp_path, kills=3) == []


def test_the_demo_says_that_it_is_simulated_and_finds_the_rule(command):
    result = command("demo")
    assert result.status == 0
    assert "simulated" in result.out.splitlines()[0]
    assert "with 3 conditions" in result.out


def test_true_and_false_can_be_the_outcomes_of_probabilities(combine):
    result = combine("y,a,b\nTRUE,0.9,0.5\nFALSE,0.1,0.5\n", "--loss", "log", "--json").json
    assert result["baselines"]["mean"] == pytest.approx(-np.log(0.7))


def test_a_state_knows_its_labels_in_another_letter_case(daily):
    daily("time,y,a,b\n1,Up,Up,down\n2,,down,Up\n")
    assert "revised" not in daily("time,y,a,b\n1,UP,UP,DOWN\n2,DOWN,DOWN,UP\n3,,UP,DOWN\n").err
    assert predictions() == ["down", "down", "Up"]


def test_old_rows_keep_their_forecasts_but_not_their_cells(daily, monkeypatch):
    monkeypatch.setattr(journal, "RECENT_CELLS", 12)
    daily(morning(10))
    assert daily(morning(11, since=10), "--json").json["scored_rows"] == 2
    result = daily(TABLE, "--json", "--weights", "weights.csv").json
    assert predictions() == EXPECTED.predictions.to_list()
    assert result["baselines"] == pytest.approx(EXPECTED.baselines)
    assert result["certificate"]["bound"] == EXPECTED.certificate.bound
    assert pl.read_csv("weights.csv")["a"].to_list() == [None] * 18 + EXPECTED.weights["a"][18:].to_list()


def test_outcomes_may_come_alone_and_names_in_another_case(daily):
    daily(morning(3))
    daily(morning(3, since=3).select("series", "time", "y"))
    assert predictions() == EXPECTED.predictions[4:6].to_list()
    daily(TABLE[4:6].select("series", "time", "y"))
    assert daily(TABLE[6:].rename({"a": "A"})).err == ""
    assert predictions() == EXPECTED.predictions[6:].to_list()
    assert "New series join: '1'" in daily(TABLE[-1].with_columns(series=1)).err


def test_a_prior_may_grow_with_the_experts(daily):
    daily(TABLE[:8].drop("c"), "--method", "boa", "--prior", "a=1", "b=2")
    assert "no weight to 'c'" in daily(TABLE).err
    assert daily(TABLE, "--prior", "a=1", "b=2", "c=1").status == daily(TABLE).status == 0
    assert "started with" in daily(TABLE, "--prior", "a=1", "b=3", "c=1").err


def test_labels_may_mix_words_and_numbers_but_a_stray_word_is_refused(combine):
    table = "y,a,b\n1,1,2\nX,X,1\n2,2,X\n1,1,1\n"
    assert combine(table, "--method", "halving").status == 0
    assert predictions() == ["2", "X", "2", "1"]
    assert "'oops'" in combine(table.replace("1,1,1", "1,1,oops"), "--method", "halving").err


def test_typed_keys_keep_their_types(command, tmp_path):
    typed = TABLE.with_columns(pl.col("series").cast(int), pl.col("time").str.to_date())
    typed.write_parquet(tmp_path / "in.parquet")
    command("combine", tmp_path / "in.parquet", "--output", tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").drop("prediction").equals(typed.select("series", "time"))


def test_a_state_keeps_the_decimal_mark(daily):
    daily("time;y;a;b\n1;1.200,5;1.200,5;1.200,5\n")
    daily("time;y;a;b\n2;;1.210;1.210\n")
    assert predictions() == [1210]


@pytest.mark.parametrize("ids", [("final", "semi", "next"), ("7", "8", "9")])
def test_ids_tell_apart_equal_rows_and_are_no_times(daily, ids):
    daily(f"time,match,y,a,b\n1,{ids[0]},1,1,0\n", "--id", "match")
    result = daily(f"time,match,y,a,b\n1,{ids[1]},1,1,0\n2,{ids[2]},,0,1\n", "--json").json
    assert result["certificate"]["rounds"] == 2
    assert pl.read_csv("out.csv", infer_schema=False)["match"].to_list() == list(ids[1:])
