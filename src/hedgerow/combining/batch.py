"""Combining a whole table."""

from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import Any

import numpy as np

from hedgerow.combining import remarks
from hedgerow.combining.book import Book
from hedgerow.combining.inputs import table_of
from hedgerow.combining.labels import Labels
from hedgerow.combining.run import Run
from hedgerow.combining.table import ExpertTable
from hedgerow.experts.history import History
from hedgerow.experts.jobs import Spread
from hedgerow.experts.timing import schedule, time_table


def combine(
    forecasts: Any,
    outcomes: Any = None,
    method: str = "auto",
    loss: str | None = None,
    series: Any = None,
    time: Any = None,
    cutoff: Any = None,
    delay: int = 0,
    *,
    awake: Any = None,
    ignore: Sequence[str] = (),
    client: Any = None,
    **options: Any,
) -> Run:
    """Combine experts' forecasts or votes, each row from the outcomes that were known before it.

    On any sequence, the total loss exceeds each expert's by at most ``run.certificate.bound``. For
    votes, that bounds the number of mistakes.

    Parameters
    ----------
    forecasts
        Rows by experts: an array, a pandas or Polars frame, or a dictionary of columns. A missing
        value is an absent expert.
    outcomes
        A value for each row, missing where it is not known yet, or the name of a column. Unset, it is
        the column ``y``.
    method
        "auto", "hedge", "fixed-share", "adahedge", "ml-poly", "boa", "bayes", "halving",
        "restarted-halving", "weighted-majority" or "randomized-weighted-majority".
    loss
        "square", "absolute", "percentage", "pinball", "log" or "zero-one". Unset, it follows from the
        method and the data.
    series, time, cutoff
        A value for each row, or the name of a column. Unset, they are any columns named ``series`` or
        ``unique_id``, ``time`` or ``ds``, and ``cutoff``. Each series and horizon has its own weights. A
        row may use the outcomes of its series up to its cutoff, or else those of earlier times.
    delay
        How many further distinct times pass before an outcome is known.
    awake
        Rows by experts: a confidence from 0 to 1 in each forecast.
    ignore
        Columns that are not experts.
    client
        A Dask client, over whose workers the series are spread.
    **options
        ``learning_rate``, ``share``, ``prior``, ``outcome_range``, ``quantile``, ``gradient``,
        ``beta``, ``update``, ``epsilon``, ``seed`` and ``confidence``, as the method takes them.

    Examples
    --------
    >>> run = combine([[10.0, 14.0], [11.0, 15.0], [12.0, 16.0]], [10.0, 11.0, None], method="ml-poly")
    >>> run.predictions
    array([12., 11., 12.])
    >>> run.certificate.observed <= run.certificate.bound
    True
    """
    book = Book(method, loss, delay, options)
    given = {"target": outcomes, "series": series, "time": time, "cutoff": cutoff}
    table, frame = table_of(forecasts, given, awake, ignore, book)
    return run_once(book, table, spread_over(client), frame)


def spread_over(client: Any) -> Spread | None:
    if client is None:
        return None
    from hedgerow.cluster import spread

    return partial(spread, client)


def run_once(book: Book, table: ExpertTable, spread: Spread | None, like: Any = None) -> Run:
    """Combine a table with a new book, and keep no journal."""
    rows = book.take_in(table)
    times, cutoffs, dated = table.times or (None, None, False)
    history = History(rows, table.series_codes, times, cutoffs, dated, book.delay)
    timing, learners = time_table(history.series, times, cutoffs, book.delay)
    events, left = schedule(timing)
    panel = book.panel
    panel.reserve(len(learners))
    panel.play(events, timing.owners, rows, table.places, spread=spread)
    panel.play(left, timing.owners, rows, table.places)
    states, names = panel.states.take(slice(len(learners))), table.series.names if table.series else [None]
    notes = _told(book, table, np.isnan(rows.predictions))
    return Run(
        book.method,
        panel,
        book.labels or Labels(),
        table.places.target,
        notes,
        states,
        history,
        slice(None),
        names,
        learners,
        like,
    )


def run_resumed(book: Book, table: ExpertTable, spread: Spread | None, like: Any = None) -> Run:
    """Combine a table on top of all that the book has seen. The result's history includes the recent rows."""
    known_experts, known_series = len(book.panel.experts), len(book.series)
    receipt, journal = book.feed(table, True, spread), book.ledger.journal
    places = np.union1d(receipt.places, np.arange(journal.first_recent, journal.size))
    rows, stamps = journal.rows.take(places), journal.stamps.take(places)
    cutoffs, shown = (
        stamps.cutoffs if book.layout["cutoffs"] else None,
        np.searchsorted(places, receipt.places),
    )
    history = History(rows, stamps.series, stamps.times, cutoffs, book.layout["dates"], book.delay)
    empty = np.isnan(rows.predictions[shown])
    empty[receipt.too_late] = False
    book.remarks += remarks.on_newcomers("experts", book.panel.experts, known_experts)
    book.remarks += remarks.on_newcomers("series", list(book.series), known_series)
    given = {book.series_key(name): name for name in (table.series.names if table.series else [None])}
    return Run(
        book.method,
        copy(book.panel),  # The book may go on changing.
        book.labels or Labels(),
        table.places.target,
        _told(book, table, empty),
        book.ledger.settled(),
        history,
        shown,
        [given.get(name, name) for name in book.series],
        list(book.ledger.learners),
        like,
    )


def _told(book: Book, table: ExpertTable, empty: np.ndarray) -> tuple[str, ...]:
    strange = [] if book.setup.method.votes else remarks.on_strange_experts(table)
    return book.tell(*remarks.on_empty_forecasts(table, empty), *remarks.on_lookalike_series(table), *strange)
