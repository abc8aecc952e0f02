"""The one scan, with a store's features shared out among Dask workers."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from hedgerow.cluster.workers import Call, explaining_failures, gather, live_workers, ready_workers
from hedgerow.files.store import Store, open_store
from hedgerow.messages import InputError
from hedgerow.rules.bits import width_of
from hedgerow.rules.dataset import Dataset, Packed
from hedgerow.rules.scan import Questions, Top, merge, scan

Result = TypeVar("Result")


class ClusterScanner:
    """Gives exactly the answers of a local scan. Only row masks and top candidates travel.

    Each worker maps the store and reads the same share at every scan, so the share stays in its memory.
    The features are shared out again when a worker leaves or joins.
    """

    @explaining_failures()
    def __init__(self, client: Any, data: Dataset) -> None:
        store = data.source if isinstance(data, Packed) else None
        if not isinstance(store, Store) or store.path is None:
            raise InputError(
                "A cluster learns only from a packed store. Make one with `hedgerow pack MATRIX STORE`, in a "
                "folder that every worker sees, or leave out --scheduler."
            )
        self._client, self._store = client, store
        self._workers = ready_workers(client)
        visits = client.run(Call(_why_unseen, store.path, store.checksum), on_error="ignore")
        for worker, reason in visits.items():
            if reason:
                raise InputError(
                    f"The worker {worker} cannot see the store {store.path} ({reason}). Put the store in a "
                    "shared folder, or copy it to the same path on every machine."
                )

    def __call__(self, questions: Questions) -> Top:
        """Answer the questions for all the features."""
        return self.map_reduce(partial(scan, questions=questions), merge)

    @explaining_failures()
    def map_reduce(self, function: Callable[..., Result], join: Callable[[list[Result]], Result]) -> Result:
        """Join the results of ``function(words, first=...)`` on consecutive ranges of the features."""
        self._workers = live_workers(self._client) or self._workers
        store, workers = self._store, self._workers[: self._store.n_features]
        edges = [store.n_features * place // len(workers) for place in range(len(workers) + 1)]
        futures = [
            self._client.submit(
                Call(_on_share, function, join, store.path, store.checksum, start, stop),
                workers=[worker],
                allow_other_workers=True,
                pure=False,
            )
            for worker, (start, stop) in zip(workers, pairwise(edges), strict=True)
        ]
        return join(gather(self._client, futures, "Scanning on the cluster"))


@lru_cache(maxsize=1)
def _opened(path: Path, checksum: int) -> Store:
    """A worker keeps its last store open, with the record of which pages it has checked."""
    return open_store(path, checksum)


def _why_unseen(path: Path, checksum: int) -> str | None:
    _opened.cache_clear()  # Each run checks the file afresh.
    try:
        _opened(path, checksum)
    except OSError as error:
        return error.strerror or str(error)
    except InputError:
        return "it finds a different or damaged file there"
    return None


def _on_share(
    function: Callable[..., Result],
    join: Callable[[list[Result]], Result],
    path: Path,
    checksum: int,
    start: int,
    stop: int,
) -> Result:
    from distributed import get_worker

    # Dask counts mapped pages as a worker's own memory, and would pause or kill it for a large share.
    store, limit = _opened(path, checksum), get_worker().memory_manager.memory_limit
    step = max(1, limit // 4 // (8 * width_of(len(store)))) if limit else stop - start
    results = []
    for first in range(start, stop, step):
        results.append(function(store.rows(first, min(first + step, stop)), first=first))
        if step < stop - start:
            store.release()
    return join(results)
