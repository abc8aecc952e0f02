"""Change the body of a saved state and give it a right checksum. It must work or be refused.

Run ``python -m tests.combining.fuzz_states SECONDS`` for a long search.
"""

import base64
import json
import logging
import random
import sys
import time
import warnings
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import hedgerow
from hedgerow.files.documents import write_document
from hedgerow.messages import InputError

FIXTURES = Path(__file__).parent.parent / "fixtures" / "states-1"
EXPECTED = json.loads((FIXTURES / "expected.json").read_text())
ODD_VALUES = [None, True, -1, 0, 1, 3, 10**12, 0.5, "", "auto", "text", [], [0], [[0, 0]], {}, {"a": 1}]


def tamper(body, chance):
    if chance.random() < 0.4:
        name = chance.choice([name for name, text in body["arrays"].items() if text])
        cells = np.frombuffer(base64.b64decode(body["arrays"][name])).copy()
        cells[chance.randrange(len(cells))] = chance.choice([np.nan, np.inf, -1.0, 0.0, 0.5, 1e300, 5e-323])
        body["arrays"][name] = base64.b64encode(cells.tobytes()).decode()
        return
    holder, key = body, chance.choice(list(body))
    while isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.7:
        holder = holder[key]
        key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
    if chance.random() < 0.2:
        del holder[key]
    else:
        holder[key] = chance.choice(ODD_VALUES)


def trial(seed, path):
    """Return whether the state was refused."""
    chance = random.Random(seed)
    name = chance.choice(list(EXPECTED))
    body = json.loads((FIXTURES / f"{name}.json").read_text())["body"]
    tamper(body, chance)
    write_document(path, "combiner", 1, body)
    try:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            live = hedgerow.load(path)
            run = live.combine(EXPECTED[name]["table"])
            assert len(run.predictions) == len(EXPECTED[name]["predictions"]), f"seed {seed}"
            assert "Certificate" in str(run), f"seed {seed}"
            live.save(path)
    except InputError:
        return True
    return False


if __name__ == "__main__":
    logging.disable()
    deadline, refused = time.monotonic() + float(sys.argv[1]), 0
    with TemporaryDirectory() as folder:
        for seed in count():
            refused += trial(seed, Path(folder, "state.json"))
            if time.monotonic() > deadline:
                break
    print(f"{seed + 1:,} changed states: {refused:,} refused, and the rest ran.")
