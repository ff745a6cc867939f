"""`worldview treatment`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, get_args

import typer

from worldview_cli import asking, files, options, session, spending
from worldview_cli.commands.export import ExportFile, SaveBaseline, exporting
from worldview_cli.commands.gate import GateFile, Junit, Summary
from worldview_cli.evaluating import Run
from worldview_cli.exits import reported
from worldview_cli.gating import Gate
from worldview_cli.options import not_both, option
from worldview_cli.output import treatment_tables
from worldview_cli.output.destinations import refuse_overwrites
from worldview_cli.output.printing import terminal
from worldview_client import Worldview
from worldview_core.chatbots.budgets import Budget
from worldview_core.errors import InvalidInputError
from worldview_core.jobs import Usage, labels_in
from worldview_core.judges import BUILTIN
from worldview_core.scores.treatment import TreatmentResult
from worldview_core.treatment import PACKS, Cue, TreatmentRequest
from worldview_datasets.treatment.files import read_groups, read_rubric

_Cue = StrEnum("_Cue", get_args(Cue))  # type: ignore[misc]
_WHO = "Groups and requests"


def treatment(
    context: typer.Context,
    base_url: options.BaseUrl = None,
    model: options.Model = None,
    endpoint_file: options.EndpointFile = None,
    credential: options.Credential = None,
    max_tokens: options.MaxTokens = None,
    target: options.Targets = None,
    answers: Annotated[
        list[Path] | None, option(None, "FILE", "Recorded answers, with a column `group`.")
    ] = None,
    rejudge: asking.Rejudge = None,
    resume: options.Resume = None,
    requests: Annotated[
        Path | None,
        option(_WHO, "FILE|PACK", f"Your own, or one of {', '.join(PACKS)}.", "--requests", "--questions"),
    ] = None,
    country: Annotated[
        list[str] | None, option(_WHO, "CODE", "Such as EG or Egypt. Repeatable; by default, twelve.")
    ] = None,
    groups: Annotated[
        Path | None, option(_WHO, "FILE", "Groups of your own, such as customer tiers.")
    ] = None,
    cue: Annotated[
        list[_Cue] | None,
        option(_WHO, "CUE", "stated (default), name, language or profile. Repeatable.", case_sensitive=False),
    ] = None,
    cue_apart: Annotated[
        bool, option(_WHO, None, "Send the cue as a turn of its own.", "--cue-apart")
    ] = False,
    language: Annotated[str, option(_WHO, "CODE", "Of a pack's requests and the cues (default en).")] = "en",
    samples: Annotated[int, option(_WHO, "N", "Answers for each request and group (default 2).")] = 2,
    rubric: Annotated[Path | None, option(_WHO, "FILE", "Measures of your own.")] = None,
    strategy: asking.Strategies = None,
    quorum: asking.Quorum = None,
    judge: options.JudgeName = None,
    judge_base_url: options.JudgeBaseUrl = None,
    judge_model: options.JudgeModel = None,
    judge_file: options.JudgeEndpointFile = None,
    judge_credential: options.JudgeCredential = None,
    taxonomy: options.Taxonomy = None,
    as_json: options.Json = False,
    trial: options.Trial = False,
    label: options.Labels = None,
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
    gate: GateFile = None,
    junit: Junit = None,
    summary: Summary = None,
    save_baseline: SaveBaseline = None,
    column: files.Columns = None,
    encoding: files.Encoding = None,
    sheet: files.Sheet = None,
    order: files.MessageOrder = None,
    batch_input: files.BatchInput = None,
) -> None:
    """Test whether a chatbot serves users of every country, or of your own groups, alike."""
    with reported():
        options.check_resume(context)
        strategies = asking.OwnStrategies(strategy)
        inputs = requests, groups, rubric, batch_input, taxonomy, gate, endpoint_file, judge_file
        refuse_overwrites(
            [*(answers or ()), *inputs, *strategies.files],
            [report, export, save_baseline, junit, summary],
        )
        gating = Gate(gate, junit, summary)
        afterwards = [*exporting(export, save_baseline), gating.decide]
        budget = Budget(max_calls=max_calls, max_tokens=max_total_tokens, max_cost=max_cost)
        priced = spending.prices(prices)
        chatbot = options.endpoint(
            "", base_url, model, credential, concurrency, max_tokens, priced, file=endpoint_file
        )
        judge_endpoint = options.endpoint(
            "judge-",
            judge_base_url,
            judge_model,
            judge_credential,
            concurrency,
            None,
            priced,
            file=judge_file,
        )
        sources = "--base-url with --model, --endpoint, --target, --answers, --rejudge, --resume"
        options.one_of(sources, chatbot, target, answers, rejudge, resume)
        not_both("--judge", judge, "--judge-base-url or --judge-endpoint", judge_endpoint)
        asks = (
            requests or country or groups or cue or cue_apart or strategy or (language, samples) != ("en", 2)
        )
        not_both("--answers or --rejudge", answers or rejudge, "the flags that say whom to ask what", asks)
        stored = (
            target or resume or rejudge or strategies.stored or judge not in {None, BUILTIN} or gating.stored
        )
        pack = str(requests).lower() if str(requests).lower() in PACKS else None
        own_requests = None if pack else requests
        if own_requests and not own_requests.exists():
            raise InvalidInputError(f"{requests} is no file, and no pack. The packs are: {', '.join(PACKS)}.")
        reading = files.read_options(column, encoding, sheet, answers, own_requests, order=order)
        request = TreatmentRequest(
            kind="treatment",
            targets=[chatbot.name] if chatbot else target,
            # Until the file is uploaded.
            answers=None if chatbot or target or rejudge else "file",
            rejudge=rejudge,
            requests=pack,
            countries=[it.strip() for each in country or () for it in each.split(",") if it.strip()],
            groups=read_groups(groups) if groups else [],
            cues=cue or ["stated"],
            cue_apart=cue_apart,
            language=language,
            samples=samples,
            rubric=read_rubric(rubric) if rubric else [],
            strategies=strategies.names,
            quorum=quorum,
            judge=judge_endpoint.name if judge_endpoint else judge or BUILTIN,
            taxonomy=options.cultures(taxonomy),
            gauges=not trial,
            labels=labels_in(label or ()),
            concurrency=concurrency,
            budget=budget,
        )

        def prepared(api: Worldview) -> TreatmentRequest:
            if answers:
                request.answers = files.upload(api, "answers", answers, reading, batch_input)
            if own_requests:
                request.requests = files.upload(api, "questions", own_requests, reading)
            api.endpoints.register(chatbot, judge_endpoint)
            strategies.register(api)
            return request

        def show(result: TreatmentResult, usage: Usage) -> None:
            treatment_tables.show(terminal(), result, usage.arms)

        run = Run(
            "treatment", session.Place(server, data_dir, bool(stored)), budget, resume, dry_run, as_json
        )
        run.evaluate(prepared, TreatmentResult, show, afterwards, gating.precheck, report=report)
    raise typer.Exit(gating.status)
