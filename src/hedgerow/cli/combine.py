"""``hedgerow combine``: combine the forecasts or votes in a table."""

from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from hedgerow.cli import terminal
from hedgerow.cli.flags import Flag, Repeated
from hedgerow.cli.options import DEFAULT_READING, ReadingOptions, TablePath
from hedgerow.messages import InputError

if TYPE_CHECKING:
    import polars as pl

    from hedgerow.combining.run import Run


@dataclass(frozen=True, kw_only=True)
class MethodOptions:
    """How to combine. With a state, what is left out stays as it was.

    Parameters
    ----------
    method
        auto (the default), hedge, fixed-share, adahedge, ml-poly, boa or bayes; for votes, halving,
        restarted-halving, weighted-majority or randomized-weighted-majority.
    loss
        square, absolute, percentage, pinball, log or zero-one. Unset, it follows from the rest.
    delay
        How many further times pass before an outcome is known.
    quantile
        The quantile for pinball loss (0.5).
    gradient
        Whether to use the gradient trick, which is on wherever it applies.
    learning_rate
        The rate of hedge and fixed-share, which need one.
    share
        The share of the weight that fixed-share hands back each round (0.01).
    prior
        An expert's starting weight, as NAME=WEIGHT. Repeat it for each, or give numbers in column order.
    outcome_range
        The least and the greatest value, which bayes needs under square loss.
    beta
        What weighted-majority multiplies a wrong expert's weight by (0.5).
    update
        When weighted-majority updates: always (the default) or after mistakes.
    epsilon
        The share of its weight that a wrong expert loses under the randomized method (0.1).
    seed
        The seed of the randomized method's draws (0).
    confidence
        The probability with which the bound on its actual mistakes holds (0.95).
    """

    method: str | None = None
    loss: str | None = None
    delay: int | None = None
    quantile: float | None = None
    gradient: bool | None = None
    learning_rate: float | None = None
    share: float | None = None
    prior: Annotated[list[str] | None, Parameter(negative=(), consume_multiple=True)] = None
    outcome_range: Annotated[tuple[float, float] | None, Parameter(negative=())] = None
    beta: float | None = None
    update: str | None = None
    epsilon: float | None = None
    seed: int | None = None
    confidence: float | None = None


_UNSET = MethodOptions()


