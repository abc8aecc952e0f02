"""What the parsers leave open, for all readers: separator, header line, decimal mark and date order."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from hedgerow.files import limits
from hedgerow.messages import InputError
from hedgerow.rules.words import MISSING_WORDS

SAMPLE_ROWS = 60
NO_SEPARATOR = "\x1f"  # That of a file with one column.

_SAMPLE_BYTES = 2**18
_SAMPLE_CELLS = 2_000
_HINT = re.compile(r'"?sep=(.)"?[,;\t]*$', re.IGNORECASE)
_VALUE = re.compile(r"[-+$€£]?[\d.,][-+\d.,:/ %eETZQW]*$")
_BLANK_LINES = rb"(?:[,;\t| ]*+\n)*+"
_QUOTED_CELL = rb'(?<![^\n,;\t| ])"(?:[^"]++|"")*+"(?![^\n,;\t| ])'
_RECORD = re.compile(rb'%s((?:%s|[^\n"]++|")*+\n)' % (_BLANK_LINES, _QUOTED_CELL))


class Layout(NamedTuple):
    """Where a table starts in a text, and how its cells are separated."""

    separator: str
    header_line: int  # Counted from 0.
    names: list[str]  # As written, without quotes and spaces around them. Some may be empty.
    start: int  # The offset of the header's first byte.
    end: int  # The offset of the first byte after the header.
    titled: bool = False  # Whether any text stands above the header.


def find_layout(
    head: bytes, separator: str | None = None, spaces: bool = False, name: str = "the file"
) -> Layout:
    """Find the separator and the header in the first whole lines of a UTF-8 text with LF line ends.

    With ``spaces``, runs of spaces separate cells where nothing else does.
    """
    spans = _sample(head)
    lines = [head[start:end].decode().rstrip("\n") for start, end in spans]
    if lines and (hint := _HINT.match(lines[0])):
        separator, spans, lines = separator or hint[1], spans[1:], lines[1:]
    if not lines:
        raise InputError(f"{name} is empty.")
    separator = separator or _find_separator(lines, spaces or '" "' in lines[0])
    header = find_header([split(line, separator, _SAMPLE_CELLS) for line in lines])
    names = split(lines[header], separator, limits.COLUMNS + 1)
    if len(names) > limits.COLUMNS:
        raise limits.too_much(f"The header of {name}", limits.COLUMNS, "columns")
    start, end = spans[header]
    return Layout(
        separator,
        head.count(b"\n", 0, start),
        names,
        start,
        end,
        any(line.strip(f'"{separator} ') for line in lines[:header]),
    )


def split(line: str, separator: str, most: int) -> list[str]:
    """The first cells of one line, without the quotes and spaces around them."""
    if '"' not in line:
        cells = line.split(None, most) if separator == " " else line.split(separator, most)
        return [cell.strip() for cell in cells[:most]]
    mark = re.escape(separator)
    cell = re.compile(rf' *+(?:"((?:[^"]++|"")*+)" *(?:{mark}|\Z)|([^{mark}]*+)(?:{mark}|\Z))')
    found = islice(cell.finditer(line + separator), most + 1)
    return [(match[2] if match[1] is None else match[1].replace('""', '"')).strip() for match in found][:-1]


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """Which of a table's first rows names its columns. Titles and details of an export may precede it."""
    sizes = {index: size for index, row in enumerate(rows) if (size := sum(map(bool, row)))}
    order = list(sizes)
    if not order:
        return 0
    later = sorted(sizes[index] for index in order[len(order) // 2 :])
    usual = later[(len(later) - 1) // 2]
    margin = min(next(column for column, cell in enumerate(rows[index]) if cell) for index in order)
    # The first column is left out of the counts, because R and pandas leave it unnamed.
    named = {index: sum(map(bool, rows[index][margin + 1 :])) for index in order}
    header = next(index for index in order if 2 * (named[index] + 1) > usual and (named[index] or usual == 1))
    widest = max(named[index] for index in order if index <= header)
    for index, below in pairwise(order):
        if index > header and named[index] > widest:
            if _is_wordy(rows[index]) and not _is_wordy(rows[below], missing=()):
                header = index
            widest = named[index]
    # A row of values is no header: better to refuse the rows as ragged than to lose the first.
    return order[0] if _is_values(rows[header]) else header


def numbered(cells: Sequence[str]) -> list[str]:
    """Names for the columns of a table that has no header, from its first row."""
    return [f"column {place + 1}" if cell else "" for place, cell in enumerate(cells)]


def choose_decimal(proven: Collection[str], written: str, separator: str, known: str | None = None) -> str:
    """The decimal mark for a number such as 1,234 or 1.234, or "" where nothing settles it.

    ``proven`` has the marks that other numbers in the table need, and ``written`` is the mark in this
    one. Locales with a decimal comma separate cells by semicolons, and the others by commas.
    The mark ``known`` from an earlier file holds unless this one's numbers or separator speak against it.
    """
    if known and not proven:
        return known if known == {",": ".", ";": ","}.get(separator, known) else ""
    marks = {*proven, "."} if separator == "," else set(proven)
    if marks:
        return marks.pop() if len(marks) == 1 else ""
    return "." if written == "." and separator != ";" else ""


def date_order(date_format: str | None) -> str | None:
    """The order that a format sets for dates such as 01/02/03, if it sets one.

    >>> date_order("%d.%m.%Y %H:%M"), date_order("%Y-%m-%d")
    ('dmy', None)
    """
    order = "".join(re.findall(r"%-?([dmyY])", date_format or ""))
    return order.lower() if order.lower() in ("dmy", "mdy") or order == "ymd" else None


def date_orders(example: str) -> list[str]:
    """The orders in which people write a date of three numbers with this punctuation."""
    if "." in example:
        return ["dmy"]
    return ["dmy", "mdy", "ymd"] if re.fullmatch(r"\d\d-\d\d-\d\d", example) else ["dmy", "mdy"]


def _sample(head: bytes) -> list[tuple[int, int]]:
    """The spans of the first records that are not blank. A record may have line breaks within quotes."""
    spans: list[tuple[int, int]] = []
    start = 0
    while len(spans) < SAMPLE_ROWS and (start < _SAMPLE_BYTES or len(spans) < 8):
        if not (record := _RECORD.match(head, start)):
            break
        spans.append(record.span(1))
        start = record.end()
    return spans


def _find_separator(lines: list[str], spaces: bool) -> str:
    lines = [re.sub(_QUOTED_CELL.decode(), "quoted", line) if '"' in line else line for line in lines]
    scores = {mark: _regularity(lines, mark) for mark in "\t;|," + " " * spaces}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else NO_SEPARATOR


def _regularity(lines: list[str], separator: str) -> float:
    """How much the lines look like a table when split at ``separator``."""
    rows = [split(line, separator, _SAMPLE_CELLS) if separator in line else [] for line in lines]
    parted = [row for row in rows if len(row) > 1]
    later = rows[len(rows) // 2 :]
    if len(rows[0]) < 2 and (2 * sum(len(row) > 1 for row in later) <= len(later) or _is_values(parted[0])):
        return 0
    width, agreeing = Counter(map(len, parted)).most_common(1)[0]
    first = next(row for row in parted if len(row) >= width - 1)
    return len(parted) + agreeing + 1.5 * _is_wordy(first)


def _is_wordy(row: Sequence[str], missing: Sequence[str] = MISSING_WORDS) -> bool:
    return not any(_VALUE.match(cell) or cell in missing or cell == "?" for cell in row)


def _is_values(row: Sequence[str]) -> bool:
    """Whether a row holds only numbers and dates, other than pandas' default names 0, 1, 2 and so on."""
    cells = [cell for cell in row if cell]
    return all(map(_VALUE.match, cells)) and cells != [str(index) for index in range(max(len(cells), 3))]
