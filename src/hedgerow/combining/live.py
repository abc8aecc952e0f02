"""Combining round by round."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from hedgerow.combining.batch import run_resumed, spread_over
from hedgerow.combining.book import Book
from hedgerow.combining.inputs import table_of
from hedgerow.combining.rounds import Shortcut, round_of
from hedgerow.combining.run import Run
from hedgerow.combining.saving import StateFile
from hedgerow.combining.table import ExpertTable
from hedgerow.experts import state
from hedgerow.experts.certificate import Certificate, certify
from hedgerow.experts.stepper import Stepper
from hedgerow.messages import InputError, listed, unknown

_UNTIMED = (
    "Without time=, an outcome is scored against the forecast that the combiner makes when it is given."
)


class Combiner:
    """Combine experts as their forecasts arrive: ``predict``, then ``update`` when the outcome is known.

    It gives the forecasts of ``combine`` on the same rows, with the same certificate. Give ``time``
    whenever outcomes can come late, tie or be sent twice: each is then learned once, against the
    forecast that was really issued. Without ``time``, each ``update`` is a step and no row is kept.

    Parameters
    ----------
    method, loss, delay, **options
        As for ``combine``.

    Examples
    --------
    >>> live = Combiner(method="ml-poly")
    >>> live.predict({"arima": 52.0, "gbm": 50.0})
    51.0
    >>> live.update({"arima": 52.0, "gbm": 50.0}, 50.2)
    >>> live.weights
    {'arima': 0.0, 'gbm': 1.0}
    """

    def __init__(self, method: str = "auto", loss: str | None = None, delay: int = 0, **options: Any) -> None:
        self._book = Book(method, loss, delay, options)
        self._file: StateFile | None = None
        self._shortcut: Shortcut | None = None

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Combiner":
        """Open a state that ``save`` or ``hedgerow combine --state`` wrote."""
        combiner = cls()
        combiner._file = StateFile(path)
        combiner._book = combiner._file.read()
        return combiner

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the state, whole or not at all. It refuses to undo what another run saved since."""
        if self._file is None or not self._file.is_at(path):
            self._file = StateFile(path)
        self._file.write(self._book)

    def predict(
        self,
        forecasts: Any,
        *,
        series: Any = None,
        time: Any = None,
        cutoff: Any = None,
        id: Any = None,
        awake: Any = None,
    ) -> Any:
        """Combine one round's forecasts: a dictionary by expert, or an array.

        An ``id`` tells apart rounds that share a time. With no expert awake the result is NaN, or None
        among labels.
        """
        shortcut = self._shortcut
        if time is cutoff is awake is None and shortcut and shortcut.enter(forecasts, series):
            return shortcut.forecast()
        code = self._play(
            round_of(self._book, forecasts, None, series, time, cutoff, id, awake), learning=False
        )
        labels = self._book.labels
        return labels.one(code) if labels and self._book.setup.method.votes else code

    def update(
        self,
        forecasts: Any,
        outcome: Any,
        *,
        series: Any = None,
        time: Any = None,
        cutoff: Any = None,
        id: Any = None,
        awake: Any = None,
    ) -> None:
        """Learn from one round's outcome."""
        shortcut = self._shortcut
        if time is cutoff is awake is None and shortcut and shortcut.learn(forecasts, outcome, series):
            return
        self._play(round_of(self._book, forecasts, outcome, series, time, cutoff, id, awake), learning=True)

    def combine(
        self,
        forecasts: Any,
        outcomes: Any = None,
        *,
        series: Any = None,
        time: Any = None,
        cutoff: Any = None,
        id: Any = None,
        awake: Any = None,
        ignore: Sequence[str] = (),
        client: Any = None,
    ) -> Run:
        """Take in a table with times, whole or only its new rows, as the command does with a state."""
        given = {"target": outcomes, "series": series, "time": time, "cutoff": cutoff, "id": id}
        table, frame = table_of(forecasts, given, awake, ignore, self._book, kept=True)
        self._shortcut = None
        with self._book.all_or_nothing():
            return run_resumed(self._book, table, spread_over(client), frame)

    @property
    def weights(self) -> Any:
        """The weights after the last outcome, by name if the experts have names."""
        return self.weights_of(None)

    def weights_of(self, series: Any, horizon: int = 1) -> Any:
        """The ``weights`` of one series and horizon."""
        book = self._book
        if not book.panel.experts:
            return {}
        owner = book.ledger.learners.get((book.series.get(book.series_key(series), -1), horizon - 1))
        if owner is None and series is None:
            raise InputError(
                f"Each series has its own weights. Call weights_of with one of {listed(book.series)}."
            )
        if owner is None:
            raise unknown(f"series at horizon {horizon} named", series, book.series)
        weights = book.panel.next_weights(book.ledger.settled().take(np.array([owner])))[0]
        return dict(zip(book.panel.experts, weights.tolist(), strict=True)) if book.named else weights

    @property
    def mean_loss(self) -> float:
        """Over the rounds whose outcome is known; NaN if there is none."""
        totals = self._book.ledger.settled().scalars.sum(axis=0)
        return float(totals[state.LOSS] / totals[state.ROUNDS]) if totals[state.ROUNDS] else np.nan

    @property
    def certificate(self) -> Certificate:
        """The regret or the mistakes so far, and their bound."""
        ledger = self._book.ledger
        return certify(self._book.setup, ledger.settled(), () if ledger.journal.size else (_UNTIMED,))

    def __repr__(self) -> str:
        from hedgerow.report.run_text import combiner_text

        return combiner_text(self._book.method, self._book.panel, self.mean_loss, self.certificate)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_shortcut": None}

    def _play(self, table: ExpertTable, learning: bool) -> float:
        """Forecast any round, and learn from it if asked."""
        book, shortcut, self._shortcut = self._book, self._shortcut, None
        with book.all_or_nothing():
            if table.times:
                receipt = book.feed(table, whole=False)
                book.tell()
                return float(book.ledger.journal.rows.predictions[receipt.places[0]])
            if book.delay or (learning and book.ledger.journal.size):
                why = "has a delay, which counts times" if book.delay else "has had rounds with times"
                raise InputError(f"This combiner {why}. Give time= with each round.")
            rows, series = book.take_in(table), table.series.names[0] if table.series else None
            owner = book.ledger.learner(book.series_code(series))
            if book.ledger.journal.size:  # A look ahead of all the timed rounds.
                return Stepper(book.panel, book.ledger.settled()).play(owner, rows, learning)
            if shortcut is None or not shortcut.serves(book):
                shortcut = Shortcut(book)
            forecast = shortcut.stepper.play(owner, rows, learning)
        book.tell()
        shortcut.admit(series, owner, rows)
        self._shortcut = shortcut
        return forecast
