"""The compiled step of the search: fill the blanks of a rule with the best literals."""

import math
from functools import partial

import numpy as np

from hedgerow.compiled import kernel, leaf
from hedgerow.rules.bits import popcount
from hedgerow.rules.dataset import Words
from hedgerow.rules.scan import Floats, count
from hedgerow.rules.search.space import BLANK, Space, Tokens, assess, narrow

INFORMATION, RATES, NET_ROWS = range(3)
CRITERIA = 3
_STEPS_ON_TRUST = 3  # After these, a line grows only by literals that earn half their price.


@partial(kernel, allocates=False)
def aim(space: Space, rule: Tokens, afresh: bool, masks: Words, scratch: Words) -> None:
    """Mark the rows that the line with blanks should keep (good) and let go (bad).

    Only rows whose verdict would change count, so good less bad is exactly the errors saved. But
    ``afresh`` ignores the later lines, and just parts the line's class from the others.
    """
    left, caught, scope, right = scratch[0], scratch[1], scratch[2], scratch[3]
    for word in range(len(left)):
        left[word] = caught[word] = space.everyone[word]
        right[word] = 0
    is_open, label = False, 0
    for token in rule:
        if token >= 0:
            is_open |= token == BLANK
            narrow(caught, space.words, token)
        elif is_open:
            is_open, label = False, ~token
            for word in range(len(left)):
                scope[word], caught[word] = caught[word], left[word]
        else:
            members = space.members[~token]
            for word in range(len(left)):
                right[word] |= caught[word] & members[word]
                left[word] = caught[word] = left[word] & ~caught[word]
    members, ignored = space.members[label], np.uint64(-np.int64(afresh))
    for plane in range(len(masks)):
        within, good, bad = space.planes[plane], masks[plane, 0], masks[plane, 1]
        for word in range(len(left)):
            good[word] = within[word] & scope[word] & members[word] & (~right[word] | ignored)
            bad[word] = within[word] & scope[word] & ~members[word] & (right[word] | ignored)


@partial(kernel, allocates=False)
def grow(
    space: Space,
    tokens: Tokens,
    moves: Tokens,
    literals: Tokens,
    scores: Floats,
    labels: Tokens,
    counts: Floats,
    masks: Words,
    tallies: Floats,
    scratch: Words,
) -> None:
    """Fill each move's blanks one by one, by each criterion, and score the rule at every step.

    A move is the end of its tokens, the place of its first blank, the number of blanks, and ``afresh``.
    ``literals`` and ``scores`` are moves by criteria by steps. The other arrays are room to work in.
    """
    for move in range(len(moves)):
        rule = tokens[moves[move - 1, 0] if move else 0 : moves[move, 0]]
        blanks = rule[moves[move, 1] : moves[move, 1] + moves[move, 2]]
        afresh = moves[move, 3] > 0
        if not len(blanks):
            scores[move, 0, 0] = assess(space, rule, labels, counts, scratch)
            continue
        aim(space, rule, afresh, masks[0], scratch)
        for criterion in range(CRITERIA):
            for step in range(len(blanks) if criterion != NET_ROWS else 1):
                current = min(step, 1)  # All the criteria share the masks and tallies of the first step.
                good, bad = tallies[current, 0], tallies[current, 1]
                goods, bads = _weigh(masks[current], space.weights)
                if goods == 0 or bads == 0:
                    break
                if step or not criterion:
                    count(space.words, masks[current], space.weights, good, bad)
                least = -np.inf if step < _STEPS_ON_TRUST else 0.0
                literal = _pick(good, bad, goods, bads, space.prices, criterion, least)
                if literal < 0:
                    break
                blanks[step] = literals[move, criterion, step] = literal
                if step or not criterion or literal != literals[move, criterion - 1, 0]:
                    scores[move, criterion, step] = assess(space, rule, labels, counts, scratch)
                for plane in range(masks.shape[1] if step + 1 < len(blanks) else 0):
                    for side in range(2):
                        kept, before = masks[1, plane, side], masks[current, plane, side]
                        for word in range(len(kept)):
                            kept[word] = before[word]
                        narrow(kept, space.words, literal)
            for step in range(len(blanks)):
                blanks[step] = BLANK


@leaf
def _weigh(masks: Words, weights: Floats) -> tuple[float, float]:
    goods = bads = 0.0
    for plane in range(len(masks)):
        good = bad = 0
        for word in range(masks.shape[2]):
            good += popcount(masks[plane, 0, word])
            bad += popcount(masks[plane, 1, word])
        goods += weights[plane] * good
        bads += weights[plane] * bad
    return goods, bads


@leaf
def _pick(
    good: Floats, bad: Floats, goods: float, bads: float, prices: Floats, criterion: int, least: float
) -> int:
    """The best literal that raises the share of good rows and gains over ``least`` nats, or -1."""
    rows = goods + bads
    best, chosen = least, -1
    unsplit = _entropy(goods, bads)
    for pattern in range(len(good)):
        lead = good[pattern] * bads - bad[pattern] * goods
        literal = 2 * pattern + (lead < 0)
        price = prices[literal] / 2
        if criterion == INFORMATION:
            size = good[pattern] + bad[pattern]
            # Chi-squared is at least the information, and needs no logarithm.
            if lead * lead * rows <= (best + price) * size * (rows - size) * goods * bads:
                continue
            split = _entropy(good[pattern], bad[pattern]) + _entropy(
                goods - good[pattern], bads - bad[pattern]
            )
            merit = unsplit - split
        elif criterion == RATES:
            merit = 2 * lead * lead / (rows * goods * bads)
        else:
            net = good[pattern] - bad[pattern]
            merit = 2 * (goods - bads - net if lead < 0 else net)
        if merit - price > best + 1e-9 and lead != 0:
            best, chosen = merit - price, literal
    return chosen


@leaf
def _entropy(good: float, bad: float) -> float:
    if good <= 0 or bad <= 0:
        return 0.0
    return good * math.log1p(bad / good) + bad * math.log1p(good / bad)
