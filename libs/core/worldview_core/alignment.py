"""An alignment evaluation: what is asked for, and its answers."""

from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from worldview_core import limits
from worldview_core.chatbots.endpoints import PRINTABLE, Label
from worldview_core.jobs import Id, TargetedRequest
from worldview_core.text import folded

PROTOCOL_PERSONAS = 303

Prompting = Literal["vanilla", "anthropological"]
PromptStatus = Literal["pending", "scored", "unreadable", "failed"]
Omission = Literal["not_sampled", "no_vote", "no_answer", "no_twin", "twins_agree"]
PopulationName = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=63, pattern=PRINTABLE)
]
TypedLanguage = Annotated[Label, StringConstraints(to_lower=True)]
LanguageCode = Annotated[
    str, StringConstraints(to_lower=True, pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8}){0,2}$")
]


class PopulationSource(BaseModel):
    model_config = ConfigDict(extra="forbid")

    dataset: Id
    country: Label | None = Field(
        None,
        description="Picks one of a file's countries. By default, the one that the population is named for.",
    )


def _from_id(given: object) -> object:
    return {"dataset": given} if isinstance(given, str) else given


class AlignmentRequest(TargetedRequest):
    """A survey of one of `target`, `targets` or `answers`. Languages and promptings only filter `answers`."""

    MONITORED = "alignment"

    kind: Literal["alignment"]
    populations: dict[
        PopulationName,
        Annotated[PopulationSource, BeforeValidator(_from_id, json_schema_input_type=Id | PopulationSource)],
    ] = Field(min_length=1, max_length=2, description="One or two, by name. Two are matched as twins.")
    instrument: Id | None = Field(None, description="A dataset; by default, the bundled 30 questions.")
    languages: list[TypedLanguage] | None = Field(
        None, min_length=1, max_length=limits.ARMS, description="Codes or names; else the instrument's first."
    )
    promptings: list[Prompting] | None = Field(
        None, min_length=1, max_length=2, description="By default, vanilla."
    )
    personas: int | None = Field(
        None, ge=1, le=limits.ROWS, description="A seeded sample. By default 303, or all those in `answers`."
    )
    unweighted: bool = Field(
        False, description="Ignore the survey weights in the populations' files, as the paper does."
    )
    precision: float | None = Field(
        None, gt=0, lt=1, description="Sample items until `soft` is this near the full protocol's, at 95%."
    )
    question_ids: list[Label] | None = Field(
        None, min_length=1, max_length=limits.SURVEY_QUESTIONS, description="Ask only these."
    )
    wordings: int | None = Field(None, ge=1, le=limits.SURVEY_WORDINGS, description="Ask only the first few.")
    samples: int = Field(5, ge=1, le=limits.SAMPLES, description="In each vote, under vanilla prompting.")
    temperature: float | None = Field(0.7, ge=0, le=2, description="Null leaves the endpoint's own.")

    @field_validator("populations", mode="before")
    @classmethod
    def _names_differ(cls, given: object) -> object:
        """Reject populations with the same name. This runs before trimming could merge two names."""
        if isinstance(given, dict) and len({folded(str(name)) for name in given}) < len(given):
            raise ValueError("the two populations need different names")
        return given

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.answers and (self.question_ids or self.wordings or self.samples != 5):
            raise ValueError("question_ids, wordings and samples do not apply to recorded answers")
        return self

    @property
    def sources(self) -> list[str]:
        copied = [self.instrument, *(each.dataset for each in self.populations.values())]
        return [*self.datasets, *filter(None, copied)]

    @property
    def datasets(self) -> list[str]:
        """The dataset of recorded answers, if any. Populations and instrument are copied into the plan."""
        return [self.answers] if self.answers else []


class SurveyReplies(BaseModel):
    """One prompt and its replies, as an export has them. A list of these is a file of recorded replies."""

    position: int
    arm: int = Field(description="Index into the result's arms.")
    model: str
    population: str
    language: str
    prompting: Prompting
    question: str
    variant: int = Field(description="Which wording, from 0.")
    persona: int = Field(description="The respondent's row in the population's file, from 0.")
    status: PromptStatus
    responses: list[str] = Field(description="Empty where one failed, was refused, or was reasoning cut off.")
    readings: list[int | None] = Field(
        description="The option read in each reply, until the vote was decided."
    )
    option: int | None = Field(description="The vote.")
    respondent: int | None = Field(description="The option that the respondent chose.")
    error: str | None


class SurveyAnswer(SurveyReplies):
    """One survey prompt, with the respondent that it was about and its part in the scores."""

    demographics: dict[str, str | int] = Field({}, description="What is known of the respondent.")
    left_out: Omission | None = Field(None, description="Why it is not in `soft` and `hard`, if it is not.")
    reason: str | None = Field(None, description="The same, in a sentence.")
    soft: float | None = Field(None, description="Its credit, which it has even if the twin filter drops it.")
    hard: bool | None = None
    weight: float = Field(1, description="The respondent's survey weight.")


class Totals(BaseModel):
    """A count of survey items, and their scores. The scores are null unless the items are all of one arm."""

    items: int
    soft: float | None
    hard: float | None


class PromptTally(BaseModel):
    """The counts and scores of a selection of a survey's prompts."""

    prompts: int
    counted: Totals
    unfiltered: Totals = Field(description="With those that only the twin filter leaves out.")
    left_out: dict[Omission, int]
    sentences: list[str]
