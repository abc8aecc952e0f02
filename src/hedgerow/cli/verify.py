"""``hedgerow verify``: the hold-out bound of a saved rule."""

from pathlib import Path

from hedgerow.cli import terminal
from hedgerow.cli.flags import Flag
from hedgerow.cli.options import DEFAULT_READING, ReadingOptions, TablePath


def verify(
    model: Path,
    /,
    *table: TablePath,
    labels: TablePath | None = None,
    target: str | None = None,
    confidence: float | None = None,
    assume_absent: Flag = False,
    json: Flag = False,
    reading: ReadingOptions = DEFAULT_READING,
) -> None:
    """Bound a saved rule's error from fresh labelled rows, which played no part in choosing it.

    Parameters
    ----------
    model
        A rule saved by hedgerow rules --model.
    table
        A table with the rule's columns and target, a presence matrix, a store, or FASTA files.
    labels
        For genomes, a table of sample names and labels.
    target
        The column with the labels, if it is not named as it was in training.
    confidence
        The probability with which the bounds hold. Unset, it is the model's.
    assume_absent
        Count as absent what a presence matrix leaves unknown: missing cells, features that it lacks, and
        labelled samples that a k-mer list never names.
    json
        Print one JSON object.
    """
    from hedgerow.files.deciding import decide_rows
    from hedgerow.files.models import load_model
    from hedgerow.report.rule_text import verification_json, verification_text
    from hedgerow.rules.verification import verification_of

    saved = load_model(model)
    target = saved.target if target is None else target
    decided = decide_rows(saved, table, reading, target=target, labels=labels, assume_absent=assume_absent)
    assert decided.labels is not None and decided.trained_on is not None
    result = verification_of(saved, decided.lines, decided.labels, decided.trained_on, confidence)
    if json:
        terminal.show_json(verification_json(result))
    else:
        terminal.show(verification_text(result))
