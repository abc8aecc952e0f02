"""No adversary pushes a method past its certificate."""

import itertools

import numpy as np
import pytest

import hedgerow
from hedgerow.experts.losses import LOSSES, loss_of
from hedgerow.experts.methods import METHODS
from tests.combining.cases import NUMERIC, VOTING, options_of

RUNS = [
    {**options_of(name), "loss": loss, "gradient": gradient}
    | ({"outcome_range": None} if loss == "log" else {})
    | ({"quantile": 0.8} if loss == "pinball" else {})
    for name in NUMERIC
    for loss in METHODS[name].losses
    for gradient in METHODS[name].gradient
]


def halve_the_survivors(method, best_mistakes):
    """Split the survivors evenly, make the learner wrong, and spare expert 0 to the last."""
    live, mistakes = hedgerow.Combiner(method), 0
    for phase in range(best_mistakes + 1):
        survivors = list(range(100))
        while len(survivors) > 1 or (survivors and phase < best_mistakes):
            survivors = survivors[: len(survivors) // 2]
            votes = [int(expert not in survivors) for expert in range(100)]
            mistakes += live.predict(votes) != 0
            live.update(votes, 0)
    return mistakes, live.certificate


@pytest.mark.parametrize(("method", "best", "forced"), [("halving", 0, 6), ("restarted-halving", 100, 706)])
def test_the_halving_bounds_are_attained(method, best, forced):
    mistakes, certificate = halve_the_survivors(method, best)
    assert mistakes == certificate.observed == certificate.bound == forced
    assert certificate.best_mistakes == best


@pytest.mark.parametrize(
    "options",
    [
        {"method": "restarted-halving"},
        {"method": "weighted-majority"},
        {"method": "weighted-majority", "beta": 0.9, "update": "mistakes"},
        {"method": "randomized-weighted-majority", "epsilon": 0.3},
        {"method": "auto", "loss": "zero-one"},
    ],
)
@pytest.mark.parametrize("labels", [2, 3])
def test_an_adversary_who_sees_the_weights_stays_within_the_bound(options, labels):
    rng, live = np.random.default_rng(0), hedgerow.Combiner(**options)
    weights, wrong, closest = np.full(32, 1 / 32), np.zeros(32), 0.0
    for _ in range(150):
        # The right side is as heavy as it can be while it loses the vote.
        votes, room = rng.integers(1, labels, 32).astype(float), 0.999 / labels
        for expert in np.argsort(wrong, kind="stable"):
            if weights[expert] <= room:
                votes[expert], room = 0, room - weights[expert]
        votes[(votes != 0) & (rng.random(32) < 0.1) & (weights < 0.02)] = np.nan
        live.update(votes, 0)
        weights, wrong, certificate = live.weights, wrong + (votes != 0), live.certificate
        assert certificate.best_mistakes == wrong.min()
        closest = max(closest, certificate.observed / certificate.bound)
    assert 0.35 < closest <= 1


@pytest.mark.parametrize("name", [name for name in VOTING if name != "halving"])
@pytest.mark.parametrize("delay", [0, 2])
def test_every_short_sequence_of_votes_stays_within_the_bound(name, delay):
    rounds = [(0, 0), (0, 1), (1, 0), (1, 1), (np.nan, 0), (1, np.nan)]
    for sequence in itertools.product(rounds, repeat=3):
        run = hedgerow.combine(np.array(sequence * 2, float), np.zeros(6), method=name, delay=delay)
        made = run.certificate.actual_mistakes
        assert np.count_nonzero(run.predictions) == (run.certificate.observed if made is None else made)
        assert run.certificate.observed <= run.certificate.bound


def test_actual_mistakes_follow_the_expected_and_seldom_pass_their_bound():
    rng = np.random.default_rng(0)
    votes = (rng.random((200, 8)) < np.linspace(0.1, 0.9, 8)).astype(int)
    options = {"method": "randomized-weighted-majority", "epsilon": 0.2}
    runs = [hedgerow.combine(votes, np.zeros(200), seed=seed, **options).certificate for seed in range(300)]
    actual = np.array([run.actual_mistakes for run in runs])
    assert actual.mean() == pytest.approx(runs[0].observed, rel=0.02)
    assert actual.std() > 1
    assert np.mean(actual > runs[0].actual_bound) <= 0.05


def hostile(options, delay, sleepy, seed):
    """Each outcome is the end of the range that is furthest from the forecast, with calm spells between."""
    rng, experts = np.random.default_rng(seed), 2 + seed % 4
    low = 0.1 if options["loss"] == "percentage" else 0
    live, rows = hedgerow.Combiner(delay=delay, **options), []
    for time in range(40):
        values = rng.choice([0, 1, rng.random()], experts) if seed % 2 else rng.random(experts)
        values = 0.5 + (values - 0.5) * (1e-3 if time < 8 and seed % 3 == 0 else 1)
        awake = (
            np.maximum(rng.choice([0, 0.3, 1], experts), np.eye(experts)[time % experts]) if sleepy else None
        )
        prediction = live.predict(values, time=time, awake=awake)
        outcome = 1 if (values[0] > 0.5 if time // 10 % 2 else prediction < 0.5) else low
        live.update(values, outcome, time=time, awake=awake)
        rows.append((values, np.ones(experts) if awake is None else awake, prediction, outcome))
    return live.certificate, *map(np.array, zip(*rows, strict=True))


@pytest.mark.parametrize("options", RUNS, ids=lambda run: f"{run['method']}-{run['loss']}-{run['gradient']}")
def test_regret_stays_within_its_bound_with_absences_and_delays(options):
    kind = LOSSES[options["loss"]].kind
    for seed, (delay, sleepy) in enumerate(itertools.product([0, 4], [False, True])):
        certificate, values, awake, predictions, outcomes = hostile(options, delay, sleepy, seed)
        ours, theirs = (
            loss_of(kind, 0.8, predictions, outcomes),
            loss_of(kind, 0.8, values, outcomes[:, None]),
        )
        assert certificate.observed == pytest.approx((awake * (ours[:, None] - theirs)).sum(axis=0).max())
        assert certificate.bound == pytest.approx(certificate.theorem + certificate.measured)
        for rounds in range(1, 41, 3):
            run = hedgerow.combine(
                values[:rounds], outcomes[:rounds], awake=awake[:rounds], delay=delay, **options
            )
            assert run.certificate.observed <= run.certificate.bound


@pytest.mark.parametrize("name", NUMERIC)
def test_a_hill_climb_comes_close_to_the_bound_but_never_passes_it(name):
    """Absolute loss with outcomes at 0 is linear, so the gradient trick leaves no slack."""
    rng = np.random.default_rng(0)
    options = options_of(name) | ({} if METHODS[name].needs_range else {"loss": "absolute"})

    def closeness(values):
        certificate = hedgerow.combine(values, np.zeros(len(values)), delay=1, **options).certificate
        assert certificate.observed <= certificate.bound
        return (certificate.observed - certificate.measured) / certificate.theorem

    best, score = rng.random((12, 2)), -np.inf
    for _ in range(400):
        trial = np.where(rng.random(best.shape) < 0.15, rng.choice([0, 1, rng.random()], best.shape), best)
        if (found := closeness(trial)) > score:
            best, score = trial, found
    assert score > 0.3


@pytest.mark.parametrize("name", NUMERIC)
def test_the_bound_covers_an_expert_who_joins_a_stream_late(name):
    rng, live, regret = np.random.default_rng(0), hedgerow.Combiner(**options_of(name)), 0.0
    for step in range(120):
        outcome = rng.random()
        values = {f"e{expert}": rng.random() for expert in range(2 + step // 40)}
        values |= {"oracle": outcome} if step >= 70 else {}
        regret += (live.predict(values) - outcome) ** 2 if step >= 70 else 0
        live.update(values, outcome)
    assert regret <= live.certificate.observed + 1e-12 <= live.certificate.bound


@pytest.mark.parametrize("name", [name for name in NUMERIC if METHODS[name].takes_prior])
def test_a_prior_sets_the_first_weights_and_the_bound_covers_its_least_favoured(name):
    forecasts = {"good": np.zeros(50), "bad": np.full(50, 0.9)}
    run = hedgerow.combine(forecasts, np.zeros(50), prior={"bad": 999, "good": 1}, **options_of(name))
    assert run.weights[0] == pytest.approx([0.001, 0.999])
    assert run.certificate.observed <= run.certificate.bound


@pytest.mark.parametrize("name", NUMERIC)
@pytest.mark.parametrize("scale", [1e-200, 1e-90, 1e-72, 1, 1e50])
def test_the_bound_holds_at_any_scale_and_confidence(name, scale):
    rng, options = np.random.default_rng(0), options_of(name)
    options |= {"outcome_range": (0, max(scale, 1e-50))} if "outcome_range" in options else {}
    for _ in range(20):
        values, awake = rng.random((6, 3)) * scale, rng.choice([1e-200, 1e-9, 1], (6, 3))
        certificate = hedgerow.combine(values, values[:, 0], awake=awake, delay=1, **options).certificate
        assert certificate.observed <= certificate.bound < np.inf


@pytest.mark.parametrize("name", [name for name in NUMERIC if "log" in METHODS[name].losses])
def test_the_bound_holds_for_experts_who_are_certain_and_wrong(name):
    rng, options = np.random.default_rng(0), options_of(name) | {"loss": "log", "outcome_range": None}
    for _ in range(400):
        values, outcomes = rng.choice([0, 0.1, 0.5, 1], (3, 2)), rng.integers(2, size=3)
        certificate = hedgerow.combine(values, outcomes, delay=1, **options).certificate
        assert certificate.observed <= certificate.bound
