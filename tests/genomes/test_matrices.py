import gzip
import io
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow
from hedgerow.files import limits, sources
from hedgerow.files.store import MAGIC
from hedgerow.messages import InputError
from tests.genomes.presence_files import (
    LAYOUTS,
    Presence,
    assert_same,
    held_by,
    joined,
    kmer_list,
    quoted,
    roary,
    rows_of,
    rtab,
    simulated,
)

MATRIX = simulated()
ROWS = rows_of(MATRIX)
HEADER, *BODY = ROWS


@pytest.fixture
def read(tmp_path):
    def packed(content, **options):
        path = tmp_path / "matrix.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return held_by(hedgerow.pack(path, tmp_path / "matrix.store", **options))

    return packed


def spelled(absent, present, separator="\t"):
    return joined(rows_of(MATRIX, cell=lambda cell: present if cell else absent), separator)


def numbered(corner):
    return [[*corner, *HEADER[1:]], *([str(number), *row] for number, row in enumerate(BODY, 1))]


SAVED_AS = {
    "commas": joined(ROWS, ","),
    "semicolons": joined(ROWS, ";"),
    "pipes": joined(ROWS, "|"),
    "spaces": joined(ROWS, " "),
    "aligned with spaces": joined([["", *row] for row in ROWS], "   "),
    "spaces around cells": joined(ROWS, " , "),
    "a separator at line ends": joined(ROWS, end="\t\n"),
    "a separator after the header only": joined([[*HEADER, ""], *BODY]),
    "CR LF": joined(ROWS, end="\r\n"),
    "CR": joined(ROWS, end="\r"),
    "no last line end": rtab(MATRIX).rstrip(),
    "a byte-order mark": "\ufeff" + rtab(MATRIX),
    "a title": "Pan-genome of 2024\n\n" + rtab(MATRIX),
    "empty rows": joined([HEADER, [""] * 71, *BODY[:5], [], *BODY[5:], []]),
    "empty columns": joined([["", *row[:9], "", *row[9:]] for row in ROWS]),
    "all quoted": joined(quoted(ROWS), ","),
    "R's write.table": joined(quoted([HEADER[1:]]) + [[f'"{row[0]}"', *row[1:]] for row in BODY], " "),
    "R's write.csv": joined(quoted([["", *HEADER[1:]]]) + BODY, ","),
    "a header one name short": joined([HEADER[1:], *BODY]),
    "row numbers": joined(numbered(["", "Gene"]), ","),
    "row numbers and a short header": joined(numbered(["Gene"])),
    "decimals": spelled("0.0", "1.0"),
    "decimal commas": spelled("0,0", "1,0", ";"),
    "TRUE and FALSE": spelled("FALSE", "TRUE"),
    "counts": spelled("0", "17"),
    "R's large counts": spelled("0", "1e+05"),
    "gzip": gzip.compress(rtab(MATRIX).encode()),
    "gzip in two members": b"".join(gzip.compress(joined(rows).encode()) for rows in (ROWS[:4], ROWS[4:])),
}


@pytest.mark.parametrize("variant", SAVED_AS)
def test_a_file_as_people_save_it_gives_the_clean_matrix(read, variant):
    assert_same(read(SAVED_AS[variant]), MATRIX)


@pytest.mark.parametrize("layout", LAYOUTS)
@given(
    features=st.integers(1, 9), samples=st.sampled_from([1, 2, 63, 64, 65, 128, 200]), seed=st.integers(0, 99)
)
def test_every_layout_round_trips(tmp_path_factory, layout, features, samples, seed):
    matrix, folder = simulated(features, samples, seed), tmp_path_factory.getbasetemp()
    matrix.cells[-1, 0] = True
    (folder / "layout.txt").write_text(layout(matrix))
    assert_same(
        held_by(hedgerow.pack(folder / "layout.txt", folder / "layout.store", matrix.samples)), matrix
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_lines_may_straddle_the_pieces_of_a_stream(read, monkeypatch, layout):
    monkeypatch.setattr(sources, "_BLOCK_BYTES", 97)
    matrix = simulated(40, 130)
    assert_same(read(layout(matrix), samples=matrix.samples), matrix)


def test_standard_input_parquet_and_xlsx_are_read(tmp_path, monkeypatch):
    frame = pl.read_csv(rtab(MATRIX).encode(), separator="\t")
    frame.write_parquet(tmp_path / "m.parquet")
    frame.write_excel(tmp_path / "m.xlsx")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(rtab(MATRIX).encode())))
    for source in ("-", tmp_path / "m.parquet", tmp_path / "m.xlsx"):
        assert_same(held_by(hedgerow.pack(source, tmp_path / "m.store")), MATRIX)


def test_names_are_kept_as_written(read):
    matrix = Presence(
        ['say "a", b', "=1+1", "NA", "β-lactamase"], ["007", "7", "1e3"], np.eye(4, 3, dtype=bool)
    )
    assert_same(read(joined(quoted(rows_of(matrix)), ",")), matrix)
    assert_same(read(rtab(matrix).encode("utf-16"), encoding="utf-16"), matrix)


def test_features_named_by_numbers_are_not_row_numbers(read):
    matrix = MATRIX._replace(features=[str(number) for number in range(1, 13)])
    assert_same(read(joined(rows_of(matrix, corner=""), ",")), matrix)


