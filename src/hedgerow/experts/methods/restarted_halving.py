"""Halving that restores every expert once none survives."""

from dataclasses import replace
from functools import partial

from hedgerow.bounds import mistakes
from hedgerow.compiled import leaf
from hedgerow.experts import voting
from hedgerow.experts.methods import halving
from hedgerow.experts.state import Learner, Lesson, Round


@leaf
def update(learner: Learner, now: Round, lesson: Lesson) -> bool:
    if not halving.update(learner, now, lesson):
        voting.credit(learner.table[voting.RIGHT], now, lesson)
        learner.scalars[halving.PHASE_ROUNDS] = 0
        for i in range(now.values.size):
            learner.table[voting.CREDITS, i] = 0
    return True


METHOD = replace(
    halving.METHOD,
    name="restarted-halving",
    update=update,
    bound=partial(voting.each_learner, mistakes.restarted_halving),
    assumptions=(),
)
