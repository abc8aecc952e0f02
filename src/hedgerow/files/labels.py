"""A file of labels, joined to a matrix by sample name."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hedgerow.files import sources
from hedgerow.files.atomic import PathLike
from hedgerow.files.reading import Reading
from hedgerow.files.tables import Table, read_table
from hedgerow.messages import InputError, counted, listed, note
from hedgerow.rules.words import LOWERED_MISSING, TRUTHS

UNNAMED_TARGET = "label"
_BARE_NAMES = ["column 1", "column 2"]
_KEY_NAME = re.compile(r"#?((sample|isolate|strain|genome)s?)?[ _.]?(id|name)?", re.I)


class Joined(NamedTuple):
    """The matrix's samples that have a label, in its order."""

    rows: NDArray[np.intp]
    labels: pl.Series
    groups: pl.Series | None


class LabelsFile:
    """A table with a column of sample names, a target and perhaps other columns."""

    def __init__(self, path: Path, target: str | None, groups: str | None, reading: Reading) -> None:
        with _rereadable(path) as source:
            self._bare = read_table(source, reading, header=False, row_numbers=True)
            if len(self._bare.names) == 1 and self._bare.text(self._bare.names[0]).str.contains(" ").any():
                reading = replace(reading, separator=" ")
                self._bare = read_table(source, reading, header=False, row_numbers=True)
            headerless = _starts_with_a_label(self._bare, target)
            table = self._table = self._bare if headerless else read_table(source, reading, row_numbers=True)
        if len(table.names) < 2:
            raise InputError(f"{table.name} has one column. It needs the samples' names and their labels.")
        if headerless or (target == UNNAMED_TARGET and len(table.names) == 2):
            target = None
        self._target = None if target is None else table.find(target)
        self._groups = None if groups is None else table.find(groups)
        if self._target is None and len(self._candidates()) > 2:
            raise InputError(
                f"{table.name} has the columns {listed(table.names)}. Name the labels' one with --target."
            )

    def names(self) -> list[str]:
        """The samples that have a label, for when no matrix tells which column names them."""
        key = self._candidates()[0]
        return self._table.text(key).filter(self._labels(key).is_not_null()).drop_nulls().to_list()

    def join(self, samples: Sequence[str], source: str, advice: str = "") -> Joined:
        """Match the samples of ``source``, and report those that either side lacks."""
        if self._bare.names == _BARE_NAMES and self._bare.text("column 1")[0] in samples:
            self._table, self._target = self._bare, None  # The first label looked like a column's name.
        table, key = self._table, self._key(samples, source)
        labels = self._labels(key)
        rows = self._rows_by_name(table.text(key).to_list(), labels.to_list())
        labelled, known = labels.is_not_null().to_numpy(), set(samples)
        kept = [place for place, name in enumerate(samples) if name in rows and labelled[rows[name]]]
        if not kept:
            raise InputError(f"No sample of {source} has a label in column {labels.name!r} of {table.name}.")
        _report([name for name in samples if name not in rows], f"of {source} that {table.name} lacks")
        _report([name for name in rows if name not in known], f"of {table.name} that {source} lacks", advice)
        _report([name for name in samples if name in rows and not labelled[rows[name]]], "with no label")
        order = [rows[samples[place]] for place in kept]
        groups = None if self._groups is None else table.text(self._groups).gather(order)
        return Joined(np.array(kept), labels.gather(order), groups)

    def _candidates(self) -> list[str]:
        """The columns that may name the samples. Row numbers do only where no other column can."""
        columns = [name for name in self._table.names if name not in (self._target, self._groups)]
        needed = 1 if self._target else 2
        if len(columns) > needed and columns[0] == "column 1" and self._is_numbering(columns[0]):
            return columns[1:]
        return columns if len(columns) >= needed else self._table.names

    def _is_numbering(self, column: str) -> bool:
        return bool(self._table.text(column).str.contains(r"^(0|[1-9][0-9]*)$").all())

    def _key(self, samples: Sequence[str], source: str) -> str:
        """The first column that matches about as many samples as any does."""
        table = self._table
        columns = [name for name in dict.fromkeys(self._candidates() + table.names) if name != self._target]
        matches = {name: int(table.text(name).unique().is_in(samples).sum()) for name in columns}
        most = max(matches.values())
        if not most:
            raise InputError(
                f"No sample of {source} is named in {table.name}. The first has {listed(samples, 3)} and "
                f"the second {listed(table.text(columns[0]).drop_nulls(), 3)}. The names must match exactly."
            )
        key, *others = (name for name in columns if 2 * matches[name] > most)
        if others:
            note(f"Column {key!r} of {table.name} is taken to name the samples, though {others[0]!r} could.")
        return key

    def _labels(self, key: str) -> pl.Series:
        target = self._target or next(name for name in reversed(self._candidates()) if name != key)
        labels = self._table.labels(target)
        return labels.alias(UNNAMED_TARGET) if self._table is self._bare else labels

    def _rows_by_name(self, names: list[str | None], labels: list[object]) -> dict[str, int]:
        rows: dict[str, int] = {}
        for row, (name, label) in enumerate(zip(names, labels, strict=True)):
            if name is None:
                continue
            earlier = rows.setdefault(name, row)
            if labels[earlier] is None:
                rows[name] = row
            elif label is not None and label != labels[earlier]:
                raise InputError(
                    f"The sample {name!r} has the label {labels[earlier]!r} on {self._table.place(earlier)} "
                    f"and {label!r} on {self._table.place(row)}. Keep one of them."
                )
        if unnamed := names.count(None):
            note(f"Left out {counted(unnamed, 'row')} of {self._table.name} with no sample name.")
        return rows


def _starts_with_a_label(table: Table, target: str | None) -> bool:
    """Whether a file read without a header is indeed two columns with none, as Kover's is."""
    if table.names != _BARE_NAMES or _KEY_NAME.fullmatch(table.text("column 1")[0] or ""):
        return False
    first, *rest = table.text("column 2").str.to_lowercase().to_list()
    if target is not None and first == target.lower():
        return False
    return first in rest or first in (None, "0", "1", *TRUTHS, *LOWERED_MISSING)


def _report(names: list[str], which: str, advice: str = "") -> None:
    if names:
        note(f"Left out {counted(len(names), 'sample')} {which} ({listed(names, 5)}). {advice}".rstrip())


@dataclass
class _Copy:
    """A copy of a pipe's content, which messages still call by the pipe's name."""

    name: str
    file: Path

    def __str__(self) -> str:
        return self.name

    def __fspath__(self) -> str:
        return str(self.file)


@contextmanager
def _rereadable(path: Path) -> Iterator[PathLike]:
    if str(path) != "-" and path.is_file():
        yield path
        return
    with sources.open_bytes(path) as stream, TemporaryDirectory() as folder:
        copy = _Copy(sources.name_of(path), Path(folder, "labels"))
        with copy.file.open("wb") as file:
            shutil.copyfileobj(stream, file)
        yield copy
