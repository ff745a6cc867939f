"""`worldview gate`, and the flags that put a gate on an audit or a survey."""

from pathlib import Path
from typing import Annotated

import typer

from worldview_cli import options, session
from worldview_cli.exits import Exit, reported, say
from worldview_cli.gating import Gate
from worldview_cli.options import option
from worldview_cli.output.destinations import refuse_overwrites
from worldview_cli.output.printing import print_json
from worldview_client import Worldview
from worldview_core.jobs import UNFINISHED

PANEL = "Release gate"
GateFile = Annotated[
    Path | None, option(PANEL, "FILE", "Rules, in TOML. Exit 1 if one fails, 3 if inconclusive.", "--gate")
]
Junit = Annotated[Path | None, option(PANEL, "FILE", "Write the gate's verdicts as JUnit XML.")]
Summary = Annotated[Path | None, option(PANEL, "FILE", "Write the gate's verdicts as Markdown.")]


def gate(
    file: Annotated[Path, typer.Argument(help="The rules, in TOML.")],
    evaluation_id: options.EvaluationId,
    junit: Junit = None,
    summary: Summary = None,
    as_json: options.Json = False,
    data_dir: options.DataDir = None,
    server: options.Server = None,
) -> None:
    """Hold a stored evaluation to a release gate. Exit 1 if a rule fails, and 3 if one is inconclusive."""
    with reported():
        refuse_overwrites([file], [junit, summary])
        gating = Gate(file, junit, summary)

        def decided(api: Worldview) -> None:
            evaluation = api.evaluations.get(evaluation_id)
            if evaluation.status in UNFINISHED:
                say(f"Waiting for the evaluation {evaluation.id} to end.")
                evaluation = api.evaluations.wait(evaluation.id)
            if evaluation.status != "succeeded":
                say(f"Error: the evaluation has no scores. {evaluation.error or 'It was cancelled.'}")
                raise typer.Exit(Exit.FAILED)
            gating.decide(api, evaluation)

        session.call(session.Place(server, data_dir, stored=True), decided)
    if as_json and gating.outcome:
        print_json(gating.outcome)
    raise typer.Exit(gating.status)
