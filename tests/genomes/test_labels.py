import io
import sys
from pathlib import Path

import numpy as np
import pytest

from hedgerow.files.genomes import holds_genomes, is_presence, read_features, read_labelled
from hedgerow.files.reading import Reading
from hedgerow.messages import InputError
from tests.genomes.presence_files import (
    LAYOUTS,
    Presence,
    joined,
    kmer_list,
    other_strand,
    rows_of,
    rtab,
    simulated,
)

CELLS = np.array([[1, 0, 1, 0], [1, 1, 0, 0]], bool)


@pytest.fixture
def train(tmp_path):
    def read(labels, target=None, samples="abcd", layout=rtab, **options):
        (tmp_path / "matrix.txt").write_text(layout(Presence(["AAAAA", "CCCCC"], list(samples), CELLS)))
        (tmp_path / "labels.txt").write_text(labels)
        return read_labelled(tmp_path / "matrix.txt", tmp_path / "labels.txt", target, Reading(), **options)

    return read


def labelled(genomes):
    return dict(zip(genomes.samples, genomes.labels, strict=True))


@pytest.mark.parametrize(
    ("labels", "target"),
    [
        ("d\t0\nc\t1\nb\t0\na\t1\n", None),
        ("zz\t1\nd\t0\nc\t1\nb\t0\na\t1\n", None),
        ("a\t1\nb\t0\nc\t1\nd\t0\n", "drug"),
        ("sample,drug\nd,0\nc,1\nb,0\na,1\n", None),
        (",0\nd,0\nc,1\nb,0\na,1\n", None),
        ("drug,sample\n0,d\n1,c\n0,b\n1,a\n", None),
        (",sample,drug\n0,d,0\n1,c,1\n2,b,0\n3,a,1\n", None),
        (",drug,year\nd,0,1999\nc,1,2000\nb,0,2001\na,1,2002\n", "DRUG"),
        ('"drug"\n"d" 0\n"c" 1\n"b" 0\n"a" 1\n', "drug"),
        ("sample drug\nd 0\nc 1\nb 0\na 1\n", None),
        ("Lab results\n\nyear;id;drug\n1; d ;0\n2;c;1\n3;b;0\n4;a;1\n", "drug"),
        ("id,drug\na,NA\na,1\nb,0\nc,1\nd,0\nd,0\nd,\n", None),
    ],
)
def test_labels_are_joined_by_name(train, labels, target):
    assert labelled(train(labels, target)) == {"a": 1, "b": 0, "c": 1, "d": 0}


def test_a_first_line_is_a_header_or_a_label_as_the_matrix_shows(train):
    assert labelled(train("a\tR\nb\tS\nc\tS\n")) == {"a": "R", "b": "S", "c": "S"}
    assert train("sample\tresistant\na\tresistant\nb\tsusceptible\n").labels.name == "resistant"


def test_names_that_look_like_numbers_stay_text(train):
    assert labelled(train("id,y\n7,0\n007,1\n", samples=["007", "7", "07", "1"])) == {"007": 1, "7": 0}
    assert labelled(train("1\t1\n2\t0\n", samples="1234")) == {"1": 1, "2": 0}
    assert labelled(train(",y\n2,1\n1,0\n", samples="1234")) == {"1": 0, "2": 1}


def test_row_numbers_are_not_taken_for_numbered_samples(train):
    assert labelled(train(",id,y\n1,4,1\n2,3,1\n3,9,0\n4,1,0\n", "y", samples="1234")) == {
        "1": 0,
        "3": 1,
        "4": 1,
    }


