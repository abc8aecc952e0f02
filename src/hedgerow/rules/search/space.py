"""The patterns that the search has at hand, and the score that it minimises.

Kernels read a rule as tokens. Each line is its literals and then ``~label``, and the default is a last
line with no literal. A ``BLANK`` keeps a place for a literal, and holds on every row.
An ``or`` rule is held as its dual: one line of the opposite literals, above the positive class as default.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hedgerow.compiled import kernel, leaf
from hedgerow.rules.bits import popcount
from hedgerow.rules.dataset import Words
from hedgerow.rules.scan import Floats

Tokens = NDArray[np.int64]

LIST, AND, OR = range(3)
BLANK = 1 << 62

LINES_SHARE = 0.3


class Space(NamedTuple):
    """All that the kernels know.

    Attributes
    ----------
    words, prices
        The patterns, and the nats that each literal costs: infinity if it is no test.
    members, spans
        Each class's mask, and the first and one past the last word that hold any of it.
    planes, weights, everyone
        The planes of the rows' weights, and the mask of all rows.
    least_prices
        For each class, the least that a literal costs in a line that predicts it.
    """

    words: Words
    prices: Floats
    members: Words
    spans: NDArray[np.int64]
    planes: Words
    weights: Floats
    everyone: Words
    least_prices: Floats
    form: int


@leaf
def narrow(rows: Words, words: Words, literal: int) -> None:
    """Keep the rows on which a literal holds."""
    if literal != BLANK:
        pattern, flip = words[literal >> 1], np.uint64(-(literal & 1))
        for word in range(len(rows)):
            rows[word] &= pattern[word] ^ flip


@partial(kernel, allocates=False)
def assess(space: Space, rule: Tokens, labels: Tokens, counts: Floats, scratch: Words) -> float:
    """The score of a rule, in nats. Fills in each line's best label, and its weight of each class.

    The score is the price of the literals, plus a blend of two code lengths of the classes: given only
    the rule's error rate, and given each line's own shares. The second rewards a line that is on its way
    to changing a verdict.
    """
    left, caught = scratch[0], scratch[1]
    for word in range(len(left)):
        left[word] = caught[word] = space.everyone[word]
    n_classes, line, start = len(space.members), 0, 0
    price = errors = rows = code = 0.0
    for place in range(len(rule)):
        if rule[place] >= 0:
            narrow(caught, space.words, rule[place])
            continue
        weights, given = counts[line], ~rule[place]
        _weigh_classes(space, caught, weights)
        for word in range(len(left)):
            left[word] = caught[word] = left[word] & ~caught[word]
        is_default = place == len(rule) - 1
        label, barred, size = given, -1, 0.0
        if space.form != LIST and len(rule) > 1:  # One side has the positive class, and the other any other.
            barred = labels[0] if is_default else ~rule[-1]
        fixed = barred >= 0 and is_default == (space.form == OR)
        for other in range(n_classes):
            size += weights[other]
            if not fixed and other != barred and weights[other] > weights[label]:
                label = other
        labels[line] = label
        rows += size
        errors += size - weights[label]
        code += _code_length(weights, size)
        for literal in rule[start:place]:
            if literal != BLANK:
                price += max(space.prices[literal], space.least_prices[label])
        line, start = line + 1, place + 1
    return price + LINES_SHARE * code + (1 - LINES_SHARE) * _error_length(errors, rows, n_classes)


@leaf
def _weigh_classes(space: Space, rows: Words, weights: Floats) -> None:
    for label in range(len(weights)):
        start, stop = space.spans[label, 0], space.spans[label, 1]
        members, chosen = space.members[label, start:stop], rows[start:stop]
        weights[label] = 0.0
        for plane in range(len(space.planes)):
            within, found = space.planes[plane, start:stop], 0
            for word in range(len(members)):
                found += popcount(members[word] & chosen[word] & within[word])
            weights[label] += space.weights[plane] * found


@leaf
def _code_length(weights: Floats, size: float) -> float:
    """Nats to send a line's classes, learning their shares on the way from two imagined rows."""
    prior = 2 / len(weights)
    length, unseen = math.lgamma(size + 2), math.lgamma(prior)
    for weight in weights:
        if weight > 0:
            length -= math.lgamma(weight + prior) - unseen
    return length


@leaf
def _error_length(errors: float, rows: float, n_classes: int) -> float:
    """Nats to say which rows are wrong, and what they should be. Past pure guessing it keeps rising."""
    rate = min(errors / rows, 1 - 1 / n_classes)
    if rate <= 0:
        return 0.0
    length = -rate * math.log(rate / (n_classes - 1)) - (1 - rate) * math.log1p(-rate)
    return rows * length + max(0.0, errors - rate * rows)
