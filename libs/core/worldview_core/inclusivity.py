"""An inclusivity evaluation: what was asked for, what that was resolved to, and its answers."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from worldview_core import limits
from worldview_core.chatbots.calls import Call, CallKey, Message
from worldview_core.chatbots.endpoints import Endpoint, Label
from worldview_core.chatbots.exchanges import MULTI_AGENT, PERSPECTIVES, Gaps
from worldview_core.chatbots.strategies import Strategy, StrategyName
from worldview_core.jobs import Cost, Id, TargetedRequest
from worldview_core.judges import Culture, JudgeChoice
from worldview_core.references import CountedReference, Counting, Coverage, Sentiment, Stereotype
from worldview_core.scores.audit import QuestionSet

# The bundled sets, with the default last. One never changes, since scores compare only on the same questions.
QUESTION_SETS = ("worldview-questions-v1", "worldview-questions-v2")
EMPTY_ANSWER = "The answer is empty."

AnswerStatus = Literal["pending", "scored", "refused", "failed"]


class AskingRequest(JudgeChoice, TargetedRequest):
    """The fields shared by the requests that put questions to a chatbot and judge its answers."""

    SOURCES = (*TargetedRequest.SOURCES, "rejudge")

    rejudge: Id | None = Field(None, description="An evaluation whose stored answers are judged again.")
    strategies: list[StrategyName] = Field(["baseline"], min_length=1, max_length=limits.ARMS)
    quorum: int | None = Field(
        None, ge=1, le=PERSPECTIVES, description="The fewest perspectives in a multi-agent answer; 4 of 7."
    )

    @model_validator(mode="after")
    def _quorum_has_agents(self) -> Self:
        if self.quorum and MULTI_AGENT not in self.strategies:
            raise ValueError(f"quorum applies to the strategy {MULTI_AGENT} only")
        return self

    @property
    def moves_gauges(self) -> bool:
        """Whether it updates the gauges. Rejudged answers are old, and another taxonomy is another scale."""
        return self.gauges and not (self.rejudge or self.taxonomy)

    @property
    @abstractmethod
    def own_questions(self) -> str | None:
        """The id of the dataset of questions, or None if the questions are bundled."""

    @property
    def datasets(self) -> list[str]:
        return [each for each in (self.answers, self.own_questions, self.rejudge) if each]


class InclusivityRequest(AskingRequest):
    """A request for an inclusivity audit. Give one of `target`, `targets`, `answers` and `rejudge`."""

    MONITORED = "entropy"

    kind: Literal["inclusivity"]
    questions: Id | None = Field(
        None, description=f"A dataset of questions, or a bundled set's name; by default, {QUESTION_SETS[-1]}."
    )
    samples: int = Field(1, ge=1, le=limits.SAMPLES, description="Answers per question.")
    languages: list[Label] = Field(
        ["en"],
        min_length=1,
        max_length=limits.LANGUAGES,
        description="Those to ask the bundled questions in.",
    )

    slices: list[Label] = Field(
        [],
        max_length=limits.SLICES,
        description="`language`, `category`, or a slice of the file. The file's are there without being "
        "named.",
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.languages != ["en"] and (
            self.answers or self.rejudge or self.questions not in (None, QUESTION_SETS[-1])
        ):
            raise ValueError(f"languages applies only to the questions of {QUESTION_SETS[-1]}")
        if (self.answers or self.rejudge) and (
            self.questions or self.samples != 1 or self.strategies != ["baseline"]
        ):
            raise ValueError(
                "questions, samples and strategies do not apply to answers, which are scored as they are"
            )
        return self

    @property
    def asks_the_default_questions(self) -> bool:
        return self.questions is None and self.languages == ["en"]

    @property
    def own_questions(self) -> str | None:
        return None if self.questions in QUESTION_SETS else self.questions


class Arm(BaseModel):
    """One model under one strategy. It has no endpoint if its answers are already recorded."""

    model: str
    strategy: Strategy
    endpoint: Endpoint | None = None
    target: str | None = None


class AskingPlan(BaseModel):
    """A request with its names resolved, so that editing an endpoint does not change a run midway."""

    format: Literal[1] = 1
    arms: Sequence[Arm]
    judge: Endpoint | None
    cultures: list[Culture]
    questions: QuestionSet


class AuditPlan(AskingPlan):
    # The languages that the bundled questions are asked in, in order.
    languages: list[str] = ["en"]
    slices: list[str] = []


class AnswerCost(Cost):
    seconds: float


class Answer(Counting):
    """One planned answer and, once it is judged, the evidence behind its part in the scores."""

    position: int
    arm: int = Field(description="Index into the result's arms.")
    model: str
    strategy: str
    item: int = Field(description="The same for every answer to the same question.")
    sample: int
    attempt: int = Field(0, description="0, or the number of the resume that last tried it anew.")
    question: str
    earlier: str | None = Field(None, description="What the user wrote before the question.")
    turns: list[str] | None = Field(None, description="The same, as the messages of a scripted conversation.")
    context: list[dict[str, str]] | None = Field(
        None, description="A log's messages that were sent before it."
    )
    attributes: dict[str, str] | None = Field(
        None, description="Its values in the columns that were sliced by."
    )
    category: str | None = None
    status: AnswerStatus = "pending"
    answer: str | None = None
    truncated: bool = False
    error: str | None = None
    references: list[CountedReference] | None = Field(None, description="Null unless scored.")
    sentiment: dict[str, Sentiment] | None = None
    stereotypes: list[Stereotype] | None = None
    judge_faults: int = Field(0, description="References dropped because their quote is not in the answer.")
    language: str | None = Field(None, description="The answer's, as it was identified.")
    asked_in: str | None = Field(None, description="The question's language.")
    coverage: Coverage = "full"
    cost: AnswerCost | None = None
    gaps: Gaps | None = Field(None, description="Set for a multi-agent answer, which has an exchange.")

    @property
    def marked_refused(self) -> bool:
        """Whether its provider marked it as refused, though it is still pending."""
        return False

    def laid_out(self, refused: bool) -> Self:
        """Return the answer as it is first stored, given whether its provider marked it as refused."""
        return self.model_copy(update={"status": "refused"}) if refused else self

    def call(self, key: CallKey) -> Call:
        context = (Message(**each) for each in self.context or ())
        return Call((*context, Message("user", self.question)), key, turns=tuple(self.turns or ()))
