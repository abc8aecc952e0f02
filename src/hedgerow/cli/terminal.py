"""Everything that a command prints: results to standard output, the rest to standard error."""

import json
import logging
import math
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from hedgerow.messages import harmless, listening, log


def show(text: str) -> None:
    """Print a result."""
    _erase_progress()
    print(harmless(text))


def show_code(text: str) -> None:
    """Print source code. It is exact, unless a terminal would read its control codes."""
    print(harmless(text) if sys.stdout.isatty() else text)


def show_json(result: dict[str, Any]) -> None:
    """Print one strict JSON object, with null for a number that is not finite."""
    _erase_progress()
    print(json.dumps(_finite(result), allow_nan=False, indent=2))


def refuse(text: str) -> None:
    """Print why the command failed."""
    print(harmless(f"Error: {text}"), file=sys.stderr)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


class _Notes(logging.Handler):
    """Prints each note once."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self._said:
            self._said.add(text)
            _erase_progress()
            print(harmless(f"Note: {text}"), file=sys.stderr)


@contextmanager
def notes_and_progress() -> Iterator[None]:
    """Print notes within the block, and draw the progress of long steps on a terminal."""
    with ExitStack() as stack:
        handler = _Notes()
        log.addHandler(handler)
        stack.callback(log.removeHandler, handler)
        if sys.stderr.isatty():
            stack.enter_context(listening(_draw_progress))
            stack.callback(_erase_progress)
        yield


def _draw_progress(step: str, done: float, total: float | None) -> None:
    amount = f"{done / total:.0%}" if total else f"{done:,.0f}"
    print(f"\x1b[K{harmless(step)}: {amount}", end="\r", file=sys.stderr, flush=True)


def _erase_progress() -> None:
    if sys.stderr.isatty():
        print("\x1b[K", end="", file=sys.stderr, flush=True)
