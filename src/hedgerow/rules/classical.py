"""The classical learners of a conjunction, elimination and greedy cover, and their duals for ``or``.

Both use only safe literals. For ``and`` these are true on all the positives, and cover the negatives
that they reject. For ``or`` they are false on all the negatives, and cover the positives that they accept.
"""

from typing import NamedTuple

import numpy as np

from hedgerow.messages import InputError
from hedgerow.rules.candidates import Candidates
from hedgerow.rules.dataset import Words
from hedgerow.rules.masks import RowMasks
from hedgerow.rules.options import RuleOptions
from hedgerow.rules.scan import Questions

MOST_LITERALS = 2000


class Cover(NamedTuple):
    """The chosen literals, the weight that they leave uncovered, and whether no other literal would help."""

    literals: list[int]
    uncovered: float
    stuck: bool


def eliminate(candidates: Candidates, labels: RowMasks, positive: int, options: RuleOptions) -> Cover:
    """Keep every safe literal."""
    safe, left = _sides(labels, positive, options)
    most = MOST_LITERALS if options.max_conditions is None else min(MOST_LITERALS, options.max_conditions)
    question = _question(labels, safe, np.zeros_like(left), options, least_cover=-0.5, keep=most + 1)
    literals = candidates.best_literals(question).tolist()
    if len(literals) > most:
        raise InputError(
            f"Elimination keeps more than {most:,} conditions here, which is the most allowed. "
            "The method 'greedy-cover' picks a few of them."
        )
    for literal in literals:
        left = _still_uncovered(candidates, literal, left, options)
    return Cover(literals, _weigh(labels, left), bool(left.any()))


def cover_greedily(candidates: Candidates, labels: RowMasks, positive: int, options: RuleOptions) -> Cover:
    """Pick the safe literal that covers the most of what is left, until little enough is."""
    safe, left = _sides(labels, positive, options)
    allowed = options.epsilon * labels.rows / 2 if options.max_uncovered is None else options.max_uncovered
    literals: list[int] = []
    while _weigh(labels, left) > allowed and len(literals) != options.max_conditions:
        question = _question(labels, safe, left, options, least_cover=labels.plane_weights.min() / 2, keep=1)
        best = candidates.best_literals(question).tolist()
        if not best or best[0] in literals:
            return Cover(literals, _weigh(labels, left), True)
        literals += best
        left = _still_uncovered(candidates, best[0], left, options)
    return Cover(literals, _weigh(labels, left), False)


def _sides(labels: RowMasks, positive: int, options: RuleOptions) -> tuple[Words, Words]:
    """The rows that must stay right, and those to cover."""
    positives = labels.members[positive]
    negatives = np.bitwise_or.reduce(labels.members) & ~positives
    return (positives, negatives) if options.form == "and" else (negatives, positives)


def _question(
    labels: RowMasks, safe: Words, left: Words, options: RuleOptions, least_cover: float, keep: int
) -> Questions:
    """Rank by the weight covered. One safe row, in a plane of its own, outweighs all that is left."""
    to_cover = _weigh(labels, left)
    veto = np.ceil(to_cover) + 1
    masks = np.zeros((len(labels.planes) + 1, 2, len(safe)), np.uint64)
    masks[0, 0], masks[1:, 1] = safe, labels.planes & left
    floor = least_cover
    if options.form == "and":
        floor += veto * int(np.bitwise_count(safe).sum()) - to_cover
    else:
        masks = masks[:, ::-1]
    weights = np.append(veto, labels.plane_weights)
    return Questions(masks[None], weights, np.array([[[1.0, 1.0, floor]]]), keep, distinct=False)


def _still_uncovered(candidates: Candidates, literal: int, left: Words, options: RuleOptions) -> Words:
    (pattern,) = candidates.words(np.array([literal >> 1]))
    return left & (~pattern if literal & 1 == (options.form == "and") else pattern)


def _weigh(labels: RowMasks, rows: Words) -> float:
    return float(np.bitwise_count(labels.planes & rows).sum(axis=1) @ labels.plane_weights)
