"""The hold-out bound: a fixed rule's errors on fresh labelled rows."""

import hashlib
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.bounds.ranges import require_fraction
from hedgerow.messages import counted, listed, note
from hedgerow.rules.certificate import (
    CLASS_SHARES,
    INDEPENDENT_GENOMES,
    INDEPENDENT_ROWS,
    RuleCertificate,
    certificate_of,
)
from hedgerow.rules.model import RuleModel
from hedgerow.rules.target import Target

_FRESH = "These rows played no part in learning or choosing the rule."


@dataclass(frozen=True)
class Verification:
    """The rows and errors of each class, and the bound that they give."""

    classes: tuple[Any, ...]
    rows: tuple[int, ...]
    errors: tuple[int, ...]
    certificate: RuleCertificate
    fresh_rows: int


def fingerprint(lines: np.ndarray, classes: np.ndarray) -> str | None:
    """A digest of each row's line and class, or None if they are so regular that other rows could match."""
    history = (lines.astype("<u2").tobytes(), classes.astype("<u2").tobytes())
    if (
        len(
            zlib.compress(classes[:4096].astype(np.uint8).tobytes() + lines[:4096].astype(np.uint8).tobytes())
        )
        < 64
    ):
        return None
    return hashlib.sha256(b"".join(history)).hexdigest()[:32]


def verification_of(
    model: RuleModel, lines: np.ndarray, labels: Target, confidence: float | None = None
) -> Verification:
    """Bound the rule's error from the ``lines`` that decided some rows, and their true labels.

    A label that the rule has never seen is an error. If the rows begin with the training rows, those do
    not count toward the bound, and if there are no others it is the rule's own certificate.
    """
    rule, confidence = model.rule, model.certificate.confidence if confidence is None else confidence
    require_fraction("confidence", confidence)
    labels = labels.aligned(rule.classes)
    if unseen := labels.classes[len(rule.classes) :]:
        note(f"The rule never predicts {listed(unseen)}, so each row with such a label counts as an error.")
    wrong = np.array(rule.labels)[lines] != labels.codes
    present = np.flatnonzero(np.bincount(labels.codes))
    classes = tuple(labels.classes[code] for code in present)

    def by_class(codes: np.ndarray) -> Sequence[int]:
        return np.bincount(codes, minlength=len(labels.classes))[present].tolist()

    old = model.rows
    if model.fingerprint is None or model.fingerprint != fingerprint(lines[:old], labels.codes[:old]):
        old = 0
    if old == len(lines):
        note("These are the rule's training rows, which give no hold-out bound. Its own certificate follows.")
        certificate = model.certificate
    else:
        if old:
            note(
                f"The first {counted(old, 'row')} are the rule's training rows, so the bound leaves them out."
            )
        rows = by_class(labels.codes[old:])
        certificate = certificate_of(
            rows,
            by_class(labels.codes[old:][wrong[old:]]),
            classes,
            0.0,
            confidence,
            guessing_error=(sum(rows) - max(rows)) / sum(rows),
            assumptions=[_FRESH, INDEPENDENT_GENOMES if rule.presence else INDEPENDENT_ROWS, CLASS_SHARES],
            source="hold-out",
        )
    rows, errors = by_class(labels.codes), by_class(labels.codes[wrong])
    return Verification(classes, tuple(rows), tuple(errors), certificate, len(lines) - old)
