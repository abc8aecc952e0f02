"""Reach a Dask scheduler, and run tasks on its workers without ever waiting for good."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any, TypeVar

from hedgerow.messages import InputError, progress

Item = TypeVar("Item")
Result = TypeVar("Result")

PATIENCE = 4.0  # Seconds to wait for a scheduler, or for a first worker.
_PATIENCE_MID_RUN = 30.0  # Long enough for a killed worker to be restarted.
_POLL = 0.5


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A Dask client of the scheduler at ``address``, such as ``tcp://10.0.0.1:8786``."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs the extra hedgerow[cluster]. In a clone, run: pip install '.[cluster]'"
        ) from None
    advice = "Start one with `dask scheduler`, and give the address that it prints."
    if not address.strip():
        raise InputError(f"--scheduler needs an address. {advice}")
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError, OverflowError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address} ({error}). {advice}") from error
    with client:
        yield client


@contextmanager
def explaining_failures() -> Iterator[None]:
    """Turn the loss of the scheduler, or of one worker after another, into a message."""
    from distributed import CancelledError, KilledWorker
    from distributed.client import ClosedClientError

    try:
        yield
    except KilledWorker as error:
        raise InputError(
            "One task killed several workers in turn, most likely for want of memory. See their logs."
        ) from error
    except (CancelledError, ClosedClientError, OSError) as error:
        raise InputError(
            f"The cluster failed in mid-run ({error}). See that the scheduler is up, and run again."
        ) from error


@explaining_failures()
def spread(client: Any, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply ``function`` to each item on the workers. The work of a worker that dies is done again."""
    ready_workers(client)
    futures = [client.submit(Call(function, item), pure=False) for item in items]
    return gather(client, futures, "Working on the cluster")


def ready_workers(client: Any) -> list[str]:
    """The workers' addresses, once there is a worker and all have this version of Hedgerow."""
    deadline = time.monotonic() + PATIENCE
    while not live_workers(client):
        if time.monotonic() > deadline:
            raise _no_workers(client)
        time.sleep(0.05)
    ours = version("hedgerow")
    answers = client.run(version, "hedgerow", on_error="return")
    for worker, theirs in answers.items():
        if theirs != ours and not isinstance(theirs, OSError):  # A worker that just died is no matter.
            has = f"version {theirs}" if isinstance(theirs, str) else "no Hedgerow"
            raise InputError(f"The worker {worker} has {has}. Install hedgerow=={ours} on every machine.")
    return sorted(answers)


def live_workers(client: Any) -> list[str]:
    """The addresses of the workers that the scheduler has now."""
    if client.status != "running":
        raise ConnectionError("the connection is closed")
    return sorted(client.nthreads())


def gather(client: Any, futures: list[Any], step: str) -> list[Any]:
    """The results in order, unless the cluster is left without workers."""
    from distributed import wait

    last_seen = time.monotonic()
    for done, future in enumerate(futures):
        while not future.done():
            with suppress(TimeoutError), client.as_current():
                wait([future], timeout=_POLL)
                break
            progress(step, done, len(futures))
            if live_workers(client):
                last_seen = time.monotonic()
            elif time.monotonic() > last_seen + _PATIENCE_MID_RUN:
                raise _no_workers(client)
    return client.gather(futures)


class Call:
    """A function with its arguments, which Dask would otherwise search for tasks of its own."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.function, self.arguments = function, arguments

    def __call__(self) -> Any:
        return self.function(*self.arguments)


def _no_workers(client: Any) -> InputError:
    address = client.scheduler.address
    return InputError(f"The scheduler at {address} has no workers. Start some with `dask worker {address}`.")
