"""Compiled loops that turn lines of text into packed bits.

A kernel reads the lines that it understands and stops at the first that it does not. Python then
adds that line's new words to the vocabulary, or explains what is wrong with it.

Text holds whole lines, each ending in a line feed.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from hedgerow.compiled import kernel, leaf
from hedgerow.rules.dataset import Words

TAB, LINE_FEED, SPACE, QUOTE, ZERO, ONE, NINE, COLON, BAR = b'\t\n "019:|'

# The role of a column that is not a sample's.
NAME, IGNORED, EMPTY = -1, -2, -3
UNKNOWN = -1

Text = NDArray[np.uint8]
Numbers = NDArray[np.int64]


class Columns(NamedTuple):
    """What the cells of a table's line mean."""

    separator: int
    roles: Numbers  # A sample's number, NAME, IGNORED or EMPTY.
    samples: int
    run_start: int  # Where the samples' columns start if they are adjacent and last, else -1.
    other: int  # The value of a cell that the vocabulary lacks: 1 or UNKNOWN.


def as_text(lines: bytes) -> Text:
    """Bytes as the kernels take them, without a copy."""
    return np.frombuffer(lines, np.uint8)


def _load(kind: Any, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A wide value at any offset of a text. What lies past the text's end reads as line feeds."""
    text, at = context.make_array(signature.args[0])(context, builder, arguments[0]), arguments[1]
    size, left = context.get_abi_sizeof(kind), builder.sub(text.nitems, at)
    spare, start = cgutils.alloca_once(builder, ir.IntType(8), size), builder.gep(text.data, [at])
    at_end = builder.icmp_signed("<", left, left.type(size))
    with builder.if_then(at_end, likely=False):
        cgutils.memset(builder, spare, left.type(size), LINE_FEED)
        with builder.if_then(builder.icmp_signed(">", left, left.type(0))):
            cgutils.raw_memcpy(builder, spare, start, left, 1)
    return builder.load(builder.bitcast(builder.select(at_end, spare, start), kind.as_pointer()), align=1)


@intrinsic
def _eight_bytes(typing_context: Any, text: Any, at: Any) -> Any:
    """The word at any byte offset."""
    return types.uint64(text, types.intp), partial(_load, ir.IntType(64))


@intrinsic
def equal_bits(typing_context: Any, text: Any, at: Any, value: Any) -> Any:
    """A bit for each of the next 64 items as wide as ``value``, set where the item equals it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, lanes = ir.VectorType(arguments[2].type, 64), ir.VectorType(ir.IntType(32), 64)
        first = builder.insert_element(kind(None), arguments[2], ir.IntType(32)(0))
        repeated = builder.shuffle_vector(first, first, lanes(None))
        equal = builder.icmp_unsigned("==", _load(kind, context, builder, signature, arguments), repeated)
        return builder.bitcast(equal, ir.IntType(64))

    return types.uint64(text, types.intp, value), generate


@leaf
def _find(text: Text, at: int, byte: int, other: int) -> int:
    """The next place of either byte, or the end of the line."""
    while True:
        found = equal_bits(text, at, np.uint8(byte)) | equal_bits(text, at, np.uint8(other))
        found |= equal_bits(text, at, np.uint8(LINE_FEED))
        if found:
            return at + int(np.int64(trailing_zeros(found)))
        at += 64


@leaf
def _skip_blanks(text: Text, at: int, separator: int) -> int:
    while text[at] == SPACE or (text[at] == TAB and separator != TAB):
        at += 1
    return at


@leaf
def _cell(text: Text, at: int, separator: int) -> tuple[int, int, int]:
    """Where a cell's content starts and stops, and the place of the separator or line end after it."""
    start = _skip_blanks(text, at, separator)
    if text[start] == QUOTE:
        stop = _find(text, start + 1, QUOTE, QUOTE)
        while text[stop] == QUOTE and text[stop + 1] == QUOTE:
            stop = _find(text, stop + 2, QUOTE, QUOTE)
        if text[stop] == QUOTE:
            end = stop + 1 if separator == SPACE else _skip_blanks(text, stop + 1, separator)
            if (text[end] == separator) | (text[end] == LINE_FEED):
                return _skip_blanks(text, start + 1, SPACE), _trim(text, start + 1, stop), end
    end = _find(text, start, separator, TAB if separator == SPACE else separator)
    return start, _trim(text, start, end), end


@leaf
def _trim(text: Text, start: int, stop: int) -> int:
    while stop > start and (text[stop - 1] == SPACE or text[stop - 1] == TAB):
        stop -= 1
    return stop


@leaf
def _key(text: Text, start: int, stop: int) -> np.uint64:
    """A 64-bit hash of some bytes, never 0."""
    key = np.uint64(stop - start + 1) * np.uint64(0xD6E8FEB86659FD93)
    for at in range(start, stop, 8):
        spare = np.uint64(8 * max(at + 8 - stop, 0))
        key = (key ^ (_eight_bytes(text, at) << spare >> spare)) * np.uint64(0x9E3779B97F4A7C15)
        key = (key ^ (key >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
        key ^= key >> np.uint64(32)
    return max(key, np.uint64(1))


@leaf
def _slot(vocabulary: Numbers, key: np.uint64) -> int:
    """The row of the hash table that has this key, or the free row where it belongs."""
    mask = len(vocabulary) - 1
    slot = np.int64(key) & mask
    while vocabulary[slot, 0] != 0 and vocabulary[slot, 0] != np.int64(key):
        slot = (slot + 1) & mask
    return int(slot)


@leaf
def _look_up(vocabulary: Numbers, text: Text, start: int, stop: int, other: int) -> int:
    slot = _slot(vocabulary, _key(text, start, stop))
    return vocabulary[slot, 1] if vocabulary[slot, 0] else other


@leaf
def _copy_name(text: Text, start: int, stop: int, names: Text, used: int) -> int:
    while start < stop:
        names[used] = text[start]
        used += 1
        start += 2 if text[start] == QUOTE and text[start + 1] == QUOTE else 1
    names[used] = LINE_FEED
    return used + 1


@leaf
def _read_run(text: Text, at: int, columns: Columns, words: Words, row: int) -> bool:
    """Read a lone 0 or 1 for every sample, 64 at a time. ``at`` is the separator before the first."""
    for word in range(words.shape[1]):
        wanted = ~np.uint64(0) >> np.uint64(max(64 * (word + 1) - columns.samples, 0))
        zeros = equal_bits(text, at + 128 * word, np.uint16(columns.separator | ZERO << 8))
        ones = equal_bits(text, at + 128 * word, np.uint16(columns.separator | ONE << 8))
        if wanted & ~(zeros | ones):
            return False
        words[row, word] = ones & wanted
    after = text[at + 2 * columns.samples]
    return (after == columns.separator) | (after == LINE_FEED)


@leaf
def _clear(words: Words, row: int) -> None:
    for word in range(words.shape[1]):
        words[row, word] = 0


@kernel
def read_table_lines(
    text: Text, at: int, columns: Columns, vocabulary: Numbers, words: Words, names: Text
) -> tuple[int, int, int, int]:
    """Read lines of cells. Returns the place reached, and the lines, rows and bytes of names read."""
    lines = rows = used = 0
    while at < len(text) and rows < len(words):
        place, column, name_start, name_stop = at - 1, 0, 0, 0
        blank = understood = True
        _clear(words, rows)
        while column == 0 or text[place] != LINE_FEED:
            if column == columns.run_start:
                if _read_run(text, place, columns, words, rows):
                    place, column, blank = place + 2 * columns.samples, len(columns.roles), False
                    continue
                _clear(words, rows)
            role = columns.roles[column] if column < len(columns.roles) else EMPTY
            column += 1
            if role >= 0 and text[place + 1] | 1 == ONE and text[place + 2] == columns.separator:
                words[rows, role >> 6] |= np.uint64(text[place + 1] & 1) << np.uint64(role & 63)
                place, blank = place + 2, False  # Most cells are a lone 0 or 1, even among counts.
                continue
            start, stop, place = _cell(text, place + 1, columns.separator)
            blank &= start >= stop
            if role >= 0:
                value = _look_up(vocabulary, text, start, max(start, stop), columns.other)
                understood &= value != UNKNOWN
                words[rows, role >> 6] |= np.uint64(value & 1) << np.uint64(role & 63)
            elif role == NAME:
                name_start, name_stop = start, stop
            elif role == EMPTY:
                understood &= start >= stop
        if not blank:
            if not understood or column < len(columns.roles) or name_start >= name_stop:
                break
            used = _copy_name(text, name_start, name_stop, names, used)
            rows += 1
        at, lines = place + 1, lines + 1
    return at, lines, rows, used


@kernel
def read_list_lines(
    text: Text, at: int, vocabulary: Numbers, words: Words, names: Text
) -> tuple[int, int, int, int]:
    """Read lines of the form ``NAME | sample:count ...``. Returns what ``read_table_lines`` does."""
    lines = rows = used = 0
    while at < len(text) and rows < len(words):
        name_start, name_stop, place = _cell(text, at, BAR)
        if (text[place] == BAR) != (name_start < name_stop):
            break
        if text[place] == BAR:
            _clear(words, rows)
            place = _skip_blanks(text, place + 1, SPACE)
            while text[place] != LINE_FEED:
                stop = _find(text, place, SPACE, TAB)
                colon, present = stop - 1, False
                while ZERO <= text[colon] <= NINE:
                    present |= text[colon] != ZERO
                    colon -= 1
                sample = _look_up(vocabulary, text, place, max(place, colon), UNKNOWN)
                if text[colon] != COLON or colon == stop - 1 or sample == UNKNOWN:
                    return at, lines, rows, used
                words[rows, sample >> 6] |= np.uint64(present) << np.uint64(sample & 63)
                place = _skip_blanks(text, stop, SPACE)
            used = _copy_name(text, name_start, name_stop, names, used)
            rows += 1
        at, lines = place + 1, lines + 1
    return at, lines, rows, used


@kernel
def split_line(text: Text, separator: int, spans: Numbers) -> int:
    """Note where the first line's cells start and stop, as many as fit, and return their number."""
    place, count = -1, 0
    while count < len(spans) and (count == 0 or text[place] != LINE_FEED):
        spans[count, 0], spans[count, 1], place = _cell(text, place + 1, separator)
        count += 1
    return count


@kernel
def hash_lines(text: Text, keys: Words) -> None:
    """The key of each line."""
    start = 0
    for line in range(len(keys)):
        stop = _find(text, start, LINE_FEED, LINE_FEED)
        keys[line] = _key(text, start, stop)
        start = stop + 1


@kernel
def insert(vocabulary: Numbers, keys: Words, values: Numbers) -> None:
    """Put keys with their values into a hash table that has room."""
    for entry in range(len(keys)):
        slot = _slot(vocabulary, keys[entry])
        vocabulary[slot, 0], vocabulary[slot, 1] = np.int64(keys[entry]), values[entry]
