"""The charts of a combining run."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hedgerow.experts.arithmetic import Floats, Integers
from hedgerow.experts.certificate import Certificate
from hedgerow.messages import counted
from hedgerow.report import run_traces
from hedgerow.report.charts import (
    BLUE,
    GREEN,
    GREY,
    INK,
    LIGHT,
    ORANGE,
    PALE,
    PALETTE,
    PINK,
    RED,
    SKY,
    Chart,
    Key,
    figure_of,
    literal,
)
from hedgerow.report.run_traces import periods_of
from hedgerow.report.scales import counting_axis, date_axis, in_percent, powers_of_ten
from hedgerow.report.short_forms import shortened

if TYPE_CHECKING:
    from hedgerow.combining.run import Run

_ALL_TIMES, _LATEST_TIMES, _LATEST_VOTES = 800, 200, 25
_WEIGHT_PERIODS, _LOSS_PERIODS, _EXPERT_LINES, _NAMED_LABELS = 120, 200, 30, 12
_DWARFED = 10  # A line so many times higher than ours would flatten it on an even scale.
_CLOSE = 0.05  # Totals that differ by a smaller share would be drawn on top of each other.
_BASELINES = {
    "mean": Key("Plain average", ORANGE, "dashed"),
    "median": Key("Median", PINK, "dotted"),
    "best_expert": Key("Best expert in hindsight", GREEN),
    "best_mix": Key("Best fixed mix in hindsight", INK, "dotted"),
}
_MEANINGS = {
    "regret": "Regret is the total {} beyond the best expert's. Below zero, the combined forecast is ahead. "
    "The bound is the most that the regret could be.",
    "mistakes": "The bound is the most mistakes that the method could make, given how the best expert did.",
    "expected mistakes": "The method draws its vote at random. The bound on its expected mistakes always "
    "holds, and the one on its actual mistakes holds with high probability.",
}


def run_figure(run: "Run", series: Any = None) -> Figure:
    """The charts of a run, or of one of its series."""
    charts = list(RunCharts(run if series is None else run_traces.one_series(run, series)).all().values())
    return figure_of(charts, [3.1] * len(charts))


class RunCharts:
    """Makes each chart of one run."""

    def __init__(self, run: "Run") -> None:
        self.run, self.clock, self.votes = run, run.history.clock(), run.panel.method.votes
        self.several = len(run.series_names) > 1
        self.measure = "mistakes" if self.votes else run.panel.setup.loss.words

    def all(self) -> dict[str, Chart]:
        """Those that have something to show, by name."""
        makers = (
            [self.forecast, self.weights] if not np.isnan(self.run.history.rows.predictions).all() else []
        )
        makers += [self.losses, self.regret] if len(self.run.hindsight.scored) else []
        return {make.__name__: make() for make in makers or [self.forecast]}

    def forecast(self) -> Chart:
        run, series = self.run, run_traces.largest_series(self.run)
        rows = run_traces.freshest_rows(run.history, series, self.clock)
        name = run.series_names[series]
        title = "Forecast and outcome" + ("" if name is None else f": series {shortened(str(name), 40)}")
        said = [f"This is the largest of the {len(run.series_names):,} series."] * self.several
        said += ["Each forecast is the one from the latest cutoff."] * (run.history.cutoffs is not None)
        return (self._votes if self.votes else self._numbers)(rows, title, said)

    def _numbers(self, rows: Integers, title: str, said: list[str]) -> Chart:
        times = np.unique(self.clock[rows])
        if len(times) > _ALL_TIMES:
            rows = rows[self.clock[rows] >= times[-_LATEST_TIMES]]
            said.append(f"These are the latest {_LATEST_TIMES} of {len(times):,} times.")
        periods, shown = periods_of(self.clock[rows], _ALL_TIMES), self.run.history.rows.take(rows)
        said += ["Rows that share a time are averaged."] * (len(periods.ends) < len(rows))
        outcomes, predictions = periods.means(shown.outcomes), periods.means(shown.predictions)
        spoken = np.where(shown.awake > 0, shown.forecasts, np.nan) if len(shown.awake) else shown.forecasts
        low, high = (periods.means(end.reduce(spoken, axis=1)) for end in (np.fmin, np.fmax))

        def draw(axes: Axes) -> list[Key]:
            x, known = self._time_axis(axes, periods.ends), outcomes[~np.isnan(outcomes)]
            crowded = len(x) > 100
            actual = Key("Outcome", INK, "dot" if np.isin(known, (0, 1)).all() else "solid")
            keys = [_line(axes, x, predictions, Key("Combined forecast", SKY), 1.8 if crowded else 2.6)]
            keys += [_line(axes, x, outcomes, actual, 0.7 if crowded else 1.3)] if len(known) else []
            if len(x) == 1 or not (high > low).any():
                return keys
            bottom, top = axes.get_ylim()
            axes.fill_between(x, low, high, color=LIGHT, linewidth=0)
            room = (top - bottom) / 3  # One wild expert must not set the scale.
            axes.set_ylim(*np.clip(axes.get_ylim(), bottom - room, top + room))
            return [*keys, Key("Range of the experts", LIGHT, "area")]

        return Chart(title, " ".join(["Each forecast used only outcomes known before it.", *said]), draw)

    def _votes(self, rows: Integers, title: str, said: list[str]) -> Chart:
        shown = self.run.history.rows.take(rows[-_LATEST_VOTES:])
        x = np.arange(len(rows))[-_LATEST_VOTES:] + 1
        both = np.stack([shown.outcomes, shown.predictions])
        codes = np.unique(both[~np.isnan(both)])
        outcomes, predictions = np.where(np.isnan(both), np.nan, np.searchsorted(codes, both))
        wrong = abs(outcomes - predictions) > 0
        said += [f"These are the latest {len(x)} of {len(rows):,} rounds."] * (len(x) < len(rows))

        def draw(axes: Axes) -> list[Key]:
            marks = {
                Key("Outcome", PALE, "dot"): (outcomes, 10),
                Key("Combined vote", BLUE, "dot"): (np.where(wrong, np.nan, predictions), 5),
                Key("Mistaken vote", RED, "cross"): (np.where(wrong, predictions, np.nan), 8),
            }
            for key, (y, size) in marks.items():
                axes.plot(x, y, markersize=size, **key.pen)
            named = np.arange(len(codes))[:: len(codes) // (_NAMED_LABELS + 1) + 1]
            labels = [shortened(str(self.run.labels.one(code)), 14) for code in codes[named].tolist()]
            axes.set_yticks(named, labels, **literal())
            axes.set(ylim=(-0.6, max(len(codes), 1) - 0.4))
            counting_axis(axes, x, "Round")
            return list(marks)

        return Chart(title, " ".join(["Each vote used only outcomes known before it.", *said]), draw)

    def weights(self) -> Chart:
        rows, experts = self.run.history.rows, self.run.experts
        periods = periods_of(self.clock, _WEIGHT_PERIODS)
        # A state drops its old rows' weights.
        weights = np.nan_to_num(rows.weights) if np.isnan(rows.weights[:, 0]).any() else rows.weights
        counts = periods.sums(~np.isnan(rows.predictions + rows.weights[:, 0]))
        used = counts > 0
        colours = [*PALETTE, LIGHT] if len(experts) == len(PALETTE) + 1 else PALETTE
        heaviest = np.argsort(-weights.sum(axis=0), kind="stable")[: len(colours)]
        shares = [periods.sums(weights[:, expert])[used] / counts[used] for expert in heaviest]
        keys = [
            Key(_expert(experts[expert]), colour, "area")
            for expert, colour in zip(heaviest, colours, strict=False)
        ]
        if others := len(experts) - len(heaviest):
            shares.append(1 - np.sum(shares, axis=0))
            keys.append(Key(counted(others, "other expert"), LIGHT, "area"))

        def draw(axes: Axes) -> list[Key]:
            x, colours = self._time_axis(axes, periods.ends[used]), [key.colour for key in keys]
            if len(x) == 1:
                axes.bar(x, np.ravel(shares), 0.5, np.cumsum(shares) - np.ravel(shares), color=colours)
            else:
                axes.stackplot(x, shares, colors=colours, edgecolor="white", linewidth=0.3)
                axes.margins(x=0)
            axes.set(ylim=(0, 1), ylabel="Share of the weight")
            in_percent(axes)
            return keys

        over = ["the series"] * self.several + ["horizons"] * (self.run.history.cutoffs is not None)
        over += ["short periods"] * periods.merged
        caption = "The thicker a band, the more that expert counted. The first in the key is at the bottom."
        caption += f" Weights are averaged over {' and '.join(over)}." if over else ""
        return Chart("Weights over time", caption, draw)

    def losses(self) -> Chart:
        run, past = self.run, self.run.hindsight
        periods = periods_of(self.clock[past.scored], _LOSS_PERIODS)
        names = _BASELINES | ({"mean": Key("Plain majority", ORANGE, "dashed")} if self.votes else {})
        losses = run_traces.baseline_losses(run)
        rivals = {key: periods.sums(losses[name]).cumsum() for name, key in names.items() if name in losses}
        ours = periods.sums(past.combined).cumsum()
        best = run_traces.best_experts(run, _EXPERT_LINES)
        experts = [periods.sums(past.losses(past.filled[:, expert])).cumsum() for expert in best]
        whose = "Each expert" if len(best) == len(run.experts) else f"The {len(best)} best experts"
        ends = [ours[-1], *(totals[-1] for totals in rivals.values())]
        close = 1e-9 * max(ends) < np.ptp(ends) < _CLOSE * max(ends)
        base = rivals[names["mean"]] if close else np.zeros(len(ours))
        heights = np.array([ours, *rivals.values()]) - base
        # A wild rival must not flatten the other lines.
        bottom, top = min(heights.min(), 0), min(heights.max(), _DWARFED * ours[-1] or np.inf)
        room = (top - bottom or 1) / 8

        def draw(axes: Axes) -> list[Key]:
            x, crowd = self._time_axis(axes, periods.ends), Key(whose, PALE)
            for totals in experts:
                _line(axes, x, totals - base, crowd, 0.7)
            keys = [_line(axes, x, totals - base, key, 1.5) for key, totals in rivals.items()]
            axes.set_ylim(bottom - room / 4, top + room)
            axes.set_ylabel(f"{'Extra' if close else 'Total'} {self.measure}")
            return [_line(axes, x, ours - base, Key("Combined", BLUE), 2.4), *keys, crowd]

        said = ["Lower is better. Nobody could have known the choices in hindsight at the start."]
        said += ["All series are added up, each with its own best choices."] * self.several
        if close:
            said.append(f"The totals are so close that the {names['mean'].label.lower()}'s is subtracted.")
        return Chart(f"Total {self.measure} so far", " ".join(said), draw)

    def regret(self) -> Chart:
        final, trail = self.run.certificate, run_traces.certificate_trail(self.run)
        title = f"{final.quantity.capitalize()} and the bound"
        caption = _MEANINGS[final.quantity].format(self.measure)
        if len(trail) < 2:
            caption += " Only the final figures are shown."
            return Chart(title, caption, lambda axes: _final_bars(axes, final))
        lines = np.array([list(_figures(certificate).values()) for certificate in trail.values()]).T
        reach = abs(lines[0]).max()
        squeezed = 0 < _DWARFED * reach < lines[1].max()

        def draw(axes: Axes) -> list[Key]:
            x = self._time_axis(axes, np.array(list(trail)))
            axes.axhline(0, color=GREY, linewidth=0.8)
            axes.fill_between(x, lines[0], lines[1], color=ORANGE, alpha=0.1, linewidth=0)
            keys = [_line(axes, x, y, key, 2) for key, y in zip(_figures(final), lines, strict=True)]
            if squeezed:
                powers_of_ten(axes, 10 ** np.floor(np.log10(reach)))
            axes.set_ylabel("Mistakes" if self.votes else f"Extra {self.measure}")
            return keys

        caption += " The bound is far larger, so the scale grows by powers of ten." * bool(squeezed)
        return Chart(title, caption, draw)

    def _time_axis(self, axes: Axes, times: Floats) -> np.ndarray:
        if self.run.history.dated:
            return date_axis(axes, times.astype(np.int64).astype("datetime64[us]"))
        return counting_axis(axes, times, "Round" if self.run.history.times is None else "Time")


def _expert(name: str) -> str:
    """An array's columns have only numbers, which would not read as names in a legend."""
    return f"expert {name}" if name.isdigit() else name


