"""Learn a rule from a dataset: the one way in to the search and the classical learners."""

from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from hedgerow.rules.candidates import Candidates
from hedgerow.rules.classical import cover_greedily, eliminate
from hedgerow.rules.dataset import Dataset, Packed
from hedgerow.rules.identifiers import find_identifiers
from hedgerow.rules.masks import RowMasks, mask_rows
from hedgerow.rules.options import RuleOptions
from hedgerow.rules.remarks import column_notes, limit_note
from hedgerow.rules.rule import Condition, Form, Line, Rule
from hedgerow.rules.scan import Floats, Scanner
from hedgerow.rules.search.rounds import search, usual_most
from hedgerow.rules.weighting import at_least_one

_FEW_CLASSES = 4
_MOST_POSITIVES = 16
_RARE_SHARE = 1 / 32
_MOST_FENCED = 4
_MOST_SIZES = 64


class Learned(NamedTuple):
    """The rule, what the user should be told, and the best rule found of each size, shortest first."""

    rule: Rule
    notes: list[str]
    by_size: list[Rule]


def learn(
    data: Dataset,
    classes: NDArray[np.intp],
    n_classes: int,
    options: RuleOptions,
    weights: Floats | None = None,
    scanner: Scanner | None = None,
    positive: int | None = None,
) -> Learned:
    """Learn a rule that predicts ``classes``, which are numbered from 0.

    Parameters
    ----------
    weights
        How many rows each row counts as, all above 0.
    scanner
        Scans a packed dataset somewhere else than in this process.
    positive
        The class that an ``and`` or ``or`` rule tells from the rest. Unset, it is the one that fits best.
    """
    left_out = [] if options.keep_identifiers else find_identifiers(data)
    if weights is not None and options.method != "search":  # These count rows, and weigh no evidence.
        weights = at_least_one(weights)
    if isinstance(data, Packed):
        labels = mask_rows(classes, n_classes, weights, data.places, data.source.shape[0])
    else:
        if n_classes > _FEW_CLASSES:  # Side by side, a class's rows are counted in a few words.
            order = np.argsort(classes, kind="stable")
            data, classes, weights = (
                data.take(order),
                classes[order],
                None if weights is None else weights[order],
            )
        labels = mask_rows(classes, n_classes, weights, None, data.n_rows)
    commonest = [
        label for label in np.argsort(-labels.totals, kind="stable").tolist() if labels.totals[label]
    ]
    if len(commonest) < 2:
        constant = Rule(cast(Form, options.form), (), commonest[0])
        return Learned(constant, [*column_notes(data, left_out, constant)], [constant])
    positives = [positive] if positive is not None else sorted(commonest[:_MOST_POSITIVES], reverse=True)
    if options.method == "search":
        rare = [label for label in commonest if labels.totals[label] < _RARE_SHARE * labels.rows]
        candidates = Candidates(data, labels, left_out, rare[-_MOST_FENCED:], scanner=scanner)
        rule, by_size = search(candidates, labels, options, positives)
        notes = [*column_notes(data, left_out, rule)]
        # One short of the limit, there is no room for a line of two conditions.
        if options.max_conditions is None and rule.size >= usual_most(labels) - 1:
            notes.append(limit_note(usual_most(labels), weights))
        return Learned(rule, notes, by_size)
    fenced = [label for label in commonest if label in positives or len(commonest) == 2]
    candidates = Candidates(data, labels, left_out, fenced, exhaustive=True, scanner=scanner)
    learned = _learn_classically(candidates, labels, options, positives)
    return learned._replace(notes=[*column_notes(data, left_out, learned.rule), *learned.notes])


def _learn_classically(
    candidates: Candidates, labels: RowMasks, options: RuleOptions, positives: Sequence[int]
) -> Learned:
    learner = eliminate if options.method == "elimination" else cover_greedily
    covers = {positive: learner(candidates, labels, positive, options) for positive in positives}
    positive = min(covers, key=lambda label: (covers[label].uncovered, len(covers[label].literals)))
    literals = np.array(covers[positive].literals, np.intp)
    conditions = list(map(candidates.condition, candidates.tests(literals >> 1), (literals & 1).tolist()))
    default = int(np.where(np.arange(len(labels.totals)) == positive, -1, labels.totals).argmax())

    def rule_of(chosen: list[Condition]) -> Rule:
        if options.form == "and":
            return Rule("and", (Line(tuple(chosen), positive),), default)
        return Rule("or", tuple(Line((condition,), positive) for condition in chosen), default)

    notes = []
    if covers[positive].stuck:
        notes.append(
            f"The labels are not a {'conjunction' if options.form == 'and' else 'disjunction'} of these "
            "columns: no further condition helps, so some rows stay wrong. "
            "The method 'search' tolerates noise."
        )
    sizes = range(min(len(conditions), _MOST_SIZES) if options.method == "greedy-cover" else 0)
    return Learned(
        rule_of(conditions), notes, [*(rule_of(conditions[:size]) for size in sizes), rule_of(conditions)]
    )
