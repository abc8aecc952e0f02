"""The labels of a run on votes, and the numbers that stand for them."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.combining.table import Cells
from hedgerow.experts.arithmetic import Floats
from hedgerow.messages import InputError, listed


@dataclass(frozen=True)
class Labels:
    """Numbers and Booleans stand for themselves. A word's number is its place among the sorted words."""

    kind: str = "float"
    words: tuple[str, ...] = ()

    def meeting(self, cells: Cells) -> "Labels":
        """These labels and those of ``cells``."""
        if cells.words and self.kind != "text":
            raise InputError(f"Earlier rounds had numbers, but now there is text: {listed(cells.words)}.")
        if self.kind == "text" and cells.kind != "text":
            if not (np.isnan(cells.forecasts).all() and np.isnan(cells.outcomes).all()):
                raise InputError(
                    f"Earlier rounds had the labels {listed(self.words)}, but now there are numbers."
                )
        elif self.kind == "text":
            return Labels("text", tuple(sorted({*self.words, *cells.words})))
        return self

    def recoded(self, codes: Floats, words: tuple[str, ...]) -> Floats:
        """Turn numbers that stand for ``words`` into these labels' numbers."""
        if not words or words == self.words:
            return codes
        places = np.array([*(bisect_left(self.words, word) for word in words), np.nan])
        return places[np.nan_to_num(codes, nan=len(words)).astype(int)]

    def decoded(self, codes: Floats) -> np.ndarray:
        """Labels as they were given. Where there is none: NaN among numbers, and otherwise None."""
        missing = np.isnan(codes)
        if self.kind == "text":
            return np.array([*self.words, None], object)[np.where(missing, -1, codes).astype(int)]
        if self.kind == "bool" and ((codes == 0) | (codes == 1) | missing).all():
            return (
                np.array([False, True, None])[np.where(missing, 2, codes).astype(int)]
                if missing.any()
                else codes == 1
            )
        return codes.astype(np.int64) if self.kind == "int" and (codes == np.rint(codes)).all() else codes

    def one(self, code: float) -> Any:
        if code != code:
            return None
        if self.kind == "text":
            return self.words[int(code)]
        if self.kind == "bool" and code in (0, 1):
            return code == 1
        return int(code) if self.kind == "int" and code % 1 == 0 else code
