"""FASTA files: find a rule's sequences in assemblies, and write them out for BLAST."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hedgerow.compiled import kernel
from hedgerow.files.presence.kernels import Text, as_text, equal_bits
from hedgerow.files.reading import Reading
from hedgerow.files.sources import blocks, name_of
from hedgerow.messages import InputError, counted, listed, note, progress
from hedgerow.rules.equivalents import Equivalents

_SUFFIX = re.compile(r"\.(fa|fasta|fna|fas|fsa|ffn|contigs)(\.gz)?$", re.I)
_START = re.compile(rb"\s*+(>[^\n]*+\s++)++[A-Za-z-]++[ \t]*+\n")
_READ = re.compile(rb"@[^\n]*+\n[A-Za-z.]++\n\+")
# Genes have names like cat and aacA, so a sequence is longer than those and in one case.
_SEQUENCE = re.compile(r"[ACGTN]{5,}|[acgtn]{5,}")
_COMPLEMENT = str.maketrans("ACGT", "TGCA")
_CODES = b"ACGTNRYSWKMBDHVX>"
_STRAY = b"!"
_TO_BASES = bytes(
    code if code in _CODES else _STRAY[0] for code in bytes(range(256)).upper().replace(b"U", b"T")
)


def is_fasta(path: Path, head: bytes) -> bool:
    """Whether a file's name or first lines show it to be FASTA. A folder stands for its FASTA files."""
    return path.is_dir() or bool(_SUFFIX.search(path.name) or _START.match(head))


def is_fastq(head: bytes) -> bool:
    """Whether a file's first lines are a sequencer's reads."""
    return bool(_READ.match(head))


def refuse_as_matrix(path: Path, head: bytes) -> None:
    """Refuse FASTA or FASTQ where a matrix is needed."""
    if is_fastq(head):
        raise InputError(
            f"{name_of(path)} is FASTQ, which holds reads. Assemble them into FASTA to predict, and make a "
            "presence matrix from all the assemblies to learn a rule."
        )
    if is_fasta(path, head):
        what = "a folder" if path.is_dir() else "FASTA"
        raise InputError(
            f"{name_of(path)} is {what}, but a rule is learned from a table or "
            "a presence matrix. Make a matrix from all the assemblies first, with a k-mer counter such as "
            "fsm-lite. To predict, name a file a genome."
        )


def assemblies(paths: Sequence[Path]) -> dict[str, Path]:
    """The files by sample name, which is a file's name less its suffix. A folder stands for its files."""
    named: dict[str, Path] = {}
    for path in paths:
        files = (
            sorted(file for file in path.iterdir() if _SUFFIX.search(file.name)) if path.is_dir() else [path]
        )
        if not files:
            raise InputError(f"The folder {path} has no files that end in .fa, .fasta or .fna.")
        for file in files:
            name = Path(file.name.removesuffix(".gz")).stem
            if name in named:
                raise InputError(f"{named[name]} and {file} would both be the sample {name!r}. Rename one.")
            named[name] = file
    return named


def search(paths: Sequence[Path], features: Sequence[str], reading: Reading) -> NDArray[np.bool_]:
    """Features by genomes: whether any of a feature's sequences lies in a contig, on either strand."""
    sequences = _sequences(features, "so FASTA files cannot be searched for it. Give a presence matrix")
    wanted = {sequence for group in sequences for sequence in group}
    present = np.zeros((len(features), len(paths)), bool)
    partial = 0
    for genome, path in enumerate(paths):
        progress("Searching genomes", genome, len(paths))
        found = _found_in(path, wanted, reading)
        present[:, genome] = [not found.isdisjoint(group) for group in sequences]
        partial += any(not found.isdisjoint(group) and not found.issuperset(group) for group in sequences)
    if partial:
        note(
            f"In {counted(partial, 'genome')} only some of a feature's sequences occur. It counts as present."
        )
    return present


