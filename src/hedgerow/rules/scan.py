"""The one scan: count each pattern's rows under two masks, and keep the best literals.

A pattern is a row of words. Literal ``2 * p`` holds on the rows of pattern p, and ``2 * p + 1`` on the rest.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hedgerow.compiled import cores, frozen, kernel, leaf
from hedgerow.rules.batches import in_batches
from hedgerow.rules.bits import popcount
from hedgerow.rules.dataset import Words

Floats = NDArray[np.float64]

_TILE_WORDS = 1 << 11
_TASK_WORDS = 1 << 24


class Questions(NamedTuple):
    """Which literals hold on many good rows and few bad ones? One pass answers several such questions.

    Attributes
    ----------
    masks
        Questions by planes by (good, bad) by words.
    weights
        What a row weighs in each plane.
    rates
        Questions by rankings by 3. With ``(a, b, c)``, a literal scores ``a * good - b * bad - c``,
        and is ranked only if that is above 0.
    keep
        How many literals each ranking holds.
    distinct
        Whether to keep only the first of literals that agree on all the good and bad rows.
    """

    masks: Words
    weights: Floats
    rates: Floats
    keep: int
    distinct: bool = True


class Top(NamedTuple):
    """Questions by rankings by places, best first and ties to the lower literal. Empty places score 0."""

    scores: Floats
    literals: NDArray[np.int64]
    prints: Words


Scanner = Callable[[Questions], Top]


def scan(
    words: Words, questions: Questions, first: int = 0, one_sided: NDArray[np.bool_] | None = None
) -> Top:
    """Answer the questions on all cores, for patterns numbered from ``first``.

    The complement of a ``one_sided`` pattern is no literal.
    """
    words = frozen(words)
    barred = np.zeros(0, np.bool_) if one_sided is None else one_sided
    masks, weights, rates = map(frozen, questions[:3])
    totals = np.bitwise_count(masks).sum(axis=3).swapaxes(1, 2) @ weights
    work = words.size * (3 + masks.shape[0] * masks.shape[1])  # Reading a word costs about three counts.
    tasks = cores() * -(-work // (cores() * _TASK_WORDS)) if work > _TASK_WORDS // 8 else 1
    step = max(1, -(-len(words) // tasks))

    def answer(start: int) -> Top:
        shape = (*rates.shape[:2], questions.keep)
        top = Top(np.zeros(shape), np.zeros(shape, np.int64), np.zeros(shape, np.uint64))
        block = slice(start, start + step)
        _rank(
            words[block],
            barred[block],
            first + start,
            masks,
            weights,
            totals,
            rates,
            questions.distinct,
            *top,
        )
        return top

    return merge(in_batches("Scanning", answer, range(0, max(1, len(words)), step)))


def merge(tops: Sequence[Top]) -> Top:
    """The answer for all the patterns, from the answers for any division of them."""
    if len(tops) == 1:
        return tops[0]
    joined = Top(*(np.concatenate(parts, axis=2) for parts in zip(*tops, strict=True)))
    merged = Top._make(map(np.zeros_like, tops[0]))
    for ranking in np.ndindex(joined.scores.shape[:2]):
        scores, literals, prints = (part[ranking] for part in joined)
        order = np.lexsort((literals, -scores))[: np.count_nonzero(scores)]
        firsts = np.sort(np.unique(prints[order], return_index=True)[1])
        chosen = order[firsts[: merged.scores.shape[2]]]
        for target, part in zip(merged, joined, strict=True):
            target[ranking][: len(chosen)] = part[ranking][chosen]
    return merged


@leaf
def count(words: Words, masks: Words, weights: Floats, good: Floats, bad: Floats) -> None:
    """Weigh the good and the bad rows of each pattern."""
    for pattern in range(len(words)):
        good[pattern] = bad[pattern] = 0.0
    for plane in range(len(weights)):
        goods, bads, weight = masks[plane, 0], masks[plane, 1], weights[plane]
        for pattern in range(len(words)):
            row, in_good, in_bad = words[pattern], 0, 0
            for word in range(len(row)):
                in_good += popcount(row[word] & goods[word])
                in_bad += popcount(row[word] & bads[word])
            good[pattern] += weight * in_good
            bad[pattern] += weight * in_bad


@kernel
def _rank(
    words: Words,
    one_sided: NDArray[np.bool_],
    first: int,
    masks: Words,
    weights: Floats,
    totals: Floats,
    rates: Floats,
    distinct: bool,
    scores: Floats,
    literals: NDArray[np.int64],
    prints: Words,
) -> None:
    step = max(16, _TILE_WORDS // words.shape[1])
    good, bad = np.empty(step), np.empty(step)
    for start in range(0, len(words), step):
        tile = words[start : start + step]
        for question in range(len(masks)):
            count(tile, masks[question], weights, good, bad)
            for ranking in range(rates.shape[1]):
                gain, loss, floor = (
                    rates[question, ranking, 0],
                    rates[question, ranking, 1],
                    rates[question, ranking, 2],
                )
                whole = gain * totals[question, 0] - loss * totals[question, 1]
                best = scores[question, ranking]
                least, hopeful = best[-1] + floor, 0
                for place in range(len(tile)):
                    net = gain * good[place] - loss * bad[place]
                    hopeful += (net > least) | (whole - net > least)
                for side in range(2 * len(tile) if hopeful else 0):
                    place, negated = side >> 1, side & 1
                    net = gain * good[place] - loss * bad[place]
                    score = (whole - net if negated else net) - floor
                    if score > best[-1] and not (negated and len(one_sided) and one_sided[start + place]):
                        literal = 2 * (first + start) + side
                        mark = (
                            _fingerprint(tile[place], negated, masks[question])
                            if distinct
                            else np.uint64(literal)
                        )
                        _enter(
                            best, literals[question, ranking], prints[question, ranking], score, literal, mark
                        )


@leaf
def _fingerprint(row: Words, negated: int, masks: Words) -> np.uint64:
    mark = np.uint64(0)
    for plane in range(len(masks)):
        for word in range(len(row)):
            mark ^= (row[word] ^ np.uint64(-negated)) & (masks[plane, 0, word] | masks[plane, 1, word])
            mark = (mark ^ mark >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
    return mark


@leaf
def _enter(
    scores: Floats, literals: NDArray[np.int64], prints: Words, score: float, literal: int, mark: np.uint64
) -> None:
    place = 0
    while scores[place] >= score:
        if prints[place] == mark:
            return
        place += 1
    while score > 0 and place < len(scores):
        scores[place], score = score, scores[place]
        literals[place], literal = literal, literals[place]
        prints[place], mark = mark, prints[place]
        place += 1
