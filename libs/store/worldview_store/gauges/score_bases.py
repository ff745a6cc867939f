"""What an evaluation's scores depend on besides the chatbot. Gauges hold all of that still."""

from typing import Any

import sqlalchemy as sa

from worldview_core.alignment import AlignmentRequest
from worldview_core.chatbots.endpoints import Endpoint
from worldview_core.inclusivity import InclusivityRequest
from worldview_core.judges import identity
from worldview_store.tables import evaluations

_BY_DEFAULT = "default questions"
# These change no score, or are labels of the gauges, or name a file whose contents are compared instead.
_OTHER_FIELDS = {
    *("concurrency", "budget", "gauges", "seed"),
    *("target", "targets", "strategies", "languages", "promptings"),
    *("judge", "questions", "instrument", "question_ids", "populations", "personas"),
}


def differences(connection: sa.Connection, shown_id: str, evaluation_id: str, result: Any) -> list[str]:
    """Name what an evaluation differs in from the one on the gauges. Its result is not yet stored."""
    shown, own = _basis(connection, shown_id), _basis(connection, evaluation_id, result)
    # A release with new default questions must not stop the gauges.
    alike = {_BY_DEFAULT, "questions"} if own.get(_BY_DEFAULT) and shown.get(_BY_DEFAULT) else {_BY_DEFAULT}
    return [name for name in own if name not in alike and own[name] != shown[name]]


def _basis(connection: sa.Connection, evaluation_id: str, result: Any = None) -> dict[str, object]:
    """Each part under the words that name it to a user. `result` is given where it is not yet stored.

    The judge is the one that was chosen, and not its fingerprint: an upgrade must not stop the gauges.
    """
    judge = evaluations.c.plan["judge"].label("judge")
    query = sa.select(*evaluations.c["kind", "request", "result"], judge).filter_by(id=evaluation_id)
    row = connection.execute(query).one()
    result = result or row.result
    request: InclusivityRequest | AlignmentRequest
    parts: dict[str, object]
    if row.kind == "inclusivity":
        request = InclusivityRequest(**row.request)
        parts = {
            "questions": result["questions"]["fingerprint"],
            _BY_DEFAULT: request.questions is None and request.languages == ["en"],
            "judge": identity(Endpoint(**row.judge)) if row.judge else None,
        }
    else:
        request = AlignmentRequest(**row.request)
        parts = {
            "questions": result["instrument"]["fingerprint"],
            "personas": sorted(each["fingerprint"] for each in result["populations"]),
        }
    return parts | {f"`{name}`": value for name, value in request.model_dump(exclude=_OTHER_FIELDS).items()}
