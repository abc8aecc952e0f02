"""Forecasts and outcomes of any type, as numbers."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from hedgerow.combining.columns import factorised, is_missing, side_by_side
from hedgerow.combining.table import Cells
from hedgerow.experts.panel import Places
from hedgerow.messages import InputError

_KINDS = {"b": "bool", "i": "int", "u": "int", "f": "float"}


def cells_of(forecasts: Any, outcomes: Any, experts: Sequence[str], places: Places, votes: bool) -> Cells:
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
    number_of = {
        cell: _number(cell) for distinct, _ in coded.values() for cell in distinct if not _is_empty(cell)
    }
    words = [cell for cell, number in number_of.items() if number is None]
    text = bool(number_of) and all(isinstance(cell, str) for cell in number_of)
    text = text and (votes or 2 * len(words) >= len(number_of))
    if text := text and all(np.isnan(part).all() for part, kind in zip(parts, kinds, strict=True) if kind):
        number_of = {str(word): float(code) for code, word in enumerate(sorted(number_of))}
    for index, (distinct, cells) in coded.items():
        if not text and words and words[0] in [cell for cell in distinct if not _is_empty(cell)]:
            row = int(
                (
                    cells == [not _is_empty(cell) and cell == words[0] for cell in distinct].index(True)
                ).argmax()
            )
            last = index == len(parts) - 1
            row, column = divmod(row, len(experts)) if whole and not last else (row, index)
            raise InputError(
                f"{str(words[0])[:80]!r} in column {places.target if last else experts[column]!r} at "
                f"{places.row(row)} is not a number, though other cells are. Correct it, or leave the column "
                "out if it is not an expert."
            )
        parts[index] = np.array([number_of.get(cell, np.nan) for cell in distinct], float)[cells]
        kinds[index] = _kind_of([cell for cell in distinct if not _is_empty(cell)])
    matrix = (
        parts[0].astype(float, copy=False).reshape(forecasts.shape) if whole else side_by_side(parts[:-1])
    )
    # Whole numbers with gaps arrive as floats, so one column of them decides.
    kind = "bool" if "bool" in kinds[:-1] else "int" if {"int", "bool"} & set(kinds) else "float"
    return Cells(matrix, parts[-1].astype(float), "text" if text else kind, tuple(number_of) if text else ())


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
