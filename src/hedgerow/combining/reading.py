"""A table file, as a table of experts."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hedgerow.combining.book import Book
from hedgerow.combining.inputs import confidences_of, side_by_side
from hedgerow.combining.keys import numbered_times, series_of
from hedgerow.combining.roles import Roles, assign_roles
from hedgerow.combining.table import Cells, ExpertTable
from hedgerow.experts.arithmetic import Floats
from hedgerow.experts.panel import Places
from hedgerow.files.tables import Table
from hedgerow.messages import InputError, listed, note

KEYS = ("series", "time", "cutoff")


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
    """Read a file by its columns' roles. A book that is ``kept`` remembers them, and the dates' format."""
    roles = _roles(source, chosen, ignore, book.columns)
    columns, places = roles.columns, Places(source.place, roles.columns["target"])
    times = None
    if "time" in columns:
        dated = [columns[role] for role in ("time", "cutoff") if role in columns]
        read = source.times(dated, known_format=book.columns.get("date_format"), guess=not kept)
        times = numbered_times([column.to_numpy() for column in read.columns], places)
        book.columns |= {"date_format": read.format} if read.format else {}
    elif "cutoff" in columns:
        raise InputError("A cutoff needs a time for each row too: name the column of times (--time).")
    book.columns |= {"roles": columns}
    series = series_of(source.text(columns["series"]), places) if "series" in columns else None
    cells = _cells(source, roles.experts, columns["target"], book)
    confidences = None if awake is None else _confidences(awake, source, roles, cells.forecasts)
    keys = [source.text(name) for name in source.names if name in {columns.get(role) for role in KEYS}]
    return ReadTable(ExpertTable(roles.experts, True, cells, confidences, series, times, places), keys)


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
                f"The state was started with {role} {name!r}, so it cannot go on with {roles.columns[role]!r}. "
                "Leave the option out, or start a new state file."
            )
    return roles


def _cells(source: Table, experts: list[str], target: str, book: Book) -> Cells:
    if not experts:
        raise InputError(f"There are no experts: {source.name} needs at least one column of forecasts.")
    names = [*experts, target]
    if not (book.labels and book.labels.kind in ("text", "bool")) and not book.votes_by_choice:
        try:
            numbers = source.matrix(names)
        except InputError:
            if _refuse_mixture(source, names):
                raise
        else:
            _note_counters(numbers, experts)
            return Cells(side_by_side(list(numbers.T[:-1])), numbers[:, -1].copy(), "int")
    else:
        _refuse_mixture(source, names)
    votes = source.votes(names)
    words = (
        sorted(set().union(*(vote.drop_nulls().unique() for vote in votes)))
        if votes[0].dtype == pl.String
        else []
    )
    codes = [
        (vote.cast(pl.Enum(words)).to_physical() if words else vote).cast(pl.Float64).to_numpy()
        for vote in votes
    ]
    kind = "text" if words else "bool" if votes[0].dtype == pl.Boolean else "int"
    return Cells(side_by_side(codes[:-1]), codes[-1].copy(), kind, tuple(words))


def _refuse_mixture(source: Table, names: list[str]) -> bool:
    """Refuse a column of text beside columns of numbers. Return whether the columns hold numbers."""
    numeric = set(source.numeric(names))
    text = [name for name in names if name not in numeric]
    filled = [name for name in numeric if source.text(name).count()]
    if text and filled:
        odd, kind = (text, "text") if names[-1] not in text or len(text) == 1 else (sorted(filled), "numbers")
        row = int(source.text(odd[0]).is_not_null().arg_max() or 0)
        raise InputError(
            f"Column {odd[0]!r} holds {kind} ({source.text(odd[0])[row][:80]!r} on {source.place(row)}), unlike "
            "the others. If it is not an expert, name it with --time, --series or --ignore."
        )
    if not text:
        source.matrix(names)  # A stray word among numbers is no label.
    return not text


def _note_counters(numbers: Floats, experts: list[str]) -> None:
    first = numbers[:50]
    counters = np.flatnonzero((np.diff(first, axis=0) == 1).all(axis=0)) if len(first) > 5 else []
    if len(counters) and counters[-1] < len(experts):
        names = listed(experts[counter] for counter in counters)
        note(f"{names} counts the rows but is taken as an expert. If it is not one, use --time or --ignore.")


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
