"""From labelled rows to a certified model: the one path for the command line and the estimator."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from hedgerow import bounds
from hedgerow.bounds.ranges import require_fraction
from hedgerow.messages import InputError, counted, listed, note
from hedgerow.rules import tidy
from hedgerow.rules.cells import meaning
from hedgerow.rules.certificate import Code, RuleCertificate, certify
from hedgerow.rules.dataset import Dataset, Kind, Packed
from hedgerow.rules.equivalents import find_equivalents
from hedgerow.rules.fingerprints import fingerprint
from hedgerow.rules.folds import cross_validate
from hedgerow.rules.learn import Learned, learn
from hedgerow.rules.model import CurvePoint, FittedRule, RuleModel
from hedgerow.rules.options import RuleOptions
from hedgerow.rules.rereading import CellKind
from hedgerow.rules.rule import Rule
from hedgerow.rules.scan import Scanner
from hedgerow.rules.tally import Tally
from hedgerow.rules.target import Target
from hedgerow.rules.weighting import ClassWeight, checked_weights, row_weights

_PLAUSIBLE_CLASSES = 20
_CURVE_BEYOND = 4  # Enough longer rules to show the bound rising. Each costs a pass over the rows.
_KINDS: dict[Kind, CellKind] = {Kind.DATE: "date", Kind.CATEGORY: "category"}
_DROPPED = "Rows of weight 0 are left out, so the bounds are for rows like the others."
_WEIGHTED = "The weights steered the search only. The bounds count every row once."
_GROUPED = (
    "Rows that share a group are related, so these bounds may be too low. Trust the cross-validated error."
)


@dataclass(frozen=True)
class FitOptions:
    """The learner's options, and those about the labels and the certificate.

    ``screened`` says that the features came from the data. Unset, that is so for a presence matrix.
    """

    learner: RuleOptions = field(default_factory=RuleOptions)
    positive: Any = None
    class_weight: ClassWeight = None
    confidence: float = 0.95
    screened: bool | None = None

    def __post_init__(self) -> None:
        require_fraction("confidence", self.confidence)
        if self.screened not in (None, False, True):
            raise InputError(f"screened is {self.screened!r}, but must be True, False or None.")


def fit_model(
    data: Dataset,
    labels: Target,
    options: FitOptions,
    *,
    sample_weight: Any = None,
    folds: int | None = None,
    groups: np.ndarray | None = None,
    scanner: Scanner | None = None,
) -> RuleModel:
    """Learn a rule, tidy it, count its rows and certify it. With ``folds``, also cross-validate all that.

    ``groups`` numbers from 0 the sets of related rows. A ``scanner`` moves a store's scans elsewhere.
    """
    assumptions, given, kept = [], (data, labels), None
    if sample_weight is not None:
        sample_weight = checked_weights(sample_weight, data.n_rows)
        if not sample_weight.all():
            kept = np.flatnonzero(sample_weight)
            data, labels, sample_weight = data.take(kept), labels.take(kept), sample_weight[kept]
            groups = None if groups is None else np.unique(groups[kept], return_inverse=True)[1]
            assumptions.append(_DROPPED)
    _require_classes(labels)
    if options.class_weight is not None or (sample_weight is not None and (sample_weight != 1).any()):
        assumptions.append(_WEIGHTED)
    if groups is not None and groups.max() + 1 < len(groups):
        assumptions.append(_GROUPED)

    def learn_and_predict(training: np.ndarray) -> np.ndarray:
        weights = None if sample_weight is None else sample_weight[training]
        known = replace(labels, codes=labels.codes[training])
        return _learned(data.take(training), known, weights, options, scanner)[0].rule.predict(data)

    validation = None if folds is None else cross_validate(learn_and_predict, labels.codes, folds, groups)
    learned, tally = _learned(data, labels, sample_weight, options, scanner)
    for text in learned.notes:
        note(text)
    rule, code = learned.rule, _code(learned.rule, data, labels, options)
    certificate = certify(rule, tally, labels.classes, code, float(options.confidence), assumptions)
    return RuleModel(
        rule=_fitted(rule, tally, labels, presence=isinstance(data, Packed)),
        certificate=certificate,
        target=labels.name,
        columns=data.n_columns,
        named=data.names is not None or isinstance(data, Packed),
        options=_recorded(options),
        notes=tuple(learned.notes),
        curve=_curve(learned, tally, code, certificate),
        equivalents=tuple(find_equivalents(data, [test.column for test in rule.conditions], scanner)),
        cross_validation=validation,
        fingerprint=fingerprint(*given, {test.name: test.column for test in rule.conditions}, kept),
    )


def _learned(
    data: Dataset,
    labels: Target,
    sample_weight: np.ndarray | None,
    options: FitOptions,
    scanner: Scanner | None,
) -> tuple[Learned, Tally]:
    """The tidy rule, and the tally of all the rows."""
    codes, n_classes = labels.codes, len(labels.classes)
    weights = row_weights(labels, sample_weight, options.class_weight)
    tally = Tally(data, codes, n_classes, weights)
    if weights is not None and not weights.all():  # A class of weight 0 still counts in the certificate.
        kept = np.flatnonzero(weights)
        data, codes, weights = data.take(kept), codes[kept], weights[kept]
    positive = _fixed_positive(labels, options.positive)
    learned = learn(data, codes, n_classes, options.learner, weights, scanner, positive)
    if options.learner.method != "search":  # A classical learner's guarantee is about the rule that it left.
        return learned._replace(rule=tidy.merged(learned.rule)), tally
    return learned._replace(rule=tidy.pruned(learned.rule, tally.weighted_errors)), tally


def _code(rule: Rule, data: Dataset, labels: Target, options: FitOptions) -> Code:
    positive = _fixed_positive(labels, options.positive)
    return Code(
        rows=data.n_rows,
        columns=data.n_columns,
        classes=len(labels.classes),
        screened=isinstance(data, Packed) if options.screened is None else bool(options.screened),
        positive_fixed=positive is not None and all(line.label == positive for line in rule.lines),
    )


def _require_classes(labels: Target) -> None:
    classes, rows = len(labels.classes), len(labels.codes)
    if classes < 2:
        raise InputError(
            f"The target {labels.name!r} has only one class, {listed(labels.classes)}. A rule needs rows "
            "of two classes or more."
        )
    if classes > max(_PLAUSIBLE_CLASSES, rows / 2):
        raise InputError(
            f"The target {labels.name!r} has {classes:,} different values in {counted(rows, 'row')}, like a "
            "continuous measurement or an identifier. Choose another target, or group it into a few classes."
        )


def _fixed_positive(labels: Target, positive: Any) -> int | None:
    """The class that an AND or OR describes, where that does not depend on how well it fits."""
    if positive is not None:
        return labels.find(positive, "positive")
    meanings = [meaning(label) for label in labels.classes]
    return meanings.index(1) if len(meanings) == 2 and set(meanings) in ({0, 1}, {-1, 1}) else None


def _fitted(rule: Rule, tally: Tally, labels: Target, presence: bool) -> FittedRule:
    counts, weights = tally.by_line(rule)
    kinds = {c.name: _KINDS.get(tally.column(c).kind, "number") for c in rule.conditions}
    return FittedRule(
        form=rule.form,
        lines=rule.lines,
        default=rule.default,
        classes=labels.classes,
        counts=tuple(map(tuple, counts.tolist())),
        weights=tuple(map(tuple, weights.tolist())),
        kinds=kinds,
        presence=presence,
        saw_missing=any(tally.column(condition).missing.any() for condition in rule.conditions),
    )


def _curve(
    learned: Learned, tally: Tally, code: Code, certificate: RuleCertificate
) -> tuple[CurvePoint, ...]:
    """A point for each size. Those of other rules assume the worst about the rows that they point at."""
    points = {}
    near = [rule for rule in learned.by_size if rule.size <= learned.rule.size + _CURVE_BEYOND]
    for rule in [*map(tidy.merged, near), learned.rule]:
        errors = int(np.count_nonzero(tally.wrong(rule)))
        pointed = rule.size if code.screened else sum(len(condition.values) for condition in rule.conditions)
        if rule is learned.rule:
            bound = certificate.error_bound
        elif errors + 2 * pointed < code.rows:
            bound = bounds.occam(
                errors, code.rows - pointed, code.cost(rule, pointed), 1 - certificate.confidence
            )
        else:
            bound = 1.0
        points[rule.size] = CurvePoint(rule.size, errors, bound)
    return tuple(sorted(points.values()))


def _recorded(options: FitOptions) -> dict[str, Any]:
    """The options under the estimator's names. The keys of class weights are text, as JSON needs."""
    recorded = dict(vars(options))
    if isinstance(options.class_weight, Mapping):
        recorded["class_weight"] = {
            str(label): float(weight) for label, weight in options.class_weight.items()
        }
    return asdict(recorded.pop("learner")) | recorded
