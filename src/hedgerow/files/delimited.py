"""CSV and its kin. Polars parses; this finds what it would pass over: ragged rows and loose quotes."""

import re

import numpy as np
import polars as pl

from hedgerow.files import dialect, limits
from hedgerow.files.grids import Grid, note_title, stacked, trimmed, unstacked
from hedgerow.messages import InputError, counted, note

# Our writer puts an apostrophe before text that a spreadsheet would run, or that looks so guarded.
FORMULA = r"'*\s*[=+\-@]"

_QUOTE, _NEWLINE = b'"\n'
_STEP = 2**20


def read_delimited(data: bytes, name: str, separator: str | None, header: bool) -> Grid:
    """Read UTF-8 text with LF line ends. Every cell stays text."""
    layout = dialect.find_layout(data, separator, name=name)
    mark, names = layout.separator, layout.names
    if layout.titled:
        note_title(name, "line", layout.header_line + 1)
    start = layout.end if header else layout.start
    quoted_header = data.startswith(b'"', layout.start)
    first_line = data.count(b"\n", 0, start) + 1
    data = _requoted(data[start:], mark, name, first_line)
    ends, widths, lines = _records(data, mark)
    lines += first_line
    data, kept, width = _even_rows(data, ends, widths, lines, layout, name)
    lines = lines[kept]

    columns = _cells(data, mark, width)
    names = _unguarded(pl.Series(names, dtype=pl.String)).to_list() if header else dialect.numbered(names)
    beyond = [column for column in columns[len(names) :] if column.null_count() < len(column)]
    if beyond:
        if width != len(names) + 1 or not _has_row_names(columns[0], mark, quoted_header):
            raise _ragged(name, lines[beyond[0].is_not_null().arg_true()[0]], width, len(names))
        if not quoted_header:
            note(f"The header of {name} is one name short, so its first column is taken for R's row names.")
        names = ["", *names]
    return Grid(
        (names + [""] * width)[:width], columns, lines, "line", mark, (b'"' if mark == "," else b",") in data
    )


def _cells(data: bytes, mark: str, width: int) -> list[pl.Series]:
    top = mark.join(map(str, range(width))).encode() + b"\n"
    frame = pl.read_csv(top + data, separator=mark, infer_schema=False, truncate_ragged_lines=True)
    columns = frame.get_columns()
    if _needs_trimming(data, mark):
        columns = unstacked(trimmed(stacked(columns)), width)
    return unstacked(_unguarded(stacked(columns)), width) if b"'" in data else columns


def _needs_trimming(data: bytes, mark: str) -> bool:
    """Whether some cell may have spaces around it, or be empty within quotes."""
    if not data.isascii() or (b'"' in data and b'""' in data) or (mark != "\t" and b"\t" in data):
        return True
    if b" " not in data:
        return False
    codes = np.frombuffer(data, np.uint8)
    spaces = np.flatnonzero(codes == ord(" "))
    return any(_is_border(codes[spaces + step], mark).any() for step in (-1, 1))


def _is_border(codes: np.ndarray, mark: str) -> np.ndarray:
    """Which bytes can begin or end a cell. The text ends in LF, which also serves as its byte -1."""
    return (codes == ord(mark)) | (codes == _QUOTE) | (codes == _NEWLINE)


def _unguarded(cells: pl.Series) -> pl.Series:
    return cells.str.replace(f"^'({FORMULA})", "$1")


def _has_row_names(first: pl.Series, mark: str, quoted_header: bool) -> bool:
    """Whether rows that are all one cell too long come from R's write.table, which quotes by default.

    Unquoted decimal commas and a forgotten last name look much the same.
    """
    plausible = quoted_header or (mark != "," and first.str.contains(r"^(\d+$|\D)").all())
    return plausible and not first.has_nulls() and first.is_unique().all()


