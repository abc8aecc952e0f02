"""Plain-text tables for the terminal."""

from collections.abc import Sequence


def aligned(table: Sequence[Sequence[str]], indent: str = "  ") -> list[str]:
    """The lines of a table, with its first column to the left and the others to the right.

    >>> aligned([["mean", "7.5"], ["best mix", "12.25"]], indent="")
    ['mean        7.5', 'best mix  12.25']
    """
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [
        (indent + "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])).rstrip()
        for name, *cells in table
    ]
