"""What a combining method provides. The loop, the certificate and the tests know nothing else of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hedgerow.compiled import leaf
from hedgerow.experts.arithmetic import Floats, dot, larger, smaller
from hedgerow.experts.state import OWN_ROWS, OWN_SCALARS, PREDICTION, PRIOR, Learner, Lesson, Round, States

CONVEX_LOSSES = ("square", "absolute", "percentage", "pinball", "log")


class Standing(NamedTuple):
    """The state of all learners, as a method's bound sees it. Each array broadcasts to learners x experts."""

    options: Mapping[str, Any]
    states: States

    @property
    def prior(self) -> Floats:
        masses = self.states.tables[:, PRIOR]
        return masses / masses.sum(axis=1, keepdims=True)

    @property
    def experts(self) -> int:
        return self.states.tables.shape[2]

    def row(self, index: int) -> Floats:
        """One of the method's own rows. It is a view."""
        return self.states.tables[:, OWN_ROWS + index]

    def scalar(self, index: int) -> Floats:
        """One of the method's own scalars. It is a view."""
        return self.states.scalars[:, OWN_SCALARS + index, None]

    def tally(self, index: int) -> Floats:
        """One of the loop's rows."""
        return self.states.tables[:, index]

    def total(self, index: int) -> Floats:
        """One of the loop's totals."""
        return self.states.scalars[:, index, None]


@leaf
def weighted_mean(weights: Floats, now: Round) -> float:
    # The clamp undoes rounding: experts who agree get exactly their value back.
    return smaller(larger(dot(weights, now.values), now.lowest), now.highest)


@leaf
def average(learner: Learner, now: Round, weights: Floats, memo: Floats) -> None:
    memo[PREDICTION] = weighted_mean(weights, now)


@dataclass(frozen=True, eq=False)
class Method:
    """A combining method. Its state starts as zeros, and its kernels are ``leaf`` functions."""

    name: str
    # Writes weights in any scale, 0 for the absent. It leaves the state as it is.
    weigh: Callable[[Learner, Round, Floats], None]
    # Learns from an outcome. It returns False, having changed nothing, if its assumption has failed.
    update: Callable[[Learner, Round, Lesson], bool]
    # The theorem's bound on the regret against each expert or, for votes, on the mistakes.
    bound: Callable[[Standing], Floats]
    rows: int
    scalars: int = 0
    memo: int = 0
    spare: int = 0
    # Turns weights that sum to 1 into a forecast.
    decide: Callable[[Learner, Round, Floats, Floats], None] = average
    # The options with their defaults; None marks a required one. Numbers reach the kernels in this order.
    options: Mapping[str, Any] = field(default_factory=dict)
    losses: tuple[str, ...] = CONVEX_LOSSES
    # The settings of the gradient trick that the theorem allows, the default first.
    gradient: tuple[bool, ...] = (True, False)
    # Whether the theorem speaks of the forecast's own loss and not of the weighted mean of the losses.
    charged_own_loss: bool = False
    takes_prior: bool = False
    # Whether the bound needs the outcomes' range, where the loss has none of its own.
    needs_range: bool = False
    # Prepares the state of the experts from this position on, who have just joined.
    admit: Callable[[Standing, int], None] | None = None
    # The part of the bound that is measured, where it is more than the drift.
    measured: Callable[[Standing], Floats] | None = None
    # For a method that draws: from the bounds on its expected mistakes and a chance of failure,
    # the bounds on its actual mistakes.
    actual_bound: Callable[[Standing, Floats, float], Floats] | None = None
    assumptions: tuple[str, ...] = ()
    # What to say when ``update`` returns False.
    failure: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is the registered method, so that it finds its compiled loop."""
        return _registered, (self.name,)

    @property
    def votes(self) -> bool:
        return self.losses == ("zero-one",)

    @property
    def has_offset(self) -> bool:
        """Whether its forecast can differ from the weighted mean."""
        return not self.votes and self.decide is not average


def _registered(name: str) -> Method:
    from hedgerow.experts.methods import METHODS

    return METHODS[name]
