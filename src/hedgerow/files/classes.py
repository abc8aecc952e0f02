"""Labels from a file: spellings of one label are merged, and numbers and Booleans get their types."""

import polars as pl

from hedgerow.files import limits
from hedgerow.files.reading import Reading
from hedgerow.messages import listed, note
from hedgerow.rules.words import MISSING_WORDS, TRUTH_DIGITS, TRUTHS

# What text looks like: a no-break space is a space, and an accent may be stored apart from its letter.
_LOOKS = pl.col("text").str.normalize("NFC").str.replace_all("[\u00a0\u202f]", " ")


def read_labels(cells: pl.Series, reading: Reading, what: str) -> pl.Series:
    """Turn trimmed text into whole numbers, Booleans or text. Null is missing."""
    present = cells.filter(~cells.is_in(["?", *(reading.missing or ())]))
    counts = _spellings(present, _LOOKS.str.to_lowercase())
    if reading.missing is None:
        counts = counts.filter(~pl.col("label").is_in(MISSING_WORDS))
    labels = _typed(counts["label"])
    if labels.n_unique() > limits.CLASSES:
        raise limits.too_much(
            f"The number of labels in {what}",
            limits.CLASSES,
            "classes",
            "Is it a measurement or an identifier?",
        )
    _note_merged(counts, f"In {what}, labels that differ only in case or invisibly are one")
    return cells.replace_strict(counts["text"], labels, default=None, return_dtype=labels.dtype)


def merge_lookalikes(cells: pl.Series, what: str) -> pl.Series:
    """Give texts that look exactly alike their commonest spelling."""
    if cells.str.len_bytes().equals(cells.str.len_chars()):
        return cells
    counts = _spellings(cells, _LOOKS).filter(pl.col("text") != pl.col("label"))
    _note_merged(counts, f"In {what}, values that differ only invisibly are one")
    return cells.replace(counts["text"], counts["label"])


def _spellings(cells: pl.Series, key: pl.Expr) -> pl.DataFrame:
    """Each distinct text, and as its label the commonest text with the same key."""
    counts = cells.drop_nulls().to_frame("text").group_by("text", maintain_order=True).len()
    counts = counts.sort("len", descending=True, maintain_order=True)
    return counts.with_columns(label=pl.col("text").first().over(key))


def _note_merged(counts: pl.DataFrame, opening: str) -> None:
    if len(merged := counts.filter(pl.col("text") != pl.col("label"))):
        labels = merged["label"].unique(maintain_order=True)
        note(f"{opening}: {listed(merged['text'])} read as {listed(labels)}.")


def _typed(labels: pl.Series) -> pl.Series:
    if labels.is_empty():
        return labels
    lowered = labels.str.to_lowercase()
    if lowered.is_in(list(TRUTHS)).all():
        return lowered == "true"
    digits = lowered.replace(TRUTH_DIGITS)
    if digits.str.contains(r"^[-+]?(0|[1-9][0-9]{0,17})(,0{1,2}|\.0+)?$").all():
        return digits.str.replace(r"[.,]0+$", "").cast(pl.Int64)
    if digits.str.contains(r"^-?[0-9](\.[0-9]+)?e\+0[0-9]$").all():  # As numpy.savetxt writes them.
        numbers = digits.cast(pl.Float64)
        return numbers.cast(pl.Int64) if (numbers % 1 == 0).all() else labels
    return labels
