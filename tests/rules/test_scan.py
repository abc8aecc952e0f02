import numpy as np
import pytest

from hedgerow.rules import bits
from hedgerow.rules import scan as scanning
from hedgerow.rules.masks import mask_rows
from hedgerow.rules.patterns import make_tests, pack_tests
from hedgerow.rules.scan import Questions, merge, scan
from hedgerow.rules.thresholds import grid


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int8, np.int64, np.float32])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(1, 1), (64, 3), (65, 1100), (4200, 1030)])
def test_packing_a_matrix_keeps_every_cell(dtype, order, shape):
    flags = np.random.default_rng(0).integers(0, 2, shape, bool)
    found = bits.unpack(bits.pack_columns(np.asarray(flags, dtype, order)))
    assert (found[:, : shape[0]] == flags.T).all()
    assert not found[:, shape[0] :].any()


@pytest.mark.parametrize("other", [np.uint8(2), np.int8(-1), 256, 0.5, np.nan])
def test_one_late_cell_that_is_not_0_or_1_stops_packing(other):
    matrix = np.zeros((100, 1500), np.asarray(other).dtype)
    matrix[-1, -1] = other
    assert bits.pack_columns(matrix) is None


@pytest.mark.parametrize("rows", [1, 63, 64, 2048, 2049, 2200])
def test_ranges_are_packed_as_numpy_compares_them(rows):
    cells = np.random.default_rng(rows).choice([-np.inf, -1, 0, 1, 2, np.inf, np.nan], (1, rows))
    tests = make_tests(0, [0, np.nan, 0, np.nan], [np.inf, 1, 1, np.inf])
    expected = np.vstack([cells > 0, cells <= 1, cells == 1, ~np.isnan(cells)])
    assert (pack_tests(cells, np.zeros(4, np.intp), tests) == bits.pack(expected)).all()


def test_the_grid_cuts_both_sides_of_a_heavy_value_and_is_not_collapsed_by_it():
    values = np.concatenate([np.arange(-100.0, 0), np.zeros(5000), np.arange(1.0, 101)])
    cuts = grid(values[None], None, len(values))[0]
    assert {-1, 0} <= set(cuts)
    assert min((cuts < -1).sum(), (cuts > 0).sum()) >= 6


@pytest.mark.parametrize("kind", ["few", "whole", "any"])
def test_planes_add_up_to_the_weights(kind):
    random = np.random.default_rng(0)
    weights = {
        "few": random.choice([0.3, 2.5], 300),
        "whole": random.integers(1, 1000, 300).astype(float),
        "any": random.exponential(size=300),
    }[kind]
    labels = mask_rows(np.arange(300) % 2, 2, weights, None, 300)
    found = labels.plane_weights @ bits.unpack(labels.planes)[:, :300]
    assert abs(found - weights).max() <= (weights.mean() / 16 if kind == "any" else 0)


def slow_ranking(flags, sides, weights, rate, keep, one_sided):
    ranked, seen = [], set()
    for literal in range(2 * len(flags)):
        holds = flags[literal // 2] ^ bool(literal % 2)
        good, bad = weights @ (sides & holds).sum(axis=2)
        score, behaviour = rate[0] * good - rate[1] * bad - rate[2], (sides & holds).tobytes()
        if score > 0 and behaviour not in seen and not (literal % 2 and one_sided[literal // 2]):
            seen.add(behaviour)
            ranked.append((-score, literal))
    return [(-score, literal) for score, literal in sorted(ranked)[:keep]]


@pytest.mark.parametrize("rows", [6, 64, 200, 2500])
def test_the_scan_agrees_with_counting_however_it_is_divided(rows, monkeypatch):
    random = np.random.default_rng(rows)
    flags = (random.random((150, rows)) < 0.5)[random.integers(0, 150, 400)]
    one_sided = random.random(400) < 0.2
    good = random.random((2, 2, rows)) < 0.4
    sides = np.stack([good, ~good & (random.random(good.shape) < 0.7)], axis=2)
    weights, rates = np.array([1.0, 2.0]), np.array([[[1.0, 1, -5], [3, 2, 0]]] * 2)
    words, questions = bits.pack(flags), Questions(bits.pack(sides), weights, rates, keep=7)
    parts = [scan(words[a:b], questions, a, one_sided[a:b]) for a, b in [(333, 400), (0, 5), (5, 333)]]
    tops = [scan(words, questions, one_sided=one_sided), merge(parts)]
    monkeypatch.setattr(scanning, "_TASK_WORDS", 50)
    for top in [*tops, scan(words, questions, one_sided=one_sided)]:
        for at in np.ndindex(2, 2):
            found = [pair for pair in zip(top.scores[at], top.literals[at], strict=True) if pair[0] > 0]
            assert found == slow_ranking(flags, sides[at[0]], weights, rates[at], 7, one_sided)
