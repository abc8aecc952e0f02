"""What simpler ways to combine, and the best fixed choices in hindsight, would have lost."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from hedgerow.experts.arithmetic import Floats, Integers
from hedgerow.experts.best_mix import best_mix
from hedgerow.experts.jobs import Rows
from hedgerow.experts.losses import ZERO_ONE, loss_of


@dataclass
class Hindsight:
    """Losses over the rows that have both a forecast and an outcome. Each is computed on first use.

    Where an expert is absent, the mean of those awake stands in for it. On votes, the plain
    majority takes the mean's place.
    """

    all_rows: Rows
    all_series: Integers
    kind: int
    quantile: float

    @cached_property
    def scored(self) -> Integers:
        """The rows that count, with each series' together."""
        rows = np.flatnonzero(~np.isnan(self.all_rows.predictions + self.all_rows.outcomes))
        if len(self.all_rows.awake):  # A state may have forgotten an old row's experts.
            rows = rows[self.all_rows.awake.max(axis=1)[rows] > 0]
        return rows[np.argsort(self.all_series[rows], kind="stable")]

    @cached_property
    def outcomes(self) -> Floats:
        return self.all_rows.outcomes[self.scored]

    @cached_property
    def starts(self) -> Integers:
        """Where each series that has any begins among the scored rows."""
        return np.flatnonzero(np.diff(self.all_series[self.scored], prepend=-1))

    def losses(self, predictions: Floats) -> Floats:
        """The loss on each scored row, of one forecast a row or of a column for each of several."""
        outcomes = self.outcomes if predictions.ndim == 1 else self.outcomes[:, None]
        return np.asarray(loss_of(self.kind, self.quantile, predictions, outcomes))  # type: ignore[arg-type]

    @cached_property
    def combined(self) -> Floats:
        return self.losses(self.all_rows.predictions[self.scored])

    @cached_property
    def mean(self) -> Floats:
        return self.losses(self._consensus)

    @cached_property
    def median(self) -> Floats:
        ordered, rows = np.sort(self._forecasts, axis=1), np.arange(len(self.scored))
        count = (~np.isnan(ordered)).sum(axis=1)
        return self.losses((ordered[rows, (count - 1) // 2] + ordered[rows, count // 2]) / 2)

    @cached_property
    def filled(self) -> Floats:
        """The experts' forecasts, with the stand-in for the absent."""
        absent = np.isnan(self._forecasts)
        return (
            np.where(absent, self._consensus[:, None], self._forecasts) if absent.any() else self._forecasts
        )

    @cached_property
    def expert_totals(self) -> Floats:
        """Series x experts. An expert that never spoke in a series has an infinite total there."""
        totals = np.add.reduceat(self.losses(self.filled), self.starts)
        return np.where(np.logical_and.reduceat(np.isnan(self._forecasts), self.starts), np.inf, totals)

    @property
    def best_expert_loss(self) -> float:
        """The mean loss of each series' best expert."""
        return float(self.expert_totals.min(axis=1).sum()) / len(self.scored)

    @cached_property
    def best_mix(self) -> Floats:
        """The losses of each series' best fixed convex mix."""
        mixed = np.empty(len(self.scored))
        for totals, ends in zip(self.expert_totals, pairwise([*self.starts, len(mixed)]), strict=True):
            rows, met = slice(*ends), np.isfinite(totals)
            forecasts = self.filled[rows] if met.all() else self.filled[rows, met]
            mixed[rows] = forecasts @ best_mix(self.kind, self.quantile, forecasts, self.outcomes[rows])
        return self.losses(mixed)

    @cached_property
    def _forecasts(self) -> Floats:
        forecasts = self.all_rows.forecasts[self.scored]
        if len(self.all_rows.awake):
            forecasts[self.all_rows.awake[self.scored] == 0] = np.nan
        return forecasts

    @cached_property
    def _consensus(self) -> Floats:
        if self.kind == ZERO_ONE:
            return _plurality(self._forecasts)
        means = self._forecasts.mean(axis=1)
        gaps = np.isnan(means)
        means[gaps] = np.nanmean(self._forecasts[gaps], axis=1)
        return means


def _plurality(votes: Floats) -> Floats:
    """Each row's commonest vote. A tie goes to the greatest label, as in the voting methods."""
    ordered, places = np.sort(-votes, axis=1), np.arange(votes.shape[1])
    starts = np.where(np.diff(ordered, axis=1, prepend=np.nan) == 0, 0, places)
    run_lengths = places - np.maximum.accumulate(starts, axis=1)
    return -ordered[np.arange(len(votes)), run_lengths.argmax(axis=1)]
