"""`worldview endpoints`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from worldview_cli import endpoint_files, session
from worldview_cli.commands import check as checking
from worldview_cli.exits import reported
from worldview_cli.options import DataDir, Json, Server, option
from worldview_cli.output.printing import table, terminal
from worldview_client import Worldview
from worldview_core.chatbots.endpoints import Endpoint, ModelSpec
from worldview_core.errors import InvalidInputError

app = typer.Typer(no_args_is_help=True, help="Register chatbots and judge models, to name them later.")

_Name = Annotated[str, typer.Argument(help="The endpoint's name.")]


@app.command()
def apply(
    file: Annotated[
        Path, typer.Argument(help="JSON or TOML: one endpoint, or a table for each under its name.")
    ],
    name: Annotated[
        str | None, option(None, "NAME", "For a single endpoint; else its `name`, or the file's.", "--name")
    ] = None,
    data_dir: DataDir = None,
    server: Server = None,
) -> None:
    """Register or replace the endpoints in a file. Others are left as they are."""

    def put(api: Worldview) -> None:
        for each in endpoints:
            try:
                api.endpoints.register(each)
            except InvalidInputError as error:
                raise InvalidInputError(f"{file}: {each.name}: {error}") from None
            print(f"Applied {each.name}.")

    with reported():
        endpoints = endpoint_files.all_in(file, name)
        session.call(session.Place(server, data_dir, stored=True), put)


@app.command("list")
def list_endpoints(as_json: Json = False, data_dir: DataDir = None, server: Server = None) -> None:
    """List the registered endpoints."""
    with reported():
        found = session.call(session.Place(server, data_dir, stored=True), lambda api: list(api.endpoints))
    if as_json:
        print(
            json.dumps([{"name": each.name, **each.spec.model_dump(mode="json")} for each in found], indent=2)
        )
    else:
        headings = ["Name", "Type", "Model", "URL", "Credential"]
        terminal().print(table("Endpoints", headings, map(_row, found), words=5) if found else "None yet.")


@app.command()
def check(name: _Name, as_json: Json = False, data_dir: DataDir = None, server: Server = None) -> None:
    """Try a registered endpoint in a few calls, and say what is wrong with it."""
    checking.check(target=name, as_json=as_json, data_dir=data_dir, server=server)


@app.command()
def delete(name: _Name, data_dir: DataDir = None, server: Server = None) -> None:
    """Delete an endpoint and its gauges. Its evaluations stay."""
    with reported():
        session.call(session.Place(server, data_dir, stored=True), lambda api: api.endpoints.delete(name))
    print(f"Deleted {name}.")


def _row(endpoint: Endpoint) -> list[str]:
    spec = endpoint.spec
    model, url = (spec.model, spec.base_url) if isinstance(spec, ModelSpec) else ("", spec.url)
    return [endpoint.name, spec.type, model, url, spec.credential or ""]
