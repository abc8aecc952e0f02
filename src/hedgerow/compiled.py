"""The one place that compiles kernels, caches them on disk and runs them on threads."""

import hashlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

from hedgerow.messages import note

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")

# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_OPTIONS = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}


def kernel(function: Function, variant: str = "", allocates: bool = True) -> Function:
    """Compile ``function`` on its first call, without the GIL, and cache it on disk.

    A closure passes a ``variant`` that names what it closes over, which must be ``part`` functions
    or constants. Numba's cache misses edits to a callee in another file, and closures share one
    index, so the cache's name carries the variant and a digest of the kernel sources.

    A kernel that neither ``allocates`` nor returns an array need not count references, which makes
    calls and slices much cheaper.
    """
    function.__qualname__ = f"{function.__name__}_{variant}_{_digest(function.__code__.co_filename)}"
    dispatcher = numba.njit(nogil=True, _nrt=allocates, no_cfunc_wrapper=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable: compile in each process.
        dispatcher.enable_caching()
    return dispatcher


def part(function: Function) -> Function:
    """Let kernels call ``function``. From Python it stays an ordinary function."""
    return register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function)


def leaf(function: Function) -> Function:
    """A ``part`` that is inlined and counts no references, so a call is free.

    It must not allocate, nor return an array to a caller that does count them.
    """
    return register_jitable(_nrt=False, forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(function)


def frozen(array: np.ndarray) -> np.ndarray:
    """A contiguous, read-only view, so that a kernel compiles once for mapped and fresh arrays."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply ``work`` to each item on all cores. Keep items short: Ctrl-C waits for those running."""
    if len(items) < 2 or cores() < 2:
        return [work(item) for item in items]
    return list(_pool(os.getpid()).map(work, items))


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process, because threads do not survive a fork."""
    return ThreadPoolExecutor(cores(), thread_name_prefix=f"hedgerow-{process}")


@cache
def _digest(source: str) -> str:
    """A digest of every file with compiled code in the subpackage that holds ``source``."""
    here = Path(__file__)
    subpackage = next((p for p in Path(source).parents if p.parent == here.parent), Path(source).parent)
    texts = [path.read_bytes() for path in sorted(subpackage.rglob("*.py"))]
    kernels = [here.read_bytes(), *(text for text in texts if b"hedgerow.compiled" in text)]
    return hashlib.sha256(b"".join(kernels)).hexdigest()[:12]


class _CompileNotice(event.Listener):
    """Says once why a first run is slow."""

    said = False

    def on_start(self, started: Any) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("hedgerow."):
            self.said = True
            note("Compiling for this processor. It takes some seconds, and later runs skip it.")

    def on_end(self, ended: Any) -> None:
        """Nothing to add."""


event.register("numba:compile", _CompileNotice())
