"""A rule knows a feature by its name, so no two features may share one."""

from collections.abc import Callable, Iterable

import numpy as np

from hedgerow.files.presence.vocabulary import keys_of
from hedgerow.files.store import Block
from hedgerow.messages import InputError
from hedgerow.rules.dataset import Words

_KEYS_PER_STEP = 1 << 22


def refuse_repeats(keys: Words, blocks: Callable[[], Iterable[Block]], source: str, before: int = 0) -> None:
    """Sort the names' hashes in place, and read the blocks again only if two are equal.

    ``before`` is the number of the source's features that precede the blocks.
    """
    keys.sort()
    for start in range(0, len(keys), _KEYS_PER_STEP):
        run = keys[start : start + _KEYS_PER_STEP + 1]
        for key in run[1:][run[1:] == run[:-1]]:
            _compare_names(key, blocks(), source, before)


def _compare_names(key: np.uint64, blocks: Iterable[Block], source: str, before: int) -> None:
    seen: dict[bytes, int] = {}
    for block in blocks:
        for row in np.flatnonzero(keys_of(block.names, len(block.words)) == key).tolist():
            name, feature = block.names.split(b"\n")[row], before + row + 1
            if seen.setdefault(name, feature) != feature:
                raise InputError(
                    f"{source} has the name {name.decode()[:200]!r} twice, for features {seen[name]:,} and "
                    f"{feature:,}. Rename or remove one."
                )
        before += len(block.words)
