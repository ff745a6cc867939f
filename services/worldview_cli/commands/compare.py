"""`worldview compare`."""

from typing import Annotated

import typer

from worldview_cli import options, session
from worldview_cli.exits import reported
from worldview_cli.options import option
from worldview_cli.output import survey_tables, tables, treatment_tables
from worldview_cli.output.printing import print_json, terminal
from worldview_core.scores.survey import StoredSurveyComparison
from worldview_core.scores.treatment import StoredTreatmentComparison


def compare(
    a: Annotated[str, typer.Argument(help="The id of the earlier evaluation.")],
    b: Annotated[str, typer.Argument(help="The id of the later one. Differences are B minus A.")],
    arm_a: Annotated[int | None, option(None, "N", "Only this arm of A, counted from 0.")] = None,
    arm_b: Annotated[int | None, option(None, "N", "Only this arm of B.")] = None,
    as_json: options.Json = False,
    data_dir: options.DataDir = None,
    server: options.Server = None,
) -> None:
    """Compare two stored evaluations, question by question."""
    with reported():
        place = session.Place(server, data_dir, stored=True)
        comparison = session.call(place, lambda api: api.compare(a, b, arm_a=arm_a, arm_b=arm_b))
    if as_json:
        print_json(comparison)
    elif isinstance(comparison, StoredSurveyComparison):
        survey_tables.show_comparison(terminal(), comparison, a, b)
    elif isinstance(comparison, StoredTreatmentComparison):
        treatment_tables.show(terminal(), comparison, [arm.cost for arm in comparison.arms])
    else:
        tables.show(terminal(), comparison, [arm.cost for arm in comparison.arms], f"A is {a}, B is {b}")
