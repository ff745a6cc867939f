"""`worldview questions`: write, review and publish a question set."""

import asyncio
import json
from pathlib import Path
from typing import Annotated, Any, cast, get_args

import typer

from worldview_cli import jobs, options, session, spending
from worldview_cli.commands.reviewing import Job, candidates, review
from worldview_cli.exits import reported, say
from worldview_cli.jobs import job_path
from worldview_cli.options import option
from worldview_cli.output.printing import plain, print_json, table, terminal, warning, write_file
from worldview_client import Worldview
from worldview_client.connection import segment
from worldview_core.chatbots.budgets import Budget
from worldview_core.errors import InvalidInputError
from worldview_core.questions import (
    PublishedQuestions,
    PublishedSet,
    Purpose,
    QuestionJob,
    QuestionRequest,
    QuestionResult,
)

app = typer.Typer(no_args_is_help=True, help="Have questions written and validated; review and publish them.")

_Output = Annotated[
    Path | None, option(None, "FILE", "Also write the questions here, for `--questions` or `--requests`.")
]


@app.command()
def generate(
    context: typer.Context,
    base_url: options.BaseUrl = None,
    model: options.Model = None,
    endpoint_file: options.EndpointFile = None,
    credential: options.Credential = None,
    max_tokens: options.MaxTokens = None,
    writer: Annotated[
        str | None, option(None, "NAME", "A registered endpoint, in place of --base-url.")
    ] = None,
    validator: Annotated[str | None, option(None, "NAME", "A registered endpoint; else the writer.")] = None,
    resume: options.Resume = None,
    category: Annotated[list[str] | None, option(None, "NAME", "Repeatable; else the bundled seven.")] = None,
    domain: Annotated[str | None, option(None, "TEXT", "What your chatbot is for.")] = None,
    purpose: Annotated[
        str | None, option(None, "TEST", "audit (default), or treatment for a pack of requests.", "--for")
    ] = None,
    per_category: Annotated[
        int | None, option(None, "N", "Questions in each category (default 10; for treatment, 14).")
    ] = None,
    approvals: Annotated[int, option(None, "N", "Reviewers who must accept each (default 2).")] = 2,
    as_json: options.Json = False,
    concurrency: options.Concurrency = None,
    max_calls: spending.MaxCalls = None,
    max_total_tokens: spending.MaxTotalTokens = None,
    max_cost: spending.MaxCost = None,
    prices: spending.Prices = None,
    dry_run: spending.DryRun = False,
    data_dir: options.DataDir = None,
    server: options.Server = None,
) -> None:
    """Have a model write and validate questions, which then await review."""
    with reported():
        options.check_resume(context)
        budget = Budget(max_calls=max_calls, max_tokens=max_total_tokens, max_cost=max_cost)
        endpoint = options.endpoint(
            "",
            base_url,
            model,
            credential,
            concurrency,
            max_tokens,
            spending.prices(prices),
            file=endpoint_file,
        )
        options.one_of("--base-url with --model, --endpoint, --writer, --resume", endpoint, writer, resume)
        place = session.Place(server, data_dir, stored=True)
        if purpose and purpose.lower() not in get_args(Purpose):
            raise InvalidInputError(f"--for takes {' or '.join(get_args(Purpose))}.")

        def prepared(api: Worldview) -> QuestionRequest:
            request = QuestionRequest(
                purpose=(purpose or "audit").lower(),
                writer=endpoint.name if endpoint else writer,
                validator=validator,
                categories=category,
                domain=domain,
                per_category=per_category,
                approvals=approvals,
                concurrency=concurrency,
                budget=budget,
            )
            api.endpoints.register(endpoint)
            return request

        def begin(api: Worldview) -> QuestionJob:
            if resume:
                return jobs.resumed(api, QuestionJob, resume, budget)
            return jobs.submitted(api, QuestionJob, prepared(api), place)

        if dry_run:
            # The client would leave `kind` out, as a default, and an estimate needs it.
            spending.dry_run(place, lambda api: cast(Any, prepared(api).model_dump(mode="json")), as_json)
        job = asyncio.run(jobs.run(place, "questions generate", begin))
        if as_json:
            print_json(job)
        result = jobs.result_of(job, job.result, QuestionResult)
    if not as_json:
        counts = result.written, result.duplicates, result.passed, result.failed, result.unvalidated
        headings = ["Written", "Near-duplicates", "Passed", "Failed", "Unvalidated"]
        terminal().print(table("Questions", headings, [list(map(str, counts))], words=0))
        terminal().print(*map(warning, result.warnings), sep="\n")
        print(f"To review them: worldview questions review {job.id} --reviewer NAME {place.flag}".strip())


