"""Convert a presence matrix to a store, in bounded memory."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from hedgerow.files.atomic import refuse_overwriting, refuse_replacing_data, replacing
from hedgerow.files.presence.arrays import array_blocks, checked_pairs, texts
from hedgerow.files.presence.matrix import Matrix, open_matrix
from hedgerow.files.presence.repeats import refuse_repeats
from hedgerow.files.presence.vocabulary import keys_of
from hedgerow.files.reading import Reading
from hedgerow.files.store import MAGIC, Block, Store, open_store, write_store
from hedgerow.messages import InputError


def pack(
    source: str | os.PathLike[str] | Iterable[tuple[Iterable[Any], Any]],
    path: str | os.PathLike[str],
    samples: Iterable[Any] | None = None,
    *,
    assume_absent: bool = False,
    **reading: Any,
) -> Store:
    """Convert a presence matrix to a store of one bit a cell, which ``RuleClassifier.fit`` takes.

    The matrix is never in memory whole, and the store is written whole or not at all.

    Parameters
    ----------
    source
        A matrix file, plain or gzipped: Rtab, Kover's TSV, the CSV of Roary or Panaroo, or a k-mer list.
        Or pairs of feature names and a features-by-samples array of Booleans or counts.
    path
        The store to write.
    samples
        The names of the arrays' columns, which are otherwise numbered from 0. For a k-mer list, samples
        to put first and to keep even if the list never names them.
    assume_absent
        Count a file's missing cells as absent. Otherwise they are refused.
    **reading
        ``encoding``, ``separator``, ``missing`` or ``sheet``, as on the command line.

    Examples
    --------
    >>> blocks = [(["ACGTA", "CGTAC"], [[1, 0, 1], [0, 0, 1]]), (["GTACG"], [[1, 1, 0]])]
    >>> store = pack(blocks, getfixture("tmp_path") / "kmers.store", samples=["a", "b", "c"])
    >>> store, store.samples
    (<Store of 3 samples by 3 features>, ['a', 'b', 'c'])
    """
    names = None if samples is None else _sample_names(samples)
    if isinstance(source, str | os.PathLike):
        return pack_file(Path(source), Path(path), Reading(**reading), names, assume_absent)
    pairs = checked_pairs(source)
    first = next(pairs, None)
    if first is None or not first[1].shape[1]:
        raise InputError("There is nothing to pack. Give at least one feature and one sample.")
    names = texts(range(first[1].shape[1])) if names is None else names
    return _save(Matrix("The source", names, array_blocks(chain([first], pairs), names)), Path(path))


def pack_file(
    source: Path, path: Path, reading: Reading, samples: Sequence[str] | None, assume_absent: bool
) -> Store:
    """Pack a matrix file."""
    refuse_overwriting([source], [path])
    with open_matrix(source, reading, samples or (), assume_absent, path.parent) as matrix:
        if samples is not None and not matrix.from_list and list(samples) != matrix.samples:
            raise InputError(f"{source} names its own samples, so leave out the list of samples.")
        return _save(matrix, path)


def temporary_store(matrix: Matrix) -> Store:
    """A store in a file with no name, which the system frees however the process ends."""
    with TemporaryFile() as file:
        return _write(matrix, file, None)


def _save(matrix: Matrix, path: Path) -> Store:
    if str(path) == "-" or (path.exists() and not path.is_file() and not path.is_dir()):
        raise InputError(f"A store must be an ordinary file, which {path} is not. Give a file name.")
    refuse_replacing_data(path, re.escape(MAGIC))
    with replacing(path) as draft, draft.open("w+b") as file:
        _write(matrix, file, path.absolute())
    return open_store(path)


def _write(matrix: Matrix, file: IO[bytes], path: Path | None) -> Store:
    folder = path.parent if path else None  # The system's temporary folder may be in memory.
    with TemporaryFile(dir=folder) as names, TemporaryFile(dir=folder) as keys:
        write_store(file, names, matrix.samples, _hashing(matrix, keys), matrix.from_list)
        store = Store(file, path)
        refuse_repeats(np.memmap(keys, np.uint64, "r+"), store.blocks, matrix.name)
    return store


def _hashing(matrix: Matrix, keys: IO[bytes]) -> Iterator[Block]:
    for block in matrix.blocks:
        keys.write(keys_of(block.names, len(block.words)).data)
        yield block
    if not keys.tell():
        raise InputError(f"{matrix.name} has no features. Give at least one.")
    keys.flush()


def _sample_names(samples: Iterable[Any]) -> list[str]:
    if isinstance(samples, str | os.PathLike):
        raise InputError(f"samples takes a list of names, not the single value {str(samples)!r}.")
    names = texts(samples)
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"samples has the name {name!r} {count:,} times. Give each sample its own name.")
    return names