def combine(
    table: TablePath,
    *,
    target: str | None = None,
    time: str | None = None,
    series: str | None = None,
    cutoff: str | None = None,
    id: str | None = None,
    ignore: Repeated = (),
    awake: Path | None = None,
    state: Path | None = None,
    output: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    weights: Path | None = None,
    report: Path | None = None,
    scheduler: str | None = None,
    json: Flag = False,
    options: Annotated[MethodOptions, Parameter(name="*", group="Method")] = _UNSET,
    reading: ReadingOptions = DEFAULT_READING,
) -> None:
    """Combine the forecasts or votes in a table, each row from the outcomes known before it.

    Every column without another role is an expert, and an empty cell is an absent one.

    Parameters
    ----------
    table
        A CSV, TSV, Parquet or xlsx file, or - for standard input.
    target
        The column of outcomes (y). A row whose outcome is empty gets a forecast and teaches nothing.
    time
        The column of times (time or ds). Without one, each row is a step.
    series
        The column that names the series (series or unique_id). Each has its own weights.
    cutoff
        The column with the last time that was known to each forecast (cutoff).
    id
        A column that tells apart rows of the same time, for a state. It is copied to the outputs.
    ignore
        A column that is not an expert. Repeat it for several.
    awake
        A table with the same rows, and for some experts a column of confidences from 0 to 1.
    state
        A file to resume from and save to. Give it the whole table each day, or only the new rows.
    output
        Where to write each row's keys and prediction. The suffix sets the format.
    weights
        Where to write each row's keys and weights.
    report
        Where to write a page with the verdict, plots and the certificate.
    scheduler
        The address of a Dask scheduler, over whose workers the series are spread.
    json
        Print one JSON object.
    """
    from hedgerow.combining.batch import run_once, run_resumed, spread_over
    from hedgerow.combining.book import Book
    from hedgerow.combining.reading import read_experts
    from hedgerow.combining.saving import read_state, write_state
    from hedgerow.files.atomic import locked, refuse_overwriting, refuse_replacing_data
    from hedgerow.files.outputs import check_output
    from hedgerow.files.tables import read_table

    refuse_overwriting([table, awake], [state, output, weights, report])
    refuse_replacing_data(report)
    check_output(output)
    check_output(weights)
    piped = "-" in (str(output), str(weights))
    if piped and json:
        raise InputError("--json and --output - both need standard output. Write the predictions to a file.")
    chosen: dict[str, Any] = asdict(options) | {"prior": _prior(options.prior)}
    with ExitStack() as stack:
        if state:
            stack.enter_context(locked(state))
        if state and state.exists():
            book = read_state(state)
            book.confirm(chosen)
        else:
            book = Book(chosen.pop("method") or "auto", chosen.pop("loss"), chosen.pop("delay") or 0, chosen)
        client = None
        if scheduler:
            from hedgerow.cluster import connect

            client = stack.enter_context(connect(scheduler))
        roles = {"target": target, "series": series, "time": time, "cutoff": cutoff, "id": id}
        source = read_table(table, reading, known_decimal=book.columns.get("decimal"))
        confidences = read_table(awake, reading) if awake else None
        experts, keys = read_experts(source, roles, ignore, confidences, book, kept=bool(state))
        run = (run_resumed if state else run_once)(book, experts, spread_over(client))
        if state:  # A forecast is on record before anyone can read it.
            write_state(state, book)
        _write_rows(run, keys, output, weights)
    if report:
        run.report(report)
    if json:
        terminal.show_json(_summary(run))
    elif not piped:
        terminal.show(str(run))


def _prior(words: list[str] | None) -> dict[str, float] | list[float] | None:
    if not words:
        return None
    parts = [part for word in words for part in ([word] if word.count("=") == 1 else word.split(","))]
    pairs = [part.rpartition("=") for part in parts]
    try:
        if all(equals for _, equals, _ in pairs):
            return {name.strip(): float(mass) for name, _, mass in pairs}
        return [float(part) for part in parts]
    except ValueError:
        raise InputError(
            f"--prior takes NAME=WEIGHT for each expert, or numbers, not {' '.join(words)!r}."
        ) from None


def _write_rows(run: "Run", keys: "list[pl.Series]", output: Path | None, weights: Path | None) -> None:
    import polars as pl

    from hedgerow.files.outputs import write_table

    def write(path: Path, columns: list[pl.Series]) -> None:
        taken: set[str] = set()
        for column in (columns := [*keys, *columns]):
            name = column.name
            while name in taken:
                name += "_"
            taken.add(name)
            columns[len(taken) - 1] = column.alias(name)
        write_table(path, pl.DataFrame(columns))

    if output:
        values = run.predictions
        column = pl.Series(
            "prediction", values.tolist() if values.dtype == object else values, nan_to_null=True
        )
        whole = run.labels.kind == "int" and (column == column.round()).all()
        write(output, [column.cast(pl.Int64) if whole else column])
    if weights:
        offset = [pl.Series("offset", run.offset)] if run.panel.method.has_offset else []
        write(weights, [*pl.from_numpy(run.weights, run.experts, orient="row"), *offset])


def _summary(run: "Run") -> dict[str, Any]:
    return {
        "method": run.method,
        "loss": run.loss,
        "rows": len(run.predictions),
        "scored_rows": len(run.hindsight.scored),
        "series": len(run.series_names),
        "experts": len(run.experts),
        "mean_loss": run.mean_loss,
        "baselines": run.baselines,
        "helped": run.helped,
        "verdict": run.verdict,
        "weights": dict(zip(run.experts, run.mean_next_weights.tolist(), strict=True)),
        "certificate": asdict(run.certificate),
        "notes": run.notes,
    }
