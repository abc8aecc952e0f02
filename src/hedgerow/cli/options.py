"""Options that every command that reads a table shares."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hedgerow.files.reading import DEFAULT_READING, Reading

__all__ = ["DEFAULT_READING", "ReadingOptions", "TablePath"]

ReadingOptions = Annotated[Reading, Parameter(name="*", group="Reading files", negative=())]

# A path that may be "-", for standard input or output.
TablePath = Annotated[Path, Parameter(allow_leading_hyphen=True)]
