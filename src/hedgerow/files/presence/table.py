"""Matrices with a column for each sample: Rtab, Kover's TSV, and the CSV of Roary and Panaroo."""

import re
import reprlib
from itertools import takewhile

import numpy as np

from hedgerow.files import limits
from hedgerow.files.presence import kernels
from hedgerow.files.presence.kernels import EMPTY, IGNORED, NAME, UNKNOWN, Text
from hedgerow.files.presence.lines import cells_of
from hedgerow.files.presence.vocabulary import Vocabulary
from hedgerow.files.reading import Reading
from hedgerow.messages import InputError, counted, note
from hedgerow.rules.dataset import Words
from hedgerow.rules.words import MISSING_WORDS

# What the usual tools call the column of feature names, and Roary's other leading columns.
_CORNER = re.compile(
    r"(gene|k-?mer|unitig|pattern|feature|variant)s?([ _.]?(id|name|sequence))?|id|name", re.I
)
_ANNOTATIONS = re.compile(
    r"non.unique.gene.name|annotation|no..(isolates|sequences)|avg.sequences.per.isolate|genome.fragment"
    r"|order.within.fragment|accessory.(order.with.)?fragment|qc|(min|max|avg).group.size.nuc|inference",
    re.I,
)
_WORDS = {"true": 1, "t": 1, "yes": 1, "present": 1, "false": 0, "f": 0, "no": 0, "absent": 0}
_COUNT = re.compile(r"\d+([.,]\d*)?(e\+?\d+)?", re.ASCII)
_MISSING = (*MISSING_WORDS, ".")  # The point is pyseer's.
_MOST_CELLS = limits.COLUMNS + 100


def is_pangenome(header: list[str]) -> bool:
    """Whether these are the first names in a header of Roary's or Panaroo's."""
    known = [name for name in header[1:5] if _ANNOTATIONS.fullmatch(name)]
    return len(known) > 1 or any("unique" in name.lower() for name in known)


