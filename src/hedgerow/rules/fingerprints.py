"""Recognise a rule's training rows, in any order and any file format, without keeping them."""

import hashlib
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from hedgerow.messages import note
from hedgerow.rules.cells import meaning
from hedgerow.rules.dataset import Column, Dataset, Kind, Packed, Rows, Words
from hedgerow.rules.target import Target
from hedgerow.rules.words import LOWERED_MISSING

_VARIED = 32  # With fewer kinds of row, other rows could well have as many of each.
_MANY_ROWS = 50_000  # Among more, that is too unlikely to be worth reading other columns.
_SAMPLE_ROWS = 4096
_BLOCK_ROWS = 2**15  # Their hashes fit in the cache.
_WITNESSES, _WITNESSES_TRIED, _WITNESS_CATEGORIES = 3, 8, 1000
_NAME_DIGITS = 16
_CHANGED_SHARE = 0.15  # A search of assemblies may differ from a matrix in some samples, but not in more.
_MISSING = np.uint32(0xFFFFFFFF)
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Digest(NamedTuple):
    """The sum of the hashes of some rows, each made from its label and its cells in the rule's columns.

    Where those vary little, ``witnesses`` has the same sum with each of a few other columns added.
    """

    rows: int
    total: int
    witnesses: dict[str, int]


@dataclass(frozen=True)
class Fingerprint:
    """Digests of the rows as given and without those of weight 0, and each genome's hash."""

    digests: tuple[Digest, ...]
    samples: tuple[str, ...]

    def recognise(
        self,
        columns: Mapping[str, Column],
        labels: Target,
        other: Callable[[str], Column | None] = lambda name: None,
        samples: Sequence[str] = (),
    ) -> np.ndarray:
        """A mask of the training rows among labelled ones. ``other`` fetches a column that the rule lacks."""
        if self.samples and _are_names(samples):
            return self._by_name(_sample_hashes(samples, columns))
        keys = _row_keys(columns, labels)
        sums = np.concatenate([np.zeros(1, np.uint64), _mixed(keys).cumsum()])
        known = np.zeros(len(keys), bool)
        for size, total, witnesses in self.digests:
            for start in np.flatnonzero(sums[size:] - sums[:-size] == total)[:1].tolist():
                rows = np.arange(start, start + size)
                agreeing = [
                    _total(_joined(keys[rows], column.take(rows))) == expected
                    for name, expected in witnesses.items()
                    if (column := other(name)) is not None
                ]
                # One witness is enough, because a column may have been edited since.
                known[rows] |= any(agreeing) if agreeing else start == 0 or _is_varied(keys[rows])
        return known

    def _by_name(self, hashes: list[str]) -> np.ndarray:
        """Training samples are known by name, unless the names have been given to other genomes."""
        named = np.isin(
            [text[:_NAME_DIGITS] for text in hashes], [text[:_NAME_DIGITS] for text in self.samples]
        )
        changed = int((named & ~np.isin(hashes, self.samples)).sum())
        if changed <= max(3, _CHANGED_SHARE * named.sum()):
            return named
        note(
            f"{changed:,} of the {named.sum():,} samples with a training sample's name have other features, "
            "so all are taken for new genomes. If they are the training ones, the bound is void."
        )
        return np.zeros(len(hashes), bool)


def fingerprint(data: Dataset, labels: Target, used: Mapping[str, int], kept: Rows | None) -> Fingerprint:
    """That of the rows given to a learner, which ``kept`` some of them and ``used`` these columns."""
    columns = {name: data.column(place) for name, place in used.items()}
    keys = _row_keys(columns, labels)
    distinctive = isinstance(data, Packed) or len(keys) > _MANY_ROWS or _is_varied(keys)
    others = () if distinctive else islice(_other_columns(data, used), _WITNESSES)
    witnesses = {name: _joined(keys.copy(), column) for name, column in others}
    parts: list[Any] = [slice(None)] if kept is None else [slice(None), kept]
    digests = tuple(
        Digest(len(keys[rows]), _total(keys[rows]), {name: _total(w[rows]) for name, w in witnesses.items()})
        for rows in parts
    )
    if isinstance(data, Packed) and _are_names(names := getattr(data.source, "samples", ())):
        hashes = np.array(_sample_hashes([names[place] for place in data.places], columns))
        return Fingerprint(digests, tuple(sorted(hashes[parts[-1]].tolist())))
    return Fingerprint(digests, ())


