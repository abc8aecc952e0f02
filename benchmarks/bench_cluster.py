"""What a scan costs on a real Dask scheduler with two workers: bytes on the wire, and time."""

import tempfile
from pathlib import Path

import numpy as np
import psutil

import hedgerow
from benchmarks.timing import report, seconds
from hedgerow.cluster import ClusterScanner, connect
from hedgerow.rules.bits import unpack, width_of
from hedgerow.rules.dataset import Packed
from hedgerow.rules.learn import learn
from hedgerow.rules.options import RuleOptions
from tests.genomes.dask_processes import Cluster

SHAPES = [(1_000, 20_000), (1_000, 2_000_000), (10_000, 20_000), (100_000, 20_000)]
BLOCK = 2_000


def planted_store(path, samples, features):
    """A store of random features, and labels that are a conjunction of three with 5% flipped."""
    rng = np.random.default_rng(0)

    def blocks():
        for start in range(0, features, BLOCK):
            words = rng.integers(0, 2**64, (BLOCK, width_of(samples)), dtype=np.uint64)
            yield [f"k{start + row}" for row in range(BLOCK)], unpack(words)[:, :samples]

    store = hedgerow.pack(blocks(), path)
    present = unpack(store.words[[7, features // 2, features - 7]])[:, :samples]
    return store, (present.all(axis=0) ^ (rng.random(samples) < 0.05)).astype(np.intp)


def loopback_bytes(work):
    """Every byte between client, scheduler and workers, TCP headers and heartbeats included."""
    before = psutil.net_io_counters(pernic=True)["lo"].bytes_sent
    work()
    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent - before


def measure(client, store, labels):
    data, asked = Packed(store), []
    scanner = ClusterScanner(client, data)

    def recording(questions):
        asked.append(questions)
        return scanner(questions)

    def fit(scanner=None):
        return learn(data, labels, 2, RuleOptions(), scanner=scanner).rule

    assert fit(recording) == fit()
    sent = min(loopback_bytes(lambda: list(map(scanner, asked))) for _ in range(5))
    report(f"cluster fit, {len(store):,} by {store.n_features:,}", len(asked), "scans")
    report("  row masks in a scan", np.mean([each.masks.nbytes for each in asked]) / 1e3, "kB")
    report("  on the wire in a scan", sent / len(asked) / 2 / 1e3, "kB a worker")
    report("  one scan", 1e3 * seconds(lambda: list(map(scanner, asked)), 2) / len(asked), "ms")
    report("  the fit", seconds(lambda: fit(scanner), 1) / seconds(fit, 1), "times the local fit")


def main():
    with (
        tempfile.TemporaryDirectory() as folder,
        Cluster(Path(folder)) as cluster,
        connect(cluster.have_workers(2).address) as client,
    ):
        for shape in SHAPES:
            measure(client, *planted_store(Path(folder, "planted.store"), *shape))


if __name__ == "__main__":
    main()
