"""Damage saved documents at random. Each must give its own body or a refusal.

Run ``python -m tests.files.fuzz_documents SECONDS`` for a long search.
"""

import json
import random
import sys
import time
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from hedgerow.files.documents import kind_of, read_document, write_document
from hedgerow.messages import InputError

PIECES = [
    *(bytes([code]) for code in b'{}[]",:\\ 0-.e\x00\xff'),
    *(
        b"NaN",
        b"-Infinity",
        b"1e999",
        b"null",
        b"true",
        b"\\ud800",
        b'"body":',
        b'"version":',
        b"\xef\xbb\xbf",
    ),
    *(b"[" * 5000, b'{"a":' * 5000, b"9" * 5000),
]


def random_value(chance, depth=0):
    if depth < 4 and chance.random() < 0.4:
        items = [random_value(chance, depth + 1) for _ in range(chance.randrange(4))]
        return items if chance.random() < 0.5 else {f"{index}]": item for index, item in enumerate(items)}
    text = "".join(chance.choices('a"\\[{é\n\U0001f600', k=chance.randrange(5)))
    return chance.choice([None, True, chance.randrange(-99, 10**20), chance.gauss(0, 1e9), text])


def damaged(data, chance):
    if chance.random() < 0.1:
        document = json.loads(data)
        return json.dumps(document | {chance.choice(list(document)): random_value(chance)}).encode()
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 1, 5, len(data)])
        piece = chance.choice([b"", chance.randbytes(1), chance.choice(PIECES), data[start // 2 : start]])
        data = data[:start] + piece + data[end:]
    return data


def trial(seed, path):
    """Damage one document in many ways, and return how many of them were refused."""
    chance = random.Random(seed)
    body = {"first": random_value(chance), "second": random_value(chance)}
    write_document(path, "sample", 1, body)
    data, refused = path.read_bytes(), 0
    for _ in range(50):
        path.write_bytes(damaged(data, chance))
        try:
            assert isinstance(kind_of(path), str), f"seed {seed}"
            assert read_document(path, "sample", 1, dict) == body, f"seed {seed}"
        except InputError:
            refused += 1
    return refused


def main(seconds):
    deadline, refused = time.monotonic() + seconds, 0
    with TemporaryDirectory() as folder:
        for seed in count():
            refused += trial(seed, Path(folder, "document.json"))
            if time.monotonic() > deadline:
                break
    print(f"{50 * (seed + 1):,} damaged documents: {refused:,} refused, and the rest gave their own body.")


if __name__ == "__main__":
    main(float(sys.argv[1]))
