"""What Hedgerow says to its user: refusals, notes and progress."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from itertools import islice

log = logging.getLogger("hedgerow")

ProgressListener = Callable[[str, float, float | None], None]
_listener: ContextVar[ProgressListener | None] = ContextVar("progress", default=None)
_CONTROL_CODES = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class InputError(ValueError):
    """Input that cannot be used. The message names the cause."""


def note(text: str) -> None:
    """Tell the user something that does not stop the work."""
    log.warning("%s", text)


def progress(step: str, done: float, total: float | None = None) -> None:
    """Report how far a long step has come, if anyone listens."""
    if listener := _listener.get():
        listener(step, done, total)


@contextmanager
def listening(listener: ProgressListener) -> Iterator[None]:
    """Send progress to ``listener`` within the block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def harmless(text: str) -> str:
    """Spell out control codes, so that text from a file cannot drive the terminal."""
    return _CONTROL_CODES.sub(lambda code: ascii(code.group())[1:-1], text)


def listed(values: Iterable[object], most: int = 8) -> str:
    """The first few values, quoted, for a message."""
    shown = [repr(str(value)) for value in islice(values, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def unknown(what: str, value: object, known: Iterable[str]) -> InputError:
    """The refusal of a name, with the nearest known one or else the choices."""
    choices = list(known)
    by_folded = {choice.casefold(): choice for choice in choices}
    near = get_close_matches(str(value).casefold(), by_folded, n=1)
    hint = f" Did you mean {by_folded[near[0]]!r}?" if near else ""
    return InputError(f"There is no {what} {value!r}.{hint} The choices are {listed(choices, 12)}.")
