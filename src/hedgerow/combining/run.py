"""The result of combining a table."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hedgerow.combining.labels import Labels
from hedgerow.experts.arithmetic import Floats, Integers
from hedgerow.experts.certificate import Certificate, certify
from hedgerow.experts.hindsight import Hindsight
from hedgerow.experts.history import History
from hedgerow.experts.panel import Panel
from hedgerow.experts.state import OFFSET, States


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """Forecasts, weights, a comparison with simpler ways to combine, and a certificate.

    Results with a value for each row are in input order, and are pandas or Polars objects if the
    forecasts were. The baselines are computed on first use, from the arrays that were given.
    """

    asked: str  # The method that was asked for.
    panel: Panel
    labels: Labels
    target: str
    notes: tuple[str, ...]
    states: States
    history: History
    shown: Integers | slice  # The input's rows, within the history.
    series_names: list[Any]
    learners: list[tuple[int, int]]  # The series and horizon of each state.
    like: Any  # The Narwhals frame that went in, if one did.

    @property
    def method(self) -> str:
        """The method that ran. On labels, that is the voting method that ``auto`` chose."""
        return self.panel.setup.method.name

    @property
    def loss(self) -> str:
        return self.panel.setup.options["loss"]

    @property
    def experts(self) -> list[str]:
        return self.panel.experts

    @property
    def series(self) -> list[Any]:
        """What each row of ``next_weights`` is for: a series, or with cutoffs a series and horizon."""
        cut = self.history.cutoffs is not None
        names = self.series_names
        return [(names[series], horizon + 1) if cut else names[series] for series, horizon in self.learners]

    @cached_property
    def predictions(self) -> Any:
        """The combined forecast of each row. It is missing where no expert was awake."""
        return self._column(
            "prediction", self.labels.decoded(self.history.rows.predictions[self.shown].copy())
        )

    @cached_property
    def offset(self) -> Any:
        """For numbers, ``predictions = weights . forecasts + offset``."""
        return self._column("offset", self.history.rows.memos[self.shown, OFFSET].copy())

    @cached_property
    def weights(self) -> Any:
        """Rows by experts: the weights played, which sum to 1 and are 0 for the absent."""
        return self._frame(self.history.rows.weights[self.shown], None)

    @cached_property
    def next_weights(self) -> Any:
        """A row for each of ``series``: the weights after the last outcome, if all its experts are awake."""
        return self._frame(self.panel.next_weights(self.states), self.series)

    @cached_property
    def mean_next_weights(self) -> Floats:
        """``next_weights``, averaged over the series."""
        return np.asarray(self.next_weights).mean(axis=0)

    @cached_property
    def certificate(self) -> Certificate:
        return certify(self.panel.setup, self.states)

    @cached_property
    def hindsight(self) -> Hindsight:
        setup = self.panel.setup
        return Hindsight(
            self.history.rows, self.history.series, setup.loss.kind, setup.options.get("quantile", 0.5)
        )

    @cached_property
    def mean_loss(self) -> float:
        """Over the rows that have both a forecast and an outcome; NaN if there is none."""
        return _mean(self.hindsight.combined)

    @cached_property
    def baselines(self) -> dict[str, float | None]:
        """Mean losses over the same rows. On votes, ``mean`` is the plain majority's, and two are None."""
        past = self.hindsight
        if not len(past.scored):
            return dict.fromkeys(("mean", "median", "best_expert", "best_mix"))
        votes, best = self.panel.method.votes, past.best_expert_loss
        return {
            "mean": _mean(past.mean),
            "median": None if votes else _mean(past.median),
            "best_expert": best,
            "best_mix": None if votes else min(_mean(past.best_mix), best),
        }

    @property
    def helped(self) -> bool:
        """Whether the loss is lower than the plain mean's, by more than rounding."""
        return bool(len(self.hindsight.scored)) and self.mean_loss < _mean(self.hindsight.mean) * (1 - 1e-9)

    @property
    def verdict(self) -> str:
        """One sentence on whether combining helped."""
        from hedgerow.report.run_text import verdict

        return verdict(self)

    def plot(self, series: Any = None) -> Any:
        """A Matplotlib figure of the forecasts, weights, losses and regret. ``series`` picks one to show."""
        from hedgerow.report.run_plots import run_figure

        return run_figure(self, series)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the verdict, plots and certificate as one self-contained HTML page."""
        from hedgerow.report.pages import write_run_page

        write_run_page(path, self)

    def _repr_html_(self) -> str:
        from hedgerow.report.pages import run_fragment

        return run_fragment(self)

    def __repr__(self) -> str:
        from hedgerow.report.run_text import run_text

        return run_text(self)

    def _column(self, name: str, values: np.ndarray) -> Any:
        if self.like is None:
            return values
        import narwhals as nw

        cells = values.tolist() if values.dtype == object else values
        column = nw.new_series(name, cells, backend=self.like.implementation)
        if self.like.implementation.is_pandas_like():
            return column.to_native().set_axis(nw.maybe_get_index(self.like))
        return (column.fill_nan(None) if values.dtype == float else column).to_native()

    def _frame(self, weights: Floats, keys: list[Any] | None) -> Any:
        if self.like is None:
            return weights
        library = self.like.implementation.to_native_namespace()
        if self.like.implementation.is_pandas_like():
            given = {str(name): name for name in self.like.columns}
            index = self.like.to_native().index
            if keys is not None:
                index = None if keys == [None] else library.Index(keys)
            return library.DataFrame(
                weights, index, [given.get(name, name) for name in self.experts], copy=False
            )
        import narwhals as nw

        return nw.from_numpy(weights, self.experts, backend=library).to_native()


def _mean(losses: Floats) -> float:
    return float(losses.mean()) if len(losses) else np.nan
