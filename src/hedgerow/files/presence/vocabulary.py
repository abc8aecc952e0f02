"""Words as the kernels know them: by their hashes."""

import numpy as np

from hedgerow.files.presence import kernels
from hedgerow.rules.dataset import Words


class Vocabulary:
    """A hash table from words to numbers, which kernels can read."""

    def __init__(self) -> None:
        self.entries: dict[str, int] = {}
        self.table = np.zeros((64, 2), np.int64)

    def add(self, entries: dict[str, int]) -> None:
        """Add new words, and keep the table at most a quarter full."""
        self.entries.update(entries)
        if 4 * len(self.entries) > len(self.table):
            self.table = np.zeros((4 << len(self.entries).bit_length(), 2), np.int64)
            entries = self.entries
        lines = "".join(word.replace("\n", "\r") + "\n" for word in entries)  # No cell holds either.
        keys = keys_of(lines.encode(), len(entries))
        kernels.insert(self.table, keys, np.fromiter(entries.values(), np.int64))


def keys_of(lines: bytes, count: int) -> Words:
    """The hash of each of ``count`` lines."""
    keys = np.empty(count, np.uint64)
    kernels.hash_lines(kernels.as_text(lines), keys)
    return keys
