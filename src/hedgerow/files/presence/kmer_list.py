"""The lists of fsm-lite, pyseer and unitig-caller, with lines like ``ACGT | sample1:1 sample7:2``."""

import re
import reprlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import numpy as np

from hedgerow.files import limits
from hedgerow.files.presence import kernels
from hedgerow.files.presence.kernels import Text
from hedgerow.files.presence.lines import cells_of
from hedgerow.files.presence.vocabulary import Vocabulary
from hedgerow.files.reading import Reading
from hedgerow.files.sources import blocks
from hedgerow.files.store import Block
from hedgerow.messages import InputError
from hedgerow.rules.bits import width_of
from hedgerow.rules.dataset import Words

# Lines of a title, or of features that no sample has, may come before the first entry.
_START = re.compile(
    rb"(?P<title>(?:[^|\n]*+\n){0,20}+)(?:[^|\n]*+\|[ \t]*+\n|\n)*+[^|\n]*+\|(?:[ \t]++\S+:\d++(?=\s)){1,20}+"
    rb"(?:[ \t]*+\n|[ \t]++\S+:\d++\s)"
)
_BLANKS = re.compile(r"[ \t]+")
_FORM = "Each line of a k-mer list has the form 'ACGT | sample1:1 sample7:2'."


def list_start(head: bytes) -> int | None:
    """The offset at which a k-mer list starts in the first lines of a file, if they hold one."""
    start = _START.match(head)
    return start.end("title") if start else None


def listed_samples(path: Path, reading: Reading) -> list[str]:
    """The first word of each line, as in the file of inputs that fsm-lite takes."""
    lines = b"".join(blocks(path, reading)).decode().split("\n")
    return [line.split()[0] for line in lines if line.strip()]


class ListParser:
    """Numbers the samples as it meets them, after those that were ``declared``."""

    def __init__(self, declared: Iterable[str]) -> None:
        self.samples: list[str] = []
        self._vocabulary = Vocabulary()
        self._add(declared)

    def read(self, text: Text, at: int, words: Words, names: Text) -> tuple[int, int, int, int]:
        return kernels.read_list_lines(text, at, self._vocabulary.table, words, names)

    def learn(self, line: bytes, place: str) -> None:
        name, *rest = cells_of(line, "|", 2)
        if not name or not rest:
            raise InputError(f"{place} does not start with a name and '|'. {_FORM}")
        entries = _BLANKS.split(line.decode().partition("|")[2].strip(" \t"), limits.COLUMNS)
        if len(entries) > limits.COLUMNS:
            raise limits.too_much(place, limits.COLUMNS, "samples")
        samples = []
        for entry in entries:
            sample, _, count = entry.rpartition(":")
            if not (sample and count.isascii() and count.isdigit()):
                raise InputError(f"{place} has the entry {reprlib.repr(entry)}. {_FORM}")
            samples.append(sample)
        if not self._add(samples):
            raise InputError(f"{place} cannot be read. {_FORM}")
        if len(self.samples) > limits.COLUMNS:
            raise limits.too_much(place, limits.COLUMNS, "samples")

    def _add(self, samples: Iterable[str]) -> bool:
        new = [sample for sample in dict.fromkeys(samples) if sample not in self._vocabulary.entries]
        self._vocabulary.add({sample: number for number, sample in enumerate(new, len(self.samples))})
        self.samples += new
        return bool(new)


def at_full_width(narrow: Iterable[Block], parser: ListParser, scratch: IO[bytes]) -> Iterator[Block]:
    """Read a whole list now, since its samples are known only at its end, and return its blocks."""
    shapes = []
    for block in narrow:
        scratch.write(block.names)
        scratch.write(block.words.data)
        shapes.append((len(block.names), *block.words.shape))
    scratch.seek(0)
    return _widened(shapes, width_of(len(parser.samples)), scratch)


def _widened(shapes: list[tuple[int, ...]], width: int, scratch: IO[bytes]) -> Iterator[Block]:
    step = max(1, (1 << 20) // max(width, 1))  # An early, narrow block may be vast at full width.
    for names_size, rows, old_width in shapes:
        names = scratch.read(names_size)
        words = np.frombuffer(scratch.read(8 * rows * old_width), np.uint64).reshape(rows, old_width)
        if old_width == width:
            yield Block(names, words)
            continue
        lines = names.splitlines(keepends=True)
        for start in range(0, rows, step):
            wider = np.pad(words[start : start + step], ((0, 0), (0, width - old_width)))
            yield Block(b"".join(lines[start : start + step]), wider)
