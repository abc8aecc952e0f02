"""Which column of a table is the outcome, the time, the series or the cutoff, and which are experts."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hedgerow.messages import InputError, listed

USUAL_NAMES = {
    "target": ("y",),
    "time": ("time", "ds"),
    "series": ("series", "unique_id"),
    "cutoff": ("cutoff",),
    "id": (),
}
_INTERVAL = re.compile(r".+-(lo|hi)-\d+(\.\d+)?")  # As Nixtla names the ends of a model's intervals.


class Roles(NamedTuple):
    columns: dict[str, str]  # By role, for the roles that the table has.
    experts: list[str]


def assign_roles(
    names: Sequence[str], find: Callable[[str], str], chosen: Mapping[str, str | None], ignore: Sequence[str]
) -> Roles:
    """``chosen`` names columns by role, for the roles in play. One that is None goes by the usual names."""
    columns = {role: find(name) for role, name in chosen.items() if name is not None}
    taken = [*columns.values(), *dict.fromkeys(map(find, ignore))]
    for name in {name for name in taken if taken.count(name) > 1}:
        raise InputError(f"Column {name!r} is given two roles. Each column can have one.")
    for role in [role for role in chosen if role not in columns]:
        found = [name for name in names if name.casefold() in USUAL_NAMES[role] and name not in taken]
        if len(found) > 1:
            raise InputError(f"The {role} could be any of {listed(found)}. Name it, and ignore the others.")
        columns |= dict.fromkeys([role] if found else [], *found)
    if "target" in chosen and "target" not in columns:
        raise InputError(
            f"No column is named 'y'. Name the outcomes' column (--target) among {listed(names)}."
        )
    # A column with a key's usual name is no forecast, even where that key was given in another way.
    others = {*taken, *columns.values()}
    keys = {usual for role, usuals in USUAL_NAMES.items() if role != "target" for usual in usuals}
    experts = [
        n for n in names if n not in others and n.casefold() not in keys and not _INTERVAL.fullmatch(n)
    ]
    return Roles(columns, experts)
