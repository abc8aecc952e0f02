"""Kill ``combine --state`` at random moments, and check that nothing is lost.

python -m benchmarks.kills 200
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

import hedgerow

SERIES = 40
# Most of a run is start-up, which writes nothing. So the clock starts once that is over.
SCRIPT = """
import sys, hedgerow, hedgerow.cli.combine, hedgerow.combining.reading, scipy.optimize
from hedgerow.cli.main import main
hedgerow.combine([[1.5, 2.5]], [2.0])
print(flush=True)
main(["combine", "table.csv", "--state", "state.json", "--output", "out.csv"])
"""


def kill_combine(folder, kills):
    """Each day's run is killed, and then repeated. Returns the days on which something was lost."""
    rng, rows = np.random.default_rng(0), np.arange((kills + 1) * SERIES)
    values = dict(zip("yabc", rng.normal(size=(4, len(rows))), strict=True))
    table = pl.DataFrame({"series": rows % SERIES, "time": rows // SERIES, **values})
    expected, lost, duration = hedgerow.combine(table).predictions, [], None
    for day in range(kills + 1):
        new = table[max(day - 1, 0) * SERIES : (day + 1) * SERIES]
        new = new.with_columns(y=pl.when(pl.col("time") < day).then("y"))
        new.write_csv(folder / "table.csv")
        with subprocess.Popen([sys.executable, "-c", SCRIPT], cwd=folder, stdout=subprocess.PIPE) as run:
            run.stdout.readline()
            start = time.perf_counter()
            if duration is None:
                run.communicate()
                duration = time.perf_counter() - start
            else:
                time.sleep(rng.uniform(0, duration))
                run.kill()
        live = hedgerow.load(folder / "state.json")
        whole = len(pl.read_csv(folder / "out.csv")) in (SERIES, 2 * SERIES)
        again = live.combine(new).predictions
        live.save(folder / "state.json")
        right = again.equals(expected[max(day - 1, 0) * SERIES : (day + 1) * SERIES])
        if not (whole and right and live.certificate.rounds == day * SERIES):
            lost.append(day)
    return lost


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("Days on which something was lost:", kill_combine(Path(scratch), int(sys.argv[1])))
