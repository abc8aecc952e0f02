"""Names and numbers, cut to fit a chart or a narrow table."""


def shortened(text: str, width: int) -> str:
    """One printable line of at most ``width`` characters, with both ends kept.

    >>> shortened("ACGTACGTAAAATTTT", 9), shortened("a\\nb", 9)
    ('ACGT…TTTT', 'a\\\\nb')
    """
    ends = text if len(text) <= 2 * width else text[:width] + text[-width:]
    line = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in ends)
    return line if len(line) <= width else f"{line[: width // 2]}…{line[-((width - 1) // 2) :]}"


def compact(value: float, digits: int = 4) -> str:
    """A few significant digits, with a letter for the large powers of a thousand.

    >>> compact(1117135.4), compact(25000), compact(1234.56), compact(-0.020478), compact(3e20)
    ('1.117M', '25k', '1,235', '-0.02048', '3e+20')
    """
    value = float(f"{value:.{digits}g}") + 0.0
    for least, unit, letter in ((1e12, 1e12, "T"), (1e9, 1e9, "B"), (1e6, 1e6, "M"), (1e4, 1e3, "k")):
        if least <= abs(value) < 1e15:
            return f"{value / unit:.{digits}g}{letter}"
    return f"{value:,.{max(digits, 4)}g}"
