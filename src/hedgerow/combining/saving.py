"""A combiner's state as a file. docs/formats/state.md describes the format."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from hedgerow.combining.book import LAYOUT, Book
from hedgerow.combining.labels import Labels
from hedgerow.experts import state
from hedgerow.experts.jobs import Rows
from hedgerow.experts.journal import Journal, Stamps
from hedgerow.experts.losses import LARGEST_VALUE
from hedgerow.experts.panel import Panel
from hedgerow.experts.setup import set_up
from hedgerow.experts.state import padded
from hedgerow.files.atomic import PathLike, locked
from hedgerow.files.documents import read_document, write_document
from hedgerow.messages import InputError

KIND, VERSION = "combiner", 1


def read_state(path: PathLike) -> Book:
    return read_document(path, KIND, VERSION, _book_of)


def write_state(path: PathLike, book: Book) -> None:
    write_document(path, KIND, VERSION, _body_of(book))


class StateFile:
    """For a caller who holds no lock between reading and writing: a path, and what it last held."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()
        self._shown = path
        self._seen: bytes | None = None

    def is_at(self, path: PathLike) -> bool:
        return Path(path).resolve() == self.path.resolve()

    def read(self) -> Book:
        self._seen = self._digest()
        return read_state(self._shown)

    def write(self, book: Book) -> None:
        with locked(self.path):
            if self._seen is not None and self._digest() not in (self._seen, None):
                raise InputError(
                    f"Another run has saved {self._shown} since it was read here, and saving now would lose "
                    "that update. Load it again and repeat this one, or save under another name."
                )
            write_state(self.path, book)
            self._seen = self._digest()

    def _digest(self) -> bytes | None:
        if not self.path.is_file():
            return None
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").digest()


def _body_of(book: Book) -> dict[str, Any]:
    ledger, journal = book.ledger, book.ledger.journal
    used, learners = slice(journal.size), range(len(ledger.learners))
    rows, states = journal.rows.take(used), book.panel.states.take(slice(len(learners)))
    held = [place for owner in learners for place in ledger.held.get(owner, ())]
    open_rows = _open_rows(rows.outcomes, held)
    detailed = rows.take(np.flatnonzero(open_rows | (np.arange(journal.size) >= journal.first_recent)))
    arrays = {
        **states._asdict(),
        "frontiers": np.array([ledger.frontiers.get(owner, -np.inf) for owner in learners]),
        **journal.stamps.take(used)._asdict(),
        # Keys that the rows do not have are all 0, and are left out.
        **{name: np.empty(0) for name in ("cutoffs", "ids") if not book.layout.get(name)},
        "owners": journal.owners[used],
        "outcomes": rows.outcomes,
        "results": rows.memos[:, : state.OWN_MEMO],
        "forecasts": detailed.forecasts,
        "awake": detailed.awake[: 0 if (detailed.awake == ~np.isnan(detailed.forecasts)).all() else None],
        "weights": detailed.weights,
        "memos": rows.memos[open_rows, state.OWN_MEMO :],
    }
    return {
        "method": book.method,
        "loss": book.loss,
        "delay": book.delay,
        "options": book.options,
        "votes": book.setup.method.votes,
        "labels": book.labels and {"kind": book.labels.kind, "words": list(book.labels.words)},
        "experts": book.panel.experts,
        "named": book.named,
        "series": list(book.series),
        "learners": [list(key) for key in ledger.learners],
        "layout": book.layout,
        "columns": book.columns,
        "rows": journal.size,
        "first_recent": journal.first_recent,
        "held": held,
        "arrays": {name: _encoded(array) for name, array in arrays.items()},
    }


def _book_of(body: dict[str, Any]) -> Book:
    book = Book(body["method"], body["loss"], body["delay"], body["options"])
    ledger, learners = book.ledger, len(body["learners"])
    panel = ledger.panel = Panel(set_up(book.method, book.loss, book.options, body["votes"]))
    panel.admit(_names(body["experts"]))
    book.named, book.layout, book.columns = bool(body["named"]), dict(body["layout"]), dict(body["columns"])
    book.series = {name: code for code, name in enumerate(_names(body["series"]))}
    ledger.learners = {(series, horizon): owner for owner, (series, horizon) in enumerate(body["learners"])}
    _require(len(ledger.learners) == learners, "a learner is listed twice")
    _require(all(type(number) is int for key in ledger.learners for number in key), "a learner is unreadable")
    _require(all(0 <= series < len(book.series) for series, _ in ledger.learners), "a series is unknown")
    _require(book.layout.keys() == set(LAYOUT) or not (book.layout or body["rows"]), "its layout is lost")
    if learners:
        shapes = {name: part.shape[1:] for name, part in panel.states._asdict().items()}
        panel.states = state.States(
            *(_decoded(body, name, learners, *shape) for name, shape in shapes.items())
        )
        _require(all((abs(part) < 1e290).all() for part in panel.states), "its learners are out of range")
    ledger.frontiers = dict(enumerate(_decoded(body, "frontiers", learners).tolist()))
    journal = _journal_of(body, panel)
    _require(
        ((journal.owners >= 0) & (journal.owners < max(learners, 1))).all(), "a row's learner is unknown"
    )
    series = journal.stamps.series[: journal.size]
    _require(((series >= 0) & (series < len(book.series))).all(), "a row's series is unknown")
    for place in body["held"]:
        ledger.held.setdefault(int(journal.owners[place]), []).append(place)
    ledger.open(journal)
    book.labels = body["labels"] and _labels_of(body["labels"], journal.rows.take(slice(journal.size)))
    return book


