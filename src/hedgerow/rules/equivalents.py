"""Features that the training samples cannot tell from the chosen ones."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, Protocol, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from hedgerow.compiled import frozen, kernel
from hedgerow.rules.batches import in_batches
from hedgerow.rules.bits import pack
from hedgerow.rules.dataset import Dataset, Packed, Words

Result = TypeVar("Result")

_TASK_WORDS = 1 << 21
_TILE = 256
_SAME, _OPPOSITE = 1, 2


class Equivalents(NamedTuple):
    """The other features that would serve a rule exactly as ``feature`` does, on its training samples."""

    feature: str
    same: tuple[str, ...]  # Present in the same samples.
    opposite: tuple[str, ...]  # Present exactly where it is absent.

    @property
    def count(self) -> int:  # type: ignore[override]
        """How many there are."""
        return len(self.same) + len(self.opposite)


@runtime_checkable
class Shares(Protocol):
    """Features that are spread over several machines."""

    def map_reduce(self, function: Callable[..., Result], join: Callable[[list[Result]], Result]) -> Result:
        """Join the results of ``function(words, first=...)`` on consecutive ranges of the features."""


def find_equivalents(data: Dataset, columns: Sequence[int], scanner: object = None) -> list[Equivalents]:
    """The equivalents of each distinct column of packed data, in one pass, made where ``scanner`` scans."""
    chosen = list(dict.fromkeys(columns))
    if not isinstance(data, Packed) or not chosen:
        return []
    used = np.zeros(data.source.shape[0], bool)
    used[data.places] = True
    mask = pack(used)
    patterns = np.concatenate([data.source.rows(column, column + 1) for column in chosen]) & mask
    match = partial(_matches, patterns=patterns, mask=mask)
    found = scanner.map_reduce(match, np.hstack) if isinstance(scanner, Shares) else match(data.words, 0)
    which, kinds, features = found

    def names(place: int, kind: int) -> tuple[str, ...]:
        others = features[(which == place) & (kinds == kind) & (features != chosen[place])]
        return tuple(map(data.name, others.tolist()))

    return [
        Equivalents(data.name(column), names(place, _SAME), names(place, _OPPOSITE))
        for place, column in enumerate(chosen)
    ]


def _matches(words: Words, first: int, patterns: Words, mask: Words) -> NDArray[np.intp]:
    """A column for each match: the pattern, the kind of match and the feature."""
    # Most features differ from the patterns within their most evenly split word, so that is tried first.
    balance = np.minimum(np.bitwise_count(patterns), np.bitwise_count(~patterns & mask))
    probe = int(np.sqrt(balance).sum(axis=0).argmax())
    step = max(1, _TASK_WORDS // words.shape[1])

    def match(start: int) -> NDArray[np.intp]:
        block = frozen(words[start : start + step])
        kinds = np.zeros((len(patterns), len(block)), np.uint8)
        _compare(block, frozen(patterns), frozen(mask), probe, kinds)
        which, features = np.divmod(np.flatnonzero(kinds != 0), len(block))
        return np.stack([which, kinds[which, features], first + start + features])

    return np.hstack(in_batches("Finding equivalent features", match, range(0, len(words), step)))


@kernel
def _compare(words: Words, patterns: Words, mask: Words, probe: int, kinds: NDArray[np.uint8]) -> None:
    for start in range(0, len(words), _TILE):
        tile = words[start : start + _TILE]
        for pattern in range(len(patterns)):
            same, used = patterns[pattern, probe], mask[probe]
            for row in range(len(tile)):
                bits = tile[row, probe] & used
                if (bits == same) | (bits == same ^ used):
                    differing = agreeing = np.uint64(0)
                    for word in range(len(mask)):
                        differing |= (tile[row, word] ^ patterns[pattern, word]) & mask[word]
                        agreeing |= (~tile[row, word] ^ patterns[pattern, word]) & mask[word]
                    kinds[pattern, start + row] = _SAME * (not differing) + _OPPOSITE * (not agreeing)
