"""The search from start to end: scan in full, search the shortlist, and repeat until the winner stands."""

from collections.abc import Iterable, Sequence

import numpy as np

from hedgerow.rules.candidates import Candidates
from hedgerow.rules.dataset import Rows
from hedgerow.rules.masks import RowMasks
from hedgerow.rules.options import RuleOptions
from hedgerow.rules.rule import Rule
from hedgerow.rules.scan import Questions
from hedgerow.rules.search.beam import Beam
from hedgerow.rules.search.moves import Move, pairs, swaps
from hedgerow.rules.search.sharpen import Sharpener
from hedgerow.rules.search.shortlist import Shortlist
from hedgerow.rules.search.space import LIST, OR

_USUAL_MOST = 32
_MOST_ROUNDS = 48
_FIRST_STAGE = 4
_LONGEST_PATCH = 4
_KEPT_BY_A_RANKING = 32
_KEPT_BY_A_ROUND = 192
# Work is counted in words scanned. Each pattern costs some more, whatever its length.
_PATTERN_WORDS = 16
_SMALL_SCAN = 1 << 17
_CHEAP_SCAN = 1 << 20
_PAIR_WORDS = 1 << 27


def usual_most(labels: RowMasks) -> int:
    """The most conditions of a rule, unless the user says otherwise."""
    return min(2 * _USUAL_MOST, max(_USUAL_MOST, 2 * len(labels.totals)))


def search(
    candidates: Candidates, labels: RowMasks, options: RuleOptions, positives: Sequence[int]
) -> tuple[Rule, list[Rule]]:
    """The rule with the best score, and the best found of each size up to a little beyond it."""
    most = usual_most(labels) if options.max_conditions is None else options.max_conditions
    shortlist = Shortlist(candidates, labels, options.form)
    beam, sharpener = Beam(shortlist, positives, most), Sharpener(shortlist)
    _run_rounds(beam, sharpener)
    _sharpen_shorter(beam, sharpener)
    winner = beam.winner
    rule = shortlist.rule(sharpener.sharpened(winner.draft))
    shown = [entry for entry in beam.by_size() if entry.size <= winner.size + 2]
    return rule, [rule if entry is winner else shortlist.rule(entry.draft) for entry in shown]


def _run_rounds(beam: Beam, sharpener: Sharpener) -> None:
    shortlist = beam.shortlist
    patterns, labels = len(shortlist.candidates), shortlist.labels
    # Weights count as rows, so that repeating rows leads to the same choices.
    words = _PATTERN_WORDS + min(labels.size, 16 * len(labels.classes)) / 64
    whole = patterns * words <= _SMALL_SCAN or patterns <= 2 * _KEPT_BY_A_RANKING
    asked: set[bytes] = set()
    shortlist.fetch(np.arange(patterns) if whole else _scan_for(shortlist, beam.growths(beam.winner), asked))
    if shortlist.space.form == LIST:
        _try_pairs(beam, words)
    # A long list may only be patching up what the shortlist lacks, so the lists lengthen by stages.
    stage, standing = _FIRST_STAGE, np.inf
    for _ in range(_MOST_ROUNDS):
        beam.settle(stage)
        entries = beam.by_size()
        best = min((entry for entry in entries if entry.size <= stage), key=lambda entry: entry.score)
        if best.score >= standing - beam.trifle:
            if beam.next_entry() is None and beam.winner.size <= stage:
                break
            stage = 2 * stage + 1
            continue
        standing, known = best.score, len(shortlist.tests)
        leaders = [entry for entry in entries if entry.size >= best.size]
        leaders = leaders[: 3 if patterns * words <= _CHEAP_SCAN else 1 if best.size else 2]
        for entry in leaders[: 1 if best.size else None]:
            beam.offer(sharpener.sharpened(entry.draft))
        if not whole:
            moves = [move for entry in leaders for move in (*swaps(entry.draft), *beam.growths(entry))]
            shortlist.fetch(_scan_for(shortlist, moves, asked))
        if len(shortlist.tests) > known:
            beam.reopen(leaders)


def _sharpen_shorter(beam: Beam, sharpener: Sharpener) -> None:
    """The winner's last conditions may only be patching up a shorter rule's blunt thresholds."""
    for entry in reversed(beam.by_size()):
        if 0 < beam.winner.size - entry.size <= _LONGEST_PATCH:
            beam.offer(sharpener.sharpened(entry.draft))


def _scan_for(shortlist: Shortlist, moves: Iterable[Move], asked: set[bytes]) -> Rows:
    """The patterns that best fill the moves' first blanks, by net rows and by difference of rates."""
    weights, masks, rates = shortlist.space.weights, [], []
    for move in moves:
        aimed = shortlist.aim(move._replace(blanks=1))
        if shortlist.space.form == OR:  # The scan ranks the literals that the rule will show.
            aimed = aimed[:, ::-1]
        good, bad = weights @ np.bitwise_count(aimed).sum(axis=2)
        if good and bad and aimed.tobytes() not in asked:
            asked |= {aimed.tobytes(), aimed[:, ::-1].tobytes()}  # Its mirror image finds the same patterns.
            masks.append(aimed)
            rates.append([(1, 1, -bad), (bad, good, 0)])
    if not masks:
        return np.zeros(0, np.intp)
    keep = min(_KEPT_BY_A_RANKING, max(4, _KEPT_BY_A_ROUND // (2 * len(masks))))
    return (
        shortlist.candidates.best_literals(Questions(np.array(masks), weights, np.array(rates, float), keep))
        >> 1
    )


def _try_pairs(beam: Beam, words: float) -> None:
    """If there is time, start from each column's most even split with its best partner."""
    shortlist = beam.shortlist
    candidates, labels = shortlist.candidates, shortlist.labels
    columns = candidates.data.n_columns
    if not len(candidates) or 2 * columns * (columns + len(shortlist.tests)) * words > _PAIR_WORDS:
        return
    tests = candidates.tests(np.arange(len(candidates)))
    _, firsts, sizes = np.unique(tests["column"], return_index=True, return_counts=True)
    shortlist.fetch(firsts + sizes // 2)
    rows = labels.plane_weights @ [
        np.bitwise_count(shortlist.space.words & it).sum(axis=1) for it in labels.planes
    ]
    order = np.argsort(abs(rows - labels.rows / 2), kind="stable")
    evenest = order[np.unique(shortlist.tests["column"][order], return_index=True)[1]].tolist()
    label = int(np.argsort(-labels.totals, kind="stable")[1])
    beam.try_moves(
        [*pairs(beam.winner.draft, [2 * pattern + side for pattern in evenest for side in (0, 1)], label)]
    )
