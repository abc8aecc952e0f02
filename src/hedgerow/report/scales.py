"""Axes whose ticks stay apart at the width of a phone."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import FuncFormatter, MaxNLocator, SymmetricalLogLocator

from hedgerow.report.charts import GREY
from hedgerow.report.short_forms import compact

_DAY = np.timedelta64(1, "D")
_CALENDAR = np.array(["0001-01-01", "9999-12-31"], "datetime64[us]")  # Matplotlib draws no other dates.
# For ticks that differ by years, months, days, hours, minutes and seconds.
_DATE_FORMATS = {
    "formats": ["%Y", "%b", "%d\n%b", "%H:%M", "%H:%M", "%S.%f"],
    "zero_formats": ["", "%Y", "%d\n%b", "%d\n%b", "%H:%M", "%H:%M"],
    "offset_formats": ["", "%Y", "%Y", "%d %b %Y", "%d %b %Y", "%d %b %Y %H:%M"],
}


def date_axis(axes: Axes, dates: np.ndarray) -> np.ndarray:
    """Prepare the horizontal axis for these rising dates, and return them."""
    # Round days of the month would put the 29th against the 1st.
    locator = AutoDateLocator(
        minticks=2, maxticks=7, interval_multiples=not 2 * _DAY < np.ptp(dates) < 80 * _DAY
    )
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, **_DATE_FORMATS))
    axes.xaxis.get_offset_text().set_color(GREY)
    margin = np.ptp(dates) // 50 if len(dates) > 1 else _DAY
    axes.set_xlim(*np.clip(dates[[0, -1]] + np.array([-margin, margin]), *_CALENDAR))
    return dates


def counting_axis(axes: Axes, x: np.ndarray, label: str) -> np.ndarray:
    """The same for rounds, or times that are numbers. They are written in full, and a year has no comma."""
    whole, largest = bool((x % 1 == 0).all()), abs(x).max()
    ticks = 6 if largest < 1e4 else 4 if largest < 1e7 else 2
    axes.xaxis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:,.15g}" if x >= 1e4 else f"{x:.10g}"))
    axes.set_xlabel(label)
    axes.margins(x=0.02)
    if len(x) == 1:
        margin = 0.9 + 1e-9 * largest
        axes.set_xlim(x[0] - margin, x[0] + margin)
    return x


def in_percent(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))


def powers_of_ten(axes: Axes, even_within: float) -> None:
    """A vertical scale that is even near zero, so that it takes negative values too."""
    axes.set_yscale("symlog", linthresh=even_within)
    locator = SymmetricalLogLocator(base=10, linthresh=even_within)
    locator.set_params(numticks=8)
    axes.yaxis.set_major_locator(locator)
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: compact(value)))
