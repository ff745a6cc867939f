"""Evaluations, and the evidence behind them."""

import gzip
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal

from worldview_client.connection import Connection, body, given, poll_until, save, segment
from worldview_core.chatbots.budgets import Budget, Forecast
from worldview_core.evaluations import EVIDENCE, Evaluation, EvaluationRequest, Evidence
from worldview_core.jobs import UNFINISHED
from worldview_core.scores.bases import Basis
from worldview_core.scores.findings import Finding
from worldview_core.scores.gates import GateVerdict
from worldview_core.scores.treatment import Pair

Format = Literal["jsonl", "csv"]
Request = EvaluationRequest | dict[str, Any]

_PATH = "/v1/evaluations"


class Evaluations:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __iter__(self) -> Iterator[Evaluation]:
        """Iterate over the evaluations, newest first."""
        return self.where()

    def where(
        self, *, status: str | None = None, target: str | None = None, labels: Mapping[str, str] | None = None
    ) -> Iterator[Evaluation]:
        """Iterate over the evaluations that match every filter given, newest first."""
        label = [f"{key}={text}" for key, text in (labels or {}).items()]
        return self._connection.pages(Evaluation, _PATH, status=status, target=target, label=label or None)

    def estimate(self, request: Request) -> Forecast:
        """Return a forecast of what the request would take. Nothing is called or stored."""
        return self._connection.read(Forecast, "POST", "/v1/estimates", json=body(request))

    def basis(self, request: Request) -> Basis:
        """Return the fingerprints and arms that the evaluation would have. Nothing is called or stored."""
        return self._connection.read(Basis, "POST", "/v1/fingerprints", json=body(request))

    def submit(self, request: Request, *, idempotency_key: str | None = None) -> Evaluation:
        headers = given(**{"Idempotency-Key": idempotency_key})
        return self._connection.read(Evaluation, "POST", _PATH, json=body(request), headers=headers)

    def get(self, evaluation_id: str) -> Evaluation:
        return self._connection.read(Evaluation, "GET", _path(evaluation_id))

    def wait(self, evaluation_id: str, *, timeout: float | None = None) -> Evaluation:
        """Return the evaluation once it has succeeded, failed or been cancelled. Its `status` says which."""
        return poll_until(
            lambda: self.get(evaluation_id),
            lambda now: now.status not in UNFINISHED,
            f"The evaluation {evaluation_id}",
            timeout,
        )

    def cancel(self, evaluation_id: str) -> Evaluation:
        return self._connection.read(Evaluation, "POST", f"{_path(evaluation_id)}/cancel")

    def resume(self, evaluation_id: str, budget: Budget | None = None) -> Evaluation:
        resumption = {"budget": body(budget)} if budget else None
        return self._connection.read(Evaluation, "POST", f"{_path(evaluation_id)}/resume", json=resumption)

    def delete(self, evaluation_id: str) -> None:
        self._connection.call("DELETE", _path(evaluation_id))

    def answers(
        self,
        evaluation_id: str,
        *,
        arm: int | None = None,
        status: str | None = None,
        category: str | None = None,
        culture: str | None = None,
        group: str | None = None,
    ) -> Iterator[Evidence]:
        """Yield the evidence behind its scores: answers, survey prompts or labelled texts."""
        shape, path = EVIDENCE[self.get(evaluation_id).kind], f"{_path(evaluation_id)}/answers"
        return self._connection.pages(
            shape, path, arm=arm, status=status, category=category, culture=culture, group=group
        )

    def pairs(self, evaluation_id: str, group: str, measure: str, *, arm: int = 0) -> Iterator[Pair]:
        """Iterate over a treatment group's answers that differ most in a measure, each beside a usual one."""
        path = f"{_path(evaluation_id)}/pairs"
        return self._connection.pages(Pair, path, group=group, measure=measure, arm=arm)

    def gate(self, evaluation_id: str, rules: dict[str, Any]) -> GateVerdict:
        """Return a gate's verdict on the evaluation. `rules` is a gate file as `tomllib` reads it."""
        return self._connection.read(GateVerdict, "POST", f"{_path(evaluation_id)}/gate", json=rules)

    def finding(self, evaluation_id: str) -> Finding:
        """Return what the evaluation's result means, in the words of its report."""
        return self._connection.read(Finding, "GET", f"{_path(evaluation_id)}/finding")

    def report(self, evaluation_id: str, **options: object) -> str:
        """Return the report as one HTML page. `options` go into the query."""
        return b"".join(self._connection.stream(f"{_path(evaluation_id)}/report", **options)).decode()

    def exported(
        self, evaluation_id: str, form: Format = "jsonl", *, bare: bool = False, respondents: bool = False
    ) -> Iterator[bytes]:
        """Stream an export. A `bare` one has no answer text. A survey's is bare without `respondents`."""
        path = f"{_path(evaluation_id)}/export"
        return self._connection.stream(path, format=form, bare=bare, respondents=respondents or None)

    def export(
        self,
        evaluation_id: str,
        path: Path | str,
        form: Format | None = None,
        *,
        bare: bool = False,
        respondents: bool = False,
    ) -> None:
        """Save an export: as CSV if the name ends in .csv, else as JSON Lines. A .gz ending compresses it."""
        name = Path(path).name.lower()
        by_name: Format = "csv" if name.removesuffix(".gz").endswith(".csv") else "jsonl"
        pieces = self.exported(evaluation_id, form or by_name, bare=bare, respondents=respondents)
        save(map(partial(gzip.compress, mtime=0), pieces) if name.endswith(".gz") else pieces, Path(path))


def _path(evaluation_id: str) -> str:
    return f"{_PATH}/{segment(evaluation_id)}"
