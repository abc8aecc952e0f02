"""Saved documents: strict JSON with a kind, a version and a checksum. Loading one runs no code."""

import hashlib
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from hedgerow.files import limits
from hedgerow.files.atomic import PathLike, replacing
from hedgerow.messages import InputError

Built = TypeVar("Built")

_OPENING = re.compile(rb"(\xef\xbb\xbf)?\s*\{")


def write_document(path: PathLike, kind: str, version: int, body: dict[str, Any]) -> None:
    """Save ``body``, whole or not at all. It holds JSON values, with text keys and finite numbers."""
    text = _compact(body)
    head = _compact({"format": "hedgerow", "kind": kind, "version": version, "checksum": _checksum(text)})
    with replacing(path) as draft:
        if len(text) > limits.DOCUMENT_BYTES - len(head) - 16:  # It could not be read back.
            raise limits.too_much(f"The {kind} for {path}", limits.DOCUMENT_BYTES, "bytes")
        draft.write_text(f'{head[:-1]},\n"body":{text}}}\n', encoding="ascii")


def kind_of(path: PathLike) -> str:
    """The kind of a saved document."""
    return _parse(path)["kind"]


def read_document(path: PathLike, kind: str, version: int, build: Callable[[Any], Built]) -> Built:
    """Check a document of this ``kind``, up to this ``version``, and return ``build(body)``.

    A lookup, type or value error within ``build`` means that the document is damaged.
    """
    document = _parse(path)
    if document["kind"] != kind:
        raise InputError(f"{path} holds a saved {document['kind']!r}, but a {kind!r} is needed here.")
    if document["version"] > version:
        raise InputError(
            f"{path} has format version {document['version']}, from a newer Hedgerow. "
            f"This one reads up to version {version}: upgrade it."
        )
    if not _is_intact(document):
        raise _damaged(path, "its checksum does not match, so it was changed after it was saved")
    try:
        return build(document["body"])
    except KeyError as error:
        raise _damaged(path, f"it lacks {error}") from error
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise _damaged(path, str(error)[:200].rstrip(".")) from error


def _read(path: PathLike) -> bytes:
    try:
        with Path(path).open("rb") as file:
            opening = file.read(4096)
            if not opening.strip():
                raise _damaged(path, "it is empty")
            if not _OPENING.match(opening):
                raise _foreign(path)
            if Path(path).stat().st_size > limits.DOCUMENT_BYTES:
                raise limits.too_much(str(path), limits.DOCUMENT_BYTES, "bytes")
            return opening + file.read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _parse(path: PathLike) -> dict[str, Any]:
    data = _read(path)
    _check_nesting(path, data)
    try:
        document = json.loads(data.decode("utf-8-sig"), parse_constant=_refuse_constant)
    except ValueError as error:
        raise _damaged(path, f"it is cut short or is not valid JSON ({str(error)[:200]})") from error
    if document.get("format") != "hedgerow":
        raise _foreign(path)
    version = document.get("version")
    if not isinstance(document.get("kind"), str) or type(version) is not int or version < 1:
        raise _damaged(path, "its kind or version is unreadable")
    return document


def _is_intact(document: dict[str, Any]) -> bool:
    """Whether the body has its checksum. A file that was only indented or given other line ends has."""
    try:
        return document["checksum"] == _checksum(_compact(document["body"]))
    except (KeyError, ValueError):  # Such as 1e999, which is valid JSON but not finite.
        return False


def _check_nesting(path: PathLike, data: bytes) -> None:
    """Refuse deep nesting before the parser recurses into it."""
    marks = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = marks.translate(None, bytes(set(range(256)) - set(b'"[]{}'))).replace(b'""', b"")
    depth = 0
    for bracket in b"".join(marks.split(b'"')[::2]):
        depth += 1 if bracket in b"[{" else -1
        if depth > limits.NESTING:
            raise limits.too_much(str(path), limits.NESTING, "levels of nesting")


def _refuse_constant(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a finite number")


def _compact(value: Any) -> str:
    return json.dumps(value, allow_nan=False, separators=(",", ":"))


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode("ascii")).hexdigest()


def _foreign(path: PathLike) -> InputError:
    return InputError(f"{path} is not a file that Hedgerow saved.")


def _damaged(path: PathLike, cause: str) -> InputError:
    return InputError(f"{path} is damaged: {cause}. Restore it from a copy, or make it again.")