def _line(axes: Axes, x: np.ndarray, y: Floats, key: Key, width: float) -> Key:
    """A point with no neighbour gets a dot, or it would not show."""
    gaps = np.pad(np.isnan(y), 1, constant_values=True)
    dots = {"marker": "o", "markevery": gaps[:-2] & gaps[2:]} if key.mark != "dot" else {}
    axes.plot(x, y, linewidth=width, markersize=4, **key.pen, **dots)
    return key


def _figures(certificate: Certificate) -> dict[Key, float]:
    figures = {
        Key(certificate.quantity.capitalize(), BLUE): certificate.observed,
        Key("Bound", ORANGE, "dashed"): certificate.bound,
    }
    if certificate.actual_mistakes is not None and certificate.actual_bound is not None:
        figures[Key("Actual mistakes", SKY)] = certificate.actual_mistakes
        figures[Key("Bound on actual mistakes", RED, "dotted")] = certificate.actual_bound
    return figures


def _final_bars(axes: Axes, certificate: Certificate) -> list[Key]:
    figures = _figures(certificate)
    axes.bar(range(len(figures)), list(figures.values()), 0.5, color=[key.colour for key in figures])
    axes.set(xticks=[], xlim=(-1, len(figures)))
    return [key._replace(mark="area") for key in figures]
