"""A table file, as a table of experts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hedgerow.columns import side_by_side
from hedgerow.combining.book import Book
from hedgerow.combining.inputs import confidences_of
from hedgerow.combining.keys import numbered_times, series_of
from hedgerow.combining.roles import Roles, assign_roles
from hedgerow.combining.table import NO_EXPERTS, NO_TIME, Cells, ExpertTable
from hedgerow.experts.arithmetic import Floats
from hedgerow.experts.panel import Places
from hedgerow.files.tables import Table
from hedgerow.messages import InputError

KEYS = ("series", "time", "cutoff", "id")


class ReadTable(NamedTuple):
    table: ExpertTable
    keys: list[pl.Series]  # The key columns as written, for the outputs.


def read_experts(
    source: Table,
    chosen: Mapping[str, str | None],
    ignore: Sequence[str],
    awake: Table | None,
    book: Book,
    kept: bool,
) -> ReadTable:
    """Read a file by its columns' roles. A book that is ``kept`` remembers them and the formats."""
    roles = _roles(source, chosen, ignore, book.columns)
    columns, places = roles.columns, Places(source.place, roles.columns["target"])
    times = None
    if "time" in columns:
        dated = [columns[role] for role in ("time", "cutoff") if role in columns]
        read = source.times(dated, known_format=book.columns.get("date_format"), guess=not kept)
        times = numbered_times([column.to_numpy() for column in read.columns], places)
        book.columns |= {"date_format": read.format} if read.format else {}
    elif "cutoff" in columns:
        raise InputError(NO_TIME)
    book.columns |= {"roles": columns}
    series = series_of(source.text(columns["series"]), places) if "series" in columns else None
    cells = _cells(source, roles.experts, columns["target"], book)
    book.columns |= {"decimal": source.decimal} if kept else {}
    confidences = None if awake is None else _confidences(awake, source, roles, cells.forecasts)
    ids = series_of(source.text(columns["id"]), places, "id") if "id" in columns else None
    # A file of outcomes alone has the state's experts, all absent. A known one may be in another case.
    known = {name.casefold(): name for name in book.panel.experts if name not in roles.experts}
    experts = [
        name if name in book.panel.experts else known.pop(name.casefold(), name) for name in roles.experts
    ]
    keys = [source.as_stored(name) for name in source.names if name in {columns.get(role) for role in KEYS}]
    return ReadTable(
        ExpertTable(experts or book.panel.experts[:1], True, cells, confidences, series, times, places, ids),
        keys,
    )


def _roles(
    source: Table, chosen: Mapping[str, str | None], ignore: Sequence[str], remembered: dict[str, Any]
) -> Roles:
    earlier = remembered.get("roles", {})
    ignored = sorted({*map(source.find, ignore), *remembered.get("ignore", ())})
    remembered["ignore"] = ignored
    chosen = {role: name or earlier.get(role) for role, name in chosen.items()}
    roles = assign_roles(
        source.names, source.find, chosen, [name for name in ignored if name in source.names]
    )
    for role, name in earlier.items():
        if roles.columns[role].casefold() != name.casefold():
            raise InputError(
                f"The state was started with {role} {name!r}, so it cannot go on with "
                f"{roles.columns[role]!r}. Leave the option out, or start a new state file."
            )
    return roles


def _cells(source: Table, experts: list[str], target: str, book: Book) -> Cells:
    if not experts:
        if not book.panel.experts:
            raise InputError(NO_EXPERTS)
        cells = _cells(source, [target], target, book)
        return cells._replace(forecasts=np.full_like(cells.forecasts, np.nan))
    names = [*experts, target]
    try:
        numbers = source.matrix(names)
    except InputError:
        numeric = set(source.numeric(names))
        if book.takes_text and len(numeric) * 2 > len(names):
            _refuse_lone_words(source, names)
            return _votes(source, names, book)
        if numeric >= set(names):  # A stray word among numbers is no label.
            raise
        filled = [name for name in names if name in numeric and source.text(name).count()]
        if not filled:
            return _votes(source, names, book)
        if not (numeric >= set(experts) and source.labels(target).dtype == pl.Boolean):
            raise _mixture(source, [name for name in names if name not in numeric], filled, target) from None
        numbers = np.c_[source.matrix(experts), source.labels(target).cast(pl.Float64).to_numpy()]
    if book.labels and book.labels.words:
        return _votes(source, names, book)
    return Cells(side_by_side(list(numbers.T[:-1])), numbers[:, -1].copy(), "int")


def _votes(source: Table, names: list[str], book: Book) -> Cells:
    votes, words = source.votes(names), []
    if votes[0].dtype == pl.String:
        # Each file has its own commonest spelling of a label, and the state's stands.
        known = {word.casefold(): word for word in (book.labels.words if book.labels else ())}
        spellings = set().union(*(vote.alias("").drop_nulls().unique() for vote in votes))
        found = sorted(spellings, key=lambda word: known.get(word.casefold(), word))
        votes = [vote.alias("").cast(pl.Enum(found)).to_physical() for vote in votes]
        words = [known.get(word.casefold(), word) for word in found]
    kind = "text" if words else "bool" if votes[0].dtype == pl.Boolean else "int"
    codes = [vote.cast(pl.Float64).to_numpy() for vote in votes]
    return Cells(side_by_side(codes[:-1]), codes[-1].copy(), kind, tuple(words))


def _refuse_lone_words(source: Table, names: list[str]) -> None:
    """A word among numbers is a label, as X is beside 1 and 2, only if it stands in two columns."""
    columns = [vote.alias("").cast(pl.String) for vote in source.votes(names)]
    words = [
        {cell for cell in column.drop_nulls().unique() if not cell.lstrip("-").isdecimal()}
        for column in columns
    ]
    columns_of = Counter(word for own in words for word in own)
    for name, column, own in zip(names, columns, words, strict=True):
        for word in sorted(word for word in own if columns_of[word] == 1):
            place = source.place((column == word).arg_true()[0])
            raise InputError(
                f"{word[:80]!r} in column {name!r} on {place} is no number, and no other column has "
                "it as a label. Correct it or, if the column is not an expert, use --ignore."
            )


def _mixture(source: Table, text: list[str], numbers: list[str], target: str) -> InputError:
    """The refusal of columns of text beside columns of numbers. It blames the likelier stranger."""
    name, kind = (text[0], "text") if target not in text or len(text) == 1 else (numbers[0], "numbers")
    row = int(source.text(name).is_not_null().arg_max() or 0)
    advice = (
        "Name the outcomes with --target."
        if name == target
        else "If it is not an expert, name it with --time, --series or --ignore."
    )
    return InputError(
        f"Column {name!r} holds {kind} ({source.text(name)[row][:80]!r} on {source.place(row)}), "
        f"unlike the others. {advice}"
    )


def _confidences(awake: Table, source: Table, roles: Roles, forecasts: Floats) -> Floats:
    """The file has the table's rows, in its order, and a column for each expert that needs one."""
    if awake.rows != source.rows:
        raise InputError(f"{awake.name} has {awake.rows:,} rows, but {source.name} has {source.rows:,}.")
    keys = [name for role, name in roles.columns.items() if role in KEYS and name in awake.names]
    for name in keys:
        if (differs := awake.text(name).ne_missing(source.text(name))).any():
            place = awake.place(int(differs.arg_max() or 0))
            raise InputError(
                f"Column {name!r} differs from the table's on {place}. Give the rows in its order."
            )
    names = [name for name in awake.names if name not in roles.columns.values()]
    return confidences_of(
        dict(zip(names, awake.matrix(names).T, strict=True)), roles.experts, True, forecasts
    )
