"""The hold-out bound: a fixed rule's errors on fresh labelled rows."""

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


def verification_of(
    model: RuleModel,
    lines: np.ndarray,
    labels: Target,
    trained_on: np.ndarray,
    confidence: float | None = None,
) -> Verification:
    """Bound the rule's error from the ``lines`` that decided some rows, and their true labels.

    A label that the rule has never seen is an error. The rows that it was ``trained_on`` do not
    count toward the bound, and if there are no others it is the rule's own certificate.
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

    fresh, old = ~trained_on, int(trained_on.sum())
    if old == len(lines):
        note("These are the rule's training rows, which give no hold-out bound. Its own certificate follows.")
        certificate = model.certificate
    else:
        if old:
            note(f"The bound leaves out {counted(old, 'row')} that the rule was trained on.")
        rows = by_class(labels.codes[fresh])
        certificate = certificate_of(
            rows,
            by_class(labels.codes[fresh & wrong]),
            classes,
            0.0,
            confidence,
            guessing_error=(sum(rows) - max(rows)) / sum(rows),
            assumptions=[_FRESH, INDEPENDENT_GENOMES if rule.presence else INDEPENDENT_ROWS, CLASS_SHARES],
            source="hold-out",
        )
    rows, errors = by_class(labels.codes), by_class(labels.codes[wrong])
    return Verification(classes, tuple(rows), tuple(errors), certificate, len(lines) - old)
