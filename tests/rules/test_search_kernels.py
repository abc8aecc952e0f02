import numpy as np
import pytest
from scipy.special import gammaln
from scipy.stats import entropy

from hedgerow.frames import as_dataset
from hedgerow.rules.bits import unpack
from hedgerow.rules.candidates import Candidates
from hedgerow.rules.masks import mask_rows
from hedgerow.rules.search.moves import Move
from hedgerow.rules.search.shortlist import Shortlist
from hedgerow.rules.search.space import LINES_SHARE

ROWS, COLUMNS, CLASSES = 300, 12, 3


class Problem:
    def __init__(self, seed):
        random = np.random.default_rng(seed)
        self.X = random.random((ROWS, COLUMNS)) < 0.5
        self.y = np.where(self.X[:, 0], 1, random.integers(0, CLASSES, ROWS))
        self.weights = random.integers(1, 9, ROWS).astype(float)
        labels = mask_rows(self.y, CLASSES, self.weights, None, ROWS)
        self.shortlist = Shortlist(Candidates(as_dataset(self.X), labels), labels, "list")
        self.shortlist.fetch(np.arange(COLUMNS))
        literals = (2 * random.permutation(COLUMNS) + random.integers(0, 2, COLUMNS)).tolist()
        self.draft = ((*literals[:3], ~0), (literals[3], ~1), (*literals[4:6], ~2), (~0,))

    def lines(self, draft):
        holds = [[all(row[it // 2] != it % 2 for it in line[:-1]) for line in draft] for row in self.X]
        return np.argmax(holds, axis=1)

    def right(self, draft):
        return np.array([~line[-1] for line in draft])[self.lines(draft)] == self.y

    def score(self, draft):
        counts = np.zeros((len(draft), CLASSES))
        np.add.at(counts, (self.lines(draft), self.y), self.weights)
        rate, prior = 1 - counts.max(axis=1).sum() / counts.sum(), 2 / CLASSES
        by_errors = counts.sum() * (entropy([rate, 1 - rate]) + rate * np.log(CLASSES - 1))
        by_lines = gammaln(counts.sum(axis=1) + 2).sum() - (gammaln(counts + prior) - gammaln(prior)).sum()
        price = sum(len(line) - 1 for line in draft) * np.log(4 * COLUMNS)
        return price + LINES_SHARE * by_lines + (1 - LINES_SHARE) * by_errors


@pytest.fixture(params=range(4))
def problem(request):
    return Problem(request.param)


def test_the_score_is_the_description_length(problem):
    assert problem.shortlist.assess(problem.draft).score == pytest.approx(problem.score(problem.draft))


@pytest.mark.parametrize("line", range(3))
def test_the_masks_hold_the_rows_that_a_line_puts_right_and_wrong(problem, line):
    draft = problem.draft
    kept, dropped = problem.right(draft), problem.right(draft[:line] + draft[line + 1 :])
    masks = unpack(problem.shortlist.aim(Move(draft, line, 1)))[..., :ROWS]
    good, bad = np.tensordot(problem.shortlist.space.weights, masks, 1)
    assert (good == problem.weights * (kept & ~dropped)).all()
    assert (bad == problem.weights * (dropped & ~kept)).all()


def test_each_step_of_a_growing_line_has_its_own_score_and_size(problem):
    move = Move(((~1,), *problem.draft), 0, 3, afresh=True)
    (literals,), (scores,), (sizes,) = problem.shortlist.grow([move])
    assert literals[0, 0] == 0  # The one column that tells of class 1.
    for criterion, step in np.argwhere(np.isfinite(scores)):
        grown = move.filled(literals[criterion, : step + 1].tolist())
        assert scores[criterion, step] == pytest.approx(problem.score(grown))
        assert sizes[0, step] == 7 + step
