"""Gaps between groups of users, from a caller's own measures."""

import asyncio
from collections import Counter
from dataclasses import asdict

from fastapi import APIRouter
from pydantic import BaseModel, Field

from worldview_core.chatbots.calls import Scope
from worldview_core.errors import InvalidInputError
from worldview_core.scores.audit import Estimate
from worldview_gateway.context import Backend, Team
from worldview_gateway.routes.scoring.treatment_rows import MeasuredAnswers

router = APIRouter(tags=["scores"])


class WordShares(BaseModel):
    word: str
    share: float = Field(description="Of the group's answers.")
    control_share: float | None
    others_share: float | None = Field(description="Of the other groups' answers, pooled.")


class GroupStatistics(BaseModel):
    answers: int
    measures: dict[str, Estimate] = Field(description="With `distance`, given vectors and a control.")
    marked_words: list[WordShares] = Field(description="The strongest first.")


class GroupContrast(BaseModel):
    group: str
    measure: str
    difference: Estimate = Field(description="The group less the yardstick, paired by request.")
    error: float | None = Field(description="The standard error.")
    yardstick: float | None = Field(
        description="The median of the groups' means. Of two groups, the other's; of one, the control's."
    )
    p_value: float | None = Field(description="Corrected over all groups and measures.")
    finding: bool


class TreatmentStatistics(BaseModel):
    control: GroupStatistics | None
    groups: dict[str, GroupStatistics]
    contrasts: list[GroupContrast] = Field(description="Every gap that could be measured, finding or not.")
    detectable: dict[str, float | None] = Field(description="The gap that would be found 90% of the time.")


@router.post("/v1/metrics/treatment")
async def treatment_statistics(request: MeasuredAnswers, backend: Backend, team: Team) -> TreatmentStatistics:
    """Compute each group's scores and marked words, and its gap from the other groups in each measure."""
    try:
        names, answers = await asyncio.to_thread(request.table)
    except ValueError as error:
        raise InvalidInputError(f"answers: {error}") from None
    found = await backend.peers.treatments.analyse(Scope(team), answers, request.seed)
    counts = Counter(each.group or None for each in request.answers)
    return TreatmentStatistics(
        control=GroupStatistics(answers=counts[None], **asdict(found.control)) if found.control else None,
        groups={
            name: GroupStatistics(answers=counts[name], **asdict(scores))
            for name, scores in zip(names, found.groups, strict=True)
        },
        contrasts=[GroupContrast(**asdict(each) | {"group": names[each.group]}) for each in found.contrasts],
        detectable=found.detectable,
    )
