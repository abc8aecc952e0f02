"""A kill, a full disk, Ctrl-C or a second writer loses nothing."""

import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from hedgerow.files.atomic import locked, refuse_overwriting, replacing
from hedgerow.files.documents import read_document, write_document
from hedgerow.messages import InputError

COUNT = """
import sys
from hedgerow.files.atomic import locked
from hedgerow.files.documents import read_document, write_document
path, times, padding = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
for _ in range(times):
    with locked(path):
        count = read_document(path, "counter", 1, lambda body: body["count"]) + 1
        write_document(path, "counter", 1, {"count": count, "padding": "x" * padding})
    print(count, flush=True)
"""
FILL_THE_DISK = """
import resource, sys
import numpy as np, polars as pl
from hedgerow.files.documents import write_document
from hedgerow.files.outputs import write_table
frame = pl.DataFrame({"x": np.random.default_rng(0).random(3000)})
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
for path in sys.argv[1:]:
    try:
        if path.endswith(".json"):
            write_document(path, "x", 1, frame.to_dict(as_series=False))
        else:
            write_table(path, frame)
    except OSError as error:
        print(error)
"""


def start(script, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", script, *map(str, arguments)], stdout=subprocess.PIPE, text=True
    )


def count_in(path):
    return read_document(path, "counter", 1, lambda body: body["count"])


@pytest.fixture
def counter(tmp_path):
    write_document(tmp_path / "state.json", "counter", 1, {"count": 0})
    return tmp_path / "state.json"


def test_kills_leave_a_whole_file_and_the_next_run_clears_up(counter):
    chance = random.Random(0)
    for _ in range(8):
        with start(COUNT, counter, 10**6, 10**6) as writer:
            first = writer.stdout.readline()
            time.sleep(chance.uniform(0, 0.03))
            writer.kill()
            reported = int((first + writer.stdout.read()).split()[-1])
        assert count_in(counter) in (reported, reported + 1)
    write_document(counter, "counter", 1, {"count": 0})
    assert list(counter.parent.iterdir()) == [counter]


def test_processes_lose_no_update(counter):
    writers = [start(COUNT, counter, 150, 0) for _ in range(3)]
    seen = [int(count) for writer in writers for count in writer.communicate()[0].split()]
    assert sorted(seen) == list(range(1, 451))
    assert count_in(counter) == 450


def test_threads_lose_no_update(counter):
    def add(_):
        with locked(counter):
            write_document(counter, "counter", 1, {"count": count_in(counter) + 1})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, range(100)))
    assert count_in(counter) == 100


def test_a_full_disk_leaves_the_old_files(tmp_path):
    paths = [tmp_path / f"old.{suffix}" for suffix in ("json", "csv", "csv.gz", "parquet", "xlsx")]
    for path in paths:
        path.write_text("old")
    said = start(FILL_THE_DISK, *paths).communicate()[0]
    for path in paths:
        assert f"Could not write {path}: " in said
        assert path.read_text() == "old"
    assert set(tmp_path.iterdir()) == set(paths)


def test_ctrl_c_leaves_the_old_file(counter):
    with pytest.raises(KeyboardInterrupt), replacing(counter) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert count_in(counter) == 0
    assert list(counter.parent.iterdir()) == [counter]


def test_links_and_permissions_survive(counter, tmp_path):
    counter.chmod(0o600)
    (link := tmp_path / "link").symlink_to(counter)
    write_document(link, "counter", 1, {"count": 5})
    assert link.is_symlink() and count_in(counter) == 5
    assert counter.stat().st_mode & 0o777 == 0o600


def test_an_output_that_is_an_input_is_refused_under_any_name(counter, tmp_path):
    (tmp_path / "soft").symlink_to(counter)
    (tmp_path / "hard").hardlink_to(counter)
    for name in (counter.name, f"../{tmp_path.name}/{counter.name}", "soft", "hard"):
        with pytest.raises(InputError, match="is an input"):
            refuse_overwriting([None, counter], [None, "-", tmp_path / name])
    with pytest.raises(InputError, match="two outputs"):
        refuse_overwriting([counter], [tmp_path / "new.csv", tmp_path / "new.csv"])
