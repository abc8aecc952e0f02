"""States open whole, for good, or are refused with a message."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow
from tests.combining.fuzz_states import trial

FIXTURES = Path(__file__).parent.parent / "fixtures" / "states-1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_version_1_state_opens_and_goes_on(name):
    """Each has two series, a delay, an outcome that is held and a row that awaits its own."""
    live, expected = hedgerow.load(FIXTURES / f"{name}.json"), EXPECTED[name]
    assert [live.certificate.observed, live.certificate.bound] == pytest.approx(expected["certificate"])
    assert live.combine(expected["table"]).predictions.tolist() == pytest.approx(expected["predictions"])


names = st.text(min_size=1, max_size=5)
numbers = st.one_of(st.none(), st.floats(-1e50, 1e50))


@given(st.data(), st.sampled_from([numbers, st.one_of(st.none(), names)]), st.integers(0, 2))
def test_a_round_trip_changes_nothing(tmp_path_factory, data, cells, delay):
    folder = tmp_path_factory.mktemp("state")
    live = hedgerow.Combiner(loss="square" if cells is numbers else "zero-one", delay=delay)
    experts = st.sampled_from(data.draw(st.lists(names, min_size=1, max_size=3)))
    rounds = st.tuples(st.dictionaries(experts, cells, min_size=1), cells, names, st.integers(0, 5))
    history = data.draw(st.lists(rounds, max_size=8))
    for values, outcome, series, time in history:
        live.update(values, outcome, series=series, time=time)
    live.save(folder / "first.json")
    twin = hedgerow.load(folder / "first.json")
    for combiner, name in ((live, "live.json"), (twin, "twin.json")):
        for values, outcome, series, time in history:
            combiner.update(values, outcome, series=series, time=time + 3)
        combiner.save(folder / name)
    assert (folder / "live.json").read_bytes() == (folder / "twin.json").read_bytes()
    assert twin.certificate.observed <= twin.certificate.bound < np.inf


def test_saving_over_the_update_of_another_run_is_refused(tmp_path):
    hedgerow.Combiner().save(tmp_path / "state.json")
    first, second = hedgerow.load(tmp_path / "state.json"), hedgerow.load(tmp_path / "state.json")
    first.update([1.5, 2.5], 2.0)
    first.save(tmp_path / "state.json")
    with pytest.raises(ValueError, match="Another run has saved"):
        second.save(tmp_path / "state.json")
    assert hedgerow.load(tmp_path / "state.json").certificate.rounds == 1


def test_a_body_that_was_tampered_with_never_crashes(tmp_path):
    assert 100 < sum(trial(seed, tmp_path / "state.json") for seed in range(5600, 5900)) < 300
