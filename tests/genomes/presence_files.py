"""Small presence matrices, and the files that the usual tools would make of them."""

from typing import NamedTuple

import numpy as np

ROARY_COLUMNS = [
    "Gene",
    "Non-unique Gene name",
    "Annotation",
    "No. isolates",
    "No. sequences",
    "Avg sequences per isolate",
    "Genome Fragment",
    "Order within Fragment",
    "Accessory Fragment",
    "Accessory Order with Fragment",
    "QC",
    "Min group size nuc",
    "Max group size nuc",
    "Avg group size nuc",
]


class Presence(NamedTuple):
    features: list
    samples: list
    cells: np.ndarray  # Features by samples.


def dna(rng, length):
    return "".join(rng.choice(list("ACGT"), length))


def simulated(features=12, samples=70, seed=0):
    rng = np.random.default_rng(seed)
    cells = rng.random((features, samples)) < 0.5
    return Presence([dna(rng, 31) for _ in range(features)], [f"s{i:03}" for i in range(samples)], cells)


def held_by(store):
    """The content of a store, read a bit at a time."""
    cells = [[int(row[i // 64]) >> (i % 64) & 1 for i in range(len(store))] for row in store.words]
    return Presence(store.names(), store.samples, np.array(cells, bool))


def assert_same(found, expected):
    assert found.features == expected.features
    assert found.samples == expected.samples
    assert np.array_equal(found.cells, expected.cells)


def rows_of(matrix, corner="Gene", cell=lambda present: str(int(present))):
    body = [[name, *map(cell, row)] for name, row in zip(matrix.features, matrix.cells, strict=True)]
    return [[corner, *matrix.samples], *body]


def joined(rows, separator="\t", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def quoted(rows):
    return [['"' + cell.replace('"', '""') + '"' for cell in row] for row in rows]


def rtab(matrix):
    return joined(rows_of(matrix))


def kover(matrix):
    return joined(rows_of(matrix, "kmers"))


def pangenome(matrix, leading, tag):
    header, *body = rows_of(matrix, cell=lambda present: tag if present else "")
    details = ["", 'a "putative" protein, 5\' end', *"3" * 11][: leading - 1]
    rows = [ROARY_COLUMNS[:leading] + header[1:]] + [[row[0], *details, *row[1:]] for row in body]
    return joined(quoted(rows), ",")


def roary(matrix):
    return pangenome(matrix, 14, "ABC_00012\tABC_00013")


def panaroo(matrix):
    return pangenome(matrix, 3, "ABC_00012;7_refound_31")


def kmer_list(matrix):
    lines = (
        f"{name} |" + "".join(f" {matrix.samples[i]}:{1 + i % 12}" for i in np.flatnonzero(row))
        for name, row in zip(matrix.features, matrix.cells, strict=True)
    )
    return "\n".join(lines) + "\n"


LAYOUTS = [rtab, kover, roary, panaroo, kmer_list]


def other_strand(sequence):
    return "".join({"A": "T", "C": "G", "G": "C", "T": "A"}[base] for base in reversed(sequence))


def fasta_text(contigs, width=60):
    lines = []
    for number, contig in enumerate(contigs):
        lines += [f">contig{number}", *(contig[at : at + width] for at in range(0, len(contig), width))]
    return "\n".join(lines) + "\n"