def test_labels_can_come_through_a_pipe(train, tmp_path, monkeypatch):
    train("a\t1\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"id,y\nb,0\na,1\n")))
    assert labelled(read_labelled(tmp_path / "matrix.txt", Path("-"), None, Reading())) == {"a": 1, "b": 0}


def test_unmatched_samples_are_reported_and_rows_follow_their_labels(train, caplog):
    genomes = train("id,y,clade\nz,1,p\nc,0,q\na,NA,r\nb,1,s\n", "y", groups="clade")
    assert (labelled(genomes), genomes.groups.to_list()) == ({"b": 1, "c": 0}, ["s", "q"])
    assert genomes.data.column(0).cells.tolist() == [False, True]
    assert [message.split("'")[-2] for message in caplog.messages] == ["d", "z", "a"]


@pytest.mark.parametrize(
    ("labels", "target", "message"),
    [
        ("id,y\na,1\nb,0\na,0\n", None, "'a' has the label 1 on line 2 .* and 0 on line 4"),
        ("id,x,y\na,1,0\n", None, "--target"),
        ("id,drug\na,1\n", "drog", "Did you mean 'drug'"),
        ("id,y\nA.fa,1\n", None, "'a', 'b', 'c', ... and the second 'A.fa'"),
        ("id,y\na,NA\n", None, "No sample .* has a label"),
        ("id\na\nb\n", None, "one column"),
    ],
)
def test_unusable_labels_are_refused(train, labels, target, message):
    with pytest.raises(InputError, match=message):
        train(labels, target)


def test_a_sample_that_a_list_never_names_is_kept_on_request(train, caplog):
    labels = "id,y\na,1\nb,0\nc,1\nd,0\ne,NA\n"
    assert sorted(train(labels, layout=kmer_list).samples) == ["a", "b", "c"]
    assert "--assume-absent" in caplog.text
    genomes = train(labels, layout=kmer_list, assume_absent=True)
    assert (genomes.samples, genomes.data.column(1).cells.tolist()) == (list("abcd"), CELLS[1].tolist())


def test_a_matrix_with_samples_in_rows_is_turned_round(tmp_path):
    matrix, path, labels = simulated(130, 70), tmp_path / "table.csv", tmp_path / "labels.tsv"
    path.write_text(joined(zip(*rows_of(matrix, "sample"), strict=True), ","))
    labels.write_text(joined([name, "1"] for name in matrix.samples))
    data = read_labelled(path, labels, None, Reading()).data
    assert [data.name(column) for column in range(data.n_columns)] == matrix.features
    assert np.array_equal([data.column(column).cells for column in range(130)], matrix.cells)
    assert not holds_genomes(path, matrix.features[:1], Reading(), from_matrix=True)


@pytest.mark.parametrize("cell", ["45", "UK"])
def test_an_ordinary_table_with_a_labels_file_is_explained(train, cell):
    with pytest.raises(InputError, match=r"samples in rows.*--target"):
        train("id,y\na,1\nb,0\n", layout=lambda _: f"id,x,z\na,1,{cell}\nb,0,1\n")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_matrices_are_told_from_tables(tmp_path, layout):
    path = tmp_path / ("m.Rtab" if layout is rtab else "m.txt")
    path.write_text(layout(simulated()))
    assert is_presence(path, Reading())


@pytest.mark.parametrize(
    "text", ["Gene,length,y\ncat,1,0\n", ">50K,age\nyes,3\n", "kmers,y\n12,1\n", "a|b\n1|12:30\n"]
)
def test_tables_are_told_from_matrices(tmp_path, text):
    (tmp_path / "table.csv").write_text(text)
    assert not is_presence(tmp_path / "table.csv", Reading())


def test_a_feature_that_a_new_matrix_lacks_is_named(tmp_path):
    matrix, path = simulated(), tmp_path / "new.tsv"
    path.write_text(rtab(matrix))
    features = [matrix.features[5], "GATTACA", other_strand(matrix.features[6])]
    assert holds_genomes(path, features, Reading(), from_matrix=True)
    with pytest.raises(InputError, match=r"lacks 1 feature .*'GATTACA'.*--assume-absent"):
        read_features([path], features, Reading())
    data = read_features([path], features, Reading(), assume_absent=True).data
    assert np.array_equal(data.column(0).cells, matrix.cells[5])
    assert not data.column(1).cells.any()
    assert np.array_equal(data.column(2).cells, matrix.cells[6])
