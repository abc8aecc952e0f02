import pytest

from tests.genomes.fuzzing import fuzz_matrices, fuzz_store


@pytest.mark.parametrize("fuzz", [fuzz_matrices, fuzz_store])
def test_damaged_input_is_read_rightly_or_refused(tmp_path, fuzz):
    assert {fuzz(seed, tmp_path / "input") for seed in range(300)} == {True, False}
