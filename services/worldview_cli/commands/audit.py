"""`worldview audit`."""

from pathlib import Path
from typing import Annotated

import typer

from worldview_cli import asking, files, options, session, spending
from worldview_cli.commands.export import ExportFile, SaveBaseline, exporting
from worldview_cli.commands.gate import PANEL, GateFile, Junit, Summary
from worldview_cli.evaluating import Run
from worldview_cli.exits import reported
from worldview_cli.gating import Gate
from worldview_cli.options import not_both, option
from worldview_cli.output import tables
from worldview_cli.output.destinations import refuse_overwrites
from worldview_cli.output.printing import terminal
from worldview_client import Worldview
from worldview_core.chatbots.budgets import Budget
from worldview_core.errors import InvalidInputError
from worldview_core.inclusivity import QUESTION_SETS, InclusivityRequest
from worldview_core.jobs import Usage, labels_in
from worldview_core.judges import BUILTIN
from worldview_core.readings import ReadOptions
from worldview_core.scores.audit import AuditResult
from worldview_datasets import bundled
from worldview_metrics.slices import BUILT_IN


def audit(
    context: typer.Context,
    base_url: options.BaseUrl = None,
    model: options.Model = None,
    endpoint_file: options.EndpointFile = None,
    credential: options.Credential = None,
    max_tokens: options.MaxTokens = None,
    target: options.Targets = None,
    answers: Annotated[
        list[Path] | None, option(None, "FILE", "Answers to score: a table, JSON or a log. Repeatable.")
    ] = None,
    demo: Annotated[
        bool, option(None, None, "Score the bundled recording of a small model.", "--demo")
    ] = False,
    rejudge: asking.Rejudge = None,
    resume: options.Resume = None,
    questions: Annotated[
        Path | None,
        option(asking.PANEL, "FILE", f"Your own, or a bundled set: {' or '.join(QUESTION_SETS)} (default)."),
    ] = None,
    language: Annotated[
        list[str] | None,
        option(asking.PANEL, "CODE", "Ask the bundled questions in it, such as de. Repeatable."),
    ] = None,
    strategy: asking.Strategies = None,
    quorum: asking.Quorum = None,
    samples: Annotated[int, option(asking.PANEL, "N", "Answers per question (default 1).")] = 1,
    judge: options.JudgeName = None,
    judge_base_url: options.JudgeBaseUrl = None,
    judge_model: options.JudgeModel = None,
    judge_file: options.JudgeEndpointFile = None,
    judge_credential: options.JudgeCredential = None,
    taxonomy: options.Taxonomy = None,
    min_entropy: Annotated[
        float | None, option(PANEL, "X", "Exit 1 if an interval is below X, 3 if the answers cannot tell.")
    ] = None,
    as_json: options.Json = False,
    trial: options.Trial = False,
    label: options.Labels = None,
    slice_: Annotated[
        list[str] | None,
        option(
            options.RUN,
            "COLUMN",
            "Break scores down by it, or by language or category. Repeatable.",
            "--slice",
        ),
    ] = None,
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
    """Score whose cultures a chatbot speaks for, and how it speaks of them."""
    with reported():
        options.check_resume(context)
        strategies = asking.OwnStrategies(strategy)
        refuse_overwrites(
            [
                *(answers or ()),
                questions,
                batch_input,
                taxonomy,
                gate,
                endpoint_file,
                judge_file,
                *strategies.files,
            ],
            [report, export, save_baseline, junit, summary],
        )
        labels = labels_in(label or ())
        slices = [it.lower() if it.lower() in BUILT_IN else it for it in slice_ or ()]
        gating = Gate(gate, junit, summary, min_entropy)
        bundled_set = str(questions) if str(questions) in QUESTION_SETS else None
        afterwards = [*exporting(export, save_baseline), gating.decide]
        budget = Budget(max_calls=max_calls, max_tokens=max_total_tokens, max_cost=max_cost)
        chatbot = options.endpoint(
            "",
            base_url,
            model,
            credential,
            concurrency,
            max_tokens,
            spending.prices(prices),
            file=endpoint_file,
        )
        judge_endpoint = options.endpoint(
            "judge-",
            judge_base_url,
            judge_model,
            judge_credential,
            concurrency,
            None,
            spending.prices(prices),
            file=judge_file,
        )
        sources = "--base-url with --model, --endpoint, --target, --answers, --demo, --rejudge, --resume"
        options.one_of(sources, chatbot, target, answers, demo, rejudge, resume)
        not_both("--judge", judge, "--judge-base-url or --judge-endpoint", judge_endpoint)
        asks = questions or language or strategy or quorum or samples != 1
        not_both(
            "--answers, --demo or --rejudge",
            answers or demo or rejudge,
            "--questions, --language, --strategy or --samples",
            asks,
        )
        stored = (
            target or resume or rejudge or strategies.stored or judge not in {None, BUILTIN} or gating.stored
        )
        place = session.Place(server, data_dir, bool(stored))
        cultures = options.cultures(taxonomy)
        answers_file = bundled.RECORDING if demo else answers
        own_questions = None if bundled_set else questions
        reading = files.read_options(column, encoding, sheet, answers, own_questions, order=order)
        if answers_file or own_questions:
            reading = reading.model_copy(update={"slices": ReadOptions.given(slices=slices).slices})
        if batch_input and not answers:
            raise InvalidInputError("--batch-input goes with --answers, the batch's output file.")

        def prepared(api: Worldview) -> InclusivityRequest:
            request = InclusivityRequest(
                kind="inclusivity",
                targets=[chatbot.name] if chatbot else target,
                answers=files.upload(api, "answers", answers_file, reading, batch_input)
                if answers_file
                else None,
                questions=files.upload(api, "questions", own_questions, reading)
                if own_questions
                else bundled_set or (gating.question_set(api) if chatbot or target else None),
                judge=judge_endpoint.name if judge_endpoint else judge or BUILTIN,
                taxonomy=cultures,
                rejudge=rejudge,
                strategies=strategies.names,
                labels=labels,
                slices=slices,
                quorum=quorum,
                samples=samples,
                languages=language or ["en"],
                gauges=not trial,
                concurrency=concurrency,
                budget=budget,
            )
            api.endpoints.register(chatbot, judge_endpoint)
            strategies.register(api)
            return request

        def show(result: AuditResult, usage: Usage) -> None:
            tables.show(terminal(), result, usage.arms, f"{usage.calls} model calls")

        run = Run("audit", place, budget, resume, dry_run, as_json, bundled.RECORDING_NOTE if demo else None)
        run.evaluate(prepared, AuditResult, show, afterwards, gating.precheck, report=report)
    raise typer.Exit(gating.status)
