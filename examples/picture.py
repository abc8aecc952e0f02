"""Draw the README's picture from simulated data: python examples/picture.py [FILE.png]"""

import sys

import numpy as np
import polars as pl
from matplotlib.figure import Figure

import hedgerow
from hedgerow.report.charts import INK, add_legend, drawn
from hedgerow.report.rule_plots import curve_chart, lines_chart
from hedgerow.report.run_plots import RunCharts

rng = np.random.default_rng(0)

# Three forecasters of demand, each of which is at its best in one part of the year.
days = np.arange(365)
demand = 100 + 20 * np.sin(days / 30) + rng.normal(0, 2, len(days))
forecasts = {
    name: demand + rng.normal(0, np.where(days // 122 == part, 2, 9))
    for part, name in enumerate(["arima", "vendor", "neural net"])
}
run = hedgerow.combine(forecasts, demand, time=np.datetime64("2025-01-01") + days)

# Customers who leave by a hidden rule, with 4% of the labels flipped.
months, calls, monthly = rng.integers(1, 60, 5000), rng.poisson(2, 5000), rng.random(5000) < 0.6
leaves = ((calls > 3) | (monthly & (months <= 24))) ^ (rng.random(5000) < 0.04)
customers = pl.DataFrame({"months": months, "calls": calls, "plan": np.where(monthly, "monthly", "yearly")})
model = hedgerow.RuleClassifier().fit(customers, np.where(leaves, "leaves", "stays")).model_

charts = {
    "Combine: weights follow the best expert": RunCharts(run).weights(),
    "so the blend has less error": RunCharts(run).losses(),
    "Rules: a few lines that anyone can read": lines_chart(model),
    "with a bound on the error on new rows": curve_chart(model),
}
figure = Figure((10, 6.8), layout="constrained")
panels = figure.subplots(2, 2, gridspec_kw={"hspace": 0.08, "wspace": 0.05})
for axes, (title, chart) in zip(panels.flat, charts.items(), strict=True):
    axes.set_title(title, loc="left", pad=50, weight="bold", color=INK)
    add_legend(
        axes,
        drawn(chart, axes),
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=2,
        fontsize=9,
        borderaxespad=0,
        columnspacing=1,
        handlelength=1.5,
    )
figure.supxlabel("Simulated data", x=0.99, ha="right", fontsize=9, color=INK)
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "picture.png", dpi=110)
