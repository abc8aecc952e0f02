"""The labels that a caller gives, as class numbers."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from hedgerow.columns import cells_of, factorised, is_missing, library_of
from hedgerow.files import limits
from hedgerow.files.store import Store
from hedgerow.frames import are_positions
from hedgerow.messages import InputError, counted, listed, note
from hedgerow.rules.dataset import Dataset, Packed
from hedgerow.rules.target import Target
from hedgerow.rules.weighting import checked_weights


def by_sample(data: Dataset, y: Any, sample_weight: Any) -> tuple[Any, Any]:
    """Labels and weights in the order of a store's samples. One that either does not name weighs 0."""
    if not (isinstance(data, Packed) and isinstance(data.source, Store)):
        return y, sample_weight
    samples = [data.source.samples[place] for place in data.places.tolist()]
    y, labelled = _matched(y, samples, "y")
    sample_weight, weighed = _matched(sample_weight, samples, "sample_weight")
    if (named := labelled & weighed).all():
        return y, sample_weight
    if len(samples) < len(data.source):  # Cross-validation splits the labels by position.
        raise InputError(
            "The labels do not name all these samples of the store. To split them into folds, first put "
            "them in its order, as with y.reindex(store.samples)."
        )
    lacking = "weight" if labelled.all() else "label"
    note(f"Left out {counted(int((~named).sum()), 'sample')} with no {lacking}.")
    return y, named * checked_weights(1 if sample_weight is None else sample_weight, len(samples))


def _matched(values: Any, samples: list[str], what: str) -> tuple[Any, np.ndarray]:
    """A dict's or pandas object's values in the samples' order, and which of the samples it names."""
    as_given, mapping = (values, np.ones(len(samples), bool)), isinstance(values, Mapping)
    if not mapping and not (library_of(values) == "pandas" and hasattr(values, "index")):
        return as_given
    keys = list(values if mapping else values.index)
    place_of = {str(key): place for place, key in enumerate(keys)}
    places = np.array([place_of.get(sample, -1) for sample in samples])
    named = places >= 0
    numbered = not mapping and values.index.dtype.kind in "iu"  # Row numbers, unless they are the samples.
    if numbered and (are_positions(keys) or named.sum() < min(len(samples), len(keys))):
        return as_given
    if not named.any():
        raise InputError(
            f"{what} names {listed(keys, 3)}, but the store's samples are {listed(samples, 3)}. "
            "Use the same names, or give a list in the order of store.samples."
        )
    if len(place_of) < len(keys):
        repeated = [name for name, count in Counter(map(str, keys)).items() if count > 1]
        raise InputError(f"{what} names {listed(repeated)} more than once. Give each sample one value.")
    places[~named] = places.max()
    if mapping:
        return [values[keys[place]] for place in places.tolist()], named
    return values.iloc[places], named


def encoded(y: Any, rows: int) -> tuple[np.ndarray, Target]:
    """The sorted classes, with the type that they came in, and the labels of the rows."""
    if y is None:
        raise InputError("RuleClassifier requires y to be passed, but the target y is None.")
    name = getattr(y, "name", None)
    if isinstance(y, Mapping):
        raise InputError("Only a store's labels can go by name. Give y as a list, in the order of the rows.")
    values = cells_of(y, "y")
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    if len(values) != rows:
        raise InputError(f"There are {rows:,} rows but {len(values):,} labels. Give one label for each row.")
    classes, codes = _sorted_classes(values)
    if isinstance(y, list | tuple) and all(isinstance(label, str) for label in classes):
        classes = classes.astype(str)
    if len(classes) > limits.CLASSES:
        advice = "Is it a continuous measurement or an identifier?"
        raise limits.too_much("The number of labels in y", limits.CLASSES, "classes", advice)
    plain = tuple(c.item() if isinstance(c, np.generic) and c.dtype.kind not in "mM" else c for c in classes)
    return classes, Target(plain, codes, name if isinstance(name, str) and name else "y")


def without_unlabelled(target: Target, sample_weight: Any, may_lack_labels: bool) -> Any:
    """The weights, with 0 for each row that has no label. Unless it may, such a row must weigh 0 already."""
    lacking = [is_missing(c) or (isinstance(c, float) and np.isinf(c)) for c in target.classes]
    if not any(lacking):
        return sample_weight
    weights = checked_weights(1 if sample_weight is None else sample_weight, len(target.codes))
    unlabelled = np.array(lacking)[target.codes] & (weights > 0)
    if unlabelled.any():
        if not may_lack_labels or all(lacking):
            row = int(unlabelled.argmax())
            raise InputError(
                f"The label of row {row} is {target.classes[target.codes[row]]}. Leave out the rows that "
                "have no label, or give them a sample_weight of 0."
            )
        note(f"Left out {counted(int(unlabelled.sum()), 'sample')} with no label.")
    return np.where(unlabelled, 0.0, weights)


def _sorted_classes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, codes = factorised(values)
    classes = np.fromiter(distinct, object).astype(values.dtype)
    if values.dtype != object:
        return classes, codes
    try:
        order = sorted(range(len(distinct)), key=distinct.__getitem__)
    except TypeError:
        order = sorted(range(len(distinct)), key=lambda code: str(distinct[code]))
    return classes[order], np.argsort(order)[codes]
