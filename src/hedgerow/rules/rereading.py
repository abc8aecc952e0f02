"""A column of new rows, read as the kind that a rule learned it as."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, Literal

import numpy as np

from hedgerow.messages import InputError
from hedgerow.rules.cells import among, as_categories, meaning
from hedgerow.rules.dataset import Column, Kind
from hedgerow.rules.words import LOWERED_MISSING, TRUTHS

CellKind = Literal["number", "date", "category"]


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
        if text.lower() not in TRUTHS and isinstance(meaning(text), Decimal)
    ]


def read_as(kind: CellKind, column: Column, name: str) -> Column:
    """A column of new rows as the kind that the rule learned it as. Booleans count as numbers."""
    if kind == "category":
        return as_categories(column)
    if column.kind != Kind.CATEGORY and (column.kind == Kind.DATE) == (kind == "date"):
        return column
    column = as_categories(column)
    parse: Callable[[Any], Any] = _number if kind == "number" else _date
    used = np.unique(column.cells[~column.missing]).tolist()
    values = {}
    for code in used:
        category = column.categories[code]
        try:
            if str(category).strip().lower() not in LOWERED_MISSING:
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


def _number(value: Any) -> float:
    if isinstance(value, np.datetime64):
        raise TypeError
    number = meaning(value)
    return int(number) if isinstance(number, Decimal) and number.as_tuple().exponent == 0 else float(number)


def _date(value: Any) -> np.datetime64:
    if "-" not in str(value)[1:]:  # NumPy would take a bare number for a year.
        raise ValueError
    return np.datetime64(str(value).strip().removesuffix("Z"))
