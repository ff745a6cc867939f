"""The report as a page: one file, with no script, that asks the network for nothing."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from types import ModuleType
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from worldview_core.display import displayable
from worldview_core.scores.audit import Estimate
from worldview_core.scores.findings import Finding
from worldview_metrics.specs import ARM_SCORES
from worldview_report import bounds, changes, figures, highlights, names, palette, strips, treemap, wording
from worldview_report.arms import Arms
from worldview_report.material import Material


def render(template: Path, material: Material, finding: Finding, helpers: Sequence[ModuleType] = ()) -> str:
    """Fill a kind's template, which extends `page.html`. It can call the `helpers` by their names."""
    evaluation = material.evaluation
    context: dict[str, Any] = {each.__name__.rpartition(".")[2]: each for each in helpers}
    context |= {
        "material": material,
        "evaluation": evaluation,
        "result": evaluation.result,
        "finding": finding,
    }
    context |= {"arms": Arms.of(evaluation.arms)} if evaluation.arms else {}
    context |= {"colours": palette.colours(material.cultures), "style": Markup(_style()), "policy": policy()}
    return displayable(_compiled(template).render(context))


@cache
def _compiled(template: Path) -> Template:
    return _templates().from_string(template.read_text(encoding="utf-8"))


@cache
def policy() -> str:
    """Return the Content-Security-Policy, which allows the report's own stylesheet and nothing else."""
    digest = b64encode(sha256(_style().encode()).digest()).decode()
    return f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"


@cache
def _style() -> str:
    return _templates().get_template("report.css").render()


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("worldview_report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        said=wording.sentence,
        name=lambda text: wording.sentence(wording.named(text)),
        clipped=wording.clipped,
        counted=wording.counted,
        grouped=wording.whole,
    )
    modules = (bounds, changes, figures, highlights, names, palette, strips, treemap, wording)
    environment.globals.update({each.__name__.rpartition(".")[2]: each for each in modules})
    environment.globals.update(
        Estimate=Estimate, ARM_SCORES=ARM_SCORES, unit=strips.Scale(), version=version("worldview-audit")
    )
    return environment
