"""Tell the layouts of a presence matrix apart, and open any of them as a stream of blocks."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from hedgerow.files import dialect, fasta, sources
from hedgerow.files.presence.kmer_list import ListParser, at_full_width, list_start
from hedgerow.files.presence.lines import parse
from hedgerow.files.presence.table import TableParser, is_pangenome
from hedgerow.files.reading import Reading
from hedgerow.files.store import MAGIC, Block, is_store, open_store
from hedgerow.messages import InputError

# Rows of rare features are nearly all zeros, which gzip shrinks far more than it does a table.
EXPANSION = 1_000
_HEAD_LINES = 8
_HEAD_BYTES = 1 << 24
_KOVER = re.compile(rb'"?kmers"?[\t,; ].*\n"?[ACGT]{5}')
_FILLED_LINE = re.compile(rb"(?:[ \t,;|]*+\n)*+([^\n]*)")


class Matrix(NamedTuple):
    """An open matrix, whose blocks can be read once."""

    name: str
    samples: list[str]
    blocks: Iterable[Block]
    from_list: bool = False
    has_counts: Callable[[], bool] = bool  # Whether a count above 1 has been read so far.


@contextmanager
def open_matrix(
    path: Path, reading: Reading, declared: Sequence[str], assume_absent: bool, folder: Path | None = None
) -> Iterator[Matrix]:
    """Open a matrix. A k-mer list gets the ``declared`` samples too, and scratch space in ``folder``."""
    name = sources.name_of(path)
    if is_store(path):
        store = open_store(path)
        yield Matrix(name, store.samples, store.blocks(), store.from_list)
        return
    if path.is_dir():
        fasta.refuse_as_matrix(path, b"")
    with closing(_text(path, reading)) as pieces:
        head = _head(pieces)
        if (start := list_start(head)) is not None:
            lister = ListParser(declared)
            narrow = parse(lister, chain([head[start:]], pieces), name, head.count(b"\n", 0, start) + 1)
            with TemporaryFile(dir=folder) as scratch:
                yield Matrix(name, lister.samples, at_full_width(narrow, lister, scratch), from_list=True)
            return
        fasta.refuse_as_matrix(path, head)
        layout = dialect.find_layout(head, reading.separator, spaces=True, name=name)
        header, body = head[layout.start : layout.end], head[layout.end :]
        first = next(_FILLED_LINE.finditer(body))[1]
        place = f"Line {layout.header_line + 1:,} of {name}"
        parser = TableParser(header, first, layout.separator, place, reading, assume_absent)
        blocks = parse(parser, chain([body], pieces), name, layout.header_line + 2)
        yield Matrix(name, parser.samples, blocks, has_counts=lambda: parser.has_counts)


def peek(path: Path, reading: Reading) -> bytes:
    """The first lines of a text file. A pipe would lose them, and other files have none."""
    if str(path) == "-" or not path.is_file() or is_store(path):
        return b""
    with sources.open_bytes(path) as stream:
        if sources.format_of(stream) != "text" or stream.peek(len(MAGIC)).startswith(MAGIC):
            return b""
        return _head(sources.decoded(stream, str(path), reading.encoding))


def is_matrix(path: Path, head: bytes) -> bool:
    """Whether a file's name or first lines prove it to be a presence matrix or a store."""
    if is_store(path) or ".rtab" in map(str.lower, path.suffixes[-2:]) or list_start(head) is not None:
        return True
    names = [name.strip('" ') for name in re.split("[,;\t\n]", head[:200].decode(errors="replace"))]
    return bool(_KOVER.match(head)) or is_pangenome(names)


def _head(pieces: Iterator[bytes]) -> bytes:
    head = b""
    for piece in pieces:
        head += piece
        lines = head.count(b"\n")
        if lines >= _HEAD_LINES or (lines > 1 and len(head) > _HEAD_BYTES):
            break
    return head


def _text(path: Path, reading: Reading) -> Generator[bytes, None, None]:
    with sources.open_bytes(path, EXPANSION) as stream:
        if stream.peek(len(MAGIC)).startswith(MAGIC):
            raise InputError(
                f"{sources.name_of(path)} is a store, which must be a plain file. Unzip or save it."
            )
        if sources.format_of(stream) == "text":
            yield from sources.decoded(stream, sources.name_of(path), reading.encoding)
            return
    import polars as pl

    from hedgerow.files.tables import read_table

    table = read_table(path, reading)
    yield pl.DataFrame([table.text(name) for name in table.names]).write_csv(separator="\t").encode()
