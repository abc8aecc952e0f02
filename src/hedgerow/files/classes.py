"""Labels from a file: spellings of one label are merged, and numbers and Booleans get their types."""

import polars as pl

from hedgerow.files import dialect, limits
from hedgerow.files.reading import Reading
from hedgerow.messages import listed, note

TRUTHS = {"true": True, "false": False}


def read_labels(cells: pl.Series, reading: Reading, what: str) -> pl.Series:
    """Turn trimmed text into whole numbers, Booleans or text. Null is missing."""
    counts = cells.drop_nulls().alias("text").to_frame().group_by("text", maintain_order=True).len()
    counts = counts.filter(~pl.col("text").is_in(["?", *(reading.missing or ())]))
    key = pl.col("text").str.normalize("NFC").str.to_lowercase()
    counts = counts.sort("len", descending=True, maintain_order=True)
    counts = counts.with_columns(label=pl.col("text").first().over(key))
    if reading.missing is None:
        counts = counts.filter(~pl.col("label").is_in(dialect.MISSING_WORDS))
    labels = _typed(counts["label"])
    if labels.n_unique() > limits.CLASSES:
        raise limits.too_much(
            f"The number of labels in {what}",
            limits.CLASSES,
            "classes",
            "Is it a measurement or an identifier?",
        )
    if len(merged := counts.filter(pl.col("text") != pl.col("label"))):
        note(
            f"In {what}, labels that differ only in case are one: {listed(merged['text'])} "
            f"read as {listed(merged['label'].unique(maintain_order=True))}."
        )
    return cells.replace_strict(counts["text"], labels, default=None, return_dtype=labels.dtype)


def _typed(labels: pl.Series) -> pl.Series:
    if labels.is_empty():
        return labels
    lowered = labels.str.to_lowercase()
    if lowered.is_in(list(TRUTHS)).all():
        return lowered == "true"
    digits = lowered.replace({"true": "1", "false": "0"})
    if digits.str.contains(r"^[-+]?(0|[1-9][0-9]{0,17})(,0{1,2}|\.0+)?$").all():
        return digits.str.replace(r"[.,]0+$", "").cast(pl.Int64)
    return labels
