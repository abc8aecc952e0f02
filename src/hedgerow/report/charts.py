"""A chart, and its two homes: a Matplotlib figure and a page."""

import warnings
from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import cache
from io import BytesIO
from textwrap import wrap
from typing import Any, NamedTuple

from matplotlib import font_manager, rcParams, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from hedgerow.report.short_forms import compact, shortened

# The colours of Okabe and Ito, which stay apart under every common kind of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW = PALETTE = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442",
)  # fmt: skip
INK, GREY, PALE, LIGHT = "#1f2933", "#56616c", "#cbd2d9", "#e4e7eb"

_WIDE_SCRIPTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Arial Unicode MS")
_INCHES = {"wide": (8.0, 2.7), "narrow": (3.7, 2.5)}
# The browser sets the text, so that every script shows. The salt makes a page the same each time.
_PAGE_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "hedgerow", "font.size": 9.5}


class Key(NamedTuple):
    """An entry of a legend. ``mark`` is solid, dashed, dotted, dot, cross or area."""

    label: str
    colour: str
    mark: str = "solid"

    @property
    def pen(self) -> dict[str, Any]:
        """The arguments of ``plot`` that draw it."""
        if marker := {"dot": "o", "cross": "X", "area": "s"}.get(self.mark):
            return {"color": self.colour, "linestyle": "none", "marker": marker, "markeredgewidth": 0}
        return {"color": self.colour, "linestyle": self.mark}


class Chart(NamedTuple):
    """``draw`` fills an axes and returns its legend. The caption holds no text of the user's."""

    title: str
    caption: str
    draw: Callable[[Axes], list[Key]]


class Picture(NamedTuple):
    """A chart for a page: an image for each width of screen, as a data address."""

    title: str
    caption: str
    keys: list[Key]
    wide: str
    narrow: str


class NotebookFigure(Figure):
    """A figure that shows itself in a notebook even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        return _saved(self, format="png")


def figure_of(charts: Sequence[Chart], heights: Sequence[float]) -> Figure:
    """The charts one above another, each so many inches high."""
    figure = NotebookFigure((9.5, sum(heights)), facecolor="white", layout="constrained")
    panels = figure.subplots(len(charts), squeeze=False, height_ratios=heights, gridspec_kw={"hspace": 0.04})
    for axes, chart in zip(panels[:, 0], charts, strict=True):
        caption = wrap(chart.caption, 120)
        axes.set_title(
            chart.title, loc="left", pad=12 + 11 * len(caption), weight="bold", color=INK, **literal()
        )
        under_title = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "bottom"}
        axes.annotate(
            "\n".join(caption), (0, 1), (0, 6), size=8.5, color=GREY, in_layout=False, **under_title
        )
        add_legend(axes, drawn(chart, axes), loc="upper left", bbox_to_anchor=(1.01, 1))
    return figure


def picture_of(chart: Chart) -> Picture:
    """Draw a chart for a page, whatever the user's own Matplotlib style is."""
    images = {}
    with style.context(["default", _PAGE_STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(layout="constrained")
        keys = drawn(chart, figure.subplots())
        for name, inches in _INCHES.items():
            figure.set_size_inches(inches)
            svg = _saved(figure, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
            images[name] = "data:image/svg+xml;base64," + b64encode(svg).decode()
    return Picture(chart.title, chart.caption, keys, **images)


def drawn(chart: Chart, axes: Axes) -> list[Key]:
    """Draw a chart on an axes in the house style."""
    axes.set(facecolor="white", axisbelow=True)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(PALE)
    axes.tick_params(which="both", length=0, pad=5, labelcolor=GREY)
    axes.grid(axis="y", color=LIGHT)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set_color(GREY)
        axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda value, _: compact(value)))
    return chart.draw(axes)


def add_legend(axes: Axes, keys: Sequence[Key], **placing: Any) -> None:
    if not keys:
        return
    handles = [Line2D([], [], markersize=8, linewidth=2, **key.pen) for key in keys]
    # The labels come afterwards, because Matplotlib drops those that start with an underscore.
    legend = axes.legend(handles, ["-"] * len(keys), frameon=False, labelcolor=INK, **placing)
    for text, key in zip(legend.get_texts(), keys, strict=True):
        text.set(text=shortened(key.label, 32), **literal())


def literal() -> dict[str, Any]:
    """The properties of text that holds users' words: never a formula, and in any script with a font."""
    return {"parse_math": False, "usetex": False, "family": [*rcParams["font.family"], *_fallback_fonts()]}


@cache
def _fallback_fonts() -> list[str]:
    return [name for name in _WIDE_SCRIPTS if name in font_manager.get_font_names()]


def _saved(figure: Figure, **options: Any) -> bytes:
    stream = BytesIO()
    figure.savefig(stream, **options)
    return stream.getvalue()
