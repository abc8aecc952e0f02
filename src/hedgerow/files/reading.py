"""The choices that a user can make about how files are read."""

import codecs
from dataclasses import dataclass

from hedgerow.messages import InputError

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read a file. Whatever is unset, but for the encoding, is decided from the file.

    Parameters
    ----------
    encoding
        The encoding of text files, such as cp1252 or utf-16.
    missing
        Text that means a missing value, in place of NA, N/A, NaN, null, None and #N/A. Repeat it for
        several. An empty cell and ? are always missing.
    date_format
        How dates are written, such as %d/%m/%Y.
    decimal
        The decimal mark: a point or a comma.
    separator
        The character between cells, or the word tab or space.
    sheet
        The name of the sheet to read in an xlsx file.
    """

    encoding: str = "utf-8"
    missing: tuple[str, ...] | None = None
    date_format: str | None = None
    decimal: str | None = None
    separator: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        try:
            "".encode(codecs.lookup(self.encoding).name)
        except (LookupError, ValueError):
            raise InputError(
                f"There is no encoding {self.encoding!r}. Try utf-8, cp1252 or utf-16 for --encoding."
            ) from None
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.date_format is not None and "%" not in self.date_format:
            raise InputError(f"--date-format takes codes such as %d/%m/%Y, not {self.date_format!r}.")
        if self.separator is not None:
            mark = _SEPARATOR_NAMES.get(self.separator, self.separator)
            if len(mark) != 1 or not mark.isascii() or mark in '"\r\n':
                raise InputError(f"--separator must be one character, tab or space, not {self.separator!r}.")
            object.__setattr__(self, "separator", mark)


DEFAULT_READING = Reading()
