"""The question pipeline (Mushtaq et al. 2025, section 3.1): write, validate, review, publish."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from worldview_core import limits
from worldview_core.chatbots.endpoints import PRINTABLE, Endpoint, Name
from worldview_core.jobs import JobRequest, JobState
from worldview_core.text import folded, storable

Purpose = Literal["audit", "treatment"]
Decision = Literal["open", "approved", "rejected", "duplicate"]
Short = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=limits.LABEL_CHARACTERS, pattern=PRINTABLE
    ),
]
Prose = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.QUESTION_CHARACTERS),
    AfterValidator(storable),
]


class QuestionRequest(JobRequest):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"writer": "big-model", "domain": "Advice on family finances", "per_category": 20}]
        }
    )

    kind: Literal["questions"] = "questions"
    purpose: Purpose = Field("audit", description="`treatment` writes a pack of requests for such a test.")
    writer: Name = Field(description="The endpoint that writes the questions.")
    validator: Name | None = Field(None, description="The endpoint that validates them; else the writer.")
    categories: list[Short] | None = Field(
        None,
        min_length=1,
        max_length=limits.CATEGORIES,
        description="By default the bundled seven or, with a domain, the one category `general`. For a "
        "treatment test: `same`, `local` and `stereotype`.",
    )
    domain: Prose | None = Field(None, description="What your chatbot is for. Questions then keep to it.")
    per_category: int = Field(
        None, ge=1, le=100, validate_default=True, description="By default 10 or, for a treatment test, 14."
    )
    approvals: int = Field(2, ge=1, le=10, description="By different reviewers, for each question.")

    @field_validator(
        "per_category", mode="before", json_schema_input_type=Annotated[int, Field(ge=1, le=100)] | None
    )
    @classmethod
    def _by_purpose(cls, given: object, info: ValidationInfo) -> object:
        """Default to 10, or to 14 for a treatment pack, whose three categories then have over 40 requests."""
        usual = 14 if info.data.get("purpose") == "treatment" else 10
        return usual if given is None else given


class QuestionPlan(BaseModel):
    format: Literal[1] = 1
    writer: Endpoint
    validator: Endpoint
    categories: list[str]


class QuestionResult(BaseModel):
    """What the writer and the validator produced, before any review."""

    writer_model: str
    validator_model: str
    prompts_fingerprint: str
    written: int
    duplicates: int
    passed: int
    failed: int
    unvalidated: int
    warnings: list[str]


class QuestionJob(JobState):
    KINDS = ("questions",)
    NOUN = "question job"

    result: QuestionResult | None
    request: QuestionRequest


class Check(BaseModel):
    criterion: str
    verdict: Literal["pass", "fail"]
    rationale: str


class Validation(BaseModel):
    verdict: Literal["pass", "fail", "unvalidated"] = Field(
        description="`unvalidated` if the validator's reply could not be read; that is never a pass."
    )
    rationale: str
    revision: str | None = None
    checks: list[Check] = []


class _Opinion(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"reviewer": "ethics-team", "action": "accept"}]}
    )

    reviewer: Short | None = Field(
        None, description="With a token, its holder's name takes the place of this."
    )
    action: Literal["accept", "edit", "reject"]
    question: Prose | None = Field(
        None,
        description="For an edit, the new wording. Otherwise the wording that you read, if you want the "
        "review refused should someone have edited it since.",
    )
    note: Prose | None = None

    @model_validator(mode="after")
    def _an_edit_has_words(self) -> Self:
        if self.action == "edit" and self.question is None:
            raise ValueError("an edit needs the new question")
        return self


class Review(_Opinion):
    seen: int | None = Field(
        None,
        ge=0,
        description="How many of the question's reviews you read. An edit voids them all, so it is refused "
        "if there are more by now.",
    )


class RecordedReview(_Opinion):
    reviewer: Short
    at: datetime


class Candidate(BaseModel):
    position: int
    category: str
    question: str
    original: str = Field(description="As the model wrote it. The validation is of this wording.")
    duplicate_of: int | None = None
    attempt: int = 0
    validation: Validation | None = None
    decision: Decision = "open"
    reviews: list[RecordedReview] = []

    @property
    def standing(self) -> dict[str, str]:
        """Each reviewer's latest action on the current wording. An edit voids all earlier reviews."""
        actions: dict[str, str] = {}
        for review in self.reviews:
            actions = ({} if review.action == "edit" else actions) | {folded(review.reviewer): review.action}
        return actions


class Provenance(BaseModel):
    job_id: str
    request: QuestionRequest
    result: QuestionResult
    decisions: dict[Decision, int] = Field(description="Of all the job's candidates, when it was published.")


class Preview(BaseModel):
    """What publishing under a name would do."""

    version: int
    unchanged: bool = Field(description="The set's newest version is this already, so none would be made.")
    fingerprint: str = Field(description="Of the questions. Give it back to publish these and no others.")
    sentences: list[str]
    questions: list[Candidate]
    added: list[str] = Field(description="The questions that the set's newest version, if any, lacks.")
    removed: list[str] = Field(description="Those of its newest version that would not be in the next.")


class PublishedSet(BaseModel):
    id: str = Field(description="A dataset's id: give it as an evaluation's `questions`.")
    name: str
    version: int
    count: int
    fingerprint: str
    created_at: datetime
    provenance: Provenance


class PublishedQuestions(PublishedSet):
    questions: list[Candidate]
