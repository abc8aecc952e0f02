"""Bytes and text from a path or standard input, unpacked, decoded and within the limits."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from hedgerow.files import limits
from hedgerow.files.atomic import PathLike
from hedgerow.files.reading import Reading
from hedgerow.messages import InputError

_BLOCK_BYTES = 2**20


def name_of(path: PathLike) -> str:
    """What messages call a source."""
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def open_bytes(path: PathLike, expansion: int = limits.EXPANSION) -> Iterator[io.BufferedReader]:
    """Open a file, or standard input for ``-``. Gzip is known by its first bytes and unpacked."""
    name = name_of(path)
    with ExitStack() as stack:
        try:
            raw = sys.stdin.buffer if str(path) == "-" else stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from error
        packed = _Counted(raw)
        stream: io.BufferedReader = io.BufferedReader(packed)
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = io.BufferedReader(_Unpacked(gzip.GzipFile(fileobj=stream), packed, name, expansion))
        yield stream


def format_of(stream: io.BufferedReader) -> str:
    """Whether an open stream holds "parquet", "xlsx" or "text". It reads nothing away."""
    opening = stream.peek(8)
    if opening.startswith(b"PAR1\x15"):
        return "parquet"
    return "xlsx" if opening.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) else "text"


def blocks(path: PathLike, reading: Reading, expansion: int = limits.EXPANSION) -> Iterator[bytes]:
    """A text file in blocks of whole lines: UTF-8 with no byte-order mark, each line ending in LF."""
    with open_bytes(path, expansion) as stream:
        yield from decoded(stream, name_of(path), reading.encoding)


def decoded(stream: IO[bytes], name: str, encoding: str) -> Iterator[bytes]:
    """The ``blocks`` of an open stream."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    rest, started, more = bytearray(), False, True
    while more:
        more = bool(chunk := stream.read(_BLOCK_BYTES))
        plain = more and np.frombuffer(chunk, np.int8).min() > 0  # ASCII with no NUL, in one pass.
        if encoding == "utf-8" and plain and b"\r" not in chunk and decoder.getstate() == (b"", 0):
            block = chunk  # Decoding would change nothing, and takes a third of the time to pack a matrix.
        else:
            try:
                text = decoder.decode(chunk, final=not more)
                block = (text if started else text.removeprefix("\ufeff")).encode()
            except UnicodeError as error:
                raise _undecodable(name, encoding, error) from error
        if not plain and b"\0" in block:
            raise InputError(
                f"{name} holds NUL bytes, so it is not {encoding} text. If it is text, name its encoding, "
                "as in --encoding utf-16. Otherwise save it as CSV, Parquet or xlsx."
            )
        started, end = started or bool(block), block.rfind(b"\n") + 1
        if len(rest) + (block.find(b"\n") if end else len(block)) > limits.LINE_BYTES:
            raise limits.too_much(f"A line of {name}", limits.LINE_BYTES, "bytes")
        if end:
            yield b"".join((rest, memoryview(block)[:end]))
            rest.clear()
        rest += block[end:]
    if rest:
        yield bytes(rest) + b"\n"


def _undecodable(name: str, encoding: str, error: UnicodeError) -> InputError:
    near = ""
    if isinstance(error, UnicodeDecodeError):
        near = f" (near {error.object[max(error.start - 20, 0) : error.end + 10]!r})".replace(" b", " ", 1)
    return InputError(
        f"{name} is not {encoding} text{near}. Name its encoding, as in --encoding cp1252 or "
        "--encoding utf-16, or save it as CSV UTF-8, Parquet or xlsx."
    )


class _Counted(io.RawIOBase):
    """Counts the bytes that pass, and fills each read, so that a peek at a slow pipe sees enough."""

    def __init__(self, stream: Any) -> None:
        self.stream = cast(io.BufferedIOBase, stream)
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self.stream.readinto(buffer)
        self.count += size
        return size


class _Unpacked(_Counted):
    def __init__(self, stream: gzip.GzipFile, packed: _Counted, name: str, expansion: int) -> None:
        super().__init__(stream)
        self.packed, self.name, self.expansion = packed, name, expansion

    def readinto(self, buffer: Any) -> int:
        try:
            size = super().readinto(buffer)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{self.name} is a damaged or truncated gzip file. Copy it again.") from error
        limits.check_expansion(self.name, self.packed.count, self.count, self.expansion)
        return size