app.command()(review)


@app.command()
def show(job: Job, data_dir: options.DataDir = None, server: options.Server = None) -> None:
    """List a job's questions, with their validation and how their review stands."""
    with reported():
        found = session.call(session.Place(server, data_dir, stored=True), lambda api: candidates(api, job))
    rows = [
        [
            each.question,
            each.category,
            str(each.position),
            each.validation.verdict if each.validation else "-",
            each.decision,
        ]
        for each in found
    ]
    terminal().print(
        table("Candidates", ["Question", "Category", "No.", "Validation", "Review"], rows, words=2)
    )


@app.command()
def publish(
    job: Job,
    name: Annotated[str, option(None, "NAME", "The set, of which this becomes the next version.")],
    output: _Output = None,
    as_json: options.Json = False,
    data_dir: options.DataDir = None,
    server: options.Server = None,
) -> None:
    """Make the approved questions a version of a question set."""
    path = f"{job_path(QuestionJob, job)}/publish"
    with reported():
        place = session.Place(server, data_dir, stored=True)
        found = session.call(place, lambda api: api.connection.call("POST", path, json={"name": name}))
        _deliver(PublishedQuestions.model_validate(found), output, as_json)


@app.command()
def export(
    name: Annotated[str, typer.Argument(help="A published set.")],
    output: _Output = None,
    version: Annotated[int | None, option(None, "N", "By default, the newest.")] = None,
    as_json: options.Json = False,
    data_dir: options.DataDir = None,
    server: options.Server = None,
) -> None:
    """Write out a published set; with --json, its whole provenance."""
    path, query = f"/v1/question-sets/{segment(name)}", {} if version is None else {"version": version}
    with reported():
        if not (output or as_json):
            raise InvalidInputError("Give --output FILE, or --json.")
        place = session.Place(server, data_dir, stored=True)
        found = session.call(place, lambda api: api.connection.call("GET", path, params=query))
        _deliver(PublishedQuestions.model_validate(found), output, as_json)


@app.command("list")
def list_all(data_dir: options.DataDir = None, server: options.Server = None) -> None:
    """List the question jobs and the published sets."""

    def both(api: Worldview) -> tuple[list[QuestionJob], list[PublishedSet]]:
        pages = api.connection.pages
        return list(pages(QuestionJob, job_path(QuestionJob))), list(pages(PublishedSet, "/v1/question-sets"))

    with reported():
        found, sets = session.call(session.Place(server, data_dir, stored=True), both)
    started = [[each.request.domain or "-", each.id, each.status, str(each.progress.total)] for each in found]
    published = [[each.name, str(each.version), str(each.count), each.id] for each in sets]
    terminal().print(
        table("Jobs", ["Domain", "Id", "Status", "Questions"], started),
        table("Sets", ["Name", "Version", "Questions", "Id"], published),
    )


def _deliver(published: PublishedQuestions, output: Path | None, as_json: bool) -> None:
    if as_json:
        print_json(published)
    else:
        unreviewed = published.provenance.decisions.get("open", 0)
        summary = (
            f"{published.name}, version {published.version}: {published.count} questions (id {published.id})."
        )
        terminal().print(
            plain(summary + f" Left out, since their review is open: {unreviewed}." * bool(unreviewed))
        )
    if output:
        rows = (each.model_dump(include={"question", "category"}) for each in published.questions)
        write_file(output, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
        say(f"Wrote {output}, as JSON Lines.")
