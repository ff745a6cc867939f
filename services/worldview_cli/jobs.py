"""A command that starts a job, follows it to its end, and says what became of it."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import TypeVar

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_delay, wait_fixed

from worldview_cli import scratch, stack
from worldview_cli.exits import Exit, say
from worldview_cli.session import Place, connected, in_thread
from worldview_client import Worldview
from worldview_client.connection import body, segment
from worldview_core.chatbots.budgets import Budget
from worldview_core.errors import ConflictError, InvalidInputError, UnavailableError
from worldview_core.evaluations import Evaluation
from worldview_core.jobs import UNFINISHED, JobRequest, JobState
from worldview_core.judges import BUILTIN

J = TypeVar("J", bound=JobState)
T = TypeVar("T")

_POLL_SECONDS = 0.2
_SERVER_PATIENCE_SECONDS = 60


def job_path(view: type[JobState], job_id: str | None = None) -> str:
    collection = f"/v1/{view.NOUN.replace(' ', '-')}s"
    return collection if job_id is None else f"{collection}/{segment(job_id)}"


async def run(
    place: Place,
    command: str,
    begin: Callable[[Worldview], J],
    finish: Callable[[Worldview, J], None] | None = None,
) -> J:
    """Start a job and return it once ended. Ctrl-C cancels it. `finish` runs while the gateway is up."""
    interrupted = stack.on_signal()
    own = scratch.new_folder(command) if place.private else None
    place = replace(place, data_dir=own or place.data_dir)
    kept = False
    try:
        async with connected(place) as api:
            job = await in_thread(begin, api)
            # From here on, whatever goes wrong may find calls already paid for.
            kept = True
            job = await _followed(api, job, interrupted)
            if job.status == "succeeded":
                kept = not own or job.usage.calls > 0
            else:
                kept = _offer_resume(job, f"worldview {command} --resume {job.id} {place.flag}".strip())
            try:
                if finish:
                    await in_thread(finish, api, job)
            finally:
                if kept and job.status == "succeeded":
                    _say_where(job, place)
        return job
    finally:
        if own and not kept:
            scratch.remove_folder(own)


def submitted(api: Worldview, view: type[J], request: JobRequest, place: Place) -> J:
    """Submit a job. Locally, take up an identical unfinished one instead, so a crash is not paid twice."""
    if not place.server:
        for status in UNFINISHED:
            for job in api.connection.pages(view, job_path(view), status=status):
                if job.request == request:
                    say(f"Going on with the unfinished {view.NOUN} {job.id}.")
                    return job
    return api.connection.read(view, "POST", job_path(view), json=body(request))


def resumed(api: Worldview, view: type[J], job_id: str, budget: Budget) -> J:
    """Resume a stopped job, and return it. The caps that `budget` does not set stay as they were."""
    job = api.connection.read(view, "GET", job_path(view, job_id))
    if job.status in {*UNFINISHED, "succeeded"}:
        return job
    caps = {"budget": dict(job.request.budget) | budget.model_dump(exclude_none=True)}
    return api.connection.read(view, "POST", f"{job_path(view, job_id)}/resume", json=caps)


def result_of(job: JobState, result: object, shape: type[T]) -> T:
    """Return the job's result, checked to be a `shape`. Exit if there is none."""
    if result is None:
        raise typer.Exit(Exit.INTERRUPTED if job.status == "cancelled" else Exit.FAILED)
    if not isinstance(result, shape):
        raise InvalidInputError(
            f"The {job.NOUN} {job.id} is of the kind {job.kind}, which is another command's."
        )
    return result


async def _followed(api: Worldview, job: J, interrupted: asyncio.Event) -> J:
    view, path = type(job), job_path(type(job), job.id)
    patiently = AsyncRetrying(
        retry=retry_if_exception_type(UnavailableError),
        wait=wait_fixed(1),
        stop=stop_after_delay(_SERVER_PATIENCE_SECONDS),
        reraise=True,
    )
    said = None
    async with _progress_bar() as show:
        while job.status in UNFINISHED:
            show(job)
            with suppress(TimeoutError):
                await asyncio.wait_for(interrupted.wait(), _POLL_SECONDS)
            if interrupted.is_set():
                say("Stopping, once the calls in flight have finished. Press Ctrl-C again to drop them.")
                # It may have ended by itself in the meantime.
                with suppress(ConflictError):
                    await in_thread(api.connection.call, "POST", f"{path}/cancel")
            job = await patiently(in_thread, api.connection.read, view, "GET", path)
            # A reason's figures change from one look to the next.
            if job.waiting and (reason := re.sub(r"[\d,.]+", "", job.waiting)) != said:
                said = reason
                say(job.waiting)
    return job


@asynccontextmanager
async def _progress_bar() -> AsyncIterator[Callable[[JobState], None]]:
    """Yield a function that updates a progress bar, which is shown on a terminal only."""
    console = Console(stderr=True)
    columns = (
        "{task.description}",
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("queued", total=None)
        yield lambda now: bar.update(
            task,
            description="waiting" if now.waiting else now.status,
            completed=now.progress.done,
            total=now.progress.total,
        )


def _say_where(job: JobState, place: Place) -> None:
    say(f"Kept as {job.NOUN} {job.id}.")
    if place.data_dir and isinstance(job, Evaluation):
        say(f"Its answers are in {place.data_dir}.")
        say(f"  To read them in the console: worldview serve {place.flag}")
        say(f"  To save them as a file: worldview export {job.id} {place.flag}")


def _offer_resume(job: JobState, command: str) -> bool:
    """Say why the job stopped. If it holds work that may be paid for, say how to resume and return True."""
    say(f"Error: {job.error}" if job.error else f"The {job.NOUN} was cancelled.")
    # A lone reply under the built-in judge is scored at once, so a failure with nothing done bought nothing.
    request = dict(job.request)
    at_once = request.get("judge") == BUILTIN and "multi_agent" not in request.get("strategies", [])
    if not job.usage.calls or (job.error and at_once and not job.progress.done):
        return False
    if (job.error or "").startswith("The budget of"):
        say("Add a higher cap, such as --max-calls N, to the command below.")
    say(f"Its work is kept. To go on: {command}")
    return True
