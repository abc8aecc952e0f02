"""``auto``'s mean squared error relative to ML-Poly, whose forecasts are those of opera's MLpol."""

import numpy as np
import polars as pl

import hedgerow
from benchmarks.timing import DATA, report

SETS = ("electric_load", "france_load", "france_regions", "power_prices", "unemployment", "flu_admissions")


def read(path):
    return pl.read_csv(DATA / path, infer_schema_length=None)


def against_opera():
    for name, rate in {"electric_load": 1e-7, "tennis_sleeping": 2}.items():
        table, theirs = read(f"opera/{name}_input.csv"), read(f"opera/{name}_predictions.csv")
        for method in theirs.columns:
            options = {"learning_rate": rate} if method in ("hedge", "fixed-share") else {}
            ours = hedgerow.combine(table, method=method, **options).predictions
            report(f"{method} on {name}", (ours / theirs[method] - 1).abs().max(), "from opera", at_most=1e-9)


def main():
    if not DATA.is_dir():
        print("Skipped: set HEDGEROW_DATA to the folder of public data sets.")
        return
    ratios = []
    for name in SETS:
        table = read(f"forecasts/{name}.csv")
        ratios.append(hedgerow.combine(table).mean_loss / hedgerow.combine(table, method="ml-poly").mean_loss)
        report(name, ratios[-1], "of ML-Poly's loss", at_most=1.02)
    report("geometric mean", np.exp(np.log(ratios).mean()), "of ML-Poly's loss", at_most=0.9)
    against_opera()
