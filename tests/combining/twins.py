"""Slow, obvious versions of the methods, for square loss with the gradient trick and for votes."""

import numpy as np
from scipy.special import expit, logit, logsumexp, softmax


class Hedge:
    def __init__(self, experts, learning_rate, share=0.0):
        self.log_weights, self.rate, self.share = np.full(experts, -np.log(experts)), learning_rate, share

    def weights(self, awake):
        return np.exp(self.log_weights)

    def update(self, regrets):
        kept = softmax(self.log_weights + self.rate * regrets)
        self.log_weights = np.log((1 - self.share) * kept + self.share / len(kept))


class AdaHedge:
    def __init__(self, experts):
        self.totals, self.gap = np.zeros(experts), 0.0

    def weights(self, awake):
        return softmax(self.totals * np.log(len(awake)) / self.gap) if self.gap else np.ones(len(awake))

    def update(self, regrets):
        if self.gap:
            rate = np.log(len(regrets)) / self.gap
            self.gap += logsumexp(rate * regrets, b=self.weights(regrets)) / rate
        else:
            self.gap += regrets.max()
        self.totals += regrets


class MLPoly:
    def __init__(self, experts):
        self.totals, self.squares, self.largest = np.zeros(experts), np.zeros(experts), 0.0

    def weights(self, awake):
        return self.totals.clip(0) / (self.squares + self.largest) if self.largest else 0 * awake

    def update(self, regrets):
        self.totals += regrets
        self.squares += regrets**2
        self.largest = max(self.largest, (regrets**2).max())


class BOA:
    def __init__(self, experts):
        self.scores, self.squares = np.zeros(experts), np.zeros(experts)

    def weights(self, awake):
        weights, tried = np.ones(len(awake)), (self.squares > 0) & (awake > 0)
        if tried.any():
            rates = 1 / np.sqrt(2.2 * self.squares[tried])
            weights[tried] = tried.sum() * softmax(np.log(rates) + rates * self.scores[tried])
        return weights

    def update(self, regrets):
        self.squares += regrets**2
        self.scores += regrets - regrets**2 / np.sqrt(2.2 * np.where(self.squares > 0, self.squares, 1))


RULES = {
    "hedge": lambda experts: Hedge(experts, 2.0),
    "fixed-share": lambda experts: Hedge(experts, 2.0, 0.01),
    "adahedge": AdaHedge,
    "ml-poly": MLPoly,
    "boa": BOA,
}


def mixed(weights, values, awake):
    played = weights * awake if (weights * awake).any() else awake
    return np.clip(played @ values / played.sum(), values[awake > 0].min(), values[awake > 0].max())


def weighting(name, forecasts, outcomes, awake, delay):
    rule, values, issued = RULES[name](forecasts.shape[1]), np.nan_to_num(forecasts), []
    awake = awake * ~np.isnan(forecasts)
    for row in range(len(outcomes)):
        if (old := row - 1 - delay) >= 0:
            replayed = mixed(rule.weights(awake[old]), values[old], awake[old])
            rule.update(awake[old] * 2 * (issued[old] - outcomes[old]) * (replayed - values[old]))
        issued.append(mixed(rule.weights(awake[row]), values[row], awake[row]))
    return np.array(issued)


def voting(votes, outcomes, beta, after_mistakes=False):
    """Weighted majority. With ``beta`` 0 it is restarted halving."""
    weights, issued = np.ones(votes.shape[1]), []
    for row, outcome in zip(votes, outcomes, strict=True):
        counted = weights if weights[~np.isnan(row)].any() else np.ones(len(row))
        issued.append(max(set(row[~np.isnan(row)]), key=lambda label: (counted[row == label].sum(), label)))
        if issued[-1] != outcome or not after_mistakes:
            weights = np.where(row == outcome, weights, beta * weights)
        weights = weights / weights.max() if weights.any() else np.ones(len(row))
    return np.array(issued)


class Limit:
    def __init__(self, growth=2):
        self.largest, self.growth = 0.0, growth

    def share(self, size, start):
        kept = min(size, self.growth * (self.largest or start))
        self.largest = max(self.largest or start, kept)
        return kept / size if size else 1.0


def auto(forecasts, outcomes):
    """The stack on tame data: no round is wild, and the experts who are awake never all agree."""
    experts = forecasts.shape[1]
    rules, limits = [MLPoly(experts), BOA(experts)], [Limit(), Limit()]
    guard_limit, loss_limit, error_limit = Limit(), Limit(4), Limit()
    losses, counts, typical, scale, noise = np.zeros(experts), np.zeros(experts), *np.zeros((3, 2))
    errors, last, lead, variance, seen, issued = np.zeros(3), 0.0, 0.0, 0.0, [], []
    gram, moments, coefficients = np.zeros((7, 7)), np.zeros(7), np.zeros(7)
    for row, outcome in zip(forecasts, outcomes, strict=True):
        awake, values, median = 1.0 * ~np.isnan(row), np.nan_to_num(row), np.nanmedian(row)
        spread = np.nanmedian(abs(row - median))
        record = (losses * (typical[1] / typical[0] if seen else 0) + 1) / (counts + 1)
        usual = spread**2 + (scale[0] / scale[1] if seen else 0)
        base = mixed((record + 0.1 * (values - median) ** 2 / usual) ** -2, values, awake)
        members = [mixed(rule.weights(awake), values, awake) for rule in rules]
        reach = error_limit.largest
        features = np.append(errors, np.array([last, median, *members]) - base).clip(-4 * reach, 4 * reach)
        seen += list(row[awake > 0])
        corrected = np.clip(base + np.clip(coefficients @ features, -reach, reach), min(seen), max(seen))
        share = expit(logit(0.08) + (0.2 * lead / np.sqrt(variance) if variance else 0))
        issued.append(corrected + share * (members[0] - corrected))

        seen.append(outcome)
        start = 2 * spread**2
        for rule, limit, member in zip(rules, limits, members, strict=True):
            regrets = awake * 2 * (member - outcome) * (member - values)
            rule.update(regrets * limit.share(abs(regrets).max(), start))
        advantage = 2 * (issued[-1] - outcome) * (corrected - members[0])
        advantage *= guard_limit.share(abs(advantage), start)
        lead, variance = lead + advantage, variance + share * (1 - share) * advantage**2
        middling = np.nanmedian((row - outcome) ** 2)
        kept = loss_limit.share(middling, start)
        typical = 0.93 * typical + [kept * middling, 1]
        losses = 0.93 * losses + awake * np.minimum(kept * (values - outcome) ** 2, 10 * loss_limit.largest)
        counts = 0.93 * counts + awake
        error = (outcome - base) * error_limit.share(abs(outcome - base), spread)
        errors += np.array([1, 0.3, 0.05]) * (error - errors)
        last, scale = base + error, 0.7 * scale + [error**2, 1]
        weight = (scale[0] / scale[1] + 0.3 * (features**2).mean()) ** -0.25
        noise = 0.995 * noise + [weight * error**2, 1]
        gram = 0.995 * gram + weight * np.outer(features, features)
        moments = 0.995 * moments + weight * features * error
        system = gram + np.diag(18 / noise[1] * np.maximum(noise[0], gram.diagonal()))
        for _ in range(2):
            coefficients += np.linalg.solve(np.tril(system), moments - system @ coefficients)
    return np.array(issued)
