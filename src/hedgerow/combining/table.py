"""A table of experts, checked and in numbers, whatever it was read from."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hedgerow.experts.arithmetic import Floats, Integers
from hedgerow.experts.panel import Places
from hedgerow.messages import InputError

NO_EXPERTS = "There are no experts: the table needs at least one column of forecasts."
NO_TIME = "A cutoff needs a time for each row too: name the column of times (--time)."


class Cells(NamedTuple):
    """Forecasts and outcomes as numbers, with NaN for the missing."""

    forecasts: Floats
    outcomes: Floats
    kind: str = "float"  # What they were: "float", "int", "bool" or "text".
    words: tuple[str, ...] = ()  # For text, the sorted labels that the numbers index.

    @property
    def are_labels(self) -> bool:
        """Text, Booleans, and 0 and 1 are labels. Other numbers are quantities."""
        parts = self.forecasts[:1], self.outcomes, self.forecasts  # The first usually settles it.
        return bool(self.words) or all(((part == 0) | (part == 1) | np.isnan(part)).all() for part in parts)


class Series(NamedTuple):
    codes: Integers  # A value a row.
    names: list[Any]  # Sorted.


class Times(NamedTuple):
    times: Floats
    cutoffs: Floats | None
    dated: bool  # Dates count microseconds from 1970.


@dataclass(frozen=True)
class ExpertTable:
    experts: list[str]
    named: bool  # Otherwise the experts' names are their positions.
    cells: Cells
    awake: Floats | None = None
    series: Series | None = None
    times: Times | None = None
    places: Places = field(default_factory=Places)
    ids: Series | None = None  # They tell apart the rows of a state that share a time.

    def __post_init__(self) -> None:
        rows = len(self.cells.forecasts)
        if not rows:
            raise InputError("The table is empty: it has no rows.")
        if not self.experts:
            raise InputError(NO_EXPERTS)
        columns = {
            "outcomes": self.cells.outcomes,
            "series": self.series and self.series.codes,
            "id": self.ids and self.ids.codes,
            "time": self.times and self.times.times,
        }
        for name, values in columns.items():
            if values is not None and len(values) != rows:
                raise InputError(
                    f"There are {rows:,} rows of forecasts, but {name} has {len(values):,} values."
                )
        if self.awake is not None:
            _check_awake(self.awake, self.experts, self.places)
        if (
            self.times
            and self.times.cutoffs is not None
            and (early := self.times.times <= self.times.cutoffs).any()
        ):
            raise InputError(
                f"The time at {self.places.row(int(early.argmax()))} is not after its cutoff, so its "
                "outcome was known when it was forecast. A cutoff is the last time whose outcome was known."
            )

    @property
    def series_codes(self) -> Integers:
        return self.series.codes if self.series else np.zeros(len(self.cells.outcomes), np.int64)


def _check_awake(awake: Floats, experts: list[str], places: Places) -> None:
    if (outside := ~((awake >= 0) & (awake <= 1))).any():
        row, expert = np.argwhere(outside)[0]
        raise InputError(
            f"The confidence of {experts[expert]!r} at {places.row(row)} is {awake[row, expert]:g}: "
            "awake takes numbers from 0 to 1."
        )
