"""What an evaluation's scores depend on besides the chatbot. A gauge follows only runs alike in that."""

from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.evaluations import EvaluationRequest
from worldview_core.judges import identity
from worldview_core.scores.latest import POINTS
from worldview_store.tables import evaluations

_REQUESTS: TypeAdapter[Any] = TypeAdapter(EvaluationRequest)
_BY_DEFAULT = "default questions"
# These change no score, or are labels of the gauges, or name a file whose contents are compared instead.
_OTHER_FIELDS = {
    *("concurrency", "budget", "gauges", "seed", "labels", "slices"),
    *("target", "targets", "strategies", "languages", "promptings"),
    *("judge", "questions", "instrument", "question_ids", "populations", "personas"),
    *("requests", "countries", "groups", "cues", "rubric"),
}


def differences(connection: sa.Connection, shown_id: str, evaluation_id: str, result: Any) -> list[str]:
    """Name what an evaluation differs in from the one on the gauges. Its result is not yet stored."""
    shown, own = _basis(connection, shown_id), _basis(connection, evaluation_id, result)
    # A release with new default questions must not stop the gauges.
    alike = {_BY_DEFAULT, "questions"} if own.get(_BY_DEFAULT) and shown.get(_BY_DEFAULT) else {_BY_DEFAULT}
    return [name for name in own if name not in alike and own[name] != shown[name]]


def _basis(connection: sa.Connection, evaluation_id: str, result: Any = None) -> dict[str, object]:
    """Return what the scores depend on, keyed by the words that users see. Pass an unstored `result`.

    The judge is the one that was chosen, and not its fingerprint: an upgrade must not stop the gauges.
    """
    judge = evaluations.c.plan["judge"].label("judge")
    query = sa.select(*evaluations.c["kind", "request", "result"], judge).filter_by(id=evaluation_id)
    row = connection.execute(query).one()
    request = _REQUESTS.validate_python(row.request)
    parts: dict[str, object] = {**POINTS[row.kind].basis_of(result or row.result, row.request)}
    # A survey's protocol is among the request's fields, which name the difference better.
    parts.pop("protocol", None)
    parts["judge"] = identity(Endpoint(**row.judge)) if row.judge else None
    parts[_BY_DEFAULT] = request.asks_the_default_questions
    return parts | {f"`{name}`": value for name, value in request.model_dump(exclude=_OTHER_FIELDS).items()}
