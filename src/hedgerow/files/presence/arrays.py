"""Features that arrive from Python, as names with a features-by-samples array."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.files.store import Block
from hedgerow.messages import InputError, counted, progress
from hedgerow.rules.bits import pack

_CELLS_PER_BLOCK = 1 << 23
_FORM = "Give a matrix file, or pairs of feature names and a features-by-samples array."


def name_lines(names: list[str]) -> bytes:
    """Names as a block holds them."""
    text = "\n".join(names) + "\n"
    if text.count("\n") != len(names) or "\r" in text or not all(names):
        wrong = next(name for name in names if not name or "\n" in name or "\r" in name)
        raise InputError(f"The feature name {wrong!r} is empty or holds a line break. Rename it.")
    return text.encode()


def texts(names: Iterable[Any]) -> list[str]:
    """Names as text. Those from HDF5 files are bytes."""
    values = names.tolist() if isinstance(names, np.ndarray) else names
    return [name.decode() if isinstance(name, bytes) else str(name) for name in values]


def checked_pairs(source: Any) -> Iterator[tuple[list[str], Any]]:
    """Each pair of the source, with its array's shape checked against its names."""
    if not isinstance(source, Iterable):
        raise InputError(f"Cannot pack a value of type {type(source).__name__}. {_FORM}")
    alone = isinstance(source, tuple) and len(source) == 2 and getattr(source[1], "ndim", 0) == 2
    for number, pair in enumerate([source] if alone else source, 1):
        match pair:
            case (Iterable() as given, values) if not isinstance(given, str):
                names, array = texts(given), _array(values, number)
            case _:
                raise InputError(f"Block {number:,} is not a pair of names and an array. {_FORM}")
        if array.ndim != 2 or array.shape[0] != len(names):
            raise InputError(
                f"Block {number:,} has {counted(len(names), 'name')} and an array of shape {array.shape}. "
                "The array needs a row for each feature and a column for each sample."
            )
        yield names, array


def array_blocks(pairs: Iterable[tuple[list[str], Any]], samples: list[str]) -> Iterator[Block]:
    """Pack checked pairs, a few million cells at a time."""
    step, done = max(1, _CELLS_PER_BLOCK // max(len(samples), 64)), 0
    for number, (names, array) in enumerate(pairs, 1):
        if array.shape[1] != len(samples):
            raise InputError(
                f"Block {number:,} has {counted(array.shape[1], 'column')} for "
                f"{counted(len(samples), 'sample')}. Every block needs a column for each sample."
            )
        for start in range(0, len(names), step):
            some, cells = names[start : start + step], array[start : start + step]
            cells = cells.toarray() if hasattr(cells, "toarray") else cells
            yield Block(name_lines(some), pack(_counts(cells, some, samples)))
            done += len(some)
            progress("Packing features", done)


def _array(values: Any, number: int) -> Any:
    try:
        return values.tocsr() if hasattr(values, "tocsr") else np.asarray(values)
    except ValueError as error:
        raise InputError(
            f"Block {number:,} has rows of different lengths. Give each all the samples."
        ) from error


def _counts(cells: NDArray[Any], names: list[str], samples: list[str]) -> NDArray[Any]:
    kind = cells.dtype.kind
    if kind in "bu" or (kind == "i" and cells.min() >= 0):
        return cells if cells.itemsize == 1 else cells != 0
    if kind not in "if":
        raise InputError(
            f"The block with {names[0]!r} has cells of type {cells.dtype}. Give Booleans or counts."
        )
    wrong = ~np.isfinite(cells) | (cells < 0) | (cells != np.floor(cells))
    if wrong.any():
        feature, sample = np.argwhere(wrong)[0]
        raise InputError(
            f"The feature {names[feature]!r} is {cells[feature, sample]} in the sample {samples[sample]!r}. "
            "A cell must be 0, 1 or a whole count."
        )
    return cells != 0
