"""Long passes over the data: on all cores, reporting progress on the way."""

from collections.abc import Callable, Sequence

from hedgerow.compiled import Item, Result, cores, in_threads
from hedgerow.messages import progress

_TASKS_PER_CORE = 16


def in_batches(step: str, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply ``work`` to each item. A pass of one batch reports nothing."""
    results, batch = [], _TASKS_PER_CORE * cores()
    for done in range(0, len(items), batch):
        if done:
            progress(step, done, len(items))
        results += in_threads(work, items[done : done + batch])
    return results
