"""AdaBoost as multiplicative weights over the training rows, with its training-error bound."""

import numpy as np

import hedgerow


def boost(votes, labels, rounds=50):
    """``votes`` is rows by weak rules and, like ``labels``, holds -1 and 1.

    Returns each rule's say, and the bound.
    """
    rows = hedgerow.Weights(len(labels), method="hedge", learning_rate=1.0)
    says, bound = np.zeros(votes.shape[1]), 1.0
    for _ in range(rounds):
        errors = rows.weights @ (votes != labels[:, None])
        best = np.argmin(errors)
        if errors[best] == 0:
            return np.eye(len(says))[best], 0.0
        if errors[best] >= 0.5:
            break
        say = np.log((1 - errors[best]) / errors[best]) / 2
        says[best] += say
        bound *= 2 * np.sqrt(errors[best] * (1 - errors[best]))
        # A row loses weight where the rule is right.
        rows.update(say * votes[:, best] * labels)
    return says, bound


if __name__ == "__main__":
    votes = np.random.default_rng(0).choice([-1, 1], (500, 20))
    labels = np.sign(votes[:, :5].sum(axis=1))
    says, bound = boost(votes, labels)
    print(
        f"The training error is {np.mean(np.sign(votes @ says) != labels):.3f}, and its bound is {bound:.3f}."
    )
    print("The bound says nothing about new rows.")
