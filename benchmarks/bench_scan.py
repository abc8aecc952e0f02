"""The one scan, and whole fits on a store, in passes of ``numpy.sum`` over the same words on one core."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.bench_rules import peak_bytes
from benchmarks.timing import one_core, report, seconds
from hedgerow import RuleClassifier
from hedgerow.files.store import Block, open_store, write_store
from hedgerow.rules.bits import pack, unpack
from hedgerow.rules.scan import Questions, scan

SAMPLES = 1000
EVERYONE = pack(np.ones(SAMPLES, bool))
PAGE = 10_000


def random_words(random, features):
    return random.integers(0, 2**64, (features, len(EVERYONE)), np.uint64) & EVERYONE


def one_scan(random):
    words, (good,) = random_words(random, 1_000_000), random_words(random, 1)
    masks = np.array([[[good, EVERYONE & ~good]]])
    question = Questions(masks, np.ones(1), np.array([[[1.0, 1.0, 0.0]]]), keep=1)
    with one_core():
        passes = seconds(partial(scan, words, question), 20) / seconds(words.sum, 20)
    report("One scan of 1,000 by 1,000,000, on one core", passes, "passes", at_most=2)


def random_store(random, features, path):
    pages = (
        Block("".join(f"k{j}\n" for j in range(start, start + PAGE)).encode(), random_words(random, PAGE))
        for start in range(0, features, PAGE)
    )
    with path.open("wb") as file, tempfile.TemporaryFile() as scratch:
        write_store(file, scratch, [f"s{i}" for i in range(SAMPLES)], pages)
    return open_store(path)


def fits(random, features, folder):
    store = random_store(random, features, folder / f"{features}.store")
    planted = [features // 7, features // 2, features - 3]
    first, second, third = unpack(store.words[planted])[:, :SAMPLES]
    y = (first & ~second & third) ^ (random.random(SAMPLES) < 0.05)
    with one_core():
        one_pass = seconds(store.words.sum)
    times = {}
    for form, most in (("list", 25), ("and", 15)):
        model, work = RuleClassifier(form=form), f"1,000 by {features:,}, {form}"
        fit = partial(model.fit, store, y)
        times[form] = seconds(fit, repeats=3)
        report(f"{work}: time", times[form] / one_pass, "passes", at_most=most)
        found = {condition.column for condition in model.rule_.conditions}
        report(f"{work}: features missed or added", len(found ^ set(planted)), "", at_most=0)
        report(f"{work}: memory besides the file", peak_bytes(fit) / 1e6, "MB", at_most=500)
    return times["list"]


def main():
    random = np.random.default_rng(0)
    one_scan(random)
    with tempfile.TemporaryDirectory() as folder:
        small, large = (fits(random, features, Path(folder)) for features in (1_000_000, 10_000_000))
    report("Ten times the features", large / small, "times as long")
