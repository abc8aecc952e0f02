"""The limits on input. Each sits well above real use, and docs/limits.md states them all."""

from hedgerow.messages import InputError

LINE_BYTES = 64 * 2**20
COLUMNS = 1_000_000
CLASSES = 1_000
NESTING = 32
DOCUMENT_BYTES = 2**30
SHEET_CELLS = 20_000_000

# A compressed file may expand to the larger of these two.
EXPANDED_BYTES = 256 * 2**20
EXPANSION = 200


def too_much(what: str, limit: int, unit: str, advice: str = "") -> InputError:
    """The refusal of input past a limit.

    >>> print(too_much("The header of x.csv", 1000, "columns"))
    The header of x.csv is past the limit of 1,000 columns.
    """
    return InputError(f"{what} is past the limit of {limit:,} {unit}. {advice}".strip())


def check_expansion(
    name: str,
    packed: int,
    expanded: int,
    factor: int = EXPANSION,
    advice: str = "If it is sound, unpack it first.",
) -> None:
    """Refuse a compressed file whose first ``packed`` bytes have given too many."""
    if expanded > max(EXPANDED_BYTES, factor * packed):
        raise too_much(name, factor, "times its compressed size", advice)