def _journal_of(body: dict[str, Any], panel: Panel) -> Journal:
    size, experts = body["rows"], len(panel.experts)
    outcomes = _decoded(body, "outcomes", size)
    _require(all(type(place) is int and 0 <= place < size for place in body["held"]), "a held row is unknown")
    open_rows = _open_rows(outcomes, body["held"])
    detailed = np.flatnonzero(open_rows | (np.arange(size) >= body["first_recent"]))
    # Zeros that are never touched take no memory, so the room to grow and the old rows' cells are free.
    room, shape = size + size // 8, (len(detailed), experts)
    cells = [np.zeros((room, experts)) for _ in range(3)]
    rows = Rows(
        cells[0],
        cells[1],
        padded(outcomes, room),
        cells[2],
        np.zeros((room, state.OWN_MEMO + panel.method.memo)),
    )
    forecasts = rows.forecasts[detailed] = _decoded(body, "forecasts", *shape)
    rows.awake[detailed] = (
        _decoded(body, "awake", *shape) if body["arrays"]["awake"] else ~np.isnan(forecasts)
    )
    rows.weights[detailed] = _decoded(body, "weights", *shape)
    rows.memos[:size, : state.OWN_MEMO] = _decoded(body, "results", size, state.OWN_MEMO)
    rows.memos[:size][open_rows, state.OWN_MEMO :] = _decoded(
        body, "memos", int(open_rows.sum()), panel.method.memo
    )
    _check_cells(rows.take(detailed), open_rows[detailed])
    _require(type(body["first_recent"]) is int, "first_recent is not a whole number")
    stamps = Stamps(
        *(padded(_decoded(body, name, size if _has(body, name) else 0), room) for name in Stamps._fields)
    )
    _require(np.isfinite(stamps.times).all() and np.isfinite(stamps.cutoffs).all(), "a time is not finite")
    return Journal(stamps, padded(_decoded(body, "owners", size), room), rows, size, body["first_recent"])


def _has(body: dict[str, Any], key: str) -> bool:
    return key not in ("cutoffs", "ids") or bool(body["layout"].get(key))


def _check_cells(rows: Rows, open_rows: np.ndarray) -> None:
    _require(np.isfinite(rows.weights[open_rows]).all(), "a weight is not finite")
    _require(((rows.awake >= 0) & (rows.awake <= 1)).all(), "a confidence is not from 0 to 1")
    _require((abs(rows.forecasts[rows.awake > 0]) <= LARGEST_VALUE).all(), "a forecast is out of range")
    _require(
        not (abs(np.r_[rows.outcomes, rows.predictions]) > LARGEST_VALUE).any(), "an outcome is out of range"
    )


def _decoded(body: dict[str, Any], name: str, *shape: int) -> np.ndarray:
    _require(min(shape) >= 0, f"{name} has a negative length")
    dtype = np.dtype(np.int64 if name in ("series", "ids", "fingerprints", "owners") else np.float64)
    data = base64.b64decode(body["arrays"][name], validate=True)
    return np.frombuffer(data, dtype.newbyteorder("<")).astype(dtype).reshape(shape)


def _labels_of(saved: dict[str, Any], rows: Rows) -> Labels:
    labels = Labels(saved["kind"], tuple(_names(saved["words"])))
    _require(labels.kind in ("float", "int", "bool", "text"), "its labels are of no known kind")
    for codes in (rows.forecasts, rows.outcomes, rows.predictions) if labels.kind == "text" else ():
        _require(not ((codes < 0) | (codes >= len(labels.words))).any(), "a label is unknown")
    return labels


def _open_rows(outcomes: np.ndarray, held: list[int]) -> np.ndarray:
    """The rows that have yet to be learned, which alone need their memos."""
    open_rows = np.isnan(outcomes)
    open_rows[held] = True
    return open_rows


def _encoded(array: np.ndarray) -> str:
    return base64.b64encode(array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes()).decode("ascii")


def _names(saved: list[str]) -> list[str]:
    _require(type(saved) is list and all(type(name) is str for name in saved), "a name is not text")
    _require(len(set(saved)) == len(saved), "a name is listed twice")
    return saved


def _require(holds: Any, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
