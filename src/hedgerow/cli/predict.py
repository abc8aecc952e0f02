"""``hedgerow predict``: apply a saved rule."""

from pathlib import Path

from hedgerow.cli.flags import Flag, Repeated
from hedgerow.cli.options import DEFAULT_READING, ReadingOptions, TablePath


def predict(
    model: Path,
    /,
    *table: TablePath,
    output: TablePath = Path("-"),
    keep: Repeated = (),
    assume_absent: Flag = False,
    reading: ReadingOptions = DEFAULT_READING,
) -> None:
    """Apply a saved rule to new rows or genomes.

    Each row gets its prediction, the line of the rule that decided it (the first is 1), and the confidence:
    about the share of that line's training rows that it got right.

    Parameters
    ----------
    model
        A rule saved by hedgerow rules --model.
    table
        A table with the rule's columns, a presence matrix, a store, or FASTA files of a genome each.
    output
        Where to write the predictions. The suffix sets the format, and - prints CSV.
    keep
        A column to copy to the output, such as an identifier. Repeat it for several.
    assume_absent
        Count as absent what a presence matrix leaves unknown: missing cells and features that it lacks.
    """
    import polars as pl

    from hedgerow.files.atomic import refuse_overwriting
    from hedgerow.files.deciding import decide_rows
    from hedgerow.files.models import load_model
    from hedgerow.files.outputs import check_output, write_table

    check_output(output)
    refuse_overwriting([model, *table], [output])
    saved = load_model(model)
    decided = decide_rows(saved, table, reading, keep=keep, assume_absent=assume_absent)
    rule = saved.rule
    labels = [label if isinstance(label, int | float) else str(label) for label in rule.classes]
    by_line = pl.DataFrame(
        {
            "prediction": pl.Series(labels, strict=False).gather(rule.labels),
            "line": range(1, len(rule.labels) + 1),
            "confidence": rule.probabilities[range(len(rule.labels)), rule.labels].round(6),
        }
    )
    keys = [key.alias(f"input {key.name}") if key.name in by_line else key for key in decided.keys]
    write_table(output, pl.DataFrame([*keys, *by_line[decided.lines]]))
