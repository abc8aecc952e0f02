"""Genomes for the rule commands: a matrix, a store or assemblies, with their labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hedgerow.files import dialect, fasta, sources
from hedgerow.files.packing import temporary_store
from hedgerow.files.presence.arrays import name_lines
from hedgerow.files.presence.matrix import Matrix, is_matrix, open_matrix, peek
from hedgerow.files.reading import Reading
from hedgerow.files.store import Block, Store, is_store, open_store
from hedgerow.messages import InputError, counted, listed, note
from hedgerow.rules.bits import pack, unpack
from hedgerow.rules.dataset import Dataset, Dense, Packed

if TYPE_CHECKING:
    import polars as pl

    from hedgerow.files.labels import LabelsFile

_CELLS_PER_BLOCK = 1 << 24
_UNLISTED = (
    "A k-mer list does not name a sample that has none of its k-mers. To keep such samples, give the list "
    "itself with --assume-absent, or pack it with --samples."
)
_ASSUMING = (
    "If none of its samples has such a feature, count it as absent with --assume-absent. "
    "A matrix that was filtered, or whose features were named afresh, cannot tell."
)


class Genomes(NamedTuple):
    """Samples as rows. The labels have no nulls, and their name is the target's."""

    data: Dataset
    samples: list[str]
    labels: "pl.Series | None" = None
    groups: "pl.Series | None" = None
    store: Store | None = None


def is_presence(path: Path, reading: Reading) -> bool:
    """Whether a file is plainly a store, a presence matrix or FASTA, and so no ordinary table."""
    head = peek(path, reading)
    return is_matrix(path, head) or fasta.is_fasta(path, head) or fasta.is_fastq(head)


def holds_genomes(path: Path, features: Sequence[str], reading: Reading, from_matrix: bool) -> bool:
    """Whether a rule's ``features`` are to be sought in a file's rows or sequences, not in its columns.

    A rule that was learned ``from_matrix`` expects one, unless the header has its features.
    """
    if is_presence(path, reading):
        return True
    if not from_matrix or not path.is_file():
        return from_matrix
    return set(_header(path, reading)).isdisjoint(features)


def read_labelled(
    path: Path,
    labels: Path | None,
    target: str | None,
    reading: Reading,
    *,
    groups: str | None = None,
    assume_absent: bool = False,
) -> Genomes:
    """The labelled samples of a matrix or store, with all its features."""
    name = sources.name_of(path)
    fasta.refuse_as_matrix(path, peek(path, reading))
    if labels is None:
        raise InputError(
            f"{name} is a presence matrix, which has no labels. Add --labels FILE, with a column of sample "
            "names and a column of labels."
        )
    table = _labels_file(labels, target, groups, reading)
    store = _open(path, table, (), reading, assume_absent)
    return _joined(Genomes(Packed(store), store.samples, store=store), table, name)


def read_features(
    paths: Sequence[Path],
    features: Sequence[str],
    reading: Reading,
    *,
    labels: Path | None = None,
    target: str | None = None,
    assume_absent: bool = False,
) -> Genomes:
    """Just the named features, from one matrix or store, or from FASTA files of a genome each."""
    table = None if labels is None else _labels_file(labels, target, None, reading)
    first, store = paths[0], None
    if len(paths) > 1 or fasta.is_fasta(first, peek(first, reading)):
        files, name = fasta.assemblies(paths), "the FASTA files"
        samples, present = list(files), fasta.search(list(files.values()), features, reading)
    else:
        store, name = _open(first, table, features, reading, assume_absent), sources.name_of(first)
        samples, present = store.samples, looked_up(store, features, name, assume_absent)
    genomes = Genomes(Dense(present.T, list(features)), samples, store=store)
    if table is None and store is not None and store.from_list:
        note("A k-mer list does not name a sample that has none of its k-mers, so such samples have no row.")
    return genomes if table is None else _joined(genomes, table, name)


def _header(path: Path, reading: Reading) -> list[str]:
    if head := peek(path, reading):
        return dialect.find_layout(head, reading.separator, spaces=True, name=str(path)).names
    from hedgerow.files.tables import read_table

    return read_table(path, reading).names


def _labels_file(path: Path, target: str | None, groups: str | None, reading: Reading) -> "LabelsFile":
    from hedgerow.files.labels import LabelsFile

    # A separator that is given is the matrix's, which the labels seldom share.
    return LabelsFile(path, target, groups, replace(reading, separator=None))


def _open(
    path: Path, table: "LabelsFile | None", features: Sequence[str], reading: Reading, assume_absent: bool
) -> Store:
    """A matrix as a store, turned round if its rows are the labelled samples or its columns the features."""
    labelled = table.names() if table else []
    if is_store(path):
        return open_store(path)
    with open_matrix(path, reading, labelled if assume_absent else (), assume_absent) as matrix:
        store = temporary_store(matrix)
    columns = set(store.samples)
    if store.from_list or not columns.isdisjoint(labelled):
        return store
    if not (store.find(labelled) or (not columns.isdisjoint(features) and not store.find(features))):
        return store
    if matrix.has_counts():
        raise InputError(
            f"{matrix.name} has samples in rows and numbers above 1, so it may be an ordinary table. "
            "If so, make the labels a column and name it with --target. If they are counts, transpose it."
        )
    note(f"{matrix.name} has samples in rows, so its columns are read as the features.")
    return temporary_store(Matrix(matrix.name, store.names(), _transposed(store)))


def _transposed(store: Store) -> Iterator[Block]:
    step = max(1, _CELLS_PER_BLOCK // (64 * store.n_features))
    for word in range(0, store.words.shape[1], step):
        names = store.samples[64 * word : 64 * (word + step)]
        cells = unpack(np.ascontiguousarray(store.words[:, word : word + step]))[:, : len(names)]
        yield Block(name_lines(names), pack(cells.T))


def looked_up(
    store: Store, features: Sequence[str], name: str, assume_absent: bool, advice: str = _ASSUMING
) -> NDArray[np.bool_]:
    """Features by samples. The ``advice`` follows the refusal of a feature that the store lacks."""
    numbers = store.find(features)
    # Tools differ in which strand of a k-mer they name.
    turned = {fasta.other_strand(feature): feature for feature in features if feature not in numbers}
    numbers |= {turned[strand]: number for strand, number in store.find(turned).items()}
    if lacking := [feature for feature in dict.fromkeys(features) if feature not in numbers]:
        lack = f"{name} lacks {counted(len(lacking), 'feature')} that the rule needs: {listed(lacking)}."
        if not assume_absent:
            raise InputError(f"{lack} {advice}")
        note(f"{lack} Such a feature counts as absent.")
    present = np.zeros((len(features), len(store)), bool)
    for row, feature in zip(present, features, strict=True):
        if (number := numbers.get(feature)) is not None:
            row[:] = unpack(store.rows(number, number + 1))[0, : len(store)]
    return present


def _joined(genomes: Genomes, table: "LabelsFile", name: str) -> Genomes:
    advice = _UNLISTED if genomes.store is not None and genomes.store.from_list else ""
    rows, labels, groups = table.join(genomes.samples, name, advice)
    samples = [genomes.samples[row] for row in rows.tolist()]
    return Genomes(genomes.data.take(rows), samples, labels, groups, genomes.store)
