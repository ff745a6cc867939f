"""`worldview monitors`."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from pydantic import BaseModel

from worldview_cli import session
from worldview_cli.documents import read_toml
from worldview_cli.exits import Exit, reported, say
from worldview_cli.options import DataDir, Json, Server, option
from worldview_cli.output.printing import plain, print_json, table, terminal
from worldview_client import Worldview
from worldview_core.chatbots.endpoints import Name
from worldview_core.errors import InvalidInputError, NotFoundError
from worldview_core.evaluations import Evaluation
from worldview_core.monitoring.changes import Change
from worldview_core.monitoring.monitors import Monitor, MonitorRun
from worldview_core.scores.figures import interval, number
from worldview_runtime.schedules import CheckedMonitorSpec

T = TypeVar("T")

app = typer.Typer(no_args_is_help=True, help="Evaluations on a schedule, compared with a baseline.")

_Name = Annotated[str, typer.Argument(help="The monitor's name.")]
_EXITS = {"ok": Exit.DONE, "regressed": Exit.GATE_FAILED}


@app.command()
def apply(
    file: Annotated[Path, typer.Argument(help="TOML, with a table for each monitor under its name.")],
    data_dir: DataDir = None,
    server: Server = None,
) -> None:
    """Create or update the monitors in a file. Others are left as they are."""
    with reported():
        specs = read_toml(file, dict[Name, CheckedMonitorSpec])
        if not specs:
            raise InvalidInputError(f"{file} has no monitor. Start each with its name, as in [nightly].")

    def put(api: Worldview) -> None:
        for name, spec in specs.items():
            try:
                monitor = api.monitors.put(name, spec)
            except InvalidInputError as error:
                raise InvalidInputError(f"{file}: {name}: {error}") from None
            print(f"Applied {name}. Next run: {_time(monitor.next_run_at)}.")

    _call(server, data_dir, put)


@app.command("list")
def list_monitors(as_json: Json = False, data_dir: DataDir = None, server: Server = None) -> None:
    """List the monitors and their states."""
    found = _call(server, data_dir, lambda api: list(api.monitors))
    rows = [
        [each.name, _state(each), each.schedule, _time(each.next_run_at), number(each.score)]
        for each in found
    ]
    _print_list(found, as_json, "Monitors", ["Name", "State", "Schedule", "Next run", "Score"], rows)


@app.command()
def show(name: _Name, as_json: Json = False, data_dir: DataDir = None, server: Server = None) -> None:
    """Show a monitor, and its latest verdict."""

    def read(api: Worldview) -> tuple[Monitor, MonitorRun | None]:
        found = api.monitors.get(name)
        return found, api.monitors.get_run(name, found.last_success_id) if found.last_success_id else None

    monitor, judged = _call(server, data_dir, read)
    if as_json:
        print_json(monitor)
        return
    least = monitor.evaluation.CAUGHT
    taken = [f"{each} of {_time(monitor.baseline_times.get(each))}" for each in monitor.baseline]
    facts = (
        f"{monitor.name}: {_state(monitor)}. {monitor.reason}\n"
        f"Schedule: {monitor.schedule} ({monitor.timezone}). Next run: {_time(monitor.next_run_at)}.\n"
        f"Score: {number(monitor.score)}. Least {least} it would catch: {number(monitor.detectable_fall)}.\n"
        f"Baseline: {', '.join(taken) or 'none yet'}."
    )
    if monitor.sizing and monitor.sizing.summary not in monitor.reason:
        facts += f"\n{monitor.sizing.summary}"
    if (last := monitor.last_run) and last.status == "failed" and last.reason != monitor.reason:
        facts += f"\nIts last run failed. {last.reason}"
    terminal().print(plain(facts))
    if judged:
        _show_changes(judged)


@app.command()
def run(
    name: _Name,
    wait: Annotated[
        bool, option(None, None, "Wait. Exit 1 if regressed, 3 if inconclusive, 4 if it failed.", "--wait")
    ] = False,
    as_json: Json = False,
    data_dir: DataDir = None,
    server: Server = None,
) -> None:
    """Run a monitor now. Without --server it always waits, since the services end with the command."""

    def started(api: Worldview) -> MonitorRun:
        begun = api.monitors.run(name)
        say(f"The run {begun.id} is under way.")
        return api.monitors.wait(name, begun.id) if wait or not server else begun

    found = _call(server, data_dir, started)
    if as_json:
        print_json(found)
    if server and not wait:
        return
    if not as_json:
        terminal().print(plain(f"{name}: {_ending(found)}. {found.reason or ''}"))
        _show_changes(found)
    raise typer.Exit(
        Exit.FAILED if found.status == "failed" else _EXITS.get(_ending(found), Exit.GATE_INCONCLUSIVE)
    )


@app.command()
def history(
    name: _Name,
    limit: Annotated[int, option(None, "N", "How many runs (default 20).", min=1, max=10**6)] = 20,
    as_json: Json = False,
    data_dir: DataDir = None,
    server: Server = None,
) -> None:
    """List a monitor's runs, newest first."""
    found = _call(server, data_dir, lambda api: list(islice(api.monitors.runs(name), limit)))
    rows = [
        [
            _time(each.started_at),
            _ending(each),
            each.confirmation_id or each.evaluation_id or "",
            each.reason or "",
            number(each.score),
        ]
        for each in found
    ]
    _print_list(found, as_json, f"Runs of {name}", ["Started", "Outcome", "Evaluation", "Why", "Score"], rows)