def test_a_list_widens_as_it_meets_samples(read):
    matrix = simulated(200, 200)
    matrix = matrix._replace(cells=np.tril(matrix.cells) | np.eye(200, dtype=bool))
    assert_same(read(kmer_list(matrix)), matrix)


def test_a_list_keeps_declared_samples_and_reads_a_count_of_zero_as_absent(read):
    found = read("AAAAA |\nCCCCC | b:0\trun:7:10  \nGGGGG | b:2\n", samples=["a"])
    assert found.samples == ["a", "b", "run:7"]
    assert found.cells.astype(int).tolist() == [[0, 0, 0], [0, 0, 1], [0, 1, 0]]


def test_a_declared_sample_with_a_line_break_shifts_no_other(read):
    assert read("AAAAA | b:1\n", samples=["a\nb", "b"]).cells.tolist() == [[False, True]]


@pytest.mark.parametrize("absent", ["", "0", "0.0", "-", "NA", "FALSE", "no"])
def test_an_edited_pangenome_may_spell_absence(read, absent):
    text = f"Gene,Non-unique Gene name,Annotation,a,b\nx,,,{absent},tag_1\n"
    assert read(text).cells.tolist() == [[False, True]]


def test_counts_above_one_get_one_note(read, caplog):
    read("Gene\ta\tb\nx\t1\t5\ny\t9\t0\n")
    assert caplog.text.count("Every count above 0") == 1


@pytest.mark.parametrize("cell", ["NA", "", "?", "."])
def test_a_missing_cell_is_absent_only_on_request(read, cell):
    text = f"Gene\ta\tb\tc\nx\t1\t0\t1\ny\t1\t{cell}\t1\n"
    with pytest.raises(InputError, match=r"Line 3 .* under 'b'.*--assume-absent"):
        read(text)
    assert read(text, assume_absent=True).cells[1].tolist() == [True, False, True]


REFUSED = {
    "Gene\ta\tb\nx\t1\t0\ny\t1\n": "Line 3 .* 2 cells where the header calls for 3",
    "Gene\ta\tb\nx\t1\t0\n\ny\t1\t0\t1\n": "Line 4 .* 4 cells where",
    "Gene\ta\tb\nx\t1\t0\t1\ny\t1\t0\t1\n": "Line 2 .* 4 cells where",
    "Gene\ta\t\tb\nx\t1\t1\t0\n": "Line 2 .* column 3, which has no sample name",
    "Gene\ta\tb\nx\t1\t0\ny\t1\t0.4\n": "Line 3 .* '0.4' under 'b'",
    "Gene\ta\tb\nx\t1\t0\ny\t-1\t1\n": "Line 3 .* '-1' under 'a'",
    "Gene\ta\tb\nx\t1\t0\ny\t1\t1x\n": "Line 3 .* '1x' under 'b'",
    "Gene\ta\tb\nx\t1\t0\n\t1\t1\n": "Line 3 .* no feature name",
    "Gene\ta\tb\ta\nx\t1\t0\t1\n": "'a' twice, in columns 2 and 4",
    "Gene\ta\tb\nx\t1\t0\ny\t1\t1\nx\t0\t0\n": "'x' twice, for features 1 and 3",
    "x\t1\t0\t1\ny\t1\t1\t0\n": "Add a header line",
    'Gene,Non-unique Gene name,a,b\nx,,t1,\ny,"two\nlines",t2,\n': "Line 3 .* ends inside quotes",
    "Gene\ta\tb\n": "no features",
    "Gene\nx\n": "names no samples",
    gzip.compress(MAGIC, mtime=0): "is a store, which must be a plain file",
    "": "empty",
    ">contig\nACGT\n": "is FASTA",
    "AAAAA | a:1\nCCCCC | a:1 b\n": "Line 2 .* the entry 'b'",
    "AAAAA | a:1\nCCCCC a:1\n": "Line 2 .* does not start with a name and",
}


@pytest.mark.parametrize("text", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_place(read, tmp_path, text):
    with pytest.raises(InputError, match=REFUSED[text]):
        read(text)
    assert not (tmp_path / "matrix.store").exists()


@pytest.mark.parametrize("layout", [rtab, roary, kmer_list])
def test_a_truncated_gzip_is_refused(read, layout):
    with pytest.raises(InputError, match="truncated"):
        read(gzip.compress(layout(simulated(300)).encode())[:-20])


@pytest.mark.parametrize("text", [rtab(MATRIX), kmer_list(MATRIX)])
def test_too_many_samples_are_refused(read, monkeypatch, text):
    monkeypatch.setattr(limits, "COLUMNS", 50)
    with pytest.raises(InputError, match="limit of 50"):
        read(text)


def test_a_file_that_repeats_a_line_is_refused_before_its_end(read):
    endless = gzip.compress(b"Gene\ta\tb\n" + b"x\t0\t1\n" * 2_000_000)
    with pytest.raises(InputError, match="'x' twice, for features 1 and 2"):
        read(endless[:-20])


def test_blank_lines_without_end_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 2**20)
    with pytest.raises(InputError, match="run of blank lines"):
        read(rtab(MATRIX) + (" " * 700 + "\n") * 10_000)
