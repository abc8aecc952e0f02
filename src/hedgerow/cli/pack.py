"""``hedgerow pack``."""

from pathlib import Path

from hedgerow.cli import terminal
from hedgerow.cli.flags import Flag
from hedgerow.cli.options import DEFAULT_READING, ReadingOptions, TablePath
from hedgerow.messages import counted


def pack(
    matrix: TablePath,
    store: Path,
    /,
    *,
    samples: Path | None = None,
    assume_absent: Flag = False,
    json: Flag = False,
    reading: ReadingOptions = DEFAULT_READING,
) -> None:
    """Convert a presence matrix to a packed store, which rules, predict and verify open at once.

    Parameters
    ----------
    matrix
        An Rtab, Kover's TSV, the CSV of Roary or Panaroo, or a k-mer list, plain or gzipped.
    store
        The file to write.
    samples
        For a k-mer list: a file with a sample's name first on each line, and no header. These samples are
        kept even if the list never names them.
    assume_absent
        Count missing cells as absent.
    json
        Print one JSON object.
    """
    from hedgerow.files.atomic import refuse_overwriting
    from hedgerow.files.packing import pack_file
    from hedgerow.files.presence.kmer_list import listed_samples

    refuse_overwriting([matrix, samples], [store])
    names = listed_samples(samples, reading) if samples else None
    packed = pack_file(matrix, store, reading, names, assume_absent)
    size = store.stat().st_size
    if json:
        terminal.show_json({"samples": len(packed), "features": packed.n_features, "bytes": size})
    else:
        shape = f"{counted(len(packed), 'sample')} by {counted(packed.n_features, 'feature')}"
        terminal.show(f"Packed {shape} into {store} ({counted(size, 'byte')}).")
