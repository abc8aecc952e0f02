"""Input past each stated limit is refused, with the real limits and under a cap on memory."""

import gzip
import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

from hedgerow.files import limits

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
from hedgerow.files.documents import kind_of
from hedgerow.files.tables import read_table
from hedgerow.messages import InputError
for path in sys.argv[1:]:
    try:
        print(kind_of(path) if path.endswith(".json") else read_table(path).labels("y"), flush=True)
    except InputError as refusal:
        print(refusal, flush=True)
"""


def repeated(unit, megabytes, opening=b"x,y\n"):
    return gzip.compress(opening) + gzip.compress(unit * (2**20 // len(unit))) * megabytes


def far_corner():
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed) as book:
        page = book.add_worksheet()
        page.write("A1", "y")
        page.write("XFD1048576", 1)
    return packed.getvalue()


def endless_workbook():
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/sharedStrings.xml", "w") as member,
    ):
        for _ in range(limits.EXPANDED_BYTES // 2**20 + 1):
            member.write(b" " * 2**20)
    return packed.getvalue()


def endless_parquet():
    packed = io.BytesIO()
    pl.select(y=pl.repeat(True, limits.EXPANDED_BYTES // 7)).write_parquet(packed, row_group_size=2**25)
    return packed.getvalue()


CASES = {
    "rows.csv.gz": (lambda: repeated(b"1,2\n", 10_000), "times its compressed size"),
    "blank.csv.gz": (lambda: repeated(b"\n", 10_000), "times its compressed size"),
    "line.csv.gz": (lambda: repeated(b"a", 10_000), f"{limits.LINE_BYTES:,} bytes"),
    "header.csv": (lambda: b"y," * limits.COLUMNS + b"x\n1,2\n", f"{limits.COLUMNS:,} columns"),
    "row.csv": (lambda: b"x,y\n1,2\n" + b"1," * limits.COLUMNS + b"1\n", f"{limits.COLUMNS:,} columns"),
    "classes.csv": (lambda: b"y\n" + b"".join(b"c%d\n" % n for n in range(10**5)), "1,000 classes"),
    "corner.xlsx": (far_corner, f"{limits.SHEET_CELLS:,} cells"),
    "endless.xlsx": (endless_workbook, "times its compressed size"),
    "endless.parquet": (endless_parquet, "times its compressed size"),
    "deep.json": (lambda: b'{"a":' * 10**6, f"{limits.NESTING} levels"),
    "large.json": (lambda: b"{", f"{limits.DOCUMENT_BYTES:,} bytes"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_each_limit_is_enforced_within_two_gigabytes(tmp_path):
    for name, (make, _) in CASES.items():
        (tmp_path / name).write_bytes(make())
    os.truncate(tmp_path / "large.json", limits.DOCUMENT_BYTES + 1)
    # The cap counts address space, of which each thread reserves much that it never uses.
    settings = os.environ | {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", CAPPED, *CASES]
    run = subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    for said, (name, (_, limit)) in zip(run.stdout.splitlines(), CASES.items(), strict=True):
        assert name in said and limit in said


def test_the_manual_states_every_limit():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text()
    for name, value in vars(limits).items():
        if name.isupper():
            assert (f"{value // 2**20:,} MiB" if name.endswith("BYTES") else f"{value:,}") in page, name
