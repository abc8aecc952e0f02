import pickle
import random
import signal
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import hedgerow
from hedgerow.files.store import is_store, open_store
from hedgerow.messages import InputError
from tests.genomes.presence_files import Presence, assert_same, held_by, rtab, simulated

FIXTURE = Path(__file__).parent.parent / "fixtures" / "store-1.store"
NAMES = st.text(st.characters(exclude_characters="\r\n", codec="utf-8"), min_size=1, max_size=70)


def blocks_of(matrix, size, convert=np.asarray):
    for start in range(0, len(matrix.features), size):
        yield matrix.features[start : start + size], convert(matrix.cells[start : start + size])


@given(
    features=st.lists(NAMES, min_size=1, max_size=20, unique=True),
    samples=st.lists(NAMES, min_size=1, max_size=70, unique=True),
    size=st.integers(1, 20),
)
def test_a_store_round_trips(tmp_path_factory, features, samples, size):
    matrix = Presence(features, samples, simulated(len(features), len(samples), size).cells)
    path = tmp_path_factory.getbasetemp() / "round.store"
    hedgerow.pack(blocks_of(matrix, size), path, samples)
    store = open_store(path)
    assert_same(held_by(store), matrix)
    assert [store.name(number) for number in reversed(range(len(features)))] == features[::-1]
    assert store.find([features[-1], "\nnot there"]) == {features[-1]: len(features) - 1}
    assert store.find(features) == {name: number for number, name in enumerate(features)}


def test_version_one_opens_for_good():
    cells = np.array(
        [[i % 2 == 0 for i in range(70)], [i % 3 == 0 for i in range(70)], [i == 69 for i in range(70)]]
    )
    assert_same(
        held_by(open_store(FIXTURE)),
        Presence(["ACGTA", "β-lactamase", "last"], [f"{i:03}" for i in range(70)], cells),
    )


@pytest.mark.parametrize(
    "convert",
    [np.ndarray.tolist, np.asfortranarray, np.float32, lambda cells: 256 * cells, scipy.sparse.csc_array],
)
def test_any_kind_of_array_is_packed(tmp_path, convert):
    matrix = simulated()
    assert_same(held_by(hedgerow.pack(blocks_of(matrix, 5, convert), tmp_path / "s", matrix.samples)), matrix)


def test_one_pair_needs_no_list_and_samples_need_no_names(tmp_path):
    store = hedgerow.pack((np.array([b"ACGTA", b"TTTTT"]), np.eye(2, 3)), tmp_path / "s")
    assert (store.names(), store.samples, store.shape) == (["ACGTA", "TTTTT"], ["0", "1", "2"], (3, 2))


@pytest.mark.parametrize(
    ("source", "samples", "message"),
    [
        ([], None, "nothing to pack"),
        (7, None, "type int"),
        (np.eye(3), None, "Block 1 is not a pair"),
        ([(["x"], [[1, 0], [0, 1]])], None, r"1 name and an array of shape \(2, 2\)"),
        ([(["x", "y"], [[1, 0], [0]])], None, "Block 1 .* rows of different lengths"),
        ([(["x"], [[1, 0]]), (["y"], [[1]])], None, "Block 2 has 1 column for 2 samples"),
        ([(["x"], [[1, np.nan]])], ["a", "b"], "'x' is nan in the sample 'b'"),
        ([(["x"], [[-1, 0]])], None, "'x' is -1"),
        ([(["x"], [["0", "1"]])], None, "Give Booleans or counts"),
        ([(["x\ny"], [[1, 0]])], None, "line break"),
        ([(["x", "y"], np.eye(2)), (["x"], [[1, 1]])], None, "'x' twice, for features 1 and 3"),
        ([(["x"], [[1, 0]])], ["a", "a"], "'a' 2 times"),
    ],
)
def test_bad_blocks_are_refused(tmp_path, source, samples, message):
    with pytest.raises(InputError, match=message):
        hedgerow.pack(source, tmp_path / "s", samples)


def test_every_flipped_byte_and_every_cut_is_refused(tmp_path):
    whole, path = FIXTURE.read_bytes(), tmp_path / "damaged.store"
    flipped = [whole[:at] + bytes([byte ^ 1 << at % 8]) + whole[at + 1 :] for at, byte in enumerate(whole)]
    for content in [*flipped, *(whole[:size] for size in range(len(whole))), whole + b"\0"]:
        path.write_bytes(content)
        assert is_store(path)
        with pytest.raises(InputError, match="damaged"):
            held_by(open_store(path))


def test_a_newer_version_is_refused(tmp_path):
    whole = FIXTURE.read_bytes()
    (tmp_path / "s").write_bytes(whole[:16] + struct.pack("<Q", 2) + whole[24:])
    with pytest.raises(InputError, match=r"version 2.*Upgrade"):
        open_store(tmp_path / "s")


def test_a_store_pickles_by_path_and_notices_new_content(tmp_path):
    matrix = simulated(2_000)
    pickled = pickle.dumps(hedgerow.pack(blocks_of(matrix, 500), tmp_path / "s", matrix.samples))
    assert len(pickled) < 500
    assert pickle.loads(pickled).names() == matrix.features
    hedgerow.pack(blocks_of(simulated(), 500), tmp_path / "s")
    with pytest.raises(InputError, match="not the one"):
        pickle.loads(pickled)


def test_the_command_packs_and_never_overwrites_data(command, tmp_path):
    first, second, store = tmp_path / "a.Rtab", tmp_path / "b.Rtab", tmp_path / "s"
    for path in (first, second):
        path.write_text(rtab(simulated()))
    assert command("pack", first, store, "--json").json == {
        "samples": 70,
        "features": 12,
        "bytes": store.stat().st_size,
    }
    for source, target in [(first, first), (first, second), (store, first), (store, store)]:
        assert "would be overwritten" in command("pack", source, target).err
    assert first.read_text() == second.read_text() == rtab(simulated())


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_pack_leaves_the_old_store(tmp_path, stop):
    old, new, store = simulated(), simulated(6_000, 400, seed=1), tmp_path / "s"
    hedgerow.pack(blocks_of(old, 5), store, old.samples)
    text = rtab(new).encode()
    script = "import sys; from hedgerow.cli.main import main; sys.exit(main())"
    with subprocess.Popen([sys.executable, "-c", script, "pack", "-", store], stdin=subprocess.PIPE) as run:
        # A write to a pipe returns only once most of it is read, so the pack is under way.
        run.stdin.write(text[: random.Random(stop).randrange(len(text) // 2, len(text))])
        run.stdin.flush()
        assert (tmp_path / ".s.part").exists()
        run.send_signal(stop)
        run.stdin.close()  # Ctrl-C ends the program that feeds the pipe, too.
        assert run.wait(60) in (-signal.SIGKILL, 130)
    assert_same(held_by(open_store(store)), old)
    (tmp_path / "new.Rtab").write_bytes(text)
    assert hedgerow.pack(tmp_path / "new.Rtab", store).names() == new.features
    assert not (tmp_path / ".s.part").exists()