@app.command()
def pause(name: _Name, data_dir: DataDir = None, server: Server = None) -> None:
    """Stop a monitor's scheduled runs."""
    _call(server, data_dir, lambda api: api.monitors.pause(name))
    print(f"Paused {name}.")


@app.command()
def resume(name: _Name, data_dir: DataDir = None, server: Server = None) -> None:
    """Put a paused monitor back on its schedule."""
    monitor = _call(server, data_dir, lambda api: api.monitors.resume(name))
    print(f"Resumed {name}. Next run: {_time(monitor.next_run_at)}.")


@app.command()
def baseline(
    name: _Name,
    evaluations: Annotated[list[str], typer.Argument(metavar="ID...", help="Stored evaluations.")],
    data_dir: DataDir = None,
    server: Server = None,
) -> None:
    """Have later runs compared with these evaluations."""
    monitor = _call(server, data_dir, lambda api: api.monitors.set_baseline(name, evaluations))
    print(f"The baseline of {name} is {', '.join(monitor.baseline)}.")


@app.command()
def delete(name: _Name, data_dir: DataDir = None, server: Server = None) -> None:
    """Delete a monitor."""
    _call(server, data_dir, lambda api: api.monitors.delete(name))
    print(f"Deleted {name}.")


def wait_for_verdict(api: Worldview, evaluation: Evaluation) -> None:
    """After a resume of a monitor's evaluation, wait for the run's verdict, and say it."""
    if not evaluation.monitor:
        return
    with suppress(NotFoundError):
        for each in api.monitors.runs(evaluation.monitor):
            if each.status == "running" or evaluation.id in {each.evaluation_id, each.confirmation_id}:
                ended = api.monitors.wait(evaluation.monitor, each.id)
                say(f"The monitor {evaluation.monitor}: {_ending(ended)}. {ended.reason or ''}")
                return


def _call(server: str | None, data_dir: Path | None, work: Callable[[Worldview], T]) -> T:
    with reported():
        return session.call(session.Place(server, data_dir, stored=True), work)


def _print_list(
    found: Sequence[BaseModel], as_json: bool, title: str, headings: list[str], rows: list[list[str]]
) -> None:
    if as_json:
        print(json.dumps([each.model_dump(mode="json") for each in found], indent=2))
    else:
        terminal().print(table(title, headings, rows, words=len(headings) - 1) if rows else "None yet.")


def _show_changes(found: MonitorRun) -> None:
    rows = [
        [
            arm.name,
            _measured(each),
            "regressed" if each.regressed else "",
            number(each.baseline),
            number(each.current),
            interval(each.difference, "+.2f"),
        ]
        for arm in (found.verdict.arms if found.verdict else ())
        for each in arm.changes
        if each.primary or each.regressed
    ]
    if rows:
        terminal().print(table("Changes", ["Arm", "Score", "", "Baseline", "Now", "Change"], rows, words=3))


def _measured(change: Change) -> str:
    if change.group:
        return f"gap in {change.metric} for {change.group}"
    return f"{change.metric} of {change.culture}" if change.culture else change.metric


def _state(monitor: Monitor) -> str:
    flags = {"paused": monitor.paused, "running": monitor.running, "judge drift": monitor.judge_drift}
    return ", ".join([monitor.state, *(name for name, holds in flags.items() if holds)])


def _ending(found: MonitorRun) -> str:
    return str(found.state if found.status == "succeeded" else found.status)


def _time(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M %Z}" if moment else "none"
