"""Reading tables: the cost beside a bare ``polars.read_csv``, start-up, and growth with the input."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.timing import report, seconds
from hedgerow.files.features import typed_features
from hedgerow.files.tables import read_table

MEASURE = """
import sys, time
from pathlib import Path
from hedgerow.files.features import typed_features
from hedgerow.files.tables import read_table
def peak():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
before, start = peak(), time.process_time()
table = read_table(sys.argv[1])
typed_features(table, table.names)
print(time.process_time() - start, peak() - before)
"""


def forecasts(rows, columns):
    chance = np.random.default_rng(0)
    numbers = chance.normal(100, 10, (rows, columns)).round(4)
    numbers[chance.random(numbers.shape) < 0.05] = np.nan
    return pl.DataFrame(numbers, nan_to_null=True)


def mixed(rows):
    chance = np.random.default_rng(0)
    words = pl.Series(["north", "south east", "west", "other"])
    return pl.DataFrame(
        {f"category {index}": words.gather(chance.integers(4, size=rows)) for index in range(6)}
        | {f"count {index}": chance.integers(1000, size=rows) for index in range(6)}
        | {"day": pl.Series(chance.integers(10_000, 20_000, size=rows)).cast(pl.Date)}
    )


def as_matrix(path):
    table = read_table(path)
    return table.matrix(table.names)


def as_features(path):
    table = read_table(path)
    return typed_features(table, table.names)


def python(*arguments):
    return subprocess.run([sys.executable, "-c", *arguments], check=True, capture_output=True).stdout


def compare(work, frame, read, path, **dialect):
    frame.write_csv(path, **dialect)
    bare = seconds(lambda: pl.read_csv(path, **dialect), 3)
    report(work, seconds(lambda: read(path), 3) / bare, "times polars.read_csv")


def growth(work, small, large, path):
    costs = []
    for frame in (small, large):
        frame.write_csv(path)
        costs.append(np.min([list(map(float, python(MEASURE, path).split())) for _ in range(3)], axis=0))
    for cost, ratio in zip(("time", "memory"), costs[1] / costs[0], strict=True):
        report(f"Ten times the {work}: {cost}", ratio, "times", at_most=12)


def main():
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        tall, wide = forecasts(200_000, 20), forecasts(200, 20_000)
        bits = pl.DataFrame(np.random.default_rng(0).integers(2, size=(500, 10_000), dtype=np.int8))
        compare("Forecasts, 200,000 by 20", tall, as_matrix, path)
        compare("The same with decimal commas", tall, as_matrix, path, separator=";", decimal_comma=True)
        compare("Forecasts, 200 by 20,000", wide, as_matrix, path)
        compare("Features, 500 by 10,000 of 0 and 1", bits, as_features, path)
        compare("Features, 200,000 by 13 of mixed types", mixed(200_000), as_features, path)
        growth("rows", forecasts(50_000, 20), forecasts(500_000, 20), path)
        growth("columns", forecasts(200, 2_000), wide, path)
    bare = seconds(lambda: python("import numpy, polars"))
    ours = seconds(lambda: python("import hedgerow.files.tables, hedgerow.files.outputs"))
    report("Importing the reader and writer", ours / bare, "times numpy and polars")


if __name__ == "__main__":
    main()
