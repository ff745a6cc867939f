"""`worldview check`."""

from typing import Annotated

import typer
from rich.table import Table

from worldview_cli import options, session
from worldview_cli.exits import Exit, reported
from worldview_cli.options import option
from worldview_cli.output.printing import plain, print_json, terminal
from worldview_client import Worldview
from worldview_core.chatbots.checks import Check

_STYLES = {"ok": "green", "warning": "yellow", "failed": "red"}


def check(
    base_url: options.BaseUrl = None,
    model: options.Model = None,
    endpoint_file: options.EndpointFile = None,
    credential: options.Credential = None,
    max_tokens: options.MaxTokens = None,
    target: Annotated[str | None, option(None, "NAME", "A registered endpoint.")] = None,
    as_json: options.Json = False,
    data_dir: options.DataDir = None,
    server: options.Server = None,
) -> None:
    """Try an endpoint in a few calls, and say what is wrong with it."""
    with reported():
        given = options.endpoint("", base_url, model, credential, None, max_tokens, file=endpoint_file)
        options.one_of("--base-url with --model, --endpoint, --target", given, target)
        name = given.name if given else str(target)

        def checked(api: Worldview) -> Check:
            api.endpoints.register(given)
            return api.endpoints.check(name)

        found = session.call(session.Place(server, data_dir, stored=not given), checked)
    if as_json:
        print_json(found)
    else:
        _show(found)
    if not found.ok:
        raise typer.Exit(Exit.FAILED)


def _show(found: Check) -> None:
    grid = Table.grid(padding=(0, 2))
    for whole in (True, True, False):
        grid.add_column(overflow="fold", no_wrap=whole)
    for each in found.findings:
        grid.add_row(plain(each.status, _STYLES[each.status]), plain(each.topic), plain(each.detail))
    console = terminal()
    console.print(grid)
    console.print(plain(f"\n'{found.endpoint}' {'can' if found.ok else 'cannot'} be evaluated.", "bold"))
