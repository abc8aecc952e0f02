"""What the figures draw, and that they leave Matplotlib as they found it."""

import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from matplotlib.figure import Figure

import hedgerow
from hedgerow.messages import InputError
from hedgerow.report.charts import drawn
from hedgerow.report.run_plots import RunCharts
from tests.report import cases

pytestmark = pytest.mark.filterwarnings("error", "ignore:Glyph .* missing")


def ends(axes):
    return [line.get_ydata()[-1] for line in axes.lines]


def legend(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


@pytest.mark.parametrize("case", ["plain", "many series", "horizons", "gaps", "votes", "randomized"])
def test_curves_end_at_the_figures_that_the_run_reports(case):
    run = cases.run_of(case)
    _, _, losses, regret = run.plot().axes
    means = [loss for loss in run.baselines.values() if loss is not None] + [run.mean_loss]
    assert ends(losses)[-len(means) :] == pytest.approx(np.array(means) * run.certificate.rounds)
    assert ends(regret)[1:3] == pytest.approx([run.certificate.observed, run.certificate.bound])
    observed, bound = (line.get_ydata() for line in regret.lines[1:3])
    assert (observed <= bound).all()


def test_close_totals_are_drawn_as_differences():
    forecasts, outcomes = cases.numbers()
    run = hedgerow.combine(forecasts[:, :1] + [0, 0.01, 0.02], outcomes, method="ml-poly")
    axes = run.plot().axes[2]
    assert axes.get_ylabel() == "Extra squared error"
    assert ends(axes)[-1] == pytest.approx(60 * (run.mean_loss - run.baselines["mean"]))


def test_one_series_is_drawn_as_if_it_had_run_alone():
    forecasts, outcomes = cases.numbers()
    together = hedgerow.combine(forecasts, outcomes, series=np.arange(60) % 3).plot(series=1)
    alone = hedgerow.combine(forecasts[1::3], outcomes[1::3]).plot()
    assert together.axes[0].get_title("left").endswith("series 1")
    for ours, theirs in zip(together.axes, alone.axes, strict=True):
        assert ends(ours) == pytest.approx(ends(theirs))


def test_an_unknown_series_is_refused():
    with pytest.raises(InputError, match=r"no series 'shop 3x'\. Did you mean 'shop 3'"):
        cases.run_of("many series").plot("shop 3x")
    with pytest.raises(InputError, match="only one series"):
        cases.run_of("plain").plot("a")


def test_with_horizons_the_freshest_forecast_is_drawn():
    run = cases.run_of("horizons")
    assert run.plot().axes[0].lines[0].get_ydata() == pytest.approx(
        [*run.predictions[::3], *run.predictions[-2:]]
    )


def test_mistaken_votes_are_marked_at_their_label():
    forecasts, truth = cases.votes(["down", "flat", "up"], 20)
    run = hedgerow.combine(forecasts, truth, method="weighted-majority")
    axes = run.plot().axes[0]
    labels, marks = [tick.get_text() for tick in axes.get_yticklabels()], axes.lines[2].get_ydata()
    wrong = run.predictions != truth
    assert wrong.any()
    assert np.isnan(marks).tolist() == (~wrong).tolist()
    assert [labels[int(mark)] for mark in marks[wrong]] == run.predictions[wrong].tolist()


def test_a_dwarfed_or_negative_regret_stays_visible():
    outcomes = cases.numbers()[1]
    run = hedgerow.combine(outcomes[:, None] + [-5, 5.1], outcomes, method="hedge", learning_rate=1e-5)
    axes = run.plot().axes[3]
    assert run.certificate.observed < 0 < -10 * run.certificate.observed < run.certificate.bound
    assert axes.get_yscale() == "symlog"
    assert axes.get_ylim()[0] < run.certificate.observed


def test_odd_names_are_plain_text():
    figure = cases.run_of("odd names").plot()
    assert {*cases.ODD_NAMES[:5], "bell\\x07\\x1b[2J\\ufffe"} <= set(legend(figure.axes[1]))
    for shown in (figure, cases.run_of("votes").plot(), cases.classifier_of("odd names").plot()):
        assert shown._repr_png_().startswith(b"\x89PNG")  # A formula would fail to parse here.


@pytest.mark.parametrize("case", cases.MODELS)
def test_the_rule_figure_accounts_for_every_row(case):
    classifier = cases.classifier_of(case)
    lines, confusion, *_ = classifier.plot().axes
    right, wrong = (sum(bars.datavalues) for bars in lines.containers)
    assert (right + wrong, wrong) == (classifier.model_.rows, classifier.model_.training_errors)
    assert sum(int(text.get_text()) for text in confusion.texts[1:]) == classifier.model_.rows


DATES = [np.datetime64("2023-12-20T00:00") + minutes * np.arange(30) for minutes in 2 ** np.arange(0, 22, 3)]


@pytest.mark.parametrize(
    "times", [*DATES, *(np.linspace(0, 10**n, 30) for n in (3, 4, 6)), 10**9 + np.arange(30)]
)
def test_time_labels_do_not_touch_on_a_phone(times):
    figure = Figure((3.7, 2.5), layout="constrained")
    axes = figure.subplots()
    drawn(RunCharts(hedgerow.combine(*cases.numbers(30), time=times)).losses(), axes)
    figure.draw_without_rendering()
    low, high = axes.get_xlim()
    boxes = [
        tick.get_window_extent() for tick in axes.get_xticklabels() if low <= tick.get_position()[0] <= high
    ]
    assert len(boxes) >= 2
    assert all(left.x1 + 2 < right.x0 for left, right in pairwise(boxes))


def test_a_notebook_view_needs_no_matplotlib_and_a_figure_no_pyplot(tmp_path):
    script = """if True:
        import sys, hedgerow
        from hedgerow.report.pages import write_run_page
        run = hedgerow.combine([[1.0, 2.0], [2.0, 4.0]], [1.0, 2.0])
        assert "Combining" in run._repr_html_() and "matplotlib" not in sys.modules
        import matplotlib
        before = matplotlib.rcParams.copy()
        write_run_page(sys.argv[1], run)
        assert run.plot()._repr_png_() and "matplotlib.pyplot" not in sys.modules
        assert dict.items(before) == dict.items(matplotlib.rcParams)
    """
    subprocess.run([sys.executable, "-c", script, tmp_path / "page.html"], check=True)


def test_the_weights_chart_leaves_out_rows_whose_weights_a_state_has_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr("hedgerow.experts.journal.RECENT_CELLS", 20)
    outcomes = np.random.default_rng(0).normal(size=400)
    table = {"time": np.arange(400), "y": outcomes, "poor": outcomes + 3, "good": outcomes}
    live = hedgerow.Combiner("ml-poly")
    live.combine(table)
    live.save(tmp_path / "state.json")
    figure = hedgerow.load(tmp_path / "state.json").combine(table).plot()
    (axes,) = (axes for axes in figure.axes if axes.get_ylabel() == "Share of the weight")
    (heaviest,) = axes.collections[0].get_paths()
    assert heaviest.vertices[:, 0].min() >= 390
    assert heaviest.vertices[:, 1].max() == 1
