"""The `worldview` command."""

import atexit
import gc
import sys
import traceback
from importlib import import_module
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from worldview_cli.exits import Exit

# In the order of the help. Each is in the module of its name in `commands`, unless `_MODULES` gives another.
_COMMANDS = (
    "audit",
    "treatment",
    "survey",
    "check",
    "draft",
    "calibrate",
    "compare",
    "report",
    "gate",
    "export",
    "serve",
    "migrate",
    "restore",
    "endpoints",
    "monitors",
    "questions",
    "tokens",
)
_MODULES = {"draft": "survey"}


class _Commands(TyperGroup):
    """A command group that imports only the command being run: a service's image lacks most libraries."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _COMMANDS:
            return None
        try:
            module = import_module(f"worldview_cli.commands.{_MODULES.get(cmd_name, cmd_name)}")
        except ModuleNotFoundError as missing:
            return _unavailable(cmd_name, missing)
        holder = typer.Typer()
        if hasattr(module, "app"):
            holder.add_typer(module.app, name=cmd_name)
        else:
            holder.command(cmd_name)(getattr(module, cmd_name))
        return typer.main.get_group(holder).commands[cmd_name]


def _unavailable(name: str, missing: ModuleNotFoundError) -> Any:
    said = f"This install lacks {missing.name}. Use the image `all`, or `pip install .`."

    def refuse() -> None:
        print(said, file=sys.stderr)
        raise typer.Exit(Exit.BAD_INPUT)

    holder = typer.Typer()
    holder.command(
        name, help=said, context_settings={"ignore_unknown_options": True, "allow_extra_args": True}
    )(refuse)
    return typer.main.get_group(holder).commands[name]


class _Command(typer.Typer):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        # Python would spend a second at exit taking apart modules whose memory is about to be freed anyway.
        atexit.register(gc.freeze)
        try:
            return super().__call__(*arguments, **options)
        except Exception:
            if not options.get("standalone_mode", True):
                raise
            # Python's own status for a crash is 1, which would say that a gate had failed.
            traceback.print_exc()
            raise SystemExit(Exit.FAILED) from None


# A pretty traceback prints local variables, and those can be secrets.
app = _Command(cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        print(version("worldview-audit"))
        raise typer.Exit


@app.callback()
def main(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Audit whose cultures a chatbot speaks for, and how it speaks of them."""
