"""`worldview audit`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from worldview_cli import files, options, session, spending
from worldview_cli.commands.export import ExportFile, SaveBaseline, exporting
from worldview_cli.commands.gate import PANEL, GateFile, Junit, Summary
from worldview_cli.evaluating import Run
from worldview_cli.exits import reported
from worldview_cli.gates.keeper import Gate
from worldview_cli.options import apart, option
from worldview_cli.output import tables
from worldview_cli.output.destinations import sparing
from worldview_cli.output.printing import terminal
from worldview_client import Worldview
from worldview_core.chatbots.budgets import Budget
from worldview_core.chatbots.strategies import STRATEGY_PATTERN
from worldview_core.errors import InvalidInputError
from worldview_core.inclusivity import QUESTION_SETS, InclusivityRequest
from worldview_core.jobs import Usage
from worldview_core.judges import BUILTIN
from worldview_core.scores.audit import AuditResult
from worldview_datasets import bundled

_ASKING = "Asking"
_STRATEGIES = (
    "baseline (default), contextual, multi_agent, accurate, a registered one, "
    "or NAME=FILE for a system prompt of your own. Repeatable."
)


def audit(
    base_url: options.BaseUrl = None,
    model: options.Model = None,
    credential: options.Credential = None,
    max_tokens: options.MaxTokens = None,
    target: options.Targets = None,
    answers: Annotated[
        list[Path] | None, option(None, "FILE", "Answers to score: a table, JSON or a log. Repeatable.")
    ] = None,
    demo: Annotated[
        bool, option(None, None, "Score the bundled recording of a small model.", "--demo")
    ] = False,
    rejudge: Annotated[str | None, option(None, "ID", "Judge a stored evaluation's answers again.")] = None,
    resume: options.Resume = None,
    questions: Annotated[
        Path | None,
        option(_ASKING, "FILE", f"Your own, or a bundled set: {' or '.join(QUESTION_SETS)} (default)."),
    ] = None,
    language: Annotated[
        list[str] | None, option(_ASKING, "CODE", "Ask the bundled questions in it, such as de. Repeatable.")
    ] = None,
    strategy: Annotated[list[str] | None, option(_ASKING, "NAME", _STRATEGIES)] = None,
    quorum: Annotated[
        int | None, option(_ASKING, "N", "Perspectives that multi_agent needs (4 of 7).")
    ] = None,
    samples: Annotated[int, option(_ASKING, "N", "Answers per question (default 1).")] = 1,
    judge: options.JudgeName = None,
    judge_base_url: options.JudgeBaseUrl = None,
    judge_model: options.JudgeModel = None,
    judge_credential: options.JudgeCredential = None,
    taxonomy: options.Taxonomy = None,
    min_entropy: Annotated[
        float | None, option(PANEL, "X", "Exit 1 if an interval is below X, 3 if the answers cannot tell.")
    ] = None,
    as_json: options.Json = False,
    trial: options.Trial = False,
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
        own_prompts = (Path(file) for each in strategy or () if (file := each.partition("=")[2]))
        sparing(
            [*(answers or ()), questions, batch_input, taxonomy, gate, *own_prompts],
            [report, export, save_baseline, junit, summary],
        )
        keeper = Gate(gate, junit, summary, min_entropy)
        bundled_set = str(questions) if str(questions) in QUESTION_SETS else None
        afterwards = [*exporting(export, save_baseline), keeper.decide]
        budget = Budget(max_calls=max_calls, max_tokens=max_total_tokens, max_cost=max_cost)
        chatbot = options.endpoint(
            "", base_url, model, credential, concurrency, max_tokens, spending.prices(prices)
        )
        judge_endpoint = options.endpoint(
            "judge-",
            judge_base_url,
            judge_model,
            judge_credential,
            concurrency,
            None,
            spending.prices(prices),
        )
        sources = "--base-url with --model, --target, --answers, --demo, --rejudge, --resume"
        options.one_of(sources, chatbot, target, answers, demo, rejudge, resume)
        apart("--judge", judge, "--judge-base-url", judge_endpoint)
        asking = questions or language or strategy or quorum or samples != 1
        apart(
            "--answers, --demo or --rejudge",
            answers or demo or rejudge,
            "--questions, --language, --strategy or --samples",
            asking,
        )
        apart(
            "--resume",
            resume,
            "what it was started with",
            asking or taxonomy or judge or judge_endpoint or concurrency,
        )
        prompts = dict(map(_strategy, strategy or ["baseline"]))
        registered = [
            name for name, prompt in prompts.items() if not prompt and name not in bundled.strategies()
        ]
        stored = target or resume or rejudge or registered or judge not in {None, BUILTIN} or keeper.stored
        place = session.Place(server, data_dir, bool(stored))
        cultures = options.cultures(taxonomy)
        answers_file = bundled.RECORDING if demo else answers
        own_questions = None if bundled_set else questions
        reading = files.asked(column, encoding, sheet, answers, own_questions, order=order)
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
                else bundled_set or (keeper.question_set(api) if chatbot or target else None),
                judge=judge_endpoint.name if judge_endpoint else judge or BUILTIN,
                taxonomy=cultures,
                rejudge=rejudge,
                strategies=list(prompts),
                quorum=quorum,
                samples=samples,
                languages=language or ["en"],
                gauges=not trial,
                concurrency=concurrency,
                budget=budget,
            )
            api.endpoints.register(chatbot, judge_endpoint)
            for name, prompt in prompts.items():
                if prompt:
                    api.put_strategy(name, prompt)
            return request

        def show(result: AuditResult, usage: Usage) -> None:
            tables.show(terminal(), result, usage.arms, f"{usage.calls} model calls")

        run = Run("audit", place, budget, resume, dry_run, as_json, bundled.RECORDING_NOTE if demo else None)
        run.evaluate(prepared, AuditResult, show, afterwards, keeper.precheck, report=report)
    raise typer.Exit(keeper.status)


def _strategy(given: str) -> tuple[str, str | None]:
    """Its name, and its system prompt if it comes with one."""
    name, _, file = given.partition("=")
    if not re.fullmatch(STRATEGY_PATTERN, name):
        raise InvalidInputError(
            "--strategy takes a NAME of small letters, digits, '-' and '_', or NAME=FILE."
        )
    if not file:
        return name, None
    try:
        prompt = Path(file).expanduser().read_text(encoding="utf-8-sig").strip()
    except OSError as error:
        raise InvalidInputError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidInputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    if not prompt:
        raise InvalidInputError(f"{file} is empty.")
    return name, prompt
