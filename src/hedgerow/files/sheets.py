"""Excel workbooks: fastexcel reads them and XlsxWriter writes them."""

import io
import re
import zipfile
import zlib

import fastexcel
import numpy as np
import polars as pl

from hedgerow.files import dialect, limits
from hedgerow.files.grids import Grid, note_title, stacked, trimmed
from hedgerow.files.reading import Reading
from hedgerow.messages import InputError, listed, note, unknown

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_575, 16_384, 32_767
_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>/]*>')
_ERROR_CELL = re.compile(rb'(<(?:\w+:)?c [^<>]*t=)"e"')


def read_sheet(data: bytes, name: str, reading: Reading, header: bool) -> Grid:
    """Read the named sheet, or else the one that holds a table. Every cell becomes text, as in CSV."""
    try:
        book = fastexcel.read_excel(_checked(data, name))
        chosen = _choose(book, name, reading.sheet)
        shown, exact = (_load(book, chosen, kind).to_polars() for kind in ("string", "float"))
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(
            f"{name} is damaged, has a password or is not an xlsx workbook. Save it again as xlsx or CSV."
        ) from error
    if shown.is_empty():
        raise InputError(f"Sheet {chosen!r} of {name} is empty.")
    columns = [_as_text(*pair) for pair in zip(shown, exact, strict=True)]
    frame = pl.DataFrame(columns)
    filled = np.flatnonzero(frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy())
    top = frame[filled[: dialect.SAMPLE_ROWS]].fill_null("").rows() or [("",) * frame.width]
    index = dialect.find_header(top)
    names, start = list(top[index]), int(filled[index]) if len(filled) else 0
    if not header:
        names = dialect.numbered(names)
    if index:
        note_title(name, "row", start + 1)
    start += header
    columns = frame.slice(start).get_columns()
    if reading.decimal == "," and start < frame.height:  # That mark is for text, and not for stored numbers.
        stored = book.load_sheet(
            chosen, header_row=None, skip_rows=start, schema_sample_rows=None
        ).to_polars()
        columns = [
            text.str.replace(".", ",", literal=True) if dtype.is_numeric() else text
            for text, dtype in zip(columns, stored.dtypes, strict=True)
        ]
    return Grid(names, columns, np.arange(start, frame.height) + 1, "row")


def workbook(frame: pl.DataFrame, name: str) -> bytes:
    """A frame as xlsx. Text is stored as text, so none of it can run as a formula."""
    import xlsxwriter

    lengths = stacked(frame.select(pl.col(pl.String)).get_columns()).str.len_chars().drop_nulls()
    for size, limit, unit in (
        (frame.height, _MOST_ROWS, "rows"),
        (frame.width, _MOST_COLUMNS, "columns"),
        (lengths.to_numpy().max(initial=0), _MOST_CHARACTERS, "characters in a cell"),
    ):
        if size > limit:
            raise limits.too_much(f"The table for {name}", limit, f"{unit} of xlsx", "Write CSV or Parquet.")
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True, "remove_timezone": True}) as book:
        page = book.add_worksheet()
        page.freeze_panes(1, 0)
        styles = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss"}
        for place, column in enumerate(frame):
            page.write_string(0, place, column.name)
            page.set_column(place, place, 19 if column.dtype == pl.Datetime else 12)
            style = styles.get(column.dtype.base_type())
            form = book.add_format({"num_format": style}) if style else None
            for row, value in enumerate(column, 1):
                if isinstance(value, str) or not _storable(value):
                    page.write_string(row, place, str(value))
                elif value is not None:
                    page.write(row, place, value, form)
    return packed.getvalue()


def _storable(value: object) -> bool:
    """Excel has no infinity, no dates before 1900 and no more than 15 digits for a whole number."""
    if isinstance(value, int | float):
        return abs(value) < (10**15 if isinstance(value, int) else np.inf)
    return getattr(value, "year", 1901) > 1900


def _checked(data: bytes, name: str) -> bytes:
    """Refuse a workbook that would fill the memory, and turn its error cells into text.

    fastexcel allocates the whole rectangle around a sheet's cells, and reads #DIV/0! as an empty cell.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_expansion(name, len(data), size, advice="If it is sound, save it as CSV.")
        members = {}
        for member in archive.infolist():
            with archive.open(member) as file:
                members[member.filename] = file.read(member.file_size + 1)
    for content in members.values():
        _check_extent(content, name)
    if not any(b't="e"' in content for content in members.values()):
        return data
    rewritten = io.BytesIO()
    with zipfile.ZipFile(rewritten, "w") as archive:
        for title, content in members.items():
            archive.writestr(title, _ERROR_CELL.sub(rb'\1"str"', content))
    return rewritten.getvalue()


def _check_extent(content: bytes, name: str) -> None:
    letters, last_row = {b""}, 0
    for cell in _FILLED_CELL.finditer(content):
        letters.add(cell[1])
        last_row = max(last_row, int(cell[2][:12]))
    last = max(letters, key=lambda column: (len(column), column))[:8]
    width = sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(last)))
    if width * last_row > limits.SHEET_CELLS:
        raise limits.too_much(
            f"A sheet of {name}, which reaches {last.decode()}{last_row},",
            limits.SHEET_CELLS,
            "cells",
            "Delete stray cells far from the table, or save it as CSV.",
        )


def _load(book: fastexcel.ExcelReader, sheet: str, kind: "fastexcel.DType") -> fastexcel.ExcelSheet:
    return book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=kind)


def _choose(book: fastexcel.ExcelReader, name: str, sheet: str | None) -> str:
    """The sheet asked for, or the only visible one with rows and several columns. Others hold notes."""
    titles = book.sheet_names
    if sheet is not None:
        matches = [title for title in titles if title.casefold() == sheet.casefold()]
        if not matches:
            raise unknown(f"sheet in {name} named", sheet, titles)
        return matches[0]
    if len(titles) == 1:
        return titles[0]
    pages = (_load(book, title, "string") for title in titles)
    shapes = {
        page.name: (page.height, page.width) for page in pages if page.visible == "visible" and page.width
    }
    tables = [title for title, shape in shapes.items() if min(shape) > 1] or list(shapes)
    if len(tables) != 1:
        raise InputError(f"{name} has the sheets {listed(tables or titles)}. Choose one with --sheet.")
    if len(shapes) > 1:
        note(f"Reading sheet {tables[0]!r} of {name}. Choose another with --sheet.")
    return tables[0]


def _as_text(shown: pl.Series, exact: pl.Series) -> pl.Series:
    """fastexcel's text, but with all the digits of numbers, which it rounds to nine decimals."""
    rounded = (shown.cast(pl.Float64, strict=False) != exact).fill_null(False)
    text = trimmed(exact.cast(pl.String).zip_with(rounded, shown))
    return text.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")
