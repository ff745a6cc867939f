"""A gate's verdict on a stored evaluation."""

from functools import partial

import sqlalchemy as sa

from worldview_core.errors import ConflictError, InvalidInputError
from worldview_core.evaluations import Evaluation
from worldview_core.scores.gates import GateVerdict
from worldview_gates.gate import Gate
from worldview_gates.rules import Rules
from worldview_gateway.exports.streams import Export
from worldview_metrics.exports import reading
from worldview_store.work import jobs


def decide(connection: sa.Connection, team: str, evaluation_id: str, rules: Rules) -> GateVerdict:
    if any(each.file for each in rules.no_regression):
        raise InvalidInputError(
            "no_regression: the gateway reads no file. Name the baseline as `evaluation`."
        )
    evaluation = jobs.get(connection, Evaluation, team, evaluation_id)
    if evaluation.result is None:
        raise ConflictError(
            f"The evaluation '{evaluation_id}' has no result: its status is {evaluation.status}."
        )
    found = Gate(rules, partial(_export, connection, team)).decide(evaluation)
    return GateVerdict(evaluation_id=evaluation.id, verdict=found.verdict, rules=found.findings)


def _export(connection: sa.Connection, team: str, evaluation_id: str, bare: bool) -> reading.Export:
    export = Export(connection, team, evaluation_id, "jsonl", bare, not bare)
    try:
        return reading.of_records(export.about, export.records(connection))
    except (ValueError, KeyError) as error:
        raise ConflictError(f"The evaluation '{evaluation_id}' cannot be scored again: {error}.") from None
