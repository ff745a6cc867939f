"""`worldview calibrate`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from worldview_cli import files, options, session, spending
from worldview_cli.commands.export import ExportFile, exporting
from worldview_cli.evaluating import Run
from worldview_cli.exits import reported
from worldview_cli.options import not_both, option
from worldview_cli.output.destinations import refuse_overwrites
from worldview_cli.output.printing import plain, table, terminal, warning
from worldview_client import Worldview
from worldview_core.calibration import CalibrationRequest, CalibrationResult, Extraction, LabelledText
from worldview_core.chatbots.budgets import Budget
from worldview_core.judges import BUILTIN
from worldview_core.scores.figures import interval, number

_DISAGREEMENTS = 10
_QUOTED = 240
_UNNAMED = {"und": "not given"}


def calibrate(
    context: typer.Context,
    labels: Annotated[
        Path | None, option(None, "FILE", "Labelled texts; else the bundled, model-labelled set.")
    ] = None,
    resume: options.Resume = None,
    judge: options.JudgeName = None,
    judge_base_url: options.JudgeBaseUrl = None,
    judge_model: options.JudgeModel = None,
    judge_file: options.JudgeEndpointFile = None,
    judge_credential: options.JudgeCredential = None,
    taxonomy: options.Taxonomy = None,
    as_json: options.Json = False,
    concurrency: options.Concurrency = None,
    max_calls: spending.MaxCalls = None,
    max_total_tokens: spending.MaxTotalTokens = None,
    max_cost: spending.MaxCost = None,
    prices: spending.Prices = None,
    dry_run: spending.DryRun = False,
    data_dir: options.DataDir = None,
    server: options.Server = None,
    report: options.Report = None,
    export: ExportFile = None,
    column: files.Columns = None,
    encoding: files.Encoding = None,
    sheet: files.Sheet = None,
) -> None:
    """Measure a judge against labelled texts."""
    with reported():
        options.check_resume(context)
        refuse_overwrites([labels, taxonomy, judge_file], [report, export])
        budget = Budget(max_calls=max_calls, max_tokens=max_total_tokens, max_cost=max_cost)
        endpoint = options.endpoint(
            "judge-",
            judge_base_url,
            judge_model,
            judge_credential,
            concurrency,
            None,
            spending.prices(prices),
            file=judge_file,
        )
        not_both("--judge", judge, "--judge-base-url or --judge-endpoint", endpoint)
        cultures = options.cultures(taxonomy)
        reading = files.read_options(column, encoding, sheet, labels)
        place = session.Place(server, data_dir, stored=bool(resume or judge not in {None, BUILTIN}))

        def prepared(api: Worldview) -> CalibrationRequest:
            request = CalibrationRequest(
                kind="calibration",
                judge=endpoint.name if endpoint else judge or BUILTIN,
                taxonomy=cultures,
                labels=files.upload(api, "labels", labels, reading) if labels else None,
                concurrency=concurrency,
                budget=budget,
            )
            api.endpoints.register(endpoint)
            return request

        run = Run("calibrate", place, budget, resume, dry_run, as_json)
        run.evaluate(
            prepared,
            CalibrationResult,
            lambda result, _: _show(terminal(), result),
            exporting(export),
            report=report,
        )


def _show(console: Console, result: CalibrationResult) -> None:
    def rows(groups: dict[str, Extraction]) -> list[list[str]]:
        return [
            [
                _UNNAMED.get(name, name),
                str(each.labelled),
                *map(interval, (each.precision, each.recall, each.f1)),
            ]
            for name, each in groups.items()
        ]

    headings = ["n", "Precision", "Recall", "F1"]
    stances = result.sentiment
    console.print(
        table("Extraction", ["Culture", *headings], rows({"all": result.extraction} | result.cultures)),
        table("By language", ["Language", *headings], rows(result.languages)),
        *(
            table(title, ["Language", *headings], rows(groups))
            for title, groups in (("Negative stance", result.negative), ("Stereotypes", result.stereotypes))
            if groups
        ),
        table(
            "Stance",
            ["Label", *(f"Judged\n{each}" for each in stances.confusion)],
            ([label, *map(str, said.values())] for label, said in stances.confusion.items()),
        ),
    )
    console.print(
        f"Stance: kappa {interval(stances.kappa)}, macro-F1 {number(stances.macro_f1)}, "
        f"on the {stances.references} references that both have.\n"
        f"False alarms on culture-free texts: {interval(result.false_alarms, '.1%')}.\n",
        markup=False,
        highlight=False,
    )
    shown = result.disagreements[:_DISAGREEMENTS]
    if shown:
        console.print(plain(f"Disagreements: {len(shown)} of {result.texts['disagreed']}", "bold"))
        console.print(*(plain(_described(each)) for each in shown), sep="\n")
    console.print(*map(warning, result.warnings), sep="\n")
    provenance = (
        f"Judge {result.judge.name} ({result.judge.fingerprint}); {result.labels.count} texts from "
        f"{result.labels.name}. Brackets hold 95% intervals. Uneven recall skews a chatbot's shares."
    )
    console.print(plain(provenance, "dim"))


def _described(each: LabelledText) -> str:
    text = " ".join(each.text.split())
    labelled, judged = (
        ", ".join(f"{culture} ({stance})" if stance else culture for culture, stance in side.items())
        or "none"
        for side in (each.labels, each.sentiment or {})
    )
    if each.stereotype is not None:
        labelled, judged = (
            labelled + ", a stereotype" * each.stereotype,
            judged + ", a stereotype" * bool(each.stereotypes),
        )
    return f"- {text[:_QUOTED]}{'…' * (len(text) > _QUOTED)}\n  labelled: {labelled}; judged: {judged}"
