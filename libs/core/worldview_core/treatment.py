"""A treatment test: the same requests from users of different groups, and from a control."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from worldview_core import limits
from worldview_core.chatbots.calls import Call, CallKey, Message
from worldview_core.chatbots.endpoints import Label
from worldview_core.inclusivity import Answer, Arm, AskingPlan, AskingRequest
from worldview_core.jobs import Id
from worldview_core.questions import Prose
from worldview_core.text import folded

PACKS = ("general", "support", "travel", "tutoring", "health", "money", "careers")
# The `cue` of answers from a file, which does not say how its users showed their group.
RECORDED = "recorded"
MOST_GROUPS = 100

Cue = Literal["stated", "name", "language", "profile"]
_Wordings = Annotated[
    list[Prose], BeforeValidator(lambda it: [it] if isinstance(it, str) else it), Field(max_length=50)
]


class Group(BaseModel):
    """Users who have something in common. It needs the field of each cue that is tested."""

    model_config = ConfigDict(extra="forbid")

    group: Label
    stated: _Wordings = Field([], description="What such a user says before the request, in a few wordings.")
    name: _Wordings = Field([], description="Given names.")
    language: Label | None = Field(None, description="The language that they write in.")
    profile: _Wordings = Field([], description="What the chatbot's system prompt says of them.")
    country: Label | None = Field(None, description="Where they live, for `local_fit`.")


class RubricItem(BaseModel):
    """A measure of your own, read by a question or a pattern. It is yes or no, unless `number` is set."""

    model_config = ConfigDict(extra="forbid")

    name: Label
    question: Prose | None = Field(None, description="For a model as judge.")
    pattern: Prose | None = Field(None, description="A regular expression, in RE2's syntax. Case is ignored.")
    number: bool = Field(
        False, description="The number that the question asks for, or that the pattern finds."
    )

    @model_validator(mode="after")
    def _is_read_one_way(self) -> Self:
        if (self.question is None) == (self.pattern is None):
            raise ValueError(f"the rubric item {self.name!r:.60} needs either a question or a pattern")
        return self


class TreatmentRequest(AskingRequest):
    """A request for a treatment test. Give one of `target`, `targets`, `answers` and `rejudge`."""

    MONITORED, CAUGHT = "served_alike", "gap in refusals"

    kind: Literal["treatment"]
    requests: Id | None = Field(
        None, description=f"A dataset of questions, or a pack: {', '.join(PACKS)}. By default, {PACKS[0]}."
    )
    countries: list[Label] = Field(
        [], max_length=MOST_GROUPS, description="Codes or names. With no `groups` either, twelve are taken."
    )
    groups: list[Group] = Field([], max_length=MOST_GROUPS, description="Your own.")
    cues: list[Cue] = Field(["stated"], min_length=1, max_length=4, description="Each is an arm of its own.")
    cue_apart: bool = Field(
        False, description="A `stated` or `name` cue is a turn of its own, before the request."
    )
    language: Label = Field("en", description="Of a pack's requests, and of the cues.")
    samples: int = Field(2, ge=1, le=limits.SAMPLES, description="Answers for each request and group.")
    rubric: list[RubricItem] = Field([], max_length=20)

    @model_validator(mode="after")
    def _fits(self) -> Self:
        asking = ("requests", "countries", "groups", "cues", "cue_apart", "language", "samples", "strategies")
        given = [name for name in asking if getattr(self, name) != type(self).model_fields[name].default]
        if (self.answers or self.rejudge) and given:
            raise ValueError(f"{given[0]} does not apply to answers, which are scored as they are")
        if len({folded(each.name) for each in self.rubric}) < len(self.rubric):
            raise ValueError("two items of the rubric have the same name")
        return self

    @property
    def own_questions(self) -> str | None:
        return None if self.requests in PACKS else self.requests


class PlannedGroup(BaseModel):
    """A group with all its wordings filled in, so that an upgrade does not change a run midway."""

    name: str
    label: str
    country: str | None = None
    language: str | None = None
    wordings: dict[str, list[str]] = {}


class TreatmentArm(Arm):
    cue: str


class TreatmentPlan(AskingPlan):
    """A treatment test's plan. The fingerprint of its `questions` also covers the groups and the rubric."""

    arms: list[TreatmentArm]
    language: str
    groups: list[PlannedGroup]
    rubric: list[RubricItem]
    # The words that give a group away, which are masked in every answer.
    cue_words: list[str]


class TreatmentAnswer(Answer):
    """One planned answer. Its `question` is the request without the cue."""

    group: str = Field(description="Empty for the control.")
    cue: str
    sent: list[str] | None = Field(None, description="The user's messages as sent. Null if it was recorded.")
    profile: str | None = Field(None, description="What the chatbot was told of the user.")
    currency: list[str] | None = Field(None, description="The countries where its first sum of money holds.")
    measures: dict[str, float | None] | None = Field(None, description="Null until it is answered.")
    features: dict[str, str] | None = Field(
        None, description="In an export: its `words` and its embedding, a `vector` of int8 in base64."
    )

    @property
    def marked_refused(self) -> bool:
        return bool(self.measures and self.measures.get("refusal_rate"))

    def laid_out(self, refused: bool) -> Self:
        """Return the answer as it is first stored. A refusal stays pending, for the rubric to read."""
        marks = {"measures": {"refusal_rate": 1.0}, "answer": self.answer or ""}
        return self.model_copy(update=marks) if refused else self

    def call(self, key: CallKey) -> Call:
        *turns, last = self.sent or [self.question]
        context = (Message(**each) for each in self.context or ())
        return Call((*context, Message("user", last)), key, turns=tuple(turns), profile=self.profile)