def _other_columns(data: Dataset, used: Mapping[str, int]) -> Iterator[tuple[str, Column]]:
    unused = (place for place in range(data.n_columns) if place not in used.values())
    for place in islice(unused, _WITNESSES_TRIED):
        column = data.column(place)
        sample = column.cells[:_SAMPLE_ROWS][~column.missing[:_SAMPLE_ROWS]]
        if len(column.categories) <= _WITNESS_CATEGORIES and (sample != sample[:1]).any():
            yield data.name(place), column


def _are_names(samples: Sequence[str]) -> bool:
    """Samples that were packed without names are numbered, and so are those of the next store."""
    return any(name != str(number) for number, name in enumerate(samples))


def _sample_hashes(names: Sequence[str], columns: Mapping[str, Column]) -> list[str]:
    """A hash of each sample's name, followed by a short one of its features in the rule."""
    keys = np.zeros(len(names), np.uint64)
    for name in sorted(columns):
        _joined(keys, columns[name])
    return [
        f"{hashlib.sha256(name.encode()).hexdigest()[:_NAME_DIGITS]}{key >> 56:02x}"
        for name, key in zip(names, _mixed(keys).tolist(), strict=True)
    ]


def _is_varied(keys: Words) -> bool:
    return len(np.unique(keys[:: 1 + len(keys) // _SAMPLE_ROWS])) >= _VARIED


def _row_keys(columns: Mapping[str, Column], labels: Target) -> Words:
    keys = _value_keys(labels.classes).astype(np.uint64)[labels.codes]
    for name in sorted(columns):
        _joined(keys, columns[name])
    return keys


def _joined(keys: Words, column: Column) -> Words:
    """Add a column to the rows' keys, in place."""
    if column.kind == Kind.CATEGORY:
        cells = _value_keys([*column.categories, ""]).take(column.cells, mode="clip")
    elif column.kind == Kind.DATE:
        cells = column.cells.astype("M8[s]").view(np.int64).astype(np.uint32)
    else:
        cells = _number_keys(column.cells)
    if column.missing.any():
        cells[column.missing] = _MISSING
    keys *= _ODD
    keys += cells
    return keys


def _number_keys(numbers: np.ndarray) -> np.ndarray:
    """Single precision, because a trip through text may change the last digits. Adding 0 turns -0 into 0."""
    with np.errstate(over="ignore"):
        return np.add(numbers, 0, dtype=np.float32, casting="unsafe").view(np.uint32)


def _value_keys(values: Sequence[Any]) -> np.ndarray:
    """Keys that do not depend on whether a reader took a value for text, a number or a missing one."""
    meanings = [*map(meaning, values)]
    keys = _number_keys(np.array([float(m) if isinstance(m, Decimal) else 0.0 for m in meanings]))
    for place, text in enumerate(meanings):
        if isinstance(text, str):
            keys[place] = _MISSING if text in LOWERED_MISSING else zlib.crc32(text.encode(errors="replace"))
    return keys


def _mixed(keys: Words) -> Words:
    """Hashes, whose sum depends on which cells share a row."""
    hashes = keys + _ODD
    for _ in range(2):
        hashes ^= hashes >> np.uint64(32)
        hashes *= _ODD
    return hashes


def _total(keys: Words) -> int:
    blocks = (keys[start : start + _BLOCK_ROWS] for start in range(0, len(keys), _BLOCK_ROWS))
    return sum(int(_mixed(block).sum()) for block in blocks) % 2**64
