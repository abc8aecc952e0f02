"""Forecasts and outcomes of any type, as numbers."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from hedgerow.combining.keys import is_missing
from hedgerow.combining.table import Cells
from hedgerow.experts.panel import Places
from hedgerow.messages import InputError

_KINDS = {"b": "bool", "i": "int", "u": "int", "f": "float"}


def cells_of(
    forecasts: np.ndarray, outcomes: np.ndarray, experts: Sequence[str], places: Places, votes: bool
) -> Cells:
    """``votes`` says that text is a label, even where it spells a number."""
    if len(outcomes) != len(forecasts):
        raise InputError(f"There are {len(forecasts):,} rows of forecasts, but {len(outcomes):,} outcomes.")
    if forecasts.dtype.kind in _KINDS and outcomes.dtype.kind in _KINDS:
        # Votes with gaps arrive as floats, so the outcomes' type counts too.
        kinds = {_KINDS[forecasts.dtype.kind], _KINDS[outcomes.dtype.kind]}
        kind = "bool" if forecasts.dtype == bool else "int" if kinds != {"float"} else "float"
        return Cells(np.ascontiguousarray(forecasts, float), outcomes.astype(float), kind)

    flat = [*forecasts.ravel().tolist(), *outcomes.tolist()]
    try:
        distinct = [cell for cell in dict.fromkeys(flat) if not is_missing(cell) and cell != ""]
    except (TypeError, ValueError):
        raise InputError("Every row of forecasts must have one value for each expert.") from None
    numbers = {cell: _number(cell) for cell in distinct}
    words = [cell for cell in distinct if numbers[cell] is None]
    all_text = bool(distinct) and all(isinstance(cell, str) for cell in distinct)
    if all_text and (votes or 2 * len(words) >= len(distinct)):
        kind, numbers = "text", {word: float(code) for code, word in enumerate(sorted(distinct))}
    elif words:
        row, column = divmod(flat.index(words[0]), len(experts))
        name = experts[column] if row < len(forecasts) else places.target
        row = row if row < len(forecasts) else flat.index(words[0]) - forecasts.size
        raise InputError(
            f"{str(words[0])[:80]!r} in column {name!r} at {places.row(row)} is not a number, though other "
            "cells are. Correct it, or leave the column out if it is not an expert."
        )
    else:
        kind = _kind_of(distinct)
    coded = np.array([numbers.get(cell, np.nan) for cell in flat])
    labels = tuple(map(str, numbers)) if kind == "text" else ()
    return Cells(coded[: forecasts.size].reshape(forecasts.shape), coded[forecasts.size :], kind, labels)


def _number(cell: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return float(cell)
    return None


def _kind_of(values: list[Any]) -> str:
    if values and all(isinstance(value, bool | np.bool_) for value in values):
        return "bool"
    return "int" if values and all(isinstance(value, int | np.integer) for value in values) else "float"
