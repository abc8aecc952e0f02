"""The ``hedgerow`` command: it finds the subcommand and turns refusals into one message."""

import os
import sys

from hedgerow.messages import InputError

COMMANDS = {
    "demo": "Run both jobs on simulated data.",
    "combine": "Combine the forecasts or votes in a table.",
    "rules": "Learn a short rule from a table or a presence matrix.",
    "predict": "Apply a saved rule to new rows or genomes.",
    "verify": "Bound a saved rule's error on fresh labelled rows.",
    "export": "Write a saved rule as SQL, Python or FASTA.",
    "pack": "Convert a presence matrix to a packed store.",
    "plan": "Work out mistake bounds and sample sizes before there is data.",
}


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status."""
    from cyclopts import App, CycloptsError

    from hedgerow.cli import terminal

    app = App(name="hedgerow", help="Combine forecasts and learn short rules, with a bound on their error.")
    for order, (name, summary) in enumerate(COMMANDS.items()):
        app.command(f"hedgerow.cli.{name}:{name}", name=name, help=summary, sort_key=order)
    try:
        with terminal.notes_and_progress():
            app(arguments, exit_on_error=False, print_error=False, result_action="return_value")
            sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as head, has what it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, CycloptsError, OSError) as refusal:
        terminal.refuse(str(refusal))
        return 2
    except KeyboardInterrupt:
        terminal.refuse("Stopped.")
        return 130
    return 0
