"""``hedgerow export``: a saved rule in a form that needs no Hedgerow."""

from pathlib import Path
from typing import Literal

from hedgerow.cli import terminal
from hedgerow.messages import InputError, harmless

_EARLIER_EXPORT = rb"CASE\n  WHEN |def predict\(|>feature1\b|.*\tchosen\n"


def export(
    model: Path, *, to: Literal["sql", "python", "fasta", "equivalents"], output: Path | None = None
) -> None:
    """Write a saved rule as SQL, Python or FASTA.

    Parameters
    ----------
    model
        A rule saved by hedgerow rules --model.
    to
        sql is a CASE expression, and python a function that imports nothing. For a rule from a presence
        matrix, fasta has its sequences and their equivalents, and equivalents lists them by name.
    output
        Write to this file, not to standard output.
    """
    from hedgerow.files.atomic import refuse_overwriting, refuse_replacing_data, replacing
    from hedgerow.files.models import load_model
    from hedgerow.rules.export_python import to_python
    from hedgerow.rules.export_sql import to_sql

    refuse_overwriting([model], [output])
    refuse_replacing_data(output, _EARLIER_EXPORT)
    saved = load_model(model)
    if to == "sql":
        text = to_sql(saved.rule)
    elif to == "python":
        text = to_python(saved.rule)
    elif to == "fasta":
        from hedgerow.files.fasta import to_fasta

        text = to_fasta(list(saved.rule.kinds), saved.equivalents).rstrip("\n")
    elif not saved.equivalents:
        raise InputError(
            f"The rule in {model} has no features from a presence matrix, so it has no equivalents."
        )
    else:
        text = "\n".join(
            harmless(f"{found.feature}\t{name}\t{pattern}")
            for found in saved.equivalents
            for pattern, names in (
                ("chosen", [found.feature]),
                ("same", found.same),
                ("opposite", found.opposite),
            )
            for name in names
        )
    if output is None:
        terminal.show_code(text)
    else:
        with replacing(output) as draft:
            draft.write_text(text + "\n", encoding="utf-8", newline="")
