"""Run every ``bench_NAME.py``, or only those named: ``make bench ONLY="combine rules"``."""

import logging
import sys
from importlib import import_module
from pathlib import Path

logging.disable()  # The notes would repeat with every timed call.
found = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
for name in sys.argv[1:] or found:
    print(f"\n== {name}", flush=True)
    import_module(f"benchmarks.bench_{name}").main()
