"""The packed store: a presence matrix at one bit a cell, in one checksummed, memory-mapped file."""

import json
import mmap
import shutil
import struct
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_intdigest

from hedgerow.messages import InputError, counted
from hedgerow.rules.batches import in_batches
from hedgerow.rules.bits import width_of
from hedgerow.rules.dataset import Packed, Words

VERSION = 1
MAGIC = b"\x89hedgerow store\n"

# After the magic: version, samples, features, pages, bytes of names and of the description, 56 spare.
_HEADER = struct.Struct("<16s6Q56x")
_CHECKSUM = struct.Struct("<Q")
_WORDS_START = _HEADER.size + _CHECKSUM.size
_PAGE = np.dtype([(field, "<u8") for field in ("features_end", "names_end", "words_sum", "names_sum")])
_BYTES_PER_TASK = 1 << 24


class Block(NamedTuple):
    """Some features: their names in UTF-8, each ending in a line feed, and a row of words for each."""

    names: bytes
    words: Words


class Store:
    """A presence matrix on disk. ``hedgerow.pack`` makes one and ``hedgerow.load`` opens one.

    Nothing is used before its checksum has been checked, so damage never reaches a rule.

    Attributes
    ----------
    samples
        The samples' names. Labels given to ``RuleClassifier.fit`` follow this order, unless they are a dict
        or a pandas Series keyed by sample name.
    n_features
        The number of features.
    path
        The file, or None where a matrix was packed for one run only.
    from_list
        Whether it came from a k-mer list, which omits the samples that have none of its k-mers.
    checksum
        A digest of the whole content.
    """

    def __init__(self, file: IO[bytes], path: Path | None) -> None:
        self.path = path
        file.seek(0)
        start = file.read(_WORDS_START)
        if not start.startswith(MAGIC):
            raise InputError(
                f"{path} is damaged or is not a store. Make one with `hedgerow pack MATRIX STORE`."
            )
        if len(start) < _WORDS_START:
            raise self._damaged("it is cut short")
        _, version, samples, self.n_features, pages, names_size, about_size = _HEADER.unpack_from(start)
        if version > VERSION:
            raise InputError(
                f"{path} is a store of version {version}, and this Hedgerow reads up to version {VERSION}. "
                "Upgrade Hedgerow or, if the file is damaged, pack the matrix again."
            )
        self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._width = width_of(samples)
        self._names_start = _WORDS_START + 8 * self._width * self.n_features
        pages_start = self._names_start + names_size
        size = pages_start + pages * _PAGE.itemsize + about_size
        if size != len(self._map):
            raise self._damaged(f"it has {len(self._map):,} bytes where its header promises {size:,}")
        (self.checksum,) = _CHECKSUM.unpack_from(start, _HEADER.size)
        if _digest(start[: _HEADER.size], memoryview(self._map)[pages_start:]) != self.checksum:
            raise self._damaged("its header or index fails its checksum")
        self._pages = np.frombuffer(self._map, _PAGE, pages, pages_start).copy()
        self._feature_edges = self._edges("features_end", self.n_features)
        self._name_edges = self._edges("names_end", names_size)
        self._checked = np.zeros(pages, bool)
        self._last_named = (0, b"", np.zeros(1, np.intp))
        self.samples, self.from_list = self._description(self._map[size - about_size :], samples)

    @property
    def shape(self) -> tuple[int, int]:
        """Samples by features, as scikit-learn counts."""
        return len(self.samples), self.n_features

    def __getitem__(self, rows: Any) -> Packed:
        """Some of the samples, for scikit-learn's cross-validation. Nothing is copied."""
        return Packed(self)[rows]

    @cached_property
    def words(self) -> Words:
        """A read-only row of words for each feature. Sample i is bit ``i % 64`` of word ``i // 64``."""
        return self.rows(0, self.n_features)

    def rows(self, start: int, stop: int) -> Words:
        """``words[start:stop]``, reading and checking only that part of the file."""
        first, last = self._page_of(start), self._page_of(stop - 1)
        pages = first + np.flatnonzero(~self._checked[first : last + 1])
        if pages.size:
            size = 8 * self._width * (stop - start)
            tasks = np.array_split(pages, min(pages.size, 1 + size // _BYTES_PER_TASK))
            in_batches("Checking the store", self._check_words, tasks)
        return self._unchecked_rows(start, stop)

    def release(self) -> None:
        """Stop counting what was read as this process's memory. The system keeps it cached while it can."""
        if hasattr(mmap, "MADV_DONTNEED"):
            self._map.madvise(mmap.MADV_DONTNEED)

    def blocks(self) -> Iterator[Block]:
        """All the features, a page at a time."""
        for page, (start, stop) in enumerate(pairwise(self._feature_edges.tolist())):
            yield Block(self._page_lines(page)[1][1:], self.rows(start, stop))

    def name(self, feature: int) -> str:
        """The name of one feature."""
        if not 0 <= feature < self.n_features:
            raise IndexError(f"Features are numbered from 0 to {self.n_features - 1}.")
        first, text, ends = self._last_named
        if not first <= feature < first + len(ends) - 1:
            first, text, ends = self._last_named = self._page_lines(self._page_of(feature))
        return text[ends[feature - first] + 1 : ends[feature - first + 1]].decode(errors="replace")

    def names(self) -> list[str]:
        """The names of all the features."""
        return [name for page in range(len(self._pages)) for name in self._page_names(page)]

    def find(self, names: Iterable[str]) -> dict[str, int]:
        """The number of each named feature that the store has."""
        wanted = {name: f"\n{name}\n".encode(errors="replace") for name in names}
        found: dict[str, int] = {}
        for page in range(len(self._pages)):
            if not wanted:
                break
            text = b"\n" + self._page_text(page)
            # Searching the bytes beats splitting them, while the names are few.
            if len(wanted) > 8 or any(line in text for line in wanted.values()):
                for feature, name in enumerate(self._page_names(page), int(self._feature_edges[page])):
                    if wanted.pop(name, None):
                        found[name] = feature
        return found

    def __len__(self) -> int:
        return len(self.samples)

    def __repr__(self) -> str:
        return f"<Store of {counted(len(self), 'sample')} by {counted(self.n_features, 'feature')}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return open_store, (self.path, self.checksum)

    def _edges(self, field: str, total: int) -> NDArray[np.int64]:
        edges = np.concatenate([[0], self._pages[field].astype(np.int64)])
        if not total or int(edges[-1]) != total or (edges[1:] <= edges[:-1]).any():
            raise self._damaged("its index is out of order")
        return edges

    def _description(self, text: bytes, count: int) -> tuple[list[str], bool]:
        try:
            about = json.loads(text)
        except (ValueError, RecursionError):
            about = None
        match about:
            case {"samples": list(samples), "from_list": bool(from_list)} if all(
                isinstance(sample, str) for sample in samples
            ) and 0 < count == len(samples) == len(set(samples)):
                return samples, from_list
        raise self._damaged("its list of samples cannot be read")

    def _page_of(self, feature: int) -> int:
        return int(np.searchsorted(self._feature_edges, feature, "right")) - 1

    def _unchecked_rows(self, start: int, stop: int) -> Words:
        offset = _WORDS_START + 8 * self._width * start
        return np.ndarray((stop - start, self._width), "<u8", self._map, offset)

    def _check_words(self, pages: NDArray[np.intp]) -> None:
        for page in pages.tolist():
            start, stop = self._feature_edges[page : page + 2].tolist()
            if xxh3_64_intdigest(self._unchecked_rows(start, stop).data) != self._pages["words_sum"][page]:
                raise self._damaged(f"features {start + 1:,} to {stop:,} fail their checksum")
        self._checked[pages] = True

    def _page_text(self, page: int) -> bytes:
        start, stop = self._names_start + self._name_edges[page : page + 2]
        text = self._map[start:stop]
        if xxh3_64_intdigest(text) != self._pages["names_sum"][page]:
            raise self._damaged("its feature names fail their checksum")
        return text

    def _page_lines(self, page: int) -> tuple[int, bytes, NDArray[np.intp]]:
        """A page's first feature, its names between line feeds, and where those are."""
        text = b"\n" + self._page_text(page)
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        first, stop = self._feature_edges[page : page + 2].tolist()
        if len(ends) - 1 != stop - first:
            raise self._damaged("its feature names do not match its features")
        return first, text, ends

    def _page_names(self, page: int) -> list[str]:
        return self._page_lines(page)[1].decode(errors="replace").split("\n")[1:-1]

    def _damaged(self, why: str) -> InputError:
        return InputError(
            f"The store {self.path} is damaged: {why}. Copy it again, or pack the matrix again."
        )


def is_store(path: str | PathLike[str]) -> bool:
    """Whether the file starts as a store does, or is named as one and is not text, as after damage."""
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        start = file.read(_WORDS_START)
    if start.startswith(MAGIC):
        return True
    return Path(path).suffix == ".store" and (b"\0" in start or MAGIC.startswith(start))


def open_store(path: str | PathLike[str], checksum: int | None = None) -> Store:
    """Open a store, and insist on the content with this ``checksum`` if one is given."""
    with Path(path).open("rb") as file:
        store = Store(file, Path(path).absolute())
    if checksum not in (None, store.checksum):
        raise InputError(f"The store {path} is not the one that this run started with. Run it again.")
    return store


def write_store(
    file: IO[bytes], scratch: IO[bytes], samples: list[str], blocks: Iterable[Block], from_list: bool = False
) -> None:
    """Write a page for each block. The names wait in ``scratch``, because they follow all the words."""
    file.write(bytes(_WORDS_START))
    pages = np.fromiter(_write_pages(blocks, file, scratch), _PAGE)
    scratch.seek(0)
    shutil.copyfileobj(scratch, file, 1 << 20)
    about = json.dumps({"samples": samples, "from_list": from_list}).encode()
    index = pages.tobytes() + about
    file.write(index)
    features, names_size, *_ = pages[-1].tolist()
    header = _HEADER.pack(MAGIC, VERSION, len(samples), features, len(pages), names_size, len(about))
    file.seek(0)
    file.write(header + _CHECKSUM.pack(_digest(header, index)))
    file.flush()


def _write_pages(blocks: Iterable[Block], words: IO[bytes], names: IO[bytes]) -> Iterator[tuple[int, ...]]:
    features = names_size = 0
    for block in blocks:
        data = np.ascontiguousarray(block.words, "<u8").data
        words.write(data)
        names_size += names.write(block.names)
        features += len(block.words)
        yield features, names_size, xxh3_64_intdigest(data), xxh3_64_intdigest(block.names)


def _digest(header: bytes, index: bytes | memoryview) -> int:
    digest = xxh3_64(header)
    digest.update(index)
    return digest.intdigest()
