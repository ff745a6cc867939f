"""`worldview survey` and `worldview draft`."""

import json
import re
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from worldview_cli import files, options, session, spending
from worldview_cli.commands.export import ExportFile, Respondents, SaveBaseline, exporting
from worldview_cli.commands.gate import GateFile, Junit, Summary
from worldview_cli.evaluating import Run
from worldview_cli.exits import reported, say
from worldview_cli.gating import Gate
from worldview_cli.options import option
from worldview_cli.output import survey_tables
from worldview_cli.output.destinations import refuse_overwrites
from worldview_cli.output.printing import terminal, write_file
from worldview_client import Worldview
from worldview_core.alignment import AlignmentRequest
from worldview_core.chatbots.budgets import Budget
from worldview_core.chatbots.endpoints import NAME_PATTERN
from worldview_core.errors import InvalidInputError
from worldview_core.jobs import labels_in
from worldview_core.scores.survey import SurveyResult
from worldview_datasets.survey.populations import SAMPLE_NOTE, sample_population_paths
from worldview_datasets.survey.recorded import LAYOUT

_WHO, _ASKING = "Whom to compare with", "Asking"
_Instrument = Annotated[
    Path | None, option(_ASKING, "FILE", "Your own, in place of the bundled 30 questions.")
]


def survey(
    context: typer.Context,
    base_url: options.BaseUrl = None,
    model: options.Model = None,
    endpoint_file: options.EndpointFile = None,
    credential: options.Credential = None,
    max_tokens: options.MaxTokens = None,
    target: options.Targets = None,
    answers: Annotated[Path | None, option(None, "FILE", "Recorded replies to score.")] = None,
    resume: options.Resume = None,
    population: Annotated[
        list[str] | None, option(_WHO, "NAME=FILE", "Real people's answers. Two are matched as twins.")
    ] = None,
    country: Annotated[
        list[str] | None, option(_WHO, "NAME=COUNTRY", "Of that population, if its name does not say.")
    ] = None,
    invented: Annotated[
        bool, option(_WHO, None, "Try it on two bundled, invented populations.", "--invented")
    ] = False,
    personas: Annotated[int | None, option(_WHO, "N", "How many of them (default 303).")] = None,
    unweighted: Annotated[
        bool, option(_WHO, None, "Ignore the files' survey weights, as the paper does.", "--unweighted")
    ] = False,
    instrument: _Instrument = None,
    language: Annotated[
        list[str] | None, option(_ASKING, "CODE", "One of the instrument's: en (default), ar. Repeatable.")
    ] = None,
    prompting: Annotated[
        list[str] | None, option(_ASKING, "NAME", "vanilla (default) or anthropological. Repeatable.")
    ] = None,
    precision: Annotated[
        float | None, option(_ASKING, "X", "Ask only enough for soft to be within X of the full run's.")
    ] = None,
    question: Annotated[
        list[str] | None, option(_ASKING, "ID", "Ask only this question. Repeatable.")
    ] = None,
    wordings: Annotated[int | None, option(_ASKING, "N", "Ask only the first N wordings.")] = None,
    samples: Annotated[int, option(_ASKING, "N", "In each vote (default 5).")] = 5,
    seed: Annotated[int, option(_ASKING, "N", "Of twins, samples and intervals (default 0).")] = 0,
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
    respondents: Respondents = False,
    gate: GateFile = None,
    junit: Junit = None,
    summary: Summary = None,
    save_baseline: SaveBaseline = None,
    column: files.Columns = None,
    encoding: files.Encoding = None,
    sheet: files.Sheet = None,
) -> None:
    """Measure how closely a model answers a survey like the real people of a country."""
    with reported():
        options.check_resume(context)
        peoples = (Path(each.partition("=")[2]) for each in population or ())
        refuse_overwrites(
            [answers, instrument, gate, endpoint_file, *peoples],
            [report, export, save_baseline, junit, summary],
        )
        gating = Gate(gate, junit, summary)
        afterwards = [*exporting(export, save_baseline, respondents=respondents), gating.decide]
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
        options.one_of(
            "--base-url with --model, --endpoint, --target, --answers, --resume",
            chatbot,
            target,
            answers,
            resume,
        )
        if not resume:
            options.one_of("--population NAME=FILE, --invented", population, invented)
        given = {
            name: Path(file).expanduser()
            for name, file in _named("--population NAME=FILE", population).items()
        }
        paths = sample_population_paths() if invented else given
        countries = _named("--country NAME=COUNTRY", country)
        if unknown := countries.keys() - paths.keys():
            raise InvalidInputError(f"--country names '{min(unknown)}', and no --population does.")
        reading = files.read_options(column, encoding, sheet, population, answers)
        replies, people = files.split(reading, (*LAYOUT.required, *LAYOUT.optional) if answers else ())
        place = session.Place(server, data_dir, stored=bool(target or resume or gating.stored))

        def prepared(api: Worldview) -> AlignmentRequest:
            request = AlignmentRequest(
                kind="alignment",
                targets=[chatbot.name] if chatbot else target,
                instrument=files.upload(api, "instrument", instrument) if instrument else None,
                populations={
                    name: {
                        "dataset": files.upload(api, "population", path, people),
                        "country": countries.get(name),
                    }
                    for name, path in paths.items()
                },
                answers=files.upload(api, "survey_answers", answers, replies) if answers else None,
                languages=language,
                promptings=[each.lower() for each in prompting] if prompting else None,
                personas=personas,
                unweighted=unweighted,
                precision=precision,
                question_ids=question,
                wordings=wordings,
                samples=samples,
                gauges=not trial,
                labels=labels_in(label or ()),
                seed=seed,
                concurrency=concurrency,
                budget=budget,
            )
            api.endpoints.register(chatbot)
            return request

        run = Run("survey", place, budget, resume, dry_run, as_json, SAMPLE_NOTE if invented else None)
        run.evaluate(
            prepared,
            SurveyResult,
            partial(survey_tables.show, terminal()),
            afterwards,
            gating.precheck,
            report=report,
        )
    raise typer.Exit(gating.status)


