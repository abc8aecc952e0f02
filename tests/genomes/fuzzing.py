"""Fuzz the matrix parsers or the store: ``python -m tests.genomes.fuzzing matrices|store SECONDS``.

Set NUMBA_BOUNDSCHECK=1 and an empty NUMBA_CACHE_DIR to catch a kernel that strays out of an array.
"""

import contextlib
import gzip
import itertools
import logging
import random
import struct
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

import hedgerow
from hedgerow.files.packing import temporary_store
from hedgerow.files.presence.matrix import open_matrix
from hedgerow.files.reading import Reading
from hedgerow.files.store import open_store
from hedgerow.messages import InputError
from tests.genomes.presence_files import LAYOUTS, assert_same, held_by, joined, rows_of, simulated

SPLINTERS = [
    *(bytes([byte]) for byte in b'\t\n\r ,;|:"01.-?\0\xff\x0b\x0c\x1c'),
    *(b'""', b"\r\n", b"NA", b"1e999", b"9" * 400, b" | ", b"Gene", b"Annotation", b"\t" * 70),
    *(text.encode() for text in "é\ufeff\xa0\u2028²"),
]


def mutated(content, rng):
    data = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5, 20])):
        at = rng.randrange(min(len(data), rng.choice([30, 1 << 30])) + 1)
        other = rng.randrange(len(data) + 1)
        insert = rng.choice(
            [b"", rng.choice(SPLINTERS), rng.randbytes(1), data[other : other + rng.randrange(200)]]
        )
        data[at : at + rng.choice([0, 0, 1, 1, 1, 8, 200, len(data)])] = insert
    return bytes(data)


def some_matrix(rng):
    return simulated(rng.randint(1, 12), rng.choice([1, 2, 3, 63, 64, 65, 130]), rng.randrange(1000))


def read(path, assume_absent=False):
    with open_matrix(path, Reading(), (), assume_absent) as matrix:
        return held_by(temporary_store(matrix))


def check_against_plain_split(found, text, rows, separator):
    """Where only the body of a table was damaged, what was read is what ``str.split`` gives."""
    start = joined(rows[:2], separator).encode()
    if not text.startswith(start) or b'"' in text or found.samples != rows[0][1:]:
        return
    lines = text.decode().replace("\r", "\n").split("\n")[1:]
    split = ([cell.strip(" \t") for cell in line.split(separator)] for line in lines)
    body = [cells for cells in split if any(cells)]
    assert found.features == [cells[0] for cells in body]
    for cells, bits in zip(body, found.cells, strict=True):
        assert not any(cells[len(bits) + 1 :])
        for cell, bit in zip(cells[1 : len(bits) + 1], bits, strict=True):
            assert not cell.isdigit() or bit == bool(int(cell))


def fuzz_matrices(seed, path):
    """A damaged matrix is read or refused. Returns whether it was read."""
    rng = random.Random(seed)
    matrix, separator = some_matrix(rng), rng.choice("\t,; |")
    rows = rows_of(matrix)
    text = mutated(rng.choice([joined(rows, separator), rng.choice(LAYOUTS)(matrix)]).encode(), rng)
    path.write_bytes(mutated(gzip.compress(text, mtime=0), rng) if rng.random() < 0.05 else text)
    with contextlib.suppress(InputError):
        found = read(path, assume_absent=rng.random() < 0.5)
        assert found.cells.shape == (len(set(found.features)), len(set(found.samples)))
        if separator != " " and path.read_bytes() == text:
            check_against_plain_split(found, text, rows, separator)
        return True
    return False


def resealed(data):
    """Give a damaged store a right checksum of its header and index, as a forger could."""
    if len(data) < 128:
        return data
    samples, features, _, names_size = struct.unpack_from("<4Q", data, 24)
    index = data[128 + 8 * -(-samples // 64) * features + names_size :]
    return data[:120] + struct.pack("<Q", xxh3_64_intdigest(data[:120] + index)) + data[128:]


def fuzz_store(seed, path):
    """A damaged store is refused or gives the original; a forged one never crashes."""
    rng = random.Random(seed)
    matrix = some_matrix(random.Random(seed // 100))
    original = path.with_name(f"{seed // 100 % 2}.store")
    if seed % 100 == 0 or not original.exists():
        blocks = [([name], cells[None]) for name, cells in zip(matrix.features, matrix.cells, strict=True)]
        hedgerow.pack(blocks, original, matrix.samples)
    data, forged = bytearray(original.read_bytes()), rng.random() < 0.5
    if rng.random() < 0.7:
        at = rng.randrange(len(data) - 8)
        word = struct.pack("<Q", rng.choice([0, 1, 2**63, 2**64 - 1, rng.randrange(500)]))
        data[at : at + 8] = rng.choice([word, rng.randbytes(1) + data[at + 1 : at + 8]])
    else:
        data = mutated(data, rng)
    path.write_bytes(resealed(bytes(data)) if forged else data)
    with contextlib.suppress(InputError):
        store = open_store(path)
        found = held_by(store)
        assert store.find(found.features) == {name: number for number, name in enumerate(found.features)}
        assert np.array_equal(np.vstack([block.words for block in store.blocks()]), store.words)
        if not forged:
            assert_same(found, matrix)
        return True
    return False


def main(target, seconds, first_seed="0"):
    logging.disable()
    fuzz, deadline = (
        {"matrices": fuzz_matrices, "store": fuzz_store}[target],
        time.monotonic() + float(seconds),
    )
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        for seed in itertools.count(int(first_seed)):
            try:
                outcomes.append(fuzz(seed, Path(folder, "input")))
            except Exception as error:
                error.add_note(f"The seed was {seed}.")
                raise
            if time.monotonic() > deadline:
                break
    print(f"{len(outcomes):,} inputs, of which {sum(outcomes):,} were read and the rest refused.")


if __name__ == "__main__":
    main(*sys.argv[1:])
