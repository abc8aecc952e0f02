import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hedgerow
from hedgerow.rules import equivalents
from hedgerow.rules.dataset import Packed


@given(seed=st.integers(0, 999), samples=st.sampled_from([3, 64, 70, 200]))
def test_equivalents_agree_with_a_plain_comparison(tmp_path_factory, seed, samples):
    rng = np.random.default_rng(seed)
    patterns = rng.random((3, samples)) < [[0.5], [0.02], [0.9]]
    cells = patterns[rng.integers(0, 3, 60)] ^ (rng.random((60, 1)) < 0.3)
    cells ^= rng.random(cells.shape) < 0.7 / samples
    names, rows = (
        np.array([f"f{number}" for number in range(60)]),
        rng.permutation(samples)[: 1 + samples // 2],
    )
    store = hedgerow.pack((names, cells), tmp_path_factory.getbasetemp() / "equivalents.store")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(equivalents, "_TASK_WORDS", 25)
        found = equivalents.find_equivalents(Packed(store).take(rows), [41, 7, 41])
    for column, group in zip([41, 7], found, strict=True):
        agree = cells[:, rows] == cells[column, rows]
        same, opposite = agree.all(axis=1) & (names != names[column]), ~agree.any(axis=1)
        assert group == (names[column], tuple(names[same]), tuple(names[opposite]))
        assert group.count == same.sum() + opposite.sum()
