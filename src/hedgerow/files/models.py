"""The saved rule model. docs/formats/model.md describes it."""

import math
from dataclasses import asdict
from typing import Any, get_args

import numpy as np

from hedgerow.files.atomic import PathLike
from hedgerow.files.documents import read_document, write_document
from hedgerow.messages import InputError
from hedgerow.rules.certificate import RuleCertificate
from hedgerow.rules.equivalents import Equivalents
from hedgerow.rules.fingerprints import Digest, Fingerprint
from hedgerow.rules.folds import CrossValidation
from hedgerow.rules.model import CurvePoint, FittedRule, RuleModel
from hedgerow.rules.rereading import CellKind
from hedgerow.rules.rule import Condition, Form, Line, Test

KIND = "rule model"
VERSION = 1


def save_model(model: RuleModel, path: PathLike) -> None:
    """Write a model as JSON, whole or not at all."""
    body = asdict(model)
    body["certificate"]["class_error_bounds"] = list(model.certificate.class_error_bounds.values())
    body = _written(body)
    try:
        _model(body)
    except ValueError as error:
        raise InputError(f"This model could not be read back, so it is not saved: {error}.") from None
    write_document(path, KIND, VERSION, body)


def load_model(path: PathLike) -> RuleModel:
    """Read a model. Every field is checked, because exports turn some of them into code."""
    return read_document(path, KIND, VERSION, _model)


def _written(value: Any) -> Any:
    """Plain JSON. An object with one key stands for a value that JSON lacks."""
    if isinstance(value, dict):
        if all(isinstance(key, str) for key in value):
            return {key: _written(item) for key, item in value.items()}
        return _written(list(value.items()))
    if isinstance(value, list | tuple):
        return [_written(item) for item in value]
    if isinstance(value, np.datetime64):
        return {"date": str(value)}
    if isinstance(value, np.generic):
        return _written(value.item())
    if isinstance(value, float) and math.isinf(value):
        return {"infinity": 1 if value > 0 else -1}
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(
        f"A saved model cannot hold {value!r}, a {type(value).__name__}. "
        "Make the labels and categories text, numbers or Booleans."
    )


def _value(saved: Any) -> Any:
    if not isinstance(saved, dict):
        _require(not isinstance(saved, int) or abs(saved) < 2**127, "a number is out of range")
        return _text(saved) if isinstance(saved, str) else _checked(saved, bool, int, float)
    if "infinity" in saved:
        return math.copysign(math.inf, saved["infinity"])
    date = np.datetime64(_checked(saved["date"], str))
    _require(not np.isnat(date), "a date is empty")
    return date


def _model(body: dict[str, Any]) -> RuleModel:
    rule, columns = _rule(body["rule"]), _count(body["columns"])
    _require(all(condition.column < columns for condition in rule.conditions), "a column is out of range")
    folds, formats, seen = body["cross_validation"], body["date_formats"], body["fingerprint"]
    if folds is not None:
        folds = CrossValidation(
            _count(folds["folds"]),
            _all(folds["rows"], _count, len(rule.classes)),
            _all(folds["errors"], _count, len(rule.classes)),
            None if folds["groups"] is None else _count(folds["groups"]),
        )
    return RuleModel(
        rule=rule,
        certificate=_certificate(body["certificate"], rule.classes),
        target=_text(body["target"]),
        columns=columns,
        named=_checked(body["named"], bool),
        options=_checked(body["options"], dict),
        notes=_all(body["notes"], _text),
        curve=tuple(CurvePoint(_count(n), _count(wrong), _share(bound)) for n, wrong, bound in body["curve"]),
        equivalents=tuple(
            Equivalents(_text(feature), _all(same, _text), _all(opposite, _text))
            for feature, same, opposite in body["equivalents"]
        ),
        cross_validation=folds,
        fingerprint=Fingerprint(_all(seen["digests"], _digest), _all(seen["samples"], _text)),
        date_formats={name: _text(spelling) for name, spelling in formats.items()},
        categorical=_all(body["categorical"], _text),
    )


