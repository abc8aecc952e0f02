"""How long the command takes to start, warm and on its first run."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import ROOT, report, seconds

HEDGEROW = Path(sys.executable).parent / "hedgerow"
SMALL_RUNS = {
    "combine": ["combine", ROOT / "examples/data/sales.csv"],
    "rules": ["rules", ROOT / "examples/data/loans.csv", "--target", "outcome"],
}


def run(*command, **environment):
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)


def warm(*command):
    return seconds(lambda: run(*command))


def main():
    numpy = warm(sys.executable, "-c", "import numpy")
    report("hedgerow --help", warm(HEDGEROW, "--help") / numpy, "imports of NumPy", at_most=3)
    report(
        "import hedgerow",
        warm(sys.executable, "-c", "import hedgerow") / numpy,
        "imports of NumPy",
        at_most=3,
    )
    allowed = 1.5 * warm(sys.executable, "-c", "import numba, polars, scipy.special") + 0.5
    for name, arguments in SMALL_RUNS.items():
        report(f"{name} on a small file", warm(HEDGEROW, *arguments), "s", at_most=round(allowed, 2))
    for name, arguments in {**SMALL_RUNS, "demo": ["demo"]}.items():
        with tempfile.TemporaryDirectory() as empty_cache:
            start = time.perf_counter()
            run(HEDGEROW, *arguments, NUMBA_CACHE_DIR=empty_cache)
            report(f"{name}, first run", time.perf_counter() - start, "s", at_most=20)
