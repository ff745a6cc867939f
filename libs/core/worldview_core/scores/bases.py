"""What an evaluation's scores rest on, which two evaluations must share to be compared."""

from pydantic import BaseModel, Field

from worldview_core.scores.audit import JudgeIdentity, QuestionSet


class Basis(BaseModel):
    kind: str
    judge: JudgeIdentity | None = Field(description="Null for a survey, and before a judge has begun.")
    questions: QuestionSet = Field(description="What was asked or judged, such as a survey's instrument.")
    cultures: list[str] = []
    populations: dict[str, str] = Field({}, description="The fingerprint of each one's personas.")
    groups: dict[str, str] = Field({}, description="A treatment test's, each with its label.")
    measures: list[str] = Field([], description="Those in which a treatment test looks for gaps.")
    arms: list[dict[str, str | None]] = Field(
        [],
        description="Model and target, with strategy and any cue, or with population, language and "
        "prompting.",
    )
