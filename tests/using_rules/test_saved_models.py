import json
import pickle
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

from hedgerow import RuleClassifier
from hedgerow.files.documents import write_document
from hedgerow.files.models import KIND, load_model, save_model
from hedgerow.messages import InputError
from hedgerow.report.rule_text import model_text
from hedgerow.rules.export_python import to_python
from hedgerow.rules.export_sql import to_sql
from tests.using_rules.drawn import cases, model_of

FIXTURE = Path(__file__).parent.parent / "fixtures" / "model_v1.json"


@given(case=cases())
def test_a_model_comes_back_as_it_was(tmp_path_factory, case):
    model, path = model_of(*case), tmp_path_factory.getbasetemp() / "round_trip.json"
    save_model(model, path)
    loaded = load_model(path)
    assert loaded == model
    assert (str(loaded), to_sql(loaded.rule)) == (str(model), to_sql(model.rule))


def test_the_version_1_fixture_opens_and_predicts(command, tmp_path):
    model = load_model(FIXTURE)
    assert (model.target, model.rule.classes, model.rule.size) == ("outcome", ("bad", "good"), 7)
    assert model.rule.kinds == {"age": "number", "hue": "category", "opened": "date", "insured": "number"}
    rows = [
        "30,red,2020-01-01,true",
        "30,teal,2021-01-01,false",
        "?,teal,2019-01-01,true",
        "70,red,2019-01-01,true",
    ]
    (tmp_path / "new.csv").write_text("\n".join(["age,hue,opened,insured", *rows]))
    lines = command("predict", FIXTURE, tmp_path / "new.csv").out.splitlines()[1:]
    assert [line.split(",")[:2] for line in lines] == [
        ["good", "1"],
        ["bad", "2"],
        ["bad", "3"],
        ["good", "4"],
    ]


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def test_no_forged_field_becomes_code_or_a_traceback(tmp_path):
    payload = '\');raise SystemExit#\nraise SystemExit\n"""'
    forgeries = [payload, None, -1, 10**400, 0.5, [], {}, [payload], {"date": payload}, "\ud800"]
    random, opened = np.random.default_rng(0), 0
    for *parents, last in list(places(json.loads(FIXTURE.read_text())["body"]))[1:]:
        for forgery in [payload, forgeries[random.integers(1, len(forgeries))]]:
            holder = body = json.loads(FIXTURE.read_text())["body"]
            for key in parents:
                holder = holder[key]
            holder[last] = forgery
            write_document(tmp_path / "forged.json", KIND, 1, body)
            with suppress(InputError):
                model, namespace = load_model(tmp_path / "forged.json"), {}
                exec(to_python(model.rule), namespace)
                assert namespace["predict"](dict.fromkeys(model.rule.kinds)) in model.rule.classes
                assert b"Certificate" in model_text(model).encode()
                opened += 1
    assert opened > 20


def test_dates_as_labels_reach_the_output(command, tmp_path):
    flags = np.arange(40)[:, None] % 2
    RuleClassifier().fit(flags, np.datetime64("2020-01-01") + flags[:, 0]).save(tmp_path / "model.json")
    (tmp_path / "new.csv").write_text("x0\n1\n")
    assert "\n2020-01-02," in command("predict", tmp_path / "model.json", tmp_path / "new.csv").out


def test_a_model_that_could_not_be_read_back_is_not_saved(tmp_path):
    flags = np.arange(40)[:, None] % 2
    with pytest.raises(InputError, match="not saved"):
        RuleClassifier().fit(flags, np.array(["whole", "\ud800"])[flags[:, 0]]).save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text, trap: text[: len(text) // 2], "cut short"),
        (lambda text, trap: text.replace(b'"red"', b'"blue"'), "checksum"),
        (lambda text, trap: text.replace(b'"version":1', b'"version":2'), "newer"),
        (lambda text, trap: pickle.dumps(Trap(trap)), "not a file that Hedgerow saved"),
    ],
)
def test_a_damaged_model_gets_one_message(command, tmp_path, damage, cause):
    (tmp_path / "model.json").write_bytes(damage(FIXTURE.read_bytes(), tmp_path / "sprung"))
    finished = command("export", tmp_path / "model.json", "--to", "sql")
    assert (finished.status, finished.out) == (2, "")
    assert cause in finished.err
    assert not (tmp_path / "sprung").exists()
