"""What a user should hear about a table, though it does not stop the run."""

import warnings
from collections import defaultdict
from unicodedata import normalize

import numpy as np

from hedgerow.combining.table import ExpertTable
from hedgerow.experts.ledger import Receipt
from hedgerow.messages import counted, listed

_REPLAY = "To replay the table as it now stands, run all of it with a new state file."
NO_LONGER_VOTES = "The first values, all 0 or 1, were taken for votes. From here on it combines numbers."
_SAMPLE_ROWS = 50


def on_receipt(table: ExpertTable, receipt: Receipt) -> list[str]:
    said = []
    if len(receipt.revised):
        said.append(
            f"{counted(len(receipt.revised), 'outcome')} revised since an earlier run, first at "
            f"{table.places.row(int(receipt.revised[0]))}. The value first learned stands. {_REPLAY} "
            "If these are other rows of the same time, give rows an id (--id)."
        )
    if len(receipt.too_late):
        said.append(
            f"{counted(len(receipt.too_late), 'new row')} older than outcomes already learned, first at "
            f"{table.places.row(int(receipt.too_late[0]))}. A forecast now would look ahead, so there is "
            f"none. {_REPLAY}"
        )
    return said


def on_empty_forecasts(table: ExpertTable, empty: np.ndarray) -> list[str]:
    if not empty.any():
        return []
    return [
        f"{counted(int(empty.sum()), 'row')} with no expert awake, first at "
        f"{table.places.row(int(empty.argmax()))}. The forecast there is empty."
    ]


def on_strange_experts(table: ExpertTable) -> list[str]:
    """A column of row numbers, dates or codes would pass for a poor expert, and flatter the verdict."""
    forecasts, outcomes = table.cells.forecasts[:_SAMPLE_ROWS], table.cells.outcomes[:_SAMPLE_ROWS]
    outcomes = outcomes[~np.isnan(outcomes)]
    if not table.named or len(outcomes) < 6:
        return []
    with warnings.catch_warnings(action="ignore"):
        gaps = np.maximum(np.nanmin(forecasts, 0) - outcomes.max(), outcomes.min() - np.nanmax(forecasts, 0))
    strange = gaps > max(np.ptp(outcomes), abs(outcomes).min() / 2)
    if (np.diff(outcomes) != 1).any():
        strange |= (np.diff(forecasts, axis=0) == 1).all(axis=0)
    if not strange.any():
        return []
    names = listed(table.experts[expert] for expert in np.flatnonzero(strange))
    return [
        f"Taken as an expert, but nothing like the outcomes: {names}. "
        "If it is not one, use --time, --series or --ignore."
    ]


def on_lookalike_series(table: ExpertTable) -> list[str]:
    """Case can matter in a code, so such names are not merged. It is more often a slip."""
    spellings = defaultdict(list)
    for name in table.series.names if table.series else ():
        if isinstance(name, str):
            spellings[normalize("NFKC", name).casefold().strip(" .")].append(name)
    alike = [name for names in spellings.values() if len(names) > 1 for name in names]
    return [f"These series are kept apart, though their names are alike: {listed(alike)}."] if alike else []


def on_newcomers(kind: str, names: list[str], known: int) -> list[str]:
    return [f"New {kind} join: {listed(names[known:])}."] if 0 < known < len(names) else []
