"""Tables written whole or not at all, in the format that their suffix names."""

import gzip
import sys
from pathlib import Path
from typing import IO

import polars as pl

from hedgerow.files.atomic import PathLike, check_writable, replacing
from hedgerow.files.delimited import FORMULA
from hedgerow.files.grids import stacked
from hedgerow.messages import InputError, harmless

_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")
_NUMBER = r"^[-+]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"


def check_output(path: PathLike | None) -> None:
    """Refuse a path that ``write_table`` would refuse. Call it before the work."""
    if path is not None and str(path) != "-":
        _suffix(path)
        check_writable(path)


def write_table(path: PathLike, frame: pl.DataFrame) -> None:
    """Write CSV, TSV, their gzipped forms, Parquet or xlsx. For ``-``, print CSV. NaN is left empty."""
    frame = frame.fill_nan(None)
    if str(path) == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(harmless(_write_csv(frame, None, ",")).encode())
        return
    suffix = _suffix(path)
    separator = "\t" if suffix.startswith(".tsv") else ","
    with replacing(path) as draft, draft.open("wb") as file:
        if suffix == ".xlsx":
            from hedgerow.files.sheets import workbook

            file.write(workbook(frame, str(path)))
        elif suffix == ".parquet":
            _write_parquet(frame, file)
        elif suffix.endswith(".gz"):
            file.write(gzip.compress(_write_csv(frame, None, separator).encode(), 3, mtime=0))
        else:
            _write_csv(frame, file, separator)


def _suffix(path: PathLike) -> str:
    for suffix in _SUFFIXES:
        if Path(path).name.lower().endswith(suffix):
            return suffix
    raise InputError(f"Cannot tell the format of {path}. End its name with one of {', '.join(_SUFFIXES)}.")


def _write_parquet(frame: pl.DataFrame, file: IO[bytes]) -> None:
    try:
        frame.write_parquet(file)
    except pl.exceptions.ComputeError as error:  # This is how Polars reports a full disk here.
        raise OSError(str(error)) from error


def _write_csv(frame: pl.DataFrame, file: IO[bytes] | None, separator: str) -> str:
    """Write to ``file``, or else return the text."""
    names = pl.DataFrame({"name": frame.columns}).select(_guarded(pl.col("name"))).to_series()
    frame = frame.with_columns(_guarded(pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)))
    frame.columns = names.to_list()
    # Text that holds another separator is quoted, so that no reader takes it for the file's own.
    rivals = stacked([names, *frame.select(pl.col(pl.String))]).str.contains("[,;|\t]").any()
    return frame.write_csv(file, separator=separator, quote_style="non_numeric" if rivals else None) or ""


def _guarded(text: pl.Expr) -> pl.Expr:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = text.str.contains(f"^{FORMULA}") & ~text.str.contains(_NUMBER)
    return pl.when(risky).then("'" + text).otherwise(text).name.keep()
