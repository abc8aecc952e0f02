"""A combiner's state as a file. docs/formats/state.md describes the format."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from hedgerow.combining.book import Book
from hedgerow.combining.labels import Labels
from hedgerow.experts import state
from hedgerow.experts.jobs import Rows
from hedgerow.experts.journal import Journal, Stamps
from hedgerow.experts.panel import Panel
from hedgerow.experts.setup import set_up
from hedgerow.files.atomic import PathLike, locked
from hedgerow.files.documents import read_document, write_document
from hedgerow.messages import InputError

KIND, VERSION = "combiner", 1


class StateFile:
    """A path, and what it held when it was last read or written here."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()
        self._shown = path
        self._seen: bytes | None = None

    def is_at(self, path: PathLike) -> bool:
        return Path(path).resolve() == self.path.resolve()

    def read(self) -> Book:
        self._seen = self._digest()
        return read_document(self._shown, KIND, VERSION, _book_of)

    def write(self, book: Book) -> None:
        with locked(self.path):
            if self._seen is not None and self._digest() not in (self._seen, None):
                raise InputError(
                    f"Another run has saved {self._shown} since it was read here, and saving now would lose "
                    "that update. Load it again and repeat this one, or save under another name."
                )
            write_document(self.path, KIND, VERSION, _body_of(book))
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
    arrays = {
        **states._asdict(),
        "frontiers": np.array([ledger.frontiers.get(owner, -np.inf) for owner in learners]),
        **journal.stamps.take(used)._asdict(),
        "owners": journal.owners[used],
        "forecasts": rows.forecasts,
        "awake": rows.awake[: 0 if (rows.awake == ~np.isnan(rows.forecasts)).all() else None],
        "outcomes": rows.outcomes,
        "weights": rows.weights,
        "results": rows.memos[:, : state.OWN_MEMO],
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
        "held": held,
        "arrays": {name: _encoded(array) for name, array in arrays.items()},
    }


def _book_of(body: dict[str, Any]) -> Book:
    book = Book(body["method"], body["loss"], body["delay"], body["options"])
    ledger, size, experts = book.ledger, body["rows"], _names(body["experts"])
    panel = ledger.panel = Panel(set_up(book.method, book.loss, book.options, body["votes"]))
    panel.admit(experts)
    book.named, book.layout, book.columns = bool(body["named"]), dict(body["layout"]), dict(body["columns"])
    book.series = {name: code for code, name in enumerate(_names(body["series"]))}
    ledger.learners = {(series, horizon): owner for owner, (series, horizon) in enumerate(body["learners"])}
    learners = len(body["learners"])
    _require(len(ledger.learners) == learners, "a learner is listed twice")
    _require(all(type(number) is int for key in ledger.learners for number in key), "a learner is unreadable")
    _require(all(0 <= series < len(book.series) for series, _ in ledger.learners), "a series is unknown")
    _require(
        book.layout.keys() == {"series", "cutoffs", "dates"} or not (book.layout or size),
        "its layout is lost",
    )

    def array(name: str, *shape: int, dtype: type = np.float64) -> np.ndarray:
        data = base64.b64decode(body["arrays"][name], validate=True)
        _require(min(shape) >= 0, f"{name} has a negative length")
        return np.frombuffer(data, np.dtype(dtype).newbyteorder("<")).astype(dtype).reshape(shape)

    if learners:
        tables, scalars = panel.states
        panel.states = state.States(
            array("tables", learners, *tables.shape[1:]), array("scalars", learners, scalars.shape[1])
        )
        _require(all(np.isfinite(part).all() for part in panel.states), "its learners hold NaN or infinity")
    ledger.frontiers = dict(enumerate(array("frontiers", learners).tolist()))
    stamps = Stamps(
        array("series", size, dtype=np.int64),
        array("times", size),
        array("cutoffs", size),
        array("fingerprints", size, dtype=np.int64),
    )
    owners, forecasts = array("owners", size, dtype=np.int64), array("forecasts", size, len(experts))
    _require(((owners >= 0) & (owners < learners)).all(), "a row's learner is unknown")
    _require(((stamps.series >= 0) & (stamps.series < len(book.series))).all(), "a row's series is unknown")
    _require(np.isfinite(stamps.times + stamps.cutoffs).all(), "a time is not finite")
    awake = array("awake", *forecasts.shape) if body["arrays"]["awake"] else 1.0 * ~np.isnan(forecasts)
    rows = panel.rows(forecasts, awake, array("outcomes", size))._replace(
        weights=array("weights", *forecasts.shape)
    )
    _require(all(type(place) is int and 0 <= place < size for place in body["held"]), "a held row is unknown")
    open_rows = _open_rows(rows.outcomes, body["held"])
    rows.memos[:, : state.OWN_MEMO] = array("results", size, state.OWN_MEMO)
    rows.memos[open_rows, state.OWN_MEMO :] = array("memos", int(open_rows.sum()), panel.method.memo)
    for place in body["held"]:
        ledger.held.setdefault(int(owners[place]), []).append(place)
    ledger.open(Journal(stamps, owners, rows))
    book.labels = body["labels"] and _labels_of(body["labels"], rows)
    return book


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
