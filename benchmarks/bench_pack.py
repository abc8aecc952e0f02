"""Packing each layout of a presence matrix, against the time that wc -l or zcat takes to read it."""

import gzip
import multiprocessing
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import hedgerow
from benchmarks.timing import report, seconds

SAMPLES = [f"genome_{number}" for number in range(1_000)]
PATTERNS = 1_000


def kmers(count, rng):
    bases = np.frombuffer(b"ACGT", np.uint8)[rng.integers(0, 4, (count, 31), dtype=np.uint8)]
    return bases.view("S31").ravel().tolist()


def zeros_and_ones(row):
    return "".join("\t1" if present else "\t0" for present in row)


def counts(row):
    return "".join(f"\t{present * (1 + place % 13)}" for place, present in enumerate(row))


def locus_tags(row):
    cells = (f"LOCUS{place}_00123" if present else "" for place, present in enumerate(row))
    return ',"","hypothetical protein, putative",' + ",".join(f'"{cell}"' for cell in cells)


def entries(row):
    return " |" + "".join(f" {SAMPLES[place]}:1" for place in np.flatnonzero(row))


TABBED = "\t".join(["Gene", *SAMPLES]) + "\n"
LAYOUTS = {  # The header, the cells of a line and its end.
    "Rtab": (TABBED, zeros_and_ones, "\n"),
    "Rtab with CR LF": (TABBED, zeros_and_ones, "\r\n"),
    "Rtab of counts": (TABBED, counts, "\n"),
    "Panaroo CSV": (
        ",".join(["Gene", "Non-unique Gene name", "Annotation", *SAMPLES]) + "\n",
        locus_tags,
        "\n",
    ),
    "k-mer list": ("", entries, "\n"),
}


def write_matrix(path, layout, features):
    header, cells, end = LAYOUTS[layout]
    rng = np.random.default_rng(0)
    present = rng.random((PATTERNS, len(SAMPLES))) < rng.beta(0.4, 0.8, (PATTERNS, 1))
    tails = [(cells(row.tolist()) + end).encode() for row in present]
    with path.open("wb") as file:
        file.write(header.encode())
        file.writelines(name + tails[line % PATTERNS] for line, name in enumerate(kmers(features, rng)))


def pack_seconds(matrix):
    return seconds(lambda: hedgerow.pack(matrix, matrix.with_name("packed.store")), 3)


def read_seconds(*command):
    return seconds(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), 3)


def peak_megabytes(matrix):
    """Run in a new process: its peak memory after packing."""
    hedgerow.pack(matrix, matrix.with_name("packed.store"))
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1e3


def full_size(matrix):
    write_matrix(matrix, "Rtab", 100_000)
    tenth = pack_seconds(matrix)
    write_matrix(matrix, "Rtab", 1_000_000)
    whole = pack_seconds(matrix)
    report(
        "pack Rtab, 1,000 by 1,000,000", whole / read_seconds("wc", "-l", matrix), "times wc -l", at_most=4
    )
    report("  speed", matrix.stat().st_size / whole / 1e9, "GB/s")
    report("  against a tenth of the features", whole / tenth, "times", at_most=12)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        report("  peak memory", pool.apply(peak_megabytes, [matrix]), "MB", at_most=500)


def each_layout(matrix):
    zipped = matrix.with_suffix(".gz")
    for layout in LAYOUTS:
        write_matrix(matrix, layout, 40_000)
        with matrix.open("rb") as plain, gzip.open(zipped, "wb", compresslevel=3) as file:
            shutil.copyfileobj(plain, file)
        taken = pack_seconds(matrix)
        report(f"pack {layout}, 1,000 by 40,000", taken / read_seconds("wc", "-l", matrix), "times wc -l")
        report("  speed", matrix.stat().st_size / taken / 1e9, "GB/s")
        report("  gzipped", pack_seconds(zipped) / read_seconds("zcat", zipped), "times zcat")


def from_arrays(store):
    rng = np.random.default_rng(0)
    cells = rng.integers(0, 2, (200_000, len(SAMPLES)), dtype=np.uint8)
    blocks = [([name.decode() for name in kmers(len(cells), rng)], cells)]
    ratio = seconds(lambda: hedgerow.pack(blocks, store), 3) / seconds(cells.view(np.uint64).sum)
    report("pack an array, 1,000 by 200,000", ratio, "passes")


def main():
    with tempfile.TemporaryDirectory() as folder:
        full_size(Path(folder, "matrix.txt"))
        each_layout(Path(folder, "matrix.txt"))
        from_arrays(Path(folder, "packed.store"))


if __name__ == "__main__":
    main()
