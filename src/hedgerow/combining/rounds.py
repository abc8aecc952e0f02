"""One round of a ``Combiner``: in general as a table of one row, and when it is familiar, directly."""

import struct
from math import nan
from typing import Any

import numpy as np

from hedgerow.columns import array_of, is_missing
from hedgerow.combining.book import Book
from hedgerow.combining.cells import numbered_cells
from hedgerow.combining.inputs import confidences_of, frame_of
from hedgerow.combining.keys import one_time, times_of
from hedgerow.combining.table import ExpertTable, Series
from hedgerow.experts.jobs import Rows
from hedgerow.experts.stepper import THIS_ROUND, Stepper
from hedgerow.messages import InputError


def round_of(
    book: Book, forecasts: Any, outcome: Any, series: Any, time: Any, cutoff: Any, identity: Any, awake: Any
) -> ExpertTable:
    """Check a round, whatever it holds."""
    names, values = _named(forecasts)
    if not len(values) and book.panel.experts:  # Nobody answered.
        names, values = (book.panel.experts if book.named else None), np.full(len(book.panel.experts), nan)
    if values.ndim != 1 or np.ndim(outcome):
        raise InputError("A round is one value for each expert and one outcome. Give a table to combine.")
    experts = names or [str(expert) for expert in range(len(values))]
    outcomes = np.array([nan]) if outcome is None else array_of([outcome], "outcome")
    cells = numbered_cells(values[None], outcomes, experts, THIS_ROUND, book.takes_text)
    if awake is not None:
        awake_names, confidences = _named(awake)
        awake = (
            dict(zip(awake_names, confidences[:, None], strict=True)) if awake_names else confidences[None]
        )
        awake = confidences_of(awake, experts, bool(names), cells.forecasts)
    times = times_of(one_time(time), one_time(cutoff), THIS_ROUND, guess=False)
    if series is not None and is_missing(series):
        raise InputError(f"The series of this round is {series!r}. Give its name.")
    keyed, ids = (
        None if name is None else Series(np.zeros(1, np.int64), [name]) for name in (series, identity)
    )
    return ExpertTable(experts, bool(names), cells, awake, keyed, times, THIS_ROUND, ids)


def _named(values: Any) -> tuple[list[str] | None, np.ndarray]:
    if (frame := frame_of(values)) is not None and len(frame) == 1:
        values = dict(zip(frame.columns, frame.row(0), strict=True))
    if not hasattr(values, "items"):
        return None, np.atleast_1d(array_of(values, "a round"))
    named = {str(name): value for name, value in values.items()}
    if len(named) < len(values):
        raise InputError("Two experts in this round have the same name. Give each its own.")
    return list(named), array_of(list(named.values()), "a round")


class Shortcut:
    """Takes untimed rounds of known experts, series and labels straight to the loop.

    It checks nothing: what it cannot copy as plain numbers, it leaves to ``round_of``.
    """

    def __init__(self, book: Book) -> None:
        self.stepper = stepper = Stepper(book.panel, book.panel.states)
        self.labels = book.labels
        self._names = dict.fromkeys(book.panel.experts, nan) if book.named else None
        self._owners: dict[Any, int] = {}
        self._owner, self._values = stepper.owner.data, stepper.values.data
        self._shape, self._pack = stepper.values.shape, struct.Struct(f"{len(stepper.values)}d").pack_into
        self._codes: dict[Any, float] | None = {None: nan} if book.setup.method.votes else None
        self._confident = False
        if self._codes is None:
            self.forecast = stepper.forecast  # type: ignore[method-assign]

    def serves(self, book: Book) -> bool:
        return self.stepper.states is book.panel.states and self.labels == book.labels

    def admit(self, series: Any, owner: int, rows: Rows) -> None:
        """Remember the series and labels of a round that has been checked."""
        if self.labels is None:  # Nothing has shown yet whether the values are labels.
            return
        self._owners[series], self._confident = owner, not len(rows.awake)
        if self._codes is not None:
            self._codes |= {self.labels.one(code): code for code in [*rows.forecasts[0], *rows.outcomes]}

    def enter(self, forecasts: Any, series: Any) -> bool:
        """Write a round into the stepper, if it is familiar."""
        names, codes = self._names, self._codes
        try:
            self._owner[0] = self._owners[series]
            if names is not None:
                # An unknown name makes one value too many.
                forecasts = (names | forecasts).values() if type(forecasts) is dict else None
            elif type(forecasts) is np.ndarray:
                if codes is None and forecasts.dtype.char == "d" and forecasts.shape == self._shape:
                    self.stepper.values[:] = forecasts
                    return self._confident
                forecasts = forecasts.tolist()
            elif type(forecasts) not in (list, tuple):
                return False
            if codes is not None:
                forecasts = [nan if vote != vote else codes[vote] for vote in forecasts]
            try:
                self._pack(self._values, 0, *forecasts)
            except struct.error:
                self._pack(self._values, 0, *[nan if value is None else value for value in forecasts])
        except (KeyError, TypeError, struct.error):
            return False
        return self._confident

    def forecast(self) -> Any:
        assert self.labels is not None
        return self.labels.one(self.stepper.forecast())

    def learn(self, forecasts: Any, outcome: Any, series: Any) -> bool:
        """Learn from a round, if it is familiar."""
        if self._codes is not None:
            outcome = self._codes.get(outcome) if isinstance(outcome, _LABEL) else None
        if isinstance(outcome, _NUMBER) and self.enter(forecasts, series):
            self.stepper.learn(outcome)
            return True
        return False


_NUMBER = (float, int, np.floating, np.integer)
_LABEL = (str, np.bool_, *_NUMBER)