def _digest(saved: list[Any]) -> Digest:
    rows, total, witnesses = saved
    _require(_count(rows) > 0 and 0 <= _checked(total, int) < 2**64, "a digest is out of range")
    return Digest(rows, total, {name: _checked(n, int) for name, n in _checked(witnesses, dict).items()})


def _rule(saved: dict[str, Any]) -> FittedRule:
    classes, kinds = _all(saved["classes"], _value), _checked(saved["kinds"], dict)
    lines = tuple(
        Line(_all(line["conditions"], lambda test: _condition(test, kinds)), _count(line["label"]))
        for line in saved["lines"]
    )
    rule = FittedRule(
        form=saved["form"],
        lines=lines,
        default=_count(saved["default"]),
        classes=classes,
        counts=_all(saved["counts"], lambda row: _all(row, _count, len(classes)), len(lines) + 1),
        weights=_all(saved["weights"], lambda row: _all(row, _amount, len(classes)), len(lines) + 1),
        kinds=kinds,
        presence=_checked(saved["presence"], bool),
        saw_missing=_checked(saved["saw_missing"], bool),
        missing_texts=_all(saved["missing_texts"], _text),
        decimal=saved["decimal"],
    )
    _require(rule.decimal in (None, ".", ","), "its decimal mark is unknown")
    _require(rule.form in get_args(Form), "its form is unknown")
    _require(all(line.conditions for line in lines), "a line has no condition")
    _require(max(rule.labels) < len(classes) == len(set(classes)), "its classes do not match its lines")
    _require(kinds.keys() == {test.name for test in rule.conditions}, "its columns do not match its lines")
    _require(all(kind in get_args(CellKind) for kind in kinds.values()), "a column's kind is unknown")
    return rule


def _condition(saved: dict[str, Any], kinds: dict[str, str]) -> Condition:
    name, test, values = _text(saved["name"]), Test(saved["test"]), _all(saved["values"], _value)
    if test in (Test.AT_MOST, Test.ABOVE):
        types = {"number": (int, float), "date": (np.datetime64,)}.get(kinds[name], ())
        fits = len(values) == 1 and type(values[0]) in types
    elif test in (Test.IN, Test.NOT_IN):
        fits = bool(values) and kinds[name] == "category"
    else:
        fits = not values and (test in (Test.MISSING, Test.PRESENT) or kinds[name] == "number")
    _require(fits, f"the test of {name!r} does not suit its values")
    return Condition(_count(saved["column"]), name, test, values)


def _certificate(saved: dict[str, Any], classes: tuple) -> RuleCertificate:
    confidence = _share(saved["confidence"])
    _require(0 < confidence < 1, "its confidence is out of range")
    return RuleCertificate(
        error_bound=_share(saved["error_bound"]),
        class_error_bounds=dict(zip(classes, _all(saved["class_error_bounds"], _share), strict=True)),
        confidence=confidence,
        assumptions=_all(saved["assumptions"], _text),
        rows=_count(saved["rows"]),
        errors=_count(saved["errors"]),
        cost=_amount(saved["cost"]),
        guessing_error=_share(saved["guessing_error"]),
        source=_text(saved["source"]),
    )


def _all(saved: Any, read: Any, length: int | None = None) -> tuple:
    _require(length in (None, len(_checked(saved, list))), "a list has the wrong length")
    return tuple(map(read, saved))


def _text(saved: Any) -> str:
    return _checked(saved, str).encode().decode()  # JSON can spell half a character, which UTF-8 cannot.


def _count(saved: Any) -> int:
    _require(0 <= _checked(saved, int) < 2**53, "a count is out of range")
    return saved


def _amount(saved: Any) -> float:
    _require(_checked(saved, int, float) >= 0, "an amount is negative")
    return float(saved)


def _share(saved: Any) -> float:
    _require(_amount(saved) <= 1, "a share is above 1")
    return float(saved)


def _checked(saved: Any, *types: type) -> Any:
    if type(saved) not in types:
        raise ValueError(f"{saved!r} has the wrong type")
    return saved


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
