"""How a rule reads a cell. It depends on the cell's value, never on the type that its column was given."""

import math
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from hedgerow.rules.dataset import Column, Kind
from hedgerow.rules.words import TRUTH_DIGITS


def at_most(column: Column, threshold: Any) -> np.ndarray:
    """Which cells are at most ``threshold``, exactly: NumPy would round huge integers and wrap far dates."""
    cells = column.cells
    if column.kind == Kind.DATE:
        (ticks, tick), (limit, limit_tick) = _ticks(cells), _ticks(np.asarray(threshold))
        return ticks <= int(limit) * limit_tick // tick
    if cells.dtype.kind == "f":
        nearest = float(threshold)
        return cells < nearest if nearest > threshold else cells <= nearest
    whole = cells.view(np.uint8) if cells.dtype == bool else cells
    return whole <= (threshold if math.isinf(threshold) else math.floor(threshold))


def among(column: Column, members: Sequence[Any]) -> np.ndarray:
    """Which cells are one of ``members``. Text that spells a number or Boolean matches it."""
    column = as_categories(column)
    exact = set(members)
    spelled = {meaning(member) for member in members if isinstance(member, str)}
    typed = {meaning(member) for member in members if not isinstance(member, str)}

    def matches(category: Any) -> bool:
        others = typed if isinstance(category, str) else spelled
        return category in exact or (bool(others) and meaning(category) in others)

    all_text = not typed and set(map(type, column.categories)) <= {str}
    chosen = np.array([*map(exact.__contains__ if all_text else matches, column.categories), False])
    return chosen.take(column.cells, mode="clip") & ~column.missing


def meaning(value: Any) -> Any:
    """What 1, "1.0", True and " TRUE" have in common.

    >>> meaning(1) == meaning("1.0") == meaning(True) == meaning(" TRUE")
    True
    """
    text = unicodedata.normalize("NFC", str(value)).strip().lower()
    with suppress(InvalidOperation):
        if (number := Decimal(TRUTH_DIGITS.get(text, text))).is_finite():
            return number
    return text


def as_categories(column: Column) -> Column:
    """A column of any kind, with each distinct value as a category."""
    if column.kind == Kind.CATEGORY:
        return column
    distinct, codes = np.unique(column.cells, return_inverse=True)
    categories = list(distinct) if column.kind == Kind.DATE else distinct.tolist()
    return Column(Kind.CATEGORY, codes, column.missing, categories)


def _ticks(moments: np.ndarray) -> tuple[np.ndarray, int]:
    """Moments as integers, and how many nanoseconds one of them is."""
    moments = moments.astype(np.promote_types(moments.dtype, "datetime64[s]"), copy=False)
    unit, count = np.datetime_data(moments.dtype)
    return moments.view(np.int64), count * {"s": 10**9, "ms": 10**6, "us": 10**3}.get(unit, 1)
