"""Forecasts and outcomes of any type, as numbers."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from hedgerow.columns import factorised, is_missing, side_by_side
from hedgerow.combining.table import Cells
from hedgerow.experts.panel import Places
from hedgerow.messages import InputError

_KINDS = {"b": "bool", "i": "int", "u": "int", "f": "float"}


def numbered_cells(
    forecasts: Any, outcomes: Any, experts: Sequence[str], places: Places, votes: bool
) -> Cells:
    """``forecasts`` is rows by experts, or a list of columns.

    With ``votes``, text is a label even where it spells a number.
    """
    whole = isinstance(forecasts, np.ndarray)
    for rows in {len(forecasts)} if whole else set(map(len, forecasts)):
        if rows != len(outcomes):
            raise InputError(f"There are {rows:,} rows of forecasts, but {len(outcomes):,} outcomes.")
    parts = [*([forecasts.ravel()] if whole else forecasts), outcomes]
    kinds = [_KINDS.get(part.dtype.kind) if isinstance(part, np.ndarray) else None for part in parts]
    coded = {index: factorised(part) for index, part in enumerate(parts) if kinds[index] is None}
    values = list(
        dict.fromkeys(cell for distinct, _ in coded.values() for cell in distinct if not _is_empty(cell))
    )
    words = [cell for cell in values if _number(cell) is None]
    no_numbers = all(isinstance(cell, str) for cell in values) and all(
        np.isnan(part).all() for index, part in enumerate(parts) if values and index not in coded
    )
    labels = sorted(map(str, values)) if no_numbers and (votes or 2 * len(words) >= len(values)) else []
    if words and not labels:
        raise _stray(words[0], coded, len(parts), experts, places)
    number_of: dict[Any, Any] = {word: code for code, word in enumerate(labels)} or {
        cell: _number(cell) for cell in values
    }
    for index, (distinct, cells) in coded.items():
        parts[index] = np.array([number_of.get(cell, np.nan) for cell in distinct], float)[cells]
        kinds[index] = _kind_of([cell for cell in distinct if not _is_empty(cell)])
    matrix = (
        parts[0].astype(float, copy=False).reshape(forecasts.shape) if whole else side_by_side(parts[:-1])
    )
    # Whole numbers with gaps arrive as floats, so one column of them decides.
    kind = "bool" if "bool" in kinds[:-1] else "int" if {"int", "bool"} & set(kinds) else "float"
    return Cells(matrix, parts[-1].astype(float), "text" if labels else kind, tuple(labels))


def _stray(
    word: Any, coded: dict[int, Any], parts: int, experts: Sequence[str], places: Places
) -> InputError:
    """The refusal of a word among numbers, at the first cell that holds it."""
    index, code = next(
        (index, code)
        for index, (distinct, _) in coded.items()
        for code, cell in enumerate(distinct)
        if cell is word
    )
    cell = int((coded[index][1] == code).argmax())
    if index == parts - 1:
        row, name = cell, places.target
    else:  # An array is one part, flattened, and a frame has a part for each expert.
        row, expert = divmod(cell, len(experts)) if parts == 2 else (cell, index)
        name = experts[expert]
    return InputError(
        f"{str(word)[:80]!r} in column {name!r} at {places.row(row)} is not a number, though other cells "
        "are. Correct it, or leave the column out if it is not an expert."
    )


def _is_empty(cell: Any) -> bool:
    return is_missing(cell) or cell == ""


def _number(cell: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return float(cell)
    return None


def _kind_of(values: list[Any]) -> str:
    if values and all(isinstance(value, bool | np.bool_) for value in values):
        return "bool"
    return "int" if values and all(isinstance(value, int | np.integer) for value in values) else "float"
