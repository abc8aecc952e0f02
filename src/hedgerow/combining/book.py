"""All that one combiner knows: its options, its experts and series by name, its labels and its ledger."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from hedgerow.combining import remarks
from hedgerow.combining.labels import Labels
from hedgerow.combining.table import Cells, ExpertTable
from hedgerow.experts.jobs import Rows, Spread
from hedgerow.experts.journal import fingerprints
from hedgerow.experts.ledger import Call, Ledger, Receipt
from hedgerow.experts.method import Standing
from hedgerow.experts.methods import auto
from hedgerow.experts.panel import Panel
from hedgerow.experts.setup import Setup, checked, set_up
from hedgerow.experts.state import OWN_ROWS, OWN_SCALARS
from hedgerow.messages import InputError, listed, note

LAYOUT = ("series", "cutoffs", "dates", "ids")


class Book:
    def __init__(self, method: str, loss: str | None, delay: int, options: dict[str, Any]) -> None:
        self.method, self.delay = method, checked("delay", delay)
        self.loss = loss
        self.ledger = Ledger(Panel(set_up(method, loss, options)), self.delay)
        self.options = {key: checked(key, value) for key, value in options.items() if value is not None}
        self.labels: Labels | None = None  # Until the first values are seen.
        self.named = False
        self.remarks: list[str] = []  # What it has yet to tell the user.
        self.series: dict[str, int] = {}
        self.layout: dict[str, Any] = {}  # What timed rows came with, which later ones must too.
        self.columns: dict[str, Any] = {}  # The command's choices about reading, which it reuses.

    @property
    def panel(self) -> Panel:
        return self.ledger.panel

    @property
    def setup(self) -> Setup:
        return self.ledger.panel.setup

    @property
    def votes_by_inference(self) -> bool:
        """Whether it votes because of the data, and not because the options ask for it."""
        return self.method == "auto" and self.loss is None and self.setup.method.votes

    @property
    def takes_text(self) -> bool:
        """Whether text is known to be a label, even where it spells a number."""
        return self.setup.method.votes and (
            not self.votes_by_inference or bool(self.labels and self.labels.words)
        )

    def confirm(self, chosen: dict[str, Any]) -> None:
        """Refuse options that contradict those that this state was started with."""
        settled = {**self.setup.options, "method": self.method, "delay": self.delay}
        for key, value in chosen.items():
            if value is None or (key == "method" and value == self.setup.method.name):
                continue
            value = value if key in ("method", "loss") else checked(key, value)
            if key == "prior" and _extends(value, settled.get(key)):
                self.options[key] = self.setup.options[key] = value
            elif settled.get(key, value if key == "seed" else None) != value:
                had = f"{key} {settled[key]}" if key in settled else f"no {key}"
                raise InputError(
                    f"The state was started with {had}, so it cannot go on with {key} {value}. "
                    "Leave the option out, or start a new state file."
                )

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Forget the experts, series and labels met within the block if it fails.

        Meeting them replaces arrays and never changes one, so shallow copies can undo it.
        """
        parts = self, self.ledger, self.panel, self.ledger.journal
        before = [dict(vars(part)) for part in parts]
        names = [(known, len(known)) for known in (self.series, self.ledger.learners)]
        try:
            yield
        except BaseException:
            for part, attributes in zip(parts, before, strict=True):
                vars(part).update(attributes)
            for known, count in names:
                while len(known) > count:
                    known.popitem()
            raise

    def take_in(self, table: ExpertTable) -> Rows:
        """Meet the table's labels and experts, and return its rows in the panel's terms."""
        if self.panel.experts and (
            table.named != self.named or not (table.named or table.experts == self.panel.experts)
        ):
            known = listed(self.panel.experts) if self.named else f"{len(self.panel.experts)}, without names"
            now = "names" if table.named else f"{len(table.experts)} values without names"
            raise InputError(
                f"The experts so far are {known}, but this round has {now}. Named experts are matched by "
                "name, and unnamed ones by position, so give them in the same way each time."
            )
        if table.times and table.times.cutoffs is not None and self.delay:
            raise InputError("Cutoffs already say which outcomes were known. Give cutoff or delay, not both.")
        cells = self._encoded(table)
        position = {name: index for index, name in enumerate(self.panel.experts)}
        if newcomers := [name for name in table.experts if name not in position]:
            self.panel.admit(newcomers)
            self.ledger.journal.widen(len(self.panel.experts))
            self.named = table.named
        forecasts, awake = cells.forecasts, table.awake
        if table.experts != self.panel.experts:
            position |= {name: index for index, name in enumerate(newcomers, len(position))}
            columns = [position[name] for name in table.experts]
            forecasts, awake = np.full((len(forecasts), len(position)), np.nan), None
            forecasts[:, columns] = cells.forecasts
            if table.awake is not None:
                awake = np.zeros(forecasts.shape)
                awake[:, columns] = table.awake
        return self.panel.rows(forecasts, awake, cells.outcomes)

    @staticmethod
    def series_key(name: Any) -> str:
        """Names are compared as text, so that the command and Python can share a state."""
        return "" if name is None else str(int(name) if isinstance(name, float) and name % 1 == 0 else name)

    def series_code(self, name: Any) -> int:
        return self.series.setdefault(self.series_key(name), len(self.series))

    def feed(self, table: ExpertTable, whole: bool, spread: Spread | None = None) -> Receipt:
        """Give timed rows to the ledger. ``whole`` says that they are a table, and not a single call's."""
        if not table.times:
            raise InputError(
                "A state needs a time column (--time) to tell new rows from those that it has seen."
            )
        times, cutoffs, dated = table.times
        layout = dict(
            zip(LAYOUT, (bool(table.series), cutoffs is not None, dated, bool(table.ids)), strict=True)
        )
        for key, had in self.layout.items():
            if layout[key] != had:
                raise InputError(
                    f"The state's rows have {'' if had else 'no '}{key}, but these have "
                    f"{'none' if had else key}. Give rows as before, or start a new state file."
                )
        rows = self.take_in(table)
        awake = np.where(np.isnan(rows.forecasts), 0.0, rows.awake if len(rows.awake) else 1.0)
        names = table.series.names if table.series else [None]
        series = np.array([self.series_code(name) for name in names])[table.series_codes]
        ids = (
            np.zeros(len(times), np.int64) if table.ids is None else _hashes(table.ids.names)[table.ids.codes]
        )
        keys = series, np.zeros(len(times)) if cutoffs is None else cutoffs, times, ids
        receipt = self.ledger.feed(
            Call(*keys, rows._replace(awake=awake), layout["cutoffs"], whole, table.places, spread)
        )
        self.layout = layout
        self.remarks = [*self.remarks, *remarks.on_receipt(table, receipt)]
        return receipt

    def tell(self, *more: str) -> tuple[str, ...]:
        """Note the remarks that have gathered, and these."""
        told, self.remarks = (*self.remarks, *more), []
        for text in told:
            note(text)
        return told

    def _encoded(self, table: ExpertTable) -> Cells:
        cells = table.cells
        if self.labels is None and np.isnan(cells.forecasts[0]).all() and np.isnan(cells.forecasts).all():
            return cells._replace(outcomes=np.full(len(cells.outcomes), np.nan)) if cells.words else cells
        if self.labels is None:
            if (
                self.method == "auto"
                and self.loss is None
                and not self.setup.method.votes
                and cells.are_labels
            ):
                self._change_over(labels=True)
        elif self.votes_by_inference and not self.labels.words and not cells.are_labels:
            self.remarks = [*self.remarks, remarks.NO_LONGER_VOTES]
            self._change_over(labels=False)
        if not self.setup.method.votes:
            if cells.words:
                raise InputError(
                    f"{self.setup.options['loss']} loss needs numbers, but the table holds text such as "
                    f"{listed(cells.words, 3)}. For labels, use the method auto or a voting method."
                )
            self.labels = Labels()
            return cells
        _check_votes(table)
        known = self.labels or Labels(cells.kind)
        self.labels = known.meeting(cells)
        if self.labels.words != known.words:
            self._recode(self.labels, known.words)
        forecasts, outcomes = (self.labels.recoded(part, cells.words) for part in cells[:2])
        return cells._replace(forecasts=forecasts, outcomes=outcomes)

    def _change_over(self, labels: bool) -> None:
        """Let ``auto`` go over to votes or to numbers. Issued forecasts stay in the certificate."""
        old, panel = self.panel.states, Panel(set_up(self.method, self.loss, self.options, labels))
        panel.admit(self.panel.experts)
        panel.reserve(len(old.scalars))
        new, journal = panel.states.take(slice(len(old.scalars))), self.ledger.journal
        new.tables[:, :OWN_ROWS], new.scalars[:, :OWN_SCALARS] = (
            old.tables[:, :OWN_ROWS],
            old.scalars[:, :OWN_SCALARS],
        )
        rows = panel.rows(*journal.rows[:3])._replace(weights=journal.rows.weights)
        rows.predictions[:] = journal.rows.predictions
        if not labels:
            auto.take_over(Standing(panel.setup.options, new), rows.memos)
        self.ledger.panel, journal.rows = panel, rows

    def _recode(self, labels: Labels, words: tuple[str, ...]) -> None:
        journal = self.ledger.journal
        rows = journal.rows = Rows(*(part.copy() for part in journal.rows))
        for part in (rows.forecasts, rows.outcomes, rows.predictions):
            part[:] = labels.recoded(part, words)
        prints = np.where(
            rows.awake.any(axis=1), fingerprints(rows.forecasts, rows.awake), journal.stamps.fingerprints
        )
        journal.stamps = journal.stamps._replace(fingerprints=prints)