class TableParser:
    """Gives each column its role, from the header and the first line after it."""

    def __init__(
        self, header: bytes, first: bytes, separator: str, place: str, reading: Reading, assume_absent: bool
    ) -> None:
        self.has_counts = False
        self._separator, self._assume_absent = separator, assume_absent
        self._missing = {"", "?", *(_MISSING if reading.missing is None else reading.missing)}
        self._names = [name.replace('""', '"') for name in self._cells(header)]
        self._roles = self._assign_roles(self._cells(first))
        self.samples = [name for name, role in zip(self._names, self._roles, strict=True) if role >= 0]
        self._check_samples(place)
        self._vocabulary = Vocabulary()
        self._vocabulary.add({"0": 0, "1": 1})
        tagged = is_pangenome(self._names)
        if tagged:  # A locus tag means present, and nothing means absent.
            absent = [
                form(word) for word in ("false", "no", "absent") for form in (str, str.title, str.upper)
            ]
            self._vocabulary.add(dict.fromkeys(["-", "0.0", "0,0", *absent, *self._missing], 0))
        start = self._roles.index(0)
        run_start = start if len(self._roles) - start == len(self.samples) else -1
        roles, other = np.array(self._roles, np.int64), 1 if tagged else UNKNOWN
        self._columns = kernels.Columns(ord(separator), roles, len(self.samples), run_start, other)

    def read(self, text: Text, at: int, words: Words, names: Text) -> tuple[int, int, int, int]:
        return kernels.read_table_lines(text, at, self._columns, self._vocabulary.table, words, names)

    def learn(self, line: bytes, place: str) -> None:
        cells = cells_of(line, self._separator, _MOST_CELLS)
        if len(cells) == _MOST_CELLS:
            raise limits.too_much(place, limits.COLUMNS, "cells")
        if len(cells) < len(self._roles) or any(cells[len(self._roles) :]):
            if line.count(b'"') % 2:
                raise InputError(f"{place} ends inside quotes. A cell of a matrix cannot hold a line break.")
            found = len(cells) if len(cells) < len(self._roles) else len(self._cells(line))
            raise InputError(
                f"{place} has {counted(found, 'cell')} where the header calls for {len(self._roles):,}. "
                "Mend that line, or fetch the file again if it was cut short."
            )
        new: dict[str, int] = {}
        for column, (cell, role) in enumerate(zip(cells, self._roles, strict=False)):
            if role == NAME and not cell:
                raise InputError(f"{place} has no feature name. Give it one, or remove the line.")
            if role == EMPTY and cell:
                raise InputError(
                    f"{place} has {reprlib.repr(cell)} in column {column + 1:,}, which has no sample name in "
                    "the header. Name the column or remove it."
                )
            if role >= 0 and cell not in self._vocabulary.entries and cell not in new:
                new[cell] = self._value(
                    cell, f"{place} has {reprlib.repr(cell)} under {self._names[column]!r}"
                )
        if not new:
            raise InputError(f"{place} cannot be read. Give it a name and a cell for each sample.")
        if len(self._vocabulary.entries) > limits.COLUMNS:
            raise limits.too_much(f"{place}, with those before it,", limits.COLUMNS, "different counts")
        self._vocabulary.add(new)

    def _cells(self, line: bytes) -> list[str]:
        cells = cells_of(line, self._separator, _MOST_CELLS)
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def _assign_roles(self, first: list[str]) -> list[int]:
        """Empty columns, row numbers, the feature's name and annotations come first, in that order."""
        names = self._names
        # R writes no header cell above row names.
        if len(first) == len(names) + 1 and (not _CORNER.fullmatch(names[0]) or first[0] == "1"):
            names.insert(0, "")
        first = first + [""] * (len(names) - len(first))
        at = next((column for column, name in enumerate(names) if name or first[column]), 0)
        roles = [EMPTY] * at
        numbered = at + 2 < len(names) and names[at] in ("", "Unnamed: 0") and first[at].isdigit()
        if numbered and (_CORNER.fullmatch(names[at + 1]) or self._is_name(first[at + 1])):
            roles.append(IGNORED)
        roles.append(NAME)
        if is_pangenome(names):
            leading = takewhile(lambda name: not name or _ANNOTATIONS.fullmatch(name), names[len(roles) :])
            roles += [IGNORED for _ in leading]
        numbers = iter(range(len(names)))
        return (roles + [next(numbers) if name else EMPTY for name in names[len(roles) :]])[: len(names)]

    def _check_samples(self, place: str) -> None:
        if not self.samples:
            raise InputError(f"{place} names no samples. A presence matrix has a column for each sample.")
        if len(self.samples) > limits.COLUMNS:
            raise limits.too_much(place, limits.COLUMNS, "samples")
        if len(self.samples) > 2 and set(self.samples) <= {"0", "1"}:
            raise InputError(
                f"{place} holds cells, not the samples' names. Add a header line with the names."
            )
        seen: dict[str, int] = {}
        for column, (name, role) in enumerate(zip(self._names, self._roles, strict=True), 1):
            if role >= 0 and seen.setdefault(name, column) != column:
                raise InputError(
                    f"{place} names the sample {name!r} twice, in columns {seen[name]:,} and {column:,}. "
                    "Rename or remove one."
                )

    def _is_name(self, cell: str) -> bool:
        return cell not in self._missing and _count(cell) is None

    def _value(self, cell: str, where: str) -> int:
        if cell in self._missing:
            if not self._assume_absent:
                raise InputError(
                    f"{where}, but a feature must be present or absent. Fill in the missing cells, or count "
                    "them as absent with --assume-absent."
                )
            note(f"{where}. Such cells count as absent.")
            return 0
        count = _count(cell)
        if count is None:
            raise InputError(
                f"{where}. A presence matrix has features in rows and cells of 0, 1 or a whole count. If "
                "this is a table with samples in rows, make the labels a column and name it with --target."
            )
        if count > 1 and not self.has_counts:
            self.has_counts = True
            note(f"{where}. Every count above 0 is read as present.")
        return int(count > 0)


def _count(cell: str) -> float | None:
    """The whole count that a cell spells, if it spells one."""
    text = cell.casefold()
    if not _COUNT.fullmatch(text):
        return _WORDS.get(text)
    count = float(text.replace(",", "."))
    return count if count.is_integer() else None
