"""What the pages and notebook views say."""

import re
from base64 import b64decode
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import matplotlib
import numpy as np
import polars as pl
import pytest

import hedgerow
from hedgerow.report.pages import model_fragment, write_model_page, write_run_page
from hedgerow.report.rule_parts import steps_of
from hedgerow.report.run_parts import series_table
from hedgerow.report.run_text import figure_up
from hedgerow.rules.folds import CrossValidation
from tests.report import cases

pytestmark = pytest.mark.filterwarnings("error")


def words(html):
    """The text that a reader sees."""
    return " ".join(unescape(re.sub(r"<head>.*</head>|<[^>]*>", " ", html, flags=re.S)).split())


@pytest.fixture
def page(tmp_path):
    """Write the page of a run or model, check what holds for all pages, and return its words."""

    def written(result):
        path = tmp_path / "page.html"
        (write_model_page if hasattr(result, "rule") else write_run_page)(path, result)
        html = path.read_text(encoding="utf-8")
        assert path.stat().st_size < 2_000_000
        assert not re.search(r"<script|[\x00-\x08\x1b]", html)
        for image in re.findall(r'base64,([^"]*)', html):
            assert not ElementTree.fromstring(b64decode(image)).findall(".//{*}script")
        assert not re.search(r"\b(nan|inf|None)\b", words(html))
        return words(html)

    return written


@pytest.mark.parametrize("case", cases.RUNS)
def test_a_run_page_opens_with_the_verdict(case, page):
    run = cases.run_of(case)
    text = page(run)
    if run.certificate.rounds:
        assert text.startswith("Combining helped" if run.helped else "Combining did not help")
        assert all(assumption in text for assumption in run.certificate.assumptions)
    else:
        assert text.startswith("It is too early to say")
    assert all(note in text for note in run.notes)
    assert run.verdict in words(run._repr_html_())


def test_the_bound_is_rounded_up(page):
    run = cases.run_of("plain")
    shown = re.search(r"its bound is ([\d,.]+)\.", page(run))[1].replace(",", "")
    assert shown == figure_up(run.certificate.bound)
    assert float(shown) >= run.certificate.bound


def test_each_series_is_judged_as_if_it_had_run_alone():
    forecasts, outcomes = cases.numbers(80)
    series = np.arange(80) % 20
    outcomes[series == 0] = np.nan
    table = series_table(hedgerow.combine(forecasts, outcomes, series=series))
    alone = {str(one): hedgerow.combine(forecasts[one::20], outcomes[one::20]) for one in range(1, 20)}
    changes = {name: run.mean_loss / run.baselines["mean"] - 1 for name, run in alone.items()}
    assert [result.name for result in table.results] == sorted(changes, key=changes.get)
    assert [result.change for result in table.results] == pytest.approx(sorted(changes.values()))
    assert f"helped in {sum(run.helped for run in alone.values())} of 19 series" in table.summary
    assert "1 more" in table.summary


@pytest.mark.parametrize(("rows", "experts", "series"), [(800, 300, 1), (9000, 3, 3000), (200_000, 2, 1)])
def test_large_runs_make_small_pages(rows, experts, series, page):
    names = np.array([f"{one} {'<&>' * 30}" for one in range(series)], object)
    run = hedgerow.combine(*cases.numbers(rows, experts), series=names[np.arange(rows) % series])
    assert f"{rows:,} rows" in page(run)


@pytest.mark.parametrize("late", [False, True])
def test_a_state_shows_its_whole_history(late, tmp_path, command):
    forecasts, outcomes = cases.numbers(20)
    table = pl.DataFrame(forecasts, list("abc")).with_columns(time=np.arange(20), y=outcomes)
    path, report = tmp_path / "rows.csv", tmp_path / "page.html"
    for rows in (table[:10].with_columns(y=None) if late else table[:10], table):
        rows.write_csv(path)
        assert command("combine", path, "--state", tmp_path / "state.json", "--report", report).status == 0
    text = words(report.read_text(encoding="utf-8"))
    assert "20 rows" in text
    assert ("Only the final figures are shown" in text) == late


def test_a_page_is_the_same_whatever_the_style(tmp_path):
    write_run_page(tmp_path / "a.html", cases.run_of("one row"))
    with matplotlib.rc_context({"text.color": "white", "font.size": 30, "text.usetex": True}):
        write_run_page(tmp_path / "b.html", cases.run_of("one row"))
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


@pytest.mark.parametrize("case", cases.MODELS)
def test_a_rule_page_has_each_line_and_the_certificate(case, page):
    model = cases.classifier_of(case).model_
    for text in (page(model), words(model_fragment(model))):
        assert text.index(model.certificate.verdict) < text.index(model.certificate.assumptions[-1])
        for counts, label in zip(model.rule.counts, model.rule.labels, strict=True):
            assert re.search(rf"\b{sum(counts)} rows?, {counts[label]} right", text)


def test_the_headline_claims_no_more_than_the_certificate(page):
    model = cases.classifier_of("ten classes").model_
    assert page(model).startswith("The rule beats guessing")
    weak = replace(model, certificate=replace(model.certificate, error_bound=0.95))
    assert page(weak).startswith("The rule is not proved")
    related = replace(model, cross_validation=CrossValidation(5, (100,) * 10, (3,) * 10, groups=12))
    assert page(related).startswith("The bound may be too low")
    assert page(cases.classifier_of("constant").model_).startswith("The rule is no more than a guess")


def test_the_confusion_matrix_has_true_classes_in_rows(page):
    assert "The rule says 0 1 0 20 0 1 10 0" in page(cases.classifier_of("constant").model_)


def test_long_sequences_and_their_equivalents(tmp_path, page):
    model = cases.genomes(tmp_path / "genomes.store").model_
    text, name = page(model), model.rule.conditions[0].name
    assert f"If feature 1 ({name[:6]}…{name[-6:]}) is" in text
    assert f"feature 1: {name}" in text
    assert "3,000 equivalents" in text
    assert "and 2,994 more" in text


def test_the_lines_that_do_not_fit_are_counted_together():
    rule = cases.classifier_of("ten classes").rule_
    steps = steps_of(rule, most=3)
    assert steps[3].tests == [f"one of {len(rule.lines) - 3} more lines applies"]
    assert (len(steps), sum(step.rows for step in steps)) == (5, 1000)


def test_the_tests_that_do_not_fit_are_counted_together(page):
    facts = np.r_[np.ones((50, 2000), bool), np.random.default_rng(0).random((50, 2000)) < 0.5]
    model = hedgerow.RuleClassifier(method="elimination", form="and").fit(facts, facts.all(axis=1)).model_
    assert f"and {model.rule.size - 32:,} more tests pass" in page(model)


def test_a_saved_model_has_the_same_page(tmp_path, page):
    classifier = cases.classifier_of("odd names")
    classifier.save(tmp_path / "model.json")
    assert page(hedgerow.load(tmp_path / "model.json").model_) == page(classifier.model_)


def test_the_rules_command_writes_a_page(tmp_path, command):
    table, report = tmp_path / "rows.csv", tmp_path / "page.html"
    pl.DataFrame({"age": np.arange(200) % 50, "old": np.arange(200) % 50 > 30}).write_csv(table)
    assert command("rules", table, "--target", "old", "--folds", 2, "--report", report).status == 0
    assert "0.00% wrong on rows held back, in 2 folds" in words(report.read_text(encoding="utf-8"))
