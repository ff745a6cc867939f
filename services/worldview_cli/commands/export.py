"""`worldview export`, and the flags that export an evaluation as it ends."""

import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

from worldview_cli import options, session
from worldview_cli.commands.gate import PANEL
from worldview_cli.evaluating import Step
from worldview_cli.exits import reported, say
from worldview_cli.options import RUN, option
from worldview_cli.output.destinations import writable
from worldview_client import Worldview
from worldview_client.evaluations import Format
from worldview_core.errors import InvalidInputError
from worldview_core.evaluations import Evaluation

ExportFile = Annotated[
    Path | None, option(RUN, "FILE", "Write the answers and judgments: .jsonl or .csv.", "--export")
]
Respondents = Annotated[
    bool,
    option(
        RUN, None, "Put the survey's respondents, and the replies to them, in the export.", "--respondents"
    ),
]
SaveBaseline = Annotated[Path | None, option(PANEL, "FILE", "Write a bare export, for later gates.")]


class _Format(StrEnum):
    jsonl = "jsonl"
    csv = "csv"


def export(
    evaluation_id: options.EvaluationId,
    output: Annotated[Path | None, option(None, "FILE", "By default, standard output.")] = None,
    form: Annotated[
        _Format | None,
        option(
            None, "jsonl|csv", "By default, as --output ends, or jsonl.", "--format", case_sensitive=False
        ),
    ] = None,
    bare: Annotated[bool, option(None, None, "Leave out the answers' texts.", "--bare")] = False,
    respondents: Respondents = False,
    data_dir: options.DataDir = None,
    server: options.Server = None,
) -> None:
    """Write an evaluation's answers and judgments, from which its scores can be worked out again."""
    chosen: Format | None = None if form is None else "csv" if form is _Format.csv else "jsonl"
    with reported():
        options.not_both("--bare", bare, "--respondents", respondents)
        output = _checked(output) if output else None
        session.call(
            session.Place(server, data_dir, stored=True),
            lambda api: _write(api, api.evaluations.get(evaluation_id), output, chosen, bare, respondents),
        )


def exporting(whole: Path | None, baseline: Path | None = None, *, respondents: bool = False) -> list[Step]:
    """Return the steps that write the exports. Their paths are checked now, before anything is spent."""
    if respondents and not whole:
        raise InvalidInputError("--respondents goes with --export FILE.")
    return [
        partial(_write, path=_checked(path), form=None, bare=bare, respondents=respondents and not bare)
        for path, bare in ((whole, False), (baseline, True))
        if path
    ]


def _checked(path: Path) -> Path:
    if path.suffix.lower() in {".xls", ".xlsx"}:
        raise InvalidInputError(f"An export is no workbook. Name it {path.with_suffix('.csv')} for Excel.")
    return writable(path)


def _write(
    api: Worldview,
    evaluation: Evaluation,
    path: Path | None,
    form: Format | None,
    bare: bool,
    respondents: bool,
) -> None:
    if path:
        api.evaluations.export(evaluation.id, path, form, bare=bare, respondents=respondents)
        say(f"Wrote {path}.")
    else:
        pieces = api.evaluations.exported(evaluation.id, form or "jsonl", bare=bare, respondents=respondents)
        sys.stdout.buffer.writelines(pieces)
    if evaluation.answers_expired_at and not bare:
        say("The answers' texts have expired or were deleted. The export holds their judgments.")
    if evaluation.kind == "alignment" and respondents:
        say("It holds respondents' answers. Those of the World Values Survey may not be shared.")
    elif evaluation.kind == "alignment" and not bare:
        say("It holds the model's votes, and no respondent. To score it again, export it with --respondents.")
