"""The size of a page, and its time beside that of combining and summarising the same rows."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import hedgerow
from benchmarks.timing import report, seconds
from hedgerow.report.pages import write_run_page

SHAPES = {
    "500 rounds, 10 experts": (500, 10, 1),
    "10,000 rounds, 300 experts": (10_000, 300, 1),
    "1,000 series of 100 rounds, 10 experts": (100_000, 10, 1_000),
    "a million rounds, 10 experts": (1_000_000, 10, 1),
}


def measure(name, rows, experts, series, path):
    rng = np.random.default_rng(0)
    outcomes = rng.normal(size=rows)
    forecasts = outcomes[:, None] + rng.normal(size=(rows, experts)) * rng.uniform(0.5, 2, experts)
    keys = np.arange(rows) % series

    def summarised():
        run = hedgerow.combine(forecasts, outcomes, series=keys)
        str(run)
        return run

    without, run = seconds(summarised, 2), summarised()
    page = seconds(lambda: write_run_page(path, run), 2)
    report(f"page: {name}", path.stat().st_size / 1e6, "MB", at_most=2)
    report("  time", page, "s")
    report("  time", page / without, "times the run without it")


def main():
    with TemporaryDirectory() as folder:
        for name, shape in SHAPES.items():
            measure(name, *shape, Path(folder) / "page.html")


if __name__ == "__main__":
    main()