def _check_votes(table: ExpertTable) -> None:
    cells = table.cells
    if table.awake is not None and (table.awake % 1).any():
        raise InputError("A vote is cast or it is not: with a voting method, awake takes only 0 and 1.")
    known = cells.outcomes[~np.isnan(cells.outcomes)]
    if cells.words or not len(known):
        return
    fractional = np.floor(cells.forecasts) < cells.forecasts
    # Fractions can be labels, but then many outcomes would show them too.
    if fractional.any() and (np.floor(known) < known).any():
        fractional &= len(known) >= 20 and np.isin(cells.forecasts[fractional], known).mean() < 0.5
    if fractional.any():
        row, expert = np.argwhere(fractional)[0]
        raise InputError(
            f"The vote in column {table.experts[expert]!r} at {table.places.row(row)} is "
            f"{cells.forecasts[row, expert]:g}, which no outcome could equal. Round probabilities to "
            "labels, or use a method for numbers, such as auto."
        )


def _extends(prior: Any, earlier: Any) -> bool:
    """Whether a prior only adds experts to an earlier one."""
    return isinstance(prior, dict) and isinstance(earlier, dict) and earlier.items() <= prior.items()


def _hashes(names: list[Any]) -> np.ndarray:
    digests = (
        hashlib.blake2b(Book.series_key(name).encode(errors="replace"), digest_size=8).digest()
        for name in names
    )
    return np.frombuffer(b"".join(digests), "<i8") | 1  # 0 stands for no id.
