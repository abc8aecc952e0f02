"""From a matrix to a rule, and on to new genomes, through the command line."""

import io

import numpy as np
import polars as pl
import pytest

import hedgerow
from tests.genomes.presence_files import (
    LAYOUTS,
    dna,
    fasta_text,
    joined,
    other_strand,
    rtab,
    simulated,
)

MATRIX = simulated(40, 150)
MATRIX.cells[30], MATRIX.cells[31] = MATRIX.cells[3], ~MATRIX.cells[3]
LABELS = (MATRIX.cells[3] & ~MATRIX.cells[8]).astype(int)


@pytest.fixture
def labels(tmp_path):
    path = tmp_path / "labels.tsv"
    path.write_text(joined(list(zip(MATRIX.samples, map(str, LABELS), strict=True))[::-1]))
    return path


@pytest.fixture
def model(command, tmp_path, labels):
    (tmp_path / "kmers.tsv").write_text(rtab(MATRIX))
    assert (
        command("rules", tmp_path / "kmers.tsv", "--labels", labels, "--model", tmp_path / "rule.json").status
        == 0
    )
    return tmp_path / "rule.json"


def predictions(run):
    assert run.status == 0, run.err
    return dict(pl.read_csv(io.StringIO(run.out)).select("sample", "prediction").rows())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_matrix_and_its_store_give_the_planted_rule(command, tmp_path, labels, layout):
    matrix, store = tmp_path / "matrix.txt", tmp_path / "matrix.store"
    matrix.write_text(layout(MATRIX))
    assert command("pack", matrix, store).status == 0
    direct, packed = (command("rules", path, "--labels", labels, "--json").json for path in (matrix, store))
    assert direct == packed
    assert (direct["conditions"], direct["training_errors"], direct["rows"]) == (2, 0, 150)
    assert MATRIX.features[3] in direct["rule"] and MATRIX.features[8] in direct["rule"]


def test_assemblies_get_the_predictions_of_their_matrix(command, tmp_path, labels, model):
    rng, paths = np.random.default_rng(1), [tmp_path / f"{name}.fna" for name in MATRIX.samples]
    for path, present in zip(paths, MATRIX.cells.T, strict=True):
        parts = [MATRIX.features[feature] + dna(rng, 9) for feature in np.flatnonzero(present)]
        path.write_text(fasta_text(["".join(parts[::2]).lower(), other_strand("".join(parts[1::2]))], 50))
    expected = dict(zip(MATRIX.samples, LABELS, strict=True))
    assert predictions(command("predict", model, tmp_path / "kmers.tsv")) == expected
    assert predictions(command("predict", model, *paths)) == expected
    verified = command("verify", model, *paths[:60], "--labels", labels, "--json").json
    assert (verified["rows"], verified["errors"]) == (60, 0)


def test_a_saved_rule_exports_its_features_with_their_equivalents(command, model):
    lines = command("export", model, "--to", "fasta").out.split()
    kinds = {sequence: name.partition("_")[2] for name, sequence in zip(lines[::2], lines[1::2], strict=True)}
    features = MATRIX.features
    assert kinds == {features[3]: "", features[8]: "", features[30]: "same1", features[31]: "opposite1"}


def test_a_lacking_feature_counts_as_absent_on_request(command, tmp_path, model):
    (tmp_path / "new.tsv").write_text(f"kmer\tp\tq\n{MATRIX.features[3]}\t1\t0\n")
    assert MATRIX.features[8] in command("predict", model, tmp_path / "new.tsv").err
    assert predictions(command("predict", model, tmp_path / "new.tsv", "--assume-absent")) == {"p": 1, "q": 0}


def test_a_damaged_store_gives_no_rule(command, tmp_path, labels):
    path = hedgerow.pack((MATRIX.features, MATRIX.cells), tmp_path / "s", MATRIX.samples).path
    content = bytearray(path.read_bytes())
    content[1_000] ^= 1
    (tmp_path / "damaged").write_bytes(content)
    run = command("rules", tmp_path / "damaged", "--labels", labels)
    assert (run.status, run.out) == (2, "")
    assert "is damaged" in run.err


def test_a_matrix_without_labels_asks_for_them(command, tmp_path):
    (tmp_path / "m.Rtab").write_text(rtab(MATRIX))
    assert "--labels" in command("rules", tmp_path / "m.Rtab", "--target", "y").err
