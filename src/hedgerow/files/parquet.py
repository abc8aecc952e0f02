"""Parquet files, brought to the few column types that a table knows."""

import json

import numpy as np
import polars as pl

from hedgerow.files import limits
from hedgerow.files.grids import Grid, trimmed
from hedgerow.messages import InputError

# For each frequency of a pandas Period: the unit that it counts from 1970, and how pandas writes it.
_PERIODS = {
    "Y": ("y", "%Y"),
    "A": ("y", "%Y"),
    "Q": ("q", "%YQ%q"),
    "M": ("mo", "%Y-%m"),
    "D": ("d", "%F"),
    "h": ("h", "%F %R"),
    "min": ("m", "%F %R"),
    "s": ("s", "%F %T"),
}


def read_parquet(data: bytes, name: str) -> Grid:
    """Read a Parquet file. Numbers, Booleans and dates keep their types, and the rest become text."""
    try:
        scan = pl.scan_parquet(data)
        width, rows = len(scan.collect_schema()), scan.select(pl.len()).collect().item()
        if width > limits.COLUMNS:
            raise limits.too_much(name, limits.COLUMNS, "columns")
        limits.check_expansion(name, len(data), rows * width * 8, advice="If it is sound, save it as CSV.")
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{name} is a damaged or truncated Parquet file ({cause}). Save it again."
        ) from error
    names = [title.strip() for title in frame.columns]
    return Grid(names, [_plain(column.alias("")) for column in frame], np.arange(1, frame.height + 1), "row")


def _periods(column: pl.Series, frequency: str) -> pl.Series:
    """Periods as pandas writes them in CSV. Those of a rarer frequency are refused if they are used."""
    if (known := _PERIODS.get(frequency.partition("-")[0])) is None:
        return column
    unit, form = known
    starts = pl.datetime(1970, 1, 1).dt.offset_by(pl.lit(column.ext.storage().cast(pl.String) + unit))
    return pl.select(starts.dt.strftime(form)).to_series().alias("")


def _plain(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.Extension):
        if column.dtype.ext_name() == "pandas.period":
            return _periods(column, json.loads(column.dtype.ext_metadata() or "{}").get("freq", ""))
        return _plain(column.ext.storage())
    if column.dtype.is_float():
        return column.fill_nan(None)
    if isinstance(column.dtype, pl.Decimal) and column.dtype.scale:
        return column.cast(pl.String).cast(pl.Float64)  # By way of text, it rounds as a CSV cell does.
    if column.dtype == pl.Duration:
        return column.dt.total_microseconds() / 1e6
    if column.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Decimal, pl.Time, pl.Null):
        return trimmed(column.cast(pl.String))
    return column
