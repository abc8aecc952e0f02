"""Sets of rows as bits: row i is bit ``i % 64`` of word ``i // 64``, and spare bits are 0."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from hedgerow.compiled import frozen, in_threads, kernel

Words = NDArray[np.uint64]

_TILE_ROWS = 1 << 12
_TILE_CELLS = 1 << 22
_STRIP = 1 << 10


@intrinsic
def popcount(context: Any, word: Any) -> Any:
    """The number of set bits in a word, as the processor's own instruction. For compiled code only."""
    return types.int64(types.uint64), lambda context, builder, signature, values: builder.ctpop(values[0])


def width_of(rows: int) -> int:
    """How many words hold a set of rows."""
    return -(-rows // 64)


def pack(flags: NDArray[Any]) -> Words:
    """Pack Booleans along the last axis."""
    words = np.zeros((*flags.shape[:-1], width_of(flags.shape[-1])), np.uint64)
    octets = np.packbits(flags, axis=-1, bitorder="little")
    words.view(np.uint8)[..., : octets.shape[-1]] = octets
    return words


def unpack(words: Words) -> NDArray[np.bool_]:
    """The Booleans of packed words, spare bits included."""
    return np.unpackbits(words.view(np.uint8), axis=-1, bitorder="little").view(np.bool_)


def pack_columns(matrix: NDArray[Any]) -> Words | None:
    """A row of words for each column of a matrix of 0 and 1, or None if it holds anything else."""
    rows, columns = matrix.shape
    if not _is_binary(matrix[:16, :_STRIP]):
        return None
    words = np.empty((columns, width_of(rows)), np.uint64)
    octets = frozen(matrix).view(np.uint8) if matrix.itemsize == 1 and matrix.flags.c_contiguous else None

    def pack_tile(corner: tuple[int, int]) -> bool:
        top, left = corner
        tile = matrix[top : top + height, left : left + breadth]
        if octets is not None:
            return _pack_octets(octets, top, left, len(tile), tile.shape[1], words[left:], top // 64)
        if not _is_binary(tile):
            return False
        if tile.strides[0] < tile.strides[1]:
            words[left : left + breadth, top // 64 : (top + height) // 64] = pack(tile.T != 0)
            return True
        return _pack_octets(
            frozen(tile != 0).view(np.uint8), 0, 0, len(tile), tile.shape[1], words[left:], top // 64
        )

    height = 64 * width_of(min(rows, _TILE_ROWS))
    breadth = _TILE_CELLS // height
    corners = [(top, left) for top in range(0, rows, height) for left in range(0, columns, breadth)]
    return words if all(in_threads(pack_tile, corners)) else None


def _is_binary(cells: NDArray[Any]) -> bool:
    return cells.dtype == np.bool_ or np.count_nonzero(cells == 1) == np.count_nonzero(cells != 0)


@kernel
def _pack_octets(
    cells: NDArray[np.uint8], top: int, left: int, height: int, breadth: int, words: Words, first_word: int
) -> bool:
    """Pack a tile, reading along its rows, and say whether every cell was 0 or 1."""
    octets = np.empty((8, _STRIP), np.uint8)
    seen = np.zeros(_STRIP, np.uint8)
    for word in range((height + 63) // 64):
        for start in range(0, breadth, _STRIP):
            size = min(_STRIP, breadth - start)
            octets[:] = 0
            for bit in range(min(64, height - 64 * word)):
                row, octet = cells[top + 64 * word + bit, left + start :], octets[bit // 8]
                place = np.uint8(1 << bit % 8)
                for column in range(size):
                    seen[column] |= row[column]
                    octet[column] |= place if row[column] else np.uint8(0)
            target = words[start:, first_word + word]
            for column in range(size):
                joined = np.uint64(0)
                for part in range(8):
                    joined |= np.uint64(octets[part, column]) << np.uint64(8 * part)
                target[column] = joined
    others = 0
    for column in range(_STRIP):
        others |= seen[column] >> 1
    return others == 0
