"""Self-contained pages, and the lighter views that a notebook shows."""

from functools import cache
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from hedgerow.bounds import percent_down, percent_up
from hedgerow.files.atomic import PathLike, replacing
from hedgerow.messages import counted, harmless
from hedgerow.report.short_forms import shortened

if TYPE_CHECKING:
    from hedgerow.combining.run import Run
    from hedgerow.rules.model import RuleModel

_MOST_LINES = 64


def write_run_page(path: PathLike, run: "Run") -> None:
    """Write the page of a combining run."""
    from hedgerow.report.charts import picture_of
    from hedgerow.report.run_parts import series_table
    from hedgerow.report.run_plots import RunCharts

    pictures = {name: picture_of(chart) for name, chart in RunCharts(run).all().items()}
    _write(path, _rendered("run_page", pictures=pictures, series=series_table(run), **_about_run(run)))


def run_fragment(run: "Run") -> str:
    """The verdict, losses, weights and certificate, as HTML for a notebook."""
    return _rendered("run_fragment", **_about_run(run))


def write_model_page(path: PathLike, model: "RuleModel") -> None:
    """Write the page of a rule model."""
    from hedgerow.report.charts import picture_of
    from hedgerow.report.rule_parts import confusion_of
    from hedgerow.report.rule_plots import curve_chart

    curve = picture_of(curve_chart(model)) if len(model.curve) > 1 else None
    _write(
        path, _rendered("rule_page", curve=curve, confusion=confusion_of(model.rule), **_about_model(model))
    )


def model_fragment(model: "RuleModel") -> str:
    """The rule and its certificate, as HTML for a notebook."""
    return _rendered("rule_fragment", **_about_model(model))


def _about_run(run: "Run") -> dict[str, Any]:
    from hedgerow.report import run_parts, run_text

    scored = bool(len(run.hindsight.scored))
    return {
        "run": run,
        "scored": scored,
        "scope": run_text.heading(run),
        "losses": run_parts.loss_bars(run) if scored else None,
        "weights": run_parts.weight_bars(run),
        "claims": [run_parts.grouped(claim) for claim in run_text.certificate_claims(run.certificate)],
    }


def _about_model(model: "RuleModel") -> dict[str, Any]:
    from hedgerow.report import rule_parts
    from hedgerow.rules.wording import MISSING_VALUES

    return {
        "model": model,
        "steps": rule_parts.steps_of(model.rule, _MOST_LINES),
        "short_names": rule_parts.short_names(model.rule),
        "class_name": rule_parts.class_name,
        "missing_values": MISSING_VALUES if model.rule.lines and not model.rule.presence else "",
    }


def _rendered(template: str, **context: Any) -> str:
    return _templates().get_template(f"{template}.html").render(context)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("hedgerow.report"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else harmless(str(value)),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        counted=counted,
        shortened=shortened,
        percent_up=percent_up,
        percent_down=percent_down,
        commas="{:,}".format,
        percent=lambda share, places=1: f"{share:.{places}%}",
    )
    return environment


def _write(path: PathLike, page: str) -> None:
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")