def to_fasta(features: Sequence[str], equivalents: Sequence[Equivalents]) -> str:
    """A record for each sequence of each feature and of its equivalents.

    >>> print(to_fasta(["ACGTA"], [Equivalents("ACGTA", ("CGTAC,GTACC",), ("TTTTT",))]))
    >feature1
    ACGTA
    >feature1_same1.1
    CGTAC
    >feature1_same1.2
    GTACC
    >feature1_opposite1
    TTTTT
    """
    if not features:
        raise InputError("The rule has no conditions, so there are no sequences to write.")
    others = {group.feature: group for group in equivalents}
    names = {}
    for number, feature in enumerate(dict.fromkeys(features), 1):
        names[f"feature{number}"] = feature
        _, same, opposite = others.get(feature, (feature, (), ()))
        for kind, group in (("same", same), ("opposite", opposite)):
            names |= {f"feature{number}_{kind}{place}": name for place, name in enumerate(group, 1)}
    _sequences(features, "so it cannot be written as FASTA. List the names with --to equivalents")
    if unwritten := [name for name in names.values() if not _split(name)]:
        note(f"Left out, as they are not DNA sequences: the equivalents {listed(unwritten, 3)}.")
    records = []
    for label, name in names.items():
        parts = _split(name)
        for part, sequence in enumerate(parts, 1):
            records.append(f">{label}{f'.{part}' if len(parts) > 1 else ''}\n{sequence.decode()}")
    return "\n".join(records)


def other_strand(name: str) -> str:
    """The reverse complement of a name that is one sequence in upper case. Any other name is its own.

    >>> other_strand("AACCG"), other_strand("catA")
    ('CGGTT', 'catA')
    """
    return name.translate(_COMPLEMENT)[::-1] if name.isupper() and _SEQUENCE.fullmatch(name) else name


def _split(name: str) -> list[bytes]:
    """The sequences in a name, or none if it is not DNA. Unitigs with one pattern share a name."""
    parts = [part.strip() for part in name.split(",")]
    return [part.upper().encode() for part in parts] if all(map(_SEQUENCE.fullmatch, parts)) else []


def _sequences(features: Sequence[str], consequence: str) -> list[list[bytes]]:
    for feature in features:
        if not _split(feature):
            raise InputError(f"The rule's feature {feature!r} is not a DNA sequence, {consequence}.")
    return [_split(feature) for feature in features]


def _found_in(path: Path, wanted: set[bytes], reading: Reading) -> set[bytes]:
    overlap = max(map(len, wanted), default=1)
    found: set[bytes] = set()
    text = b""
    for bases in _bases(path, reading):
        text = text[-overlap:] + bases
        for sequence in wanted - found:
            strands = sequence, other_strand(sequence.decode()).encode()
            if any(_occurs(as_text(strand), as_text(text)) for strand in strands):
                found.add(sequence)
    return found


@kernel
def _occurs(sequence: Text, text: Text) -> bool:
    """Try 64 starting places at once. With only four letters, that is far faster than ``bytes.find``."""
    for at in range(0, len(text), 64):
        starts = ~np.uint64(0)
        for offset in range(len(sequence)):
            starts &= equal_bits(text, at + offset, sequence[offset])
            if offset >= 6 and not starts:  # An earlier exit would be mispredicted.
                break
        if starts:
            return True
    return False


def _bases(path: Path, reading: Reading) -> Iterator[bytes]:
    """A genome's bases in pieces, in upper case, with '>' before each contig so that no match spans two."""
    started, empty, line = False, True, 1
    for piece in blocks(path, reading):
        bases = re.sub(rb">[^\n]*", b">", piece).translate(_TO_BASES, b" \t\n-*")
        if bases and not started and not bases.startswith(b">"):
            raise InputError(f"{path} is not FASTA, which starts with '>'. Give one assembly in each file.")
        if _STRAY in bases:
            raise _stray_letter(piece, line, path)
        started, empty = started or bool(bases), empty and not bases.strip(b">")
        line += piece.count(b"\n")
        yield bases
    if empty:
        raise InputError(f"{path} holds no sequence. Leave it out, or assemble that genome again.")


def _stray_letter(piece: bytes, first_line: int, path: Path) -> InputError:
    lines = [line.partition(b">")[0].translate(None, b" \t-*") for line in piece.split(b"\n")]
    number, line = next(
        pair for pair in enumerate(lines, first_line) if _STRAY in pair[1].translate(_TO_BASES)
    )
    letter = line[line.translate(_TO_BASES).index(_STRAY) :].decode(errors="replace")[0]
    return InputError(
        f"Line {number:,} of {path} has {letter!r}, which is not a base. Give an assembly of DNA."
    )
