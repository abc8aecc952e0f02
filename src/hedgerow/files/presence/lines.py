"""The loop that feeds a file's lines to a kernel."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from hedgerow.files import limits
from hedgerow.files.presence import kernels
from hedgerow.files.presence.kernels import Text
from hedgerow.files.presence.repeats import refuse_repeats
from hedgerow.files.presence.vocabulary import keys_of
from hedgerow.files.store import Block
from hedgerow.messages import progress
from hedgerow.rules.bits import width_of
from hedgerow.rules.dataset import Words

_WORDS_PER_BLOCK = 1 << 17


class Parser(Protocol):
    """One layout of lines."""

    samples: list[str]

    def read(self, text: Text, at: int, words: Words, names: Text) -> tuple[int, int, int, int]:
        """Run the layout's kernel."""

    def learn(self, line: bytes, place: str) -> None:
        """Teach the kernel the line at which it stopped, or refuse that line."""


def cells_of(line: bytes, separator: str, most: int) -> list[str]:
    """The first cells of a line, cut exactly as the kernels cut them."""
    spans = np.empty((min(most, len(line) + 1), 2), np.int64)
    count = kernels.split_line(kernels.as_text(line + b"\n"), ord(separator), spans)
    return [line[start:stop].decode() for start, stop in spans[:count].tolist()]


def parse(parser: Parser, pieces: Iterable[bytes], name: str, line: int) -> Iterator[Block]:
    """The features in some pieces of whole lines, the first of which is line ``line`` of file ``name``.

    A block's words are valid until the next block is asked for.
    """
    buffer, names = np.empty(_WORDS_PER_BLOCK, np.uint64), np.empty(0, np.uint8)
    features = blank = 0
    for piece in pieces:
        text, at = kernels.as_text(piece), 0
        if blank > limits.LINE_BYTES:
            raise limits.too_much(f"A run of blank lines in {name}", limits.LINE_BYTES, "bytes")
        blank += len(piece)
        if len(names) < len(text):
            names = np.empty(2 * len(text), np.uint8)
        while at < len(piece):
            width = max(width_of(len(parser.samples)), 1)
            words = buffer[: len(buffer) // width * width].reshape(-1, width)
            at, lines, rows, used = parser.read(text, at, words, names)
            line += lines
            if rows:
                block = Block(names[:used].tobytes(), words[:rows])
                # A file that repeats itself without end is refused here, long before the whole is checked.
                refuse_repeats(keys_of(block.names, rows), [block].copy, name, features)
                yield block
                features, blank = features + rows, 0
                progress("Reading features", features)
            if at < len(piece) and rows < len(words):
                parser.learn(piece[at : piece.index(b"\n", at)], f"Line {line:,} of {name}")
