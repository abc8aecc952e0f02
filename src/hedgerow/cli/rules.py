"""``hedgerow rules``: learn a short rule and certify it."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from hedgerow.cli import terminal
from hedgerow.cli.flags import Flag, Repeated
from hedgerow.cli.options import DEFAULT_READING, ReadingOptions, TablePath
from hedgerow.messages import InputError


def rules(
    table: TablePath,
    *,
    target: str | None = None,
    labels: TablePath | None = None,
    positive: str | None = None,
    method: str = "search",
    form: str | None = None,
    max_conditions: int | None = None,
    epsilon: float = 0.0,
    max_uncovered: int | None = None,
    ignore: Repeated = (),
    categorical: Repeated = (),
    keep_identifiers: Flag = False,
    class_weight: Repeated = (),
    sample_weight: str | None = None,
    confidence: float = 0.95,
    screened: bool | None = None,
    folds: int | None = None,
    groups: str | None = None,
    assume_absent: Flag = False,
    scheduler: str | None = None,
    model: Path | None = None,
    report: Path | None = None,
    json: Flag = False,
    reading: ReadingOptions = DEFAULT_READING,
) -> None:
    """Learn a short rule from a table or a presence matrix, with a bound on its error.

    Parameters
    ----------
    table
        A table (CSV, TSV, Parquet, xlsx, or - for standard input), a presence matrix or a store.
    target
        The column to predict.
    labels
        For a presence matrix, a table of sample names and labels.
    positive
        The label that an and/or rule describes. Unset, it is 1 or true, or else whichever fits better.
    method
        search, or the classical greedy-cover or elimination.
    form
        "list" (if / else if), "and" or "or". Unset, it is "list" for the search and "and" for the others.
    max_conditions
        The most single tests that the rule may have.
    epsilon
        Greedy cover stops when at most epsilon * rows / 2 negative rows remain.
    max_uncovered
        Greedy cover stops when at most so many negative rows remain.
    ignore
        A column to leave out. Repeat it for several.
    categorical
        A column of codes, to read as written though they look like numbers. Repeat it for several.
    keep_identifiers
        Let the rule use columns that look like row numbers or identifiers.
    class_weight
        balanced, or LABEL=WEIGHT, repeated for each class that does not weigh 1.
    sample_weight
        The column that says how many rows each row counts as.
    confidence
        The probability with which the bounds hold.
    screened
        Certify 0/1 features that came from the data, such as k-mers. It is on for a presence matrix.
    folds
        Also cross-validate, with so many folds.
    groups
        The column that names related rows, such as a patient or lineage. Each group stays in one fold.
    assume_absent
        Count as absent what a presence matrix leaves unknown: missing cells, and labelled samples that a
        k-mer list never names.
    scheduler
        The address of a Dask scheduler, whose workers scan a store.
    model
        Save the rule here, for predict, verify and export.
    report
        Write a self-contained HTML page here.
    json
        Print one JSON object.
    """
    from hedgerow.files.atomic import refuse_overwriting, refuse_replacing_data
    from hedgerow.files.models import save_model
    from hedgerow.files.training import read_training, with_reading
    from hedgerow.report.rule_text import model_json, model_text
    from hedgerow.rules.fitting import FitOptions, fit_model
    from hedgerow.rules.options import RuleOptions

    learner = RuleOptions(method, form, max_conditions, epsilon, max_uncovered, keep_identifiers)
    options = FitOptions(learner, positive, _class_weight(class_weight), confidence, screened)
    if groups is not None and folds is None:
        raise InputError("--groups keeps related rows in one fold, so it needs --folds. Try --folds 5.")
    refuse_overwriting([table, labels], [model, report])
    refuse_replacing_data(model)
    refuse_replacing_data(report)
    with ExitStack() as stack:
        if scheduler is not None:
            from hedgerow.cluster import ClusterScanner, connect

            client = stack.enter_context(connect(scheduler))
        training = read_training(
            table,
            reading,
            target=target,
            labels=labels,
            ignore=ignore,
            categorical=categorical,
            groups=groups,
            weights=sample_weight,
            assume_absent=assume_absent,
        )
        fitted = fit_model(
            training.data,
            training.labels,
            options,
            sample_weight=training.weights,
            folds=folds,
            groups=training.groups,
            scanner=None if scheduler is None else ClusterScanner(client, training.data),
        )
    if model is not None:
        save_model(with_reading(fitted, training), model)
    if report is not None:
        from hedgerow.report.pages import write_model_page

        write_model_page(report, fitted)
    if json:
        terminal.show_json(model_json(fitted))
    else:
        terminal.show(model_text(fitted))


def _class_weight(given: Sequence[str]) -> str | dict[str, float] | None:
    if list(given) == ["balanced"]:
        return "balanced"
    try:
        return {label: float(weight) for label, weight in (pair.rsplit("=", 1) for pair in given)} or None
    except ValueError:
        raise InputError(
            f"--class-weight is {' '.join(given)!r}, but must be balanced, "
            "or LABEL=WEIGHT for one class at a time."
        ) from None
