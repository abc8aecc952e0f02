"""The certificate over time, against running each prefix of the rows afresh."""

import numpy as np
import pytest

import hedgerow
from hedgerow.experts.history import certificates_over_time
from tests.report import cases

FORECASTS, OUTCOMES = cases.numbers(48)
FORECASTS[::5, 1] = OUTCOMES[7] = np.nan
VOTES, TRUTH = cases.votes([0, 1], 48)
STEPS = np.arange(48)


@pytest.mark.parametrize(
    ("forecasts", "outcomes", "roles", "options"),
    [
        (FORECASTS, OUTCOMES, {"time": STEPS}, {}),
        (FORECASTS, OUTCOMES, {"time": STEPS // 4}, {}),
        (FORECASTS, OUTCOMES, {"time": STEPS[::-1]}, {"delay": 2}),
        (FORECASTS, OUTCOMES, {"time": STEPS // 3 + STEPS % 3, "series": STEPS % 3}, {"method": "ml-poly"}),
        (FORECASTS, OUTCOMES, {"time": STEPS // 3 + STEPS % 3 + 1, "cutoff": STEPS // 3}, {}),
        (VOTES, TRUTH, {"time": STEPS}, {"method": "weighted-majority"}),
        (VOTES, TRUTH, {"time": STEPS // 2}, {"method": "randomized-weighted-majority"}),
    ],
)
def test_each_certificate_is_that_of_the_rows_so_far(forecasts, outcomes, roles, options):
    run = hedgerow.combine(forecasts, outcomes, **roles, **options)
    trail = certificates_over_time(run.history, run.panel, points=9)
    assert len(trail) == 9
    assert max(trail) == roles["time"].max()
    for time, certificate in trail.items():
        early = roles["time"] <= time
        early_roles = {role: values[early] for role, values in roles.items()}
        own = hedgerow.combine(forecasts[early], outcomes[early], **early_roles, **options).certificate
        assert (certificate.rounds, certificate.actual_mistakes) == (own.rounds, own.actual_mistakes)
        assert [certificate.observed, certificate.bound] == pytest.approx([own.observed, own.bound])


def test_without_times_the_clock_counts_within_each_series():
    run = hedgerow.combine(*cases.numbers(5), series=list("abaab"))
    assert run.history.clock().tolist() == [1, 1, 2, 3, 2]


def test_a_history_that_gives_other_forecasts_has_no_certificates():
    run = hedgerow.combine(FORECASTS, OUTCOMES, delay=2)
    assert certificates_over_time(run.history._replace(delay=0), run.panel) == {}
