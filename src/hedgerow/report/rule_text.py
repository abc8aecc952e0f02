"""What ``hedgerow rules`` and ``hedgerow verify`` print, as text and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from hedgerow.messages import counted, listed
from hedgerow.report.columns import aligned
from hedgerow.rules.certificate import RuleCertificate
from hedgerow.rules.model import RuleModel
from hedgerow.rules.verification import Verification
from hedgerow.rules.wording import MISSING_VALUES, line_texts, value_text


def model_text(model: RuleModel) -> str:
    """The rule, its errors and its certificate."""
    rule, folds = model.rule, model.cross_validation
    gaps_unexplained = bool(rule.lines) and not (rule.saw_missing or rule.presence)
    sections = [
        f"Rule for {value_text(model.target)}, with {counted(rule.size, 'condition')}:",
        "\n".join([str(rule)] + [MISSING_VALUES] * gaps_unexplained),
        *_equivalents(model),
        f"Training errors: {_share(model.training_errors, model.rows)}.",
    ]
    if folds:
        together = (
            "" if folds.groups is None else f", keeping each of {counted(folds.groups, 'group')} together"
        )
        sections.append(
            f"Cross-validated errors ({folds.folds} folds{together}): "
            + _errors_by_class(rule.classes, folds.rows, folds.errors)
        )
    return "\n\n".join([*sections, f"Certificate: {model.certificate}"])


def model_json(model: RuleModel) -> dict[str, Any]:
    """The same, unrounded."""
    rule, folds = model.rule, model.cross_validation
    return {
        "rule": str(rule),
        "conditions": rule.size,
        "rows": model.rows,
        "training_errors": model.training_errors,
        "certificate": _certificate_json(model.certificate),
        "target": model.target,
        "lines": [
            {"text": text, "prediction": rule.classes[label], "rows": sum(counts), "right": counts[label]}
            for text, label, counts in zip(line_texts(rule), rule.labels, rule.counts, strict=True)
        ],
        "cross_validation": folds
        and {
            "folds": folds.folds,
            "groups": folds.groups,
            "error": folds.error,
            "class_errors": _class_errors(rule.classes, folds.rows, folds.errors),
        },
        "equivalents": [{**found._asdict(), "count": found.count} for found in model.equivalents],
        "notes": model.notes,
    }


def verification_text(result: Verification) -> str:
    """The errors on labelled rows, and the bound that follows."""
    heading = "Hold-out bound" if result.fresh_rows else "Certificate from training"
    errors = _errors_by_class(result.classes, result.rows, result.errors)
    return f"Errors: {errors}\n\n{heading}: {result.certificate}"


def verification_json(result: Verification) -> dict[str, Any]:
    """The same, unrounded."""
    return {
        **_certificate_json(result.certificate),
        "rows": sum(result.rows),
        "errors": sum(result.errors),
        "fresh_rows": result.fresh_rows,
        "class_errors": _class_errors(result.classes, result.rows, result.errors),
    }


def _certificate_json(certificate: RuleCertificate) -> dict[str, Any]:
    return {**asdict(certificate), "vacuous": certificate.vacuous, "verdict": certificate.verdict}


def _class_errors(classes: Sequence[Any], rows: Sequence[int], errors: Sequence[int]) -> dict[Any, float]:
    return {label: wrong / count for label, count, wrong in zip(classes, rows, errors, strict=True)}


def _errors_by_class(classes: Sequence[Any], rows: Sequence[int], errors: Sequence[int]) -> str:
    table = [
        [f"class {value_text(label)}", f"{wrong:,}", "of", f"{count:,}", f"({wrong / count:.2%})"]
        for label, count, wrong in zip(classes, rows, errors, strict=True)
    ]
    return "\n".join([f"{_share(sum(errors), sum(rows))}.", *aligned(table)])


def _share(errors: int, rows: int) -> str:
    return f"{errors:,} of {counted(rows, 'row')} ({errors / rows:.2%})"


def _equivalents(model: RuleModel) -> list[str]:
    if not any(found.count for found in model.equivalents):
        return ["No other feature is equivalent to a chosen one."] if model.equivalents else []
    lines = [
        f"  {value_text(found.feature)}: {counted(found.count, 'equivalent')}"
        + (f" ({listed([*found.same[:4], *found.opposite[:4]], 3)})" if found.count else "")
        for found in model.equivalents
    ]
    heading = "Other features that are present, or absent, in exactly the same samples:"
    advice = "To list them all, save the rule with --model and run: hedgerow export MODEL --to equivalents"
    return ["\n".join([heading, *lines, advice])]
