"""The one loop over time. A batch is a long list of events, and a streaming step is a short one."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from hedgerow.compiled import kernel, leaf
from hedgerow.experts import state
from hedgerow.experts.arithmetic import Floats, flushed, normalise, spanned
from hedgerow.experts.losses import fill_losses, loss_of, slope_of, takes
from hedgerow.experts.method import Method
from hedgerow.experts.state import OWN_ROWS, OWN_SCALARS, PREDICTION, Learner, Lesson, Round

# Rows of the work array. The method's spare rows follow.
VALUES, AWAKE, LOSSES, REGRETS, WEIGHTS, SPARE = range(6)

DONE, BAD_FORECAST, BAD_OUTCOME, ASSUMPTION_FAILED = range(4)
STATUSES = 4


@leaf
def _load(forecasts: Floats, confidences: Floats, row: int, work: Floats, number: float) -> Round:
    values, awake = work[VALUES], work[AWAKE]
    for i in range(values.size):
        value = forecasts[row, i]
        present = value == value
        confidence = confidences[row, i] if confidences.size else 1.0
        present &= confidence > 0
        values[i] = value if present else 0.0
        awake[i] = confidence if present else 0.0
    lowest, highest = spanned(values, awake)
    return Round(values, awake, lowest, highest, number)


@leaf
def _mean_loss(weights: Floats, losses: Floats, near: float) -> float:
    """Summed from a value ``near`` the result, so that equal losses give exactly their value."""
    total = 0.0
    for i in range(weights.size):
        total += weights[i] * (losses[i] - near)
    return near + total


@leaf
def _tally(table: Floats, now: Round, losses: Floats, loss: float, drift: float) -> None:
    presence, regret, drifts = table[state.PRESENCE], table[state.REGRET], table[state.DRIFT]
    for i in range(losses.size):
        presence[i] += now.awake[i]
        regret[i] += now.awake[i] * (loss - losses[i])
    if drift != 0:
        for i in range(losses.size):
            drifts[i] += now.awake[i] * drift


@cache
def loop_of(method: Method) -> Callable[..., int]:
    """The loop, compiled around one method.

    An event is a row to forecast, or ``~row`` to learn from. The loop returns 0, or
    ``row * STATUSES + status`` for the row that stopped it, which has then changed nothing.
    """
    weigh, decide, update = method.weigh, method.decide, method.update
    charged_own_loss = method.charged_own_loss

    def loop(
        events: Any,
        owners: Any,  # Each row's learner.
        forecasts: Floats,
        confidences: Floats,  # Empty if all are 1.
        outcomes: Floats,
        weights: Floats,
        memos: Floats,
        settings: Floats,
        tables: Floats,
        scalars: Floats,
        work: Floats,
        replay: Floats,  # Room for a memo.
        issuing: bool,  # False for a look at the next forecast.
    ) -> int:
        kind, quantile = int(settings[state.LOSS_KIND]), settings[state.QUANTILE]
        least, most = settings[state.LOWEST_ALLOWED], settings[state.HIGHEST_ALLOWED]
        losses, regrets, spare = work[LOSSES], work[REGRETS], work[SPARE:]
        now = Round(losses, losses, 0.0, 0.0, 0.0)
        latest = -1
        for position in range(events.size):
            learning = events[position] < 0
            row = ~events[position] if learning else events[position]
            table, totals, outcome = tables[owners[row]], scalars[owners[row]], outcomes[row]
            learner = Learner(settings, table[state.PRIOR], table[OWN_ROWS:], totals[OWN_SCALARS:], spare)
            if outcome == outcome and not (least <= outcome <= most and takes(kind, outcome)):
                return row * STATUSES + BAD_OUTCOME
            if learning and outcome != outcome:
                continue

            # An outcome that comes late is learned with the weights of now; the difference is drift.
            late = learning and row != latest
            current = work[WEIGHTS] if late else weights[row]
            memo = replay if late else memos[row]
            latest = -1 if learning else row
            if late or not learning:
                now = _load(forecasts, confidences, row, work, totals[state.ISSUED])
                memo[state.OFFSET] = 0.0
                if now.lowest > now.highest:
                    for i in range(current.size):
                        current[i] = 0.0
                    memo[PREDICTION] = np.nan
                    continue
                if now.lowest < least or now.highest > most:
                    return row * STATUSES + BAD_FORECAST
                weigh(learner, now, current)
                normalise(current, now.awake)
                decide(learner, now, current, memo)
            if not learning:
                totals[state.ISSUED] += issuing
                continue
            if now.lowest > now.highest:
                continue

            played = memos[row, PREDICTION]
            loss, slope = loss_of(kind, quantile, played, outcome), slope_of(kind, quantile, played, outcome)
            fill_losses(kind, quantile, now.values, outcome, losses)
            if settings[state.GRADIENT]:
                replayed = memo[PREDICTION]
                charge, recharge = 0.0, slope * (replayed - played)
                for i in range(regrets.size):
                    regrets[i] = flushed(now.awake[i] * slope * (replayed - now.values[i]))
            else:
                if charged_own_loss:
                    charge, recharge = loss, loss_of(kind, quantile, memo[PREDICTION], outcome)
                else:
                    charge = _mean_loss(weights[row], losses, loss)
                    recharge = _mean_loss(current, losses, loss) if late else charge
                for i in range(regrets.size):
                    regrets[i] = flushed(now.awake[i] * (recharge - losses[i]))
            if not update(learner, now, Lesson(outcome, losses, regrets, memos[row], memo)):
                totals[state.ISSUED] -= not late
                return row * STATUSES + ASSUMPTION_FAILED
            _tally(table, now, losses, loss, charge - recharge)
            totals[state.ROUNDS] += 1
            totals[state.LOSS] += loss
            totals[state.CHARGED] += charge
            totals[state.REPLAYED] += recharge
            if now.lowest < now.highest:
                steepest = max(abs(slope), abs(slope_of(kind, quantile, memo[PREDICTION], outcome)))
                totals[state.MAGNITUDE] += abs(loss) + steepest * max(-now.lowest, now.highest)
        return DONE

    return kernel(loop, variant=method.name.replace("-", "_"), allocates=False)
