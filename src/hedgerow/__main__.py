"""The entry point of the ``hedgerow`` command, and of ``python -m hedgerow``."""

import gc
import sys

from hedgerow.cli.main import main


def run() -> None:
    # Collecting among the libraries' objects, on import and again at exit, is a fifth of a small run.
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    run()
