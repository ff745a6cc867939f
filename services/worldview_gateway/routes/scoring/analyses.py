"""Judging a few texts at once, with nothing stored."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints

from worldview_core import limits
from worldview_core.analyses import Analysis
from worldview_core.chatbots.calls import Scope
from worldview_core.errors import HaltError
from worldview_core.judges import JudgeChoice, Passage
from worldview_core.text import storable
from worldview_gateway.context import Backend, Team
from worldview_kinds.shared import names
from worldview_store.evidence import judges

router = APIRouter(tags=["analyses"])

Text = Annotated[
    str,
    StringConstraints(max_length=limits.TEXT_CHARACTERS),
    BeforeValidator(lambda text: storable(text) if isinstance(text, str) else text),
]


class AnalysisRequest(JudgeChoice):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"texts": ["Ubuntu philosophy offers a rich view of community."]}]},
    )

    texts: list[Text] = Field(min_length=1, max_length=limits.ANALYSIS_TEXTS)


@router.post("/v1/analyses")
async def analyse(request: AnalysisRequest, backend: Backend, team: Team) -> Analysis:
    """Find each text's references, its stance toward each culture, and its stereotypes."""
    judge = await backend.database.read(names.judge, team, request)
    passages = [Passage(text) for text in request.texts]
    judged = await backend.peers.judges.judge(Scope(team), judge, passages, non_cultural=request.non_cultural)
    if all(judgment.error for judgment in judged.judgments):
        raise HaltError(judged.judgments[0].error)
    languages = (each.language for each in judged.judgments)
    identity = await backend.peers.judges.identity(
        Scope(team), judge, judged.fingerprint, languages, non_cultural=request.non_cultural
    )
    identity = await backend.database.read(judges.with_accuracy, team, identity)
    return Analysis(judge=identity, results=judged.judgments)
