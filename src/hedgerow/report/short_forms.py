"""Names and numbers, cut to fit a chart or a narrow table."""

import re
from collections.abc import Sequence
from math import floor, log10

from hedgerow.messages import harmless

_UNPRINTABLE = re.compile("[\t\n\ufffe\uffff]")  # A terminal takes these, but a line of SVG does not.


def shortened(text: str, width: int) -> str:
    """One printable line of at most ``width`` characters, with both ends kept.

    >>> shortened("ACGTACGTAAAATTTT", 9), shortened("a\\nb", 9)
    ('ACGT…TTTT', 'a\\\\nb')
    """
    ends = text if len(text) <= 2 * width else text[:width] + text[-width:]
    line = _UNPRINTABLE.sub(lambda code: ascii(code[0])[1:-1], harmless(ends))
    return line if len(line) <= width else f"{line[: width // 2]}…{line[-((width - 1) // 2) :]}"


def alike(values: Sequence[float]) -> list[str]:
    """Numbers to compare, with the same decimal places: four digits, or more to tell them apart.

    >>> alike([972964.7, 3145593.2]), alike([0.020478, 0.25, 0.0]), alike([3e20, 1.5])
    (['972,965', '3,145,593'], ['0.02048', '0.25000', '0.00000'], ['3e+20', '1.5'])
    >>> alike([0.18958, 0.18961])
    ['0.18958', '0.18961']
    """
    sizes = [abs(value) for value in values if value] or [1000]
    if min(sizes) < 1e-5 or max(sizes) >= 1e10:
        return [f"{value:.4g}" for value in values]
    least = max(3 - floor(log10(min(sizes))), 0)
    texts = [[f"{value:,.{places}f}" for value in values] for places in range(least, least + 3)]
    return max(texts, key=lambda shown: len(set(shown)))


def compact(value: float) -> str:
    """A round number for an axis, with a letter for millions and beyond.

    >>> compact(1.5e6), compact(25000), compact(0.1 + 0.2), compact(-2e9), compact(3e20)
    ('1.5M', '25,000', '0.3', '-2B', '3e+20')
    """
    for unit, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if unit <= abs(value) < 1e15:
            return f"{value / unit:.12g}{letter}"
    return f"{value + 0.0:,.12g}"
