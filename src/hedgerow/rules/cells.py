"""How a rule reads a cell. It depends on the cell's value, never on the type that its column was given."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import Any, Literal

import numpy as np

from hedgerow.messages import InputError
from hedgerow.rules.dataset import Column, Kind

CellKind = Literal["number", "date", "category"]

_TRUTHS = {"true": "1", "false": "0"}
_MISSING_WORDS = {"", "?", "na", "n/a", "nan", "null", "none", "#n/a"}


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
    column = _as_categories(column)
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
        if (number := Decimal(_TRUTHS.get(text, text))).is_finite():
            return number
    return text


def as_in_a_file(column: Column, missing_texts: Sequence[str]) -> Column:
    """A column with its text trimmed and these texts missing. With no such texts, it is left as it is."""
    if not missing_texts or column.kind == Kind.DATE:
        return column
    if column.kind != Kind.CATEGORY:
        codes = missing_numbers(missing_texts)
        return replace(column, missing=column.missing | np.isin(column.cells, codes)) if codes else column
    categories = [value.strip() if isinstance(value, str) else value for value in column.categories]
    trimmed = replace(column, categories=categories)
    return replace(trimmed, missing=column.missing | among(trimmed, missing_texts))


def missing_numbers(missing_texts: Sequence[str]) -> list[float]:
    """Those of the texts that are numbers, such as -999."""
    return [
        float(text)
        for text in missing_texts
        if text.lower() not in _TRUTHS and isinstance(meaning(text), Decimal)
    ]


def read_as(kind: CellKind, column: Column, name: str) -> Column:
    """A column of new rows as the kind that the rule learned it as. Booleans count as numbers."""
    if kind == "category":
        return _as_categories(column)
    if column.kind != Kind.CATEGORY and (column.kind == Kind.DATE) == (kind == "date"):
        return column
    column = _as_categories(column)
    parse: Callable[[Any], Any] = _number if kind == "number" else _date
    used = np.unique(column.cells[~column.missing]).tolist()
    values = {}
    for code in used:
        category = column.categories[code]
        try:
            if str(category).strip().lower() not in _MISSING_WORDS:
                values[code] = parse(category)
        except (ValueError, TypeError, OverflowError):
            row = int(((column.cells == code) & ~column.missing).argmax())
            example = "" if kind == "number" else ", such as 2020-01-31"
            raise InputError(
                f"{category!r} in column {name!r}, row {row}, is not a {kind}{example}, as that column "
                "was in training. Correct it, or make it a missing value."
            ) from None
    parsed = np.array(list(values.values()) or [0.0 if kind == "number" else np.datetime64(0, "s")])
    if parsed.dtype == object:  # Integers beyond 64 bits.
        parsed = parsed.astype(float)
    place_of = np.full(len(column.categories) + 1, -1)
    place_of[list(values)] = np.arange(len(values))
    places = place_of.take(column.cells, mode="clip")
    read = Column.of(parsed[places])
    return Column(read.kind, read.cells, read.missing | column.missing | (places < 0))


def _as_categories(column: Column) -> Column:
    if column.kind == Kind.CATEGORY:
        return column
    distinct, codes = np.unique(column.cells, return_inverse=True)
    categories = list(distinct) if column.kind == Kind.DATE else distinct.tolist()
    return Column(Kind.CATEGORY, codes, column.missing, categories)


def _number(value: Any) -> float:
    if isinstance(value, np.datetime64):
        raise TypeError
    number = meaning(value)
    return int(number) if isinstance(number, Decimal) and number.as_tuple().exponent == 0 else float(number)


def _date(value: Any) -> np.datetime64:
    if "-" not in str(value)[1:]:  # NumPy would take a bare number for a year.
        raise ValueError
    return np.datetime64(str(value).strip().removesuffix("Z"))


def _ticks(moments: np.ndarray) -> tuple[np.ndarray, int]:
    """Moments as integers, and how many nanoseconds one of them is."""
    moments = moments.astype(np.promote_types(moments.dtype, "datetime64[s]"), copy=False)
    unit, count = np.datetime_data(moments.dtype)
    return moments.view(np.int64), count * {"s": 10**9, "ms": 10**6, "us": 10**3}.get(unit, 1)
