"""Opening whatever Hedgerow has saved."""

import os
from typing import Any

from hedgerow.files.documents import kind_of
from hedgerow.files.store import is_store, open_store


def load(path: str | os.PathLike[str]) -> Any:
    """Open a saved state as a ``Combiner``, a model as a ``RuleClassifier``, or a packed store.

    No code is run from the file. One that is damaged, or from a newer version, raises ``ValueError``.
    """
    if is_store(path):
        return open_store(path)
    if kind_of(path) == "combiner":
        from hedgerow.combining.live import Combiner

        return Combiner.load(path)
    from hedgerow.estimators.classifier import RuleClassifier

    return RuleClassifier.load(path)
