"""Importing is light, compiled code is kept, and it survives forks and other libraries' threads."""

import multiprocessing
import os
import shutil
import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest

import hedgerow


def python(code, **environment):
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=os.environ | environment
    )
    assert result.returncode == 0, result.stderr
    return result


@pytest.mark.parametrize("arguments", [["--help"], ["combine", "--help"], ["rules", "--help"]])
def test_help_loads_nothing_heavy(arguments):
    code = f"import sys; from hedgerow.cli.main import main; main({arguments}); print(*sys.modules)"
    assert not {"numpy", "numba", "polars", "sklearn"} & set(python(code).stdout.split())


def test_only_the_first_run_compiles_even_if_the_package_cannot_be_written(tmp_path):
    package = tmp_path / "hedgerow"
    shutil.copytree(Path(hedgerow.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in [package, *package.rglob("*/")]:  # Permissions would not stop the superuser.
        (folder / "__pycache__").touch()
    code = "import hedgerow; hedgerow.Weights(2, 'ml-poly').update([0, 1]); print(hedgerow.__file__)"
    environment = {
        "PYTHONPATH": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "NUMBA_CACHE_DIR": "",
    }
    first, second = python(code, **environment), python(code, **environment)
    assert first.stdout.startswith(str(package))
    assert "Compiling" in first.stderr
    assert second.stderr == ""


def both_jobs(_=None):
    rng = np.random.default_rng(0)
    forecasts, facts = rng.random((20_000, 8)), rng.random((300, 40_000)) < 0.5
    run = hedgerow.combine(forecasts, forecasts[:, 0], "ml-poly", series=np.arange(20_000) % 10)
    return run.mean_loss, str(hedgerow.RuleClassifier(form="and").fit(facts, facts[:, 1] & facts[:, 2]).rule_)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_children_and_threads_get_the_same_results():
    expected = both_jobs()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(both_jobs, range(2)).get(120) == [expected] * 2
    assert (
        joblib.Parallel(3, prefer="threads")(joblib.delayed(both_jobs)() for _ in range(3)) == [expected] * 3
    )
