"""A saved document comes back exactly, or is refused with the cause."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow.files.documents import kind_of, read_document, write_document
from hedgerow.messages import InputError
from tests.files.fuzz_documents import trial

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@pytest.fixture
def saved(tmp_path):
    write_document(tmp_path / "x.json", "sample", 1, {"weight": 0.25, "name": '[{"\\' * 100})
    return tmp_path / "x.json"


@given(st.dictionaries(st.text(), VALUES))
def test_round_trip(tmp_path_factory, body):
    path = tmp_path_factory.getbasetemp() / "round-trip.json"
    write_document(path, "sample", 1, body)
    assert kind_of(path) == "sample"
    assert repr(read_document(path, "sample", 1, dict)) == repr(body)


def test_indenting_and_other_line_ends_do_no_harm(saved):
    saved.write_text(json.dumps(json.loads(saved.read_text()), indent=2), "utf-8-sig", newline="\r\n")
    assert read_document(saved, "sample", 2, dict)["weight"] == 0.25


def test_every_truncation_is_called_damage(saved):
    data = saved.read_bytes().rstrip()
    for end in range(len(data)):
        saved.write_bytes(data[:end])
        with pytest.raises(InputError, match="is damaged"):
            read_document(saved, "sample", 1, dict)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0.25", "0.26", "checksum"),
        ("0.25", "1e999", "checksum"),
        ("0.25", "NaN", "not a finite number"),
        ("0.25", "[" * 100_000, "32 levels of nesting"),
        ('"version":1', '"version":2', "newer Hedgerow"),
        ('"version":1', '"version":true', "version is unreadable"),
        ('"sample"', '"other"', "holds a saved 'other', but a 'sample' is needed"),
        ('"hedgerow"', '"else"', "not a file that Hedgerow saved"),
        ("{", "\x80\x04", "not a file that Hedgerow saved"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_refusals(old, new, cause, saved):
    saved.write_text(saved.read_text().replace(old, new, 1), "utf-8")
    with pytest.raises(InputError, match=cause):
        read_document(saved, "sample", 1, dict)


@pytest.mark.parametrize("build", [lambda body: body["absent"], lambda body: body["weight"][0], int])
def test_a_body_that_cannot_be_built_is_damaged(build, saved):
    with pytest.raises(InputError, match="is damaged"):
        read_document(saved, "sample", 1, build)


def test_a_short_fuzz(tmp_path):
    assert sum(trial(seed, tmp_path / "x.json") for seed in range(30)) > 1000
