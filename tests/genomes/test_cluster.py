import socket
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import hedgerow
from hedgerow.cluster import ClusterScanner, connect, spread, workers
from hedgerow.messages import InputError
from hedgerow.rules.dataset import Packed
from tests.genomes.dask_processes import Cluster
from tests.genomes.presence_files import joined, rtab, simulated


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


@pytest.fixture
def cluster(running):
    return running.have_workers(2)


@pytest.fixture
def planted(tmp_path):
    matrix = simulated(3_001, 200)
    matrix.cells[2_900], matrix.cells[2_901] = matrix.cells[10], ~matrix.cells[10]
    labels = (matrix.cells[10] & ~matrix.cells[2_000]).astype(int)
    labels[::29] ^= 1
    (tmp_path / "labels.tsv").write_text(joined(zip(matrix.samples[3:], map(str, labels[3:]), strict=True)))
    return hedgerow.pack((matrix.features, matrix.cells), tmp_path / "kmers.store", matrix.samples), labels


@pytest.fixture(params=["rules", "combine"])
def job(request, planted, tmp_path):
    if request.param == "rules":
        return "rules", planted[0].path, "--labels", tmp_path / "labels.tsv", "--json"
    y, *experts = np.random.default_rng(0).normal(size=(4, 600))
    columns = {"series": np.arange(600) % 12, "y": y} | {f"e{i}": y + e for i, e in enumerate(experts)}
    pl.DataFrame(columns).write_csv(tmp_path / "forecasts.csv")
    return "combine", tmp_path / "forecasts.csv", "--method", "ml-poly", "--json"


def test_a_cluster_gives_the_local_result_also_when_a_worker_dies(cluster, command, job):
    local = command(*job).json
    assert command(*job, "--scheduler", cluster.address).json == local
    with cluster.killing_a_worker(task=2):
        assert command(*job, "--scheduler", cluster.address).json == local


def test_the_estimator_takes_a_client(cluster, planted):
    with connect(cluster.address) as client:
        remote = hedgerow.RuleClassifier(form="and", client=client).fit(*planted)
    assert remote.model_ == hedgerow.RuleClassifier(form="and").fit(*planted).model_
    assert sum(group.count for group in remote.model_.equivalents) == 2


def test_a_share_beyond_the_memory_limit_is_scanned_in_parts(cluster, planted):
    def set_limit(limit, dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = False
        dask_worker.memory_manager.memory_limit = limit

    with connect(cluster.address) as client:
        client.run(set_limit, 4 * 32 * 400)  # A quarter of it holds 400 features.
        scanner = ClusterScanner(client, Packed(planted[0]))
        parts = scanner.map_reduce(lambda words, first: [(first, len(words))], np.vstack)
        model = hedgerow.RuleClassifier(client=client).fit(*planted).model_
        client.run(set_limit, 2**40)
    assert parts[:, 1].tolist() == [400, 400, 400, 300, 400, 400, 400, 301]
    assert model == hedgerow.RuleClassifier().fit(*planted).model_


def test_results_come_in_order_and_are_not_taken_for_tasks(cluster):
    items = [(len, "abc"), "x", {"key": 1}]
    with connect(cluster.address) as client:
        assert spread(client, repr, items) == list(map(repr, items))


def test_a_store_that_workers_cannot_see_is_named(cluster, planted):
    store, labels = planted
    with connect(cluster.address) as client:
        hedgerow.pack((["other"], np.ones((1, 200))), store.path)
        with pytest.raises(InputError, match=r"cannot see the store .* a different"):
            hedgerow.RuleClassifier(client=client).fit(store, labels)
        store.path.unlink()
        with pytest.raises(InputError, match=r"cannot see the store .*No such file"):
            hedgerow.RuleClassifier(client=client).fit(store, labels)


def test_a_matrix_must_be_packed_for_a_cluster(cluster, command, planted, tmp_path):
    (tmp_path / "m.Rtab").write_text(rtab(simulated()))
    run = command(
        "rules", tmp_path / "m.Rtab", "--labels", tmp_path / "labels.tsv", "--scheduler", cluster.address
    )
    assert "hedgerow pack" in run.err


def test_a_cluster_that_lacks_workers_or_its_scheduler_gets_a_message(tmp_path, monkeypatch):
    with Cluster(tmp_path) as empty, connect(empty.address) as client:
        monkeypatch.setattr(workers, "PATIENCE", 0.1)
        with pytest.raises(InputError, match="has no workers"):
            spread(client, abs, [1])
        waiting = client.submit(abs, 1)
        monkeypatch.setattr(workers, "_PATIENCE_MID_RUN", 0.1)
        with pytest.raises(InputError, match="has no workers"):
            workers.gather(client, [waiting], "Waiting")
        empty.scheduler.kill()
        empty.scheduler.wait()
        with pytest.raises(InputError, match="failed in mid-run"), workers.explaining_failures():
            workers.gather(client, [waiting], "Waiting")
        with pytest.raises(InputError, match="failed in mid-run"):
            spread(client, abs, [1])


def test_an_unreachable_scheduler_gets_a_message(command, job, monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as closed:
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
    run = command(*job, "--scheduler", address)
    assert run.status != 0
    assert f"Cannot reach a Dask scheduler at {address}" in run.err


def test_dask_is_needed_only_for_a_scheduler(planted, tmp_path):
    script = (
        "import sys; sys.modules.update(dask=None, distributed=None); from hedgerow.cli.main import main; "
        "assert main(sys.argv[1:]) == 0; main([*sys.argv[1:], '--scheduler', 'unused'])"
    )
    arguments = ["rules", planted[0].path, "--labels", tmp_path / "labels.tsv"]
    run = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True
    )
    assert "hedgerow[cluster]" in run.stderr
