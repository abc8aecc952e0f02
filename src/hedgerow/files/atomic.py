"""Writing that loses nothing: a file is replaced whole or not at all, by one writer at a time."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from hedgerow.messages import InputError, note

PathLike = str | os.PathLike[str]

_DATA_SUFFIX = re.compile(r"\.(csv|tsv|tab|txt|gz|parquet|xlsx?|rtab|store|fa|fas|fasta|fna|fastq|fq)", re.I)
_DOCUMENT_OR_PAGE = rb'(?i)\{"format":"hedgerow"|<!doctype html'


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a path to write, which takes the place of ``path`` if the block ends well.

    The draft lies beside the file under a fixed name, so the next run clears what a kill left.
    A link is followed, and the old file's permissions are kept.
    """
    check_writable(path)
    if Path(path).exists() and not Path(path).is_file():  # A pipe or device must not be renamed over.
        yield Path(path)
        return
    target = Path(path).resolve()
    draft = _beside(target, "part")
    with locked(target):
        try:
            draft.unlink(missing_ok=True)
            draft.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            _flush(draft, os.O_RDWR)
            draft.replace(target)
        except OSError as error:
            if error.filename not in (None, str(draft)):
                raise
            raise OSError(f"Could not write {path}: {error.strerror or error}. It is unchanged.") from error
        finally:
            draft.unlink(missing_ok=True)
        with suppress(OSError):  # Not every system can flush a folder.
            _flush(target.parent, os.O_RDONLY)


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """Keep other processes and threads from locking or replacing ``path`` within the block.

    Hold it from reading a file to replacing it, and no update is lost. It can be nested, and the
    system releases it when its process dies.
    """
    from filelock import FileLock, Timeout

    check_writable(path)
    lock = FileLock(_beside(Path(path).resolve(), "lock"), is_singleton=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(lock.acquire(timeout=1))
        except Timeout:
            note(f"Waiting for another run to finish with {path}.")
            stack.enter_context(lock)
        try:
            yield
        finally:
            if lock.lock_counter == 1:  # A waiter sees that its file is gone, and locks a new one.
                with suppress(OSError):
                    Path(lock.lock_file).unlink()


def check_writable(path: PathLike) -> None:
    """Refuse a path that cannot be written. Call it before the work, too."""
    target = Path(path).resolve()
    if target.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it first.")
    needed = [target, target.parent] if target.is_file() else [target if target.exists() else target.parent]
    if not all(os.access(part, os.W_OK) for part in needed):
        raise InputError(f"Cannot write {path}: permission denied. Choose another place.")


def refuse_overwriting(inputs: Iterable[PathLike | None], outputs: Iterable[PathLike | None]) -> None:
    """Refuse an output that is also an input or another output, under any name, or cannot be written.

    ``None`` is passed over. A state that is read and then replaced counts as an output only.
    """
    read = {_identity(path) for path in inputs if path is not None}
    written = set()
    for path in outputs:
        if path is None or str(path) == "-":
            continue
        check_writable(path)
        identity = _identity(path)
        if identity in read:
            raise InputError(f"{path} is an input of this run and would be overwritten. Choose another name.")
        if identity in written:
            raise InputError(f"{path} is given for two outputs. Give each its own name.")
        written.add(identity)


def refuse_replacing_data(path: PathLike | None, own: bytes = _DOCUMENT_OR_PAGE) -> None:
    """Refuse to put a model, report, export or store in the place of a file that is named like data.

    An earlier output, whose start matches the pattern ``own``, may be replaced under any name.
    """
    if path is None or not _DATA_SUFFIX.fullmatch(Path(path).suffix) or not Path(path).is_file():
        return
    with Path(path).open("rb") as file:
        start = file.read(2**16)
    if start and not re.match(own, start):
        raise InputError(f"{path} looks like data and would be overwritten. Choose another name.")


def _identity(path: PathLike) -> object:
    try:
        status = os.fstat(0) if str(path) == "-" else Path(path).stat()
    except OSError:
        return Path(path).resolve()
    return status.st_dev, status.st_ino


def _beside(target: Path, suffix: str) -> Path:
    return target.with_name(f".{target.name}.{suffix}")


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
