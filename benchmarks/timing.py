"""Timing and printing shared by the benchmarks. Every figure is a ratio within one run."""

import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("HEDGEROW_DATA", ROOT.parent / "shared" / "data"))


def seconds(work, repeats=5):
    """The least time of a few warm calls."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_peer(module, *arguments):
    """Run a benchmark module in the peers' environment and return what it prints."""
    command = [ROOT / ".venv-peers" / "bin" / "python", "-m", module, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


@contextmanager
def one_core():
    """Keep the calling thread on one core within the block."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def report(work, value, unit, at_most=None, at_least=None):
    """Print one figure beside its target."""
    target = ""
    if at_most is not None:
        target = f"at most {at_most:g}" + ("" if value <= at_most else "  MISSED")
    if at_least is not None:
        target = f"at least {at_least:g}" + ("" if value >= at_least else "  MISSED")
    print(f"{work:<62}{value:>10.4g} {unit:<28}{target}", flush=True)
