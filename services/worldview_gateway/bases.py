"""Working out the basis of a request: the judge, questions, people and arms that it would have."""

from worldview_core.chatbots.calls import Scope
from worldview_core.evaluations import EvaluationRequest
from worldview_core.judges import JudgeChoice
from worldview_core.scores.audit import JudgeIdentity
from worldview_core.scores.bases import Basis
from worldview_gateway import submission
from worldview_gateway.context import Services
from worldview_kinds.registry import evaluation_kind
from worldview_kinds.shared import names


async def of_request(backend: Services, team: str, request: EvaluationRequest) -> Basis:
    kind = evaluation_kind(request.kind)
    plan, _ = await backend.database.read(submission.plan, team, request)
    if not isinstance(request, JudgeChoice):
        return kind.basis(plan, None)
    judge = await backend.database.read(names.judge, team, request)
    found = await backend.peers.judges.fingerprint(Scope(team), judge, non_cultural=request.non_cultural)
    return kind.basis(plan, JudgeIdentity(name=judge.name, fingerprint=found))
