"""Tables written whole or not at all, in the format that their suffix names."""

import gzip
import sys
from pathlib import Path
from typing import IO

import polars as pl

from hedgerow.files.atomic import PathLike, check_writable, replacing
from hedgerow.files.delimited import FORMULA
from hedgerow.messages import InputError

_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")
_NUMBER = r"^[-+]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"


def check_output(path: PathLike | None) -> None:
    """Refuse a path that ``write_table`` would refuse. Call it before the work."""
    if path is not None and str(path) != "-":
        _suffix(path)
        check_writable(path)


def write_table(path: PathLike, frame: pl.DataFrame) -> None:
    """Write CSV, TSV, their gzipped forms, Parquet or xlsx. For ``-``, print CSV. NaN is written as missing."""
    frame = frame.fill_nan(None)
    if str(path) == "-":
        _print(_guarded(frame).write_csv())
        return
    suffix = _suffix(path)
    with replacing(path) as draft, draft.open("wb") as file:
        if suffix == ".xlsx":
            from hedgerow.files.sheets import workbook

            file.write(workbook(frame, str(path)))
        elif suffix == ".parquet":
            _write_parquet(frame, file)
        elif suffix.endswith(".gz"):
            with gzip.GzipFile("", "wb", 3, file, mtime=0) as packed:
                packed.write(_guarded(frame).write_csv(separator=_separator(suffix)).encode())
        else:
            _guarded(frame).write_csv(file, separator=_separator(suffix))


def _suffix(path: PathLike) -> str:
    for suffix in _SUFFIXES:
        if Path(path).name.lower().endswith(suffix):
            return suffix
    raise InputError(f"Cannot tell the format of {path}. End its name with one of {', '.join(_SUFFIXES)}.")


def _separator(suffix: str) -> str:
    return "\t" if suffix.startswith(".tsv") else ","


def _write_parquet(frame: pl.DataFrame, file: IO[bytes]) -> None:
    try:
        frame.write_parquet(file)
    except pl.exceptions.ComputeError as error:  # This is how Polars reports a full disk here.
        raise OSError(str(error)) from error


def _guarded(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""

    def guard(text: pl.Expr) -> pl.Expr:
        risky = text.str.contains(f"^{FORMULA}") & ~text.str.contains(_NUMBER)
        return pl.when(risky).then("'" + text).otherwise(text).name.keep()

    frame = frame.with_columns(guard(pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)))
    frame.columns = pl.DataFrame({"name": frame.columns}).select(guard(pl.col("name")))["name"].to_list()
    return frame


def _print(text: str) -> None:
    from hedgerow.cli.terminal import harmless

    sys.stdout.flush()
    sys.stdout.buffer.write(harmless(text).encode())
