"""The bare weighting method, over vectors of losses."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hedgerow.experts.arithmetic import Floats
from hedgerow.experts.certificate import Certificate, certify
from hedgerow.experts.losses import GIVEN_LOSSES, LARGEST_VALUE
from hedgerow.experts.method import CONVEX_LOSSES, average
from hedgerow.experts.methods import METHODS
from hedgerow.experts.panel import Panel
from hedgerow.experts.setup import set_up
from hedgerow.experts.state import LOSS
from hedgerow.experts.stepper import Stepper
from hedgerow.messages import InputError, listed


class Weights:
    """Multiplicative weights over any losses: read ``weights``, then ``update(losses)``.

    A round costs ``weights . losses``. On any sequence, the total exceeds each expert's by at most
    ``certificate.bound``.

    Parameters
    ----------
    experts
        How many there are.
    method
        "adahedge", "hedge", "fixed-share", "ml-poly" or "boa".
    **options
        The method's options, such as ``learning_rate``, ``share`` and ``prior``.

    Examples
    --------
    >>> weights = Weights(3, method="hedge", learning_rate=1.0)
    >>> weights.update([0.0, 1.0, 0.3])
    >>> weights.weights.round(2)
    array([0.47, 0.17, 0.35])
    """

    def __init__(self, experts: int, method: str = "adahedge", **options: Any) -> None:
        bare = [
            name for name, one in METHODS.items() if one.decide is average and one.losses == CONVEX_LOSSES
        ]
        if method not in bare:
            raise InputError(f"Weights cannot run the method {method!r}. It runs {listed(bare)}.")
        if not isinstance(experts, int | np.integer) or experts < 1:
            raise InputError(f"experts must be a whole number, 1 or more, not {experts!r}.")
        self._panel = Panel(set_up(method, GIVEN_LOSSES, options))
        self._panel.admit([str(expert) for expert in range(experts)])
        self._stepper = Stepper(self._panel, self._panel.states)

    @property
    def weights(self) -> Floats:
        """The weights for the next round. They sum to 1."""
        self._stepper.values[:] = 0
        self._stepper.forecast()
        return self._stepper.rows.weights[0].copy()

    def update(self, losses: ArrayLike) -> None:
        """Learn from each expert's loss in this round."""
        losses = np.asarray(losses, float)
        if losses.shape != self._stepper.values.shape:
            raise InputError(
                f"Expected {len(self._panel.experts)} losses, one an expert, not shape {losses.shape}."
            )
        if not abs(losses).max() <= LARGEST_VALUE:
            expert = int(np.argmin(abs(losses) <= LARGEST_VALUE))
            raise InputError(
                f"Expert {expert}'s loss is {losses[expert]:g}: it must be within {LARGEST_VALUE:g} of 0."
            )
        self._stepper.values[:] = losses
        self._stepper.learn(0.0)

    @property
    def total_loss(self) -> float:
        """The sum of ``weights . losses`` over the rounds so far."""
        return float(self._panel.states.scalars[0, LOSS])

    @property
    def certificate(self) -> Certificate:
        """The regret so far, and its bound."""
        return certify(self._panel.setup, self._panel.states)

    def __reduce__(self) -> tuple[Any, ...]:
        return _resumed, (self._panel,)


def _resumed(panel: Panel) -> Weights:
    """A stepper holds views and compiled code, so a copy makes its own."""
    weights = Weights.__new__(Weights)
    weights._panel, weights._stepper = panel, Stepper(panel, panel.states)
    return weights