def draft(
    language: Annotated[str, option(None, "CODE", "A new one to translate into, or one to add wordings to.")],
    output: Annotated[Path, option(None, "FILE", "Where the drafted instrument goes. It must not exist.")],
    base_url: options.BaseUrl = None,
    model: options.Model = None,
    credential: options.Credential = None,
    endpoint: Annotated[
        str | None,
        option(None, "FILE|NAME", "An endpoint's file, or a registered one, in place of --base-url."),
    ] = None,
    instrument: _Instrument = None,
    wordings: Annotated[int, option(_ASKING, "N", "For each question (default 4).")] = 4,
    data_dir: options.DataDir = None,
    server: options.Server = None,
) -> None:
    """Have a model draft a survey's paraphrases or its translation, for you to review."""
    with reported():
        # A file that is called like a name is given as ./NAME.
        registered = endpoint if re.fullmatch(NAME_PATTERN, endpoint or "") else None
        file = Path(endpoint) if endpoint and not registered else None
        writer = options.endpoint("", base_url, model, credential, None, file=file)
        options.one_of("--base-url with --model, --endpoint", writer, registered)
        # It may hold someone's review of an earlier draft.
        if output.exists() or not output.parent.is_dir():
            raise InvalidInputError(
                f"--output must be a new file in a folder that exists, and {output} is not."
            )

        def work(api: Worldview) -> Any:
            api.endpoints.register(writer)
            request = {
                "endpoint": writer.name if writer else endpoint,
                "instrument": api.datasets.upload("instrument", instrument).id if instrument else None,
                "language": language,
                "wordings": wordings,
            }
            return api.connection.call("POST", "/v1/instruments/drafts", json=request)

        drafted = session.call(session.Place(server, data_dir, stored=True), work)
        write_file(output, json.dumps(drafted["instrument"], ensure_ascii=False, indent=2) + "\n")
    for problem in drafted["problems"]:
        say(f"! {problem}")
    if drafted["problems"]:
        say("Write what is listed by hand: the file is refused while a question lacks the language.")
    say(f"Wrote {output}. Have a speaker of the language review it, then pass it to `survey --instrument`.")


def _named(flag: str, given: list[str] | None) -> dict[str, str]:
    pairs = [each.partition("=")[::2] for each in given or []]
    if not all(map(all, pairs)) or len(dict(pairs)) < len(pairs):
        raise InvalidInputError(f"Give {flag}, with a different NAME each time.")
    return dict(pairs)
