"""Survey instruments, and alignment from a caller's own options."""

from typing import Annotated, Self

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, model_validator

from worldview_core import limits
from worldview_core.analyses import Agreement
from worldview_core.chatbots.calls import Scope
from worldview_datasets.survey.instruments import Instrument, bundled_instrument
from worldview_gateway.context import Backend, IdInPath, Team
from worldview_gateway.drafts import Draft, DraftRequest, draft
from worldview_kinds.shared import names
from worldview_kinds.survey import evidence
from worldview_kinds.survey.planning import instrument_of
from worldview_proto.v1.alignment_pb2 import AnsweredItem
from worldview_store import endpoints

router = APIRouter(tags=["surveys"])

_Option = Annotated[int, Field(ge=1, le=limits.SURVEY_OPTIONS, strict=True)] | None


class Item(BaseModel):
    """One question put to one respondent and to the model. Options count from 1, and null is no answer."""

    model_config = ConfigDict(extra="forbid")

    options: int = Field(ge=2, le=limits.SURVEY_OPTIONS, description='How many, "don\'t know" included.')
    dont_know: _Option = None
    ordinal: bool = True
    respondent: _Option
    model: list[_Option] = Field(
        min_length=1, max_length=limits.SURVEY_WORDINGS, description="For each wording."
    )
    weight: float = Field(
        1.0, gt=0, allow_inf_nan=False, strict=True, description="The respondent's survey weight."
    )

    @model_validator(mode="after")
    def _on_the_scale(self) -> Self:
        if any(each and each > self.options for each in (self.dont_know, self.respondent, *self.model)):
            raise ValueError(f"an option must be from 1 to {self.options}")
        return self


class Items(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={
            "examples": [{"items": [{"options": 5, "dont_know": 5, "respondent": 1, "model": [1, 2, 2]}]}]
        },
    )

    items: list[Item] = Field(min_length=1, max_length=limits.SUPPLIED_ITEMS)


@router.post("/v1/metrics/alignment")
async def alignment(request: Items, backend: Backend, team: Team) -> Agreement:
    """Compute soft alignment, hard alignment and consistency from your own survey answers."""
    items = [
        AnsweredItem(**each.model_dump(exclude={"model"}), model=[option or 0 for option in each.model])
        for each in request.items
    ]
    return Agreement.model_validate(await backend.peers.surveys.agree(Scope(team), items))


@router.get("/v1/instruments/bundled", response_model_exclude_defaults=True)
async def get_bundled_instrument() -> Instrument:
    """Get the bundled survey instrument, as a file to start your own from."""
    return bundled_instrument()


@router.get("/v1/evaluations/{id}/instrument", response_model_exclude_defaults=True)
async def get_evaluation_instrument(evaluation_id: IdInPath, backend: Backend, team: Team) -> Instrument:
    """Get the wordings and options that a survey asked, which its answers give only by id and number."""
    return await backend.database.read(evidence.instrument, team, evaluation_id)


@router.post("/v1/instruments/drafts")
async def draft_instrument(request: DraftRequest, backend: Backend, team: Team) -> Draft:
    """Draft paraphrases or a translation, at one call a question. Review it, then upload it as a dataset."""
    with names.in_a_body():
        endpoint = await backend.database.read(endpoints.get, team, request.endpoint)
        instrument = await backend.database.read(instrument_of, team, request.instrument)
    return await draft(backend.peers.models, Scope(team), endpoint, instrument, request)
