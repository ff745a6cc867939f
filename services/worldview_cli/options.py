"""Flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from worldview_cli import endpoint_files
from worldview_core import limits
from worldview_core.chatbots.endpoints import Endpoint, ModelSpec, OpenAiSpec
from worldview_core.errors import InvalidInputError
from worldview_core.fingerprint import fingerprint
from worldview_core.judges import Culture
from worldview_datasets.taxonomies import read_taxonomy

RUN, JUDGE = "Run and output", "Judge"
SECRET = "The secret is read from WORLDVIEW_CREDENTIAL_<NAME>."
# They do not change what an endpoint answers, so they do not change its name.
_LIMITS = {
    *("max_concurrency", "requests_per_minute", "tokens_per_minute", "timeout_seconds"),
    *("input_price", "output_price"),
}
# What may differ when a job is resumed: its caps, where it is, and what is done with its result.
_WITH_RESUME = {
    *("resume", "max_calls", "max_total_tokens", "max_cost", "data_dir", "server", "as_json", "report"),
    *("export", "respondents", "save_baseline", "gate", "min_entropy", "junit", "summary"),
}


def option(panel: str | None, metavar: str | None, text: str, *names: str, **options: Any) -> Any:
    return typer.Option(
        *names, help=text, metavar=metavar, rich_help_panel=panel, show_default=False, **options
    )


BaseUrl = Annotated[str | None, option(None, "URL", "An OpenAI-compatible server, with --model.")]
Model = Annotated[str | None, option(None, "NAME", "The model at --base-url.")]
EndpointFile = Annotated[
    Path | None, option(None, "FILE", "Any endpoint, as JSON or TOML, in place of --base-url.", "--endpoint")
]
Credential = Annotated[str | None, option(None, "NAME", f"The key for --base-url or --endpoint. {SECRET}")]
MaxTokens = Annotated[int | None, option(None, "N", "Cap the replies from --base-url or --endpoint.")]
Targets = Annotated[list[str] | None, option(None, "NAME", "A registered endpoint. Repeatable.")]
Resume = Annotated[str | None, option(None, "ID", "Go on with one that stopped.")]
EvaluationId = Annotated[str, typer.Argument(metavar="ID", help="A stored evaluation.")]
JudgeName = Annotated[str | None, option(JUDGE, "NAME", "builtin (default), or a registered endpoint.")]
JudgeBaseUrl = Annotated[str | None, option(JUDGE, "URL", "A model as judge, with --judge-model.")]
JudgeModel = Annotated[str | None, option(JUDGE, "NAME", "The model at --judge-base-url.")]
JudgeEndpointFile = Annotated[
    Path | None, option(JUDGE, "FILE", "Any endpoint as judge, as JSON or TOML.", "--judge-endpoint")
]
JudgeCredential = Annotated[str | None, option(JUDGE, "NAME", f"The judge's key. {SECRET}")]
Taxonomy = Annotated[Path | None, option(JUDGE, "FILE", "Your own cultures, for a model as judge.")]
Json = Annotated[bool, option(RUN, None, "Print JSON.", "--json")]
Report = Annotated[Path | None, option(RUN, "FILE.html", "Also write a report, to read or print.")]
Concurrency = Annotated[
    int | None, option(RUN, "N", "Calls in flight (default 8).", min=1, max=limits.CONCURRENCY)
]
DataDir = Annotated[Path | None, option(RUN, "DIR", "The folder in which work is kept.")]
Trial = Annotated[bool, option(RUN, None, "Leave the target's Prometheus gauges as they are.", "--trial")]
Labels = Annotated[
    list[str] | None, option(RUN, "KEY=TEXT", "To find it by, such as commit=9f2c1e. Repeatable.")
]
Server = Annotated[str | None, option(RUN, "URL", "Use a running gateway; start nothing.")]


def endpoint(
    flag: str,
    base_url: str | None,
    model: str | None,
    credential: str | None,
    concurrency: int | None,
    max_tokens: int | None = None,
    prices: dict[str, float] | None = None,
    *,
    file: Path | None = None,
) -> Endpoint | None:
    """Build an endpoint from flags, or from a file whose fields the flags override.

    Unless the file names it, its name follows from what it is, so that it never replaces a different one.
    """
    flags = {"credential": credential, "max_tokens": max_tokens, "max_concurrency": concurrency}
    given: dict[str, Any] = {name: value for name, value in flags.items() if value is not None} | (
        prices or {}
    )
    if file:
        not_both(f"--{flag}endpoint", file, f"--{flag}base-url or --{flag}model", base_url or model)
        name, spec = endpoint_files.one_in(file, given)
        stem = endpoint_files.stem(
            spec.model.rpartition("/")[2] if isinstance(spec, ModelSpec) else file.stem
        )
        digest = fingerprint(spec.model_dump(mode="json", exclude_defaults=True, exclude=_LIMITS))
        return Endpoint(name=name or f"{flag}{stem}-{digest[:6]}", spec=spec)
    if base_url is None and model is None:
        if credential or max_tokens:
            raise InvalidInputError(
                f"--{flag}credential and --max-tokens go with --{flag}base-url or --{flag}endpoint."
            )
        return None
    if not base_url or not model:
        raise InvalidInputError(f"--{flag}base-url and --{flag}model go together.")
    stem = endpoint_files.stem(model.rpartition("/")[2])
    return Endpoint(
        name=f"{flag}{stem}-{fingerprint(base_url, model, credential, max_tokens)[:6]}",
        spec=OpenAiSpec(type="openai", base_url=base_url, model=model, **given),
    )


def cultures(path: Path | None) -> list[Culture] | None:
    try:
        return read_taxonomy(path, path.name) if path else None
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from None


def not_both(first: str, first_given: object, second: str, second_given: object) -> None:
    if first_given and second_given:
        raise InvalidInputError(f"{first} cannot be combined with {second}.")


def check_resume(context: typer.Context) -> None:
    """Refuse any flag that --resume would ignore, since a job goes on as it was started."""
    for each in context.command.params if context.params["resume"] else ():
        source = context.get_parameter_source(str(each.name))
        if each.name not in _WITH_RESUME and source and source.name == "COMMANDLINE":
            raise InvalidInputError(
                f"--resume cannot be combined with {each.opts[0]}: a job goes on as it was started."
            )


def one_of(flags: str, *given: object) -> None:
    if sum(map(bool, given)) != 1:
        raise InvalidInputError(f"Give one of: {flags}.")