def _requoted(data: bytes, mark: str, name: str, first_line: int) -> bytes:
    """Put right the quotes of typed files: spaces around a quoted cell, and marks such as 5" within one."""
    if b'"' not in data:
        return data
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    neighbours = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
    if len(quotes) % 2 == 0 and _is_border(codes[neighbours], mark).all():
        return data

    def mended(cell: re.Match[bytes]) -> bytes:
        if cell[1]:
            return cell[1]
        if cell[2].startswith(b'"') and cell[2].count(b'"') % 2:
            line = first_line + data.count(b"\n", 0, cell.start())
            raise InputError(f"The quote that opens a cell on line {line} of {name} is never closed.")
        return b'"' + cell[2].replace(b'"', b'""') + b'"'

    inside = f"[^{re.escape(mark)}\n]"
    cell = f'(?<!{inside}) *+(?:("(?:[^"]++|"")*+") *(?!{inside})|((?={inside}*"){inside}++))'
    return re.sub(cell.encode(), mended, data)


def _records(data: bytes, mark: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each record: where it ends, how many cells it has, and on which line (from 0) it starts."""
    codes = np.frombuffer(data, np.uint8)
    parts = [np.array([[0], [0], [0]])]
    marks_before = lines_before = 0
    open_quote = False
    for start in range(0, len(codes), _STEP):
        step = codes[start : start + _STEP]
        is_mark, breaks = step == ord(mark), np.flatnonzero(step == _NEWLINE)
        lines = lines_before + 1 + np.arange(len(breaks))
        lines_before += len(breaks)
        if open_quote or data.find(b'"', start, start + _STEP) >= 0:
            outside = np.logical_xor.accumulate(step == _QUOTE) == open_quote
            is_mark &= outside
            breaks, lines, open_quote = breaks[outside[breaks]], lines[outside[breaks]], not outside[-1]
        marks = np.flatnonzero(is_mark)
        parts.append(np.stack([start + breaks + 1, marks_before + np.searchsorted(marks, breaks), lines]))
        marks_before += len(marks)
    ends, marks, lines = np.concatenate(parts, axis=1)
    return ends[1:], np.diff(marks) + 1, lines[:-1].copy()


def _even_rows(
    data: bytes, ends: np.ndarray, widths: np.ndarray, lines: np.ndarray, layout: dialect.Layout, name: str
) -> tuple[bytes, np.ndarray, int]:
    """Drop blank lines and refuse ragged ones. Return the text, which records it keeps, and their width."""
    sizes = np.diff(ends, prepend=0)
    kept = sizes > widths
    if not kept.any():
        raise InputError(f"{name} has no rows below its header.")
    named = max((place + 1 for place, title in enumerate(layout.names) if title), default=1)
    if widths.max() > limits.COLUMNS:
        raise limits.too_much(f"Line {lines[widths.argmax()]} of {name}", limits.COLUMNS, "columns")
    tally = np.bincount(widths[kept], minlength=named + 1)[named:]
    width = named + int(tally.argmax())
    for row in np.flatnonzero(kept & (widths != width)):
        record = data[ends[row] - sizes[row] : ends[row] - 1].decode()
        cells = dialect.split(record, layout.separator, limits.COLUMNS)
        kept[row] = any(cells)
        # Only a separator at the end of the line may differ, and not where it could hide a shifted cell.
        if kept[row] and (len(cells) < named or not cells[named - 1] or any(cells[named:])):
            raise _ragged(name, lines[row], widths[row], width if widths[row] == named else named)
    if width == len(layout.names):  # Rows of empty cells may be data. One cell makes a blank line.
        kept |= (widths == width) & (
            np.arange(len(kept)) < (len(kept) if width > 1 else np.flatnonzero(kept)[-1])
        )
    if not kept.all():
        data = np.frombuffer(data, np.uint8)[np.repeat(kept, sizes)].tobytes()
    return data, kept, width


def _ragged(name: str, line: int, cells: int, expected: int) -> InputError:
    advice = (
        "Put quotes around a cell that holds the separator"
        if cells > expected
        else "Add the missing cells, or delete the line if it is a footnote"
    )
    return InputError(
        f"Line {line} of {name} has {counted(cells, 'cell')}, but the table has "
        f"{counted(expected, 'column')}. {advice}."
    )
