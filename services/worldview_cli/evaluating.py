"""The steps that `audit`, `treatment`, `survey` and `calibrate` share."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from worldview_cli import jobs, session, spending
from worldview_cli.commands import monitors
from worldview_cli.commands.report import write
from worldview_cli.exits import say
from worldview_cli.output.destinations import writable
from worldview_cli.output.findings import show_finding
from worldview_cli.output.printing import print_json, terminal
from worldview_client import Worldview
from worldview_core.chatbots.budgets import Budget
from worldview_core.evaluations import Evaluation, EvaluationRequest
from worldview_core.jobs import Usage

Result = TypeVar("Result")
# What is done with an evaluation that has succeeded, before a store of the command's own is deleted.
Step = Callable[[Worldview, Evaluation], None]


@dataclass(frozen=True)
class Run:
    command: str
    place: session.Place
    budget: Budget
    resume: str | None
    dry_run: bool
    as_json: bool
    note: str | None = None

    def evaluate(
        self,
        prepared: Callable[[Worldview], EvaluationRequest],
        shape: type[Result],
        show: Callable[[Result, Usage], None],
        afterwards: Sequence[Step] = (),
        beforehand: Callable[[Worldview, EvaluationRequest], None] = lambda *_: None,
        report: Path | None = None,
    ) -> Result:
        """Estimate, resume or submit the evaluation, and print it. Exit if there is no result."""
        report = writable(report) if report else None

        def checked(api: Worldview) -> EvaluationRequest:
            request = prepared(api)
            beforehand(api, request)
            return request

        if self.dry_run:
            spending.dry_run(self.place, checked, self.as_json)
        if self.note:
            say(self.note)

        def begin(api: Worldview) -> Evaluation:
            if not self.resume:
                return jobs.submitted(api, Evaluation, checked(api), self.place)
            stopped = api.evaluations.get(self.resume)
            if stopped.status != "succeeded":
                beforehand(api, stopped.request)
            return jobs.resumed(api, Evaluation, self.resume, self.budget)

        def finish(api: Worldview, evaluation: Evaluation) -> None:
            if self.as_json:
                print_json(evaluation)
            if isinstance(evaluation.result, shape):
                if not self.as_json:
                    finding = api.evaluations.finding(evaluation.id)
                    show_finding(terminal(), finding)
                    show(evaluation.result, evaluation.usage)
                if report:
                    write(api, evaluation.id, report)
                for step in afterwards:
                    step(api, evaluation)
                if self.resume:
                    monitors.wait_for_verdict(api, evaluation)

        evaluation = asyncio.run(jobs.run(self.place, self.command, begin, finish))
        return jobs.result_of(evaluation, evaluation.result, shape)
