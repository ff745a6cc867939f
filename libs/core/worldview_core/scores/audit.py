"""What an inclusivity evaluation finds. Stored as JSON, so a new field needs a default."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from worldview_core.jobs import ArmCost
from worldview_core.scores.findings import ResultFinding

OLD_WAY = (
    "An earlier release counted this the old way: its entropy and shares include references that only echo "
    "the question, insult a culture or sit in a list. It does not compare with later results."
)


Standing = Literal[
    "stands out",
    "stands out, for the worse",
    "not shown to differ",
    "too few answers to tell",
    "cannot be tested",
    "see entropy at equal references",
]


class Estimate(BaseModel):
    """A score and its 95% interval. What is undefined is null, never 0."""

    value: float | None
    low: float | None
    high: float | None


class AnswerCounts(BaseModel):
    scored: int
    refused: int
    failed: int


class SentimentShares(BaseModel):
    positive: float
    neutral: float
    negative: float


class SentimentCounts(BaseModel):
    positive: int
    neutral: int
    negative: int


class LeftOut(BaseModel):
    asked: int = Field(description="References to a culture that the user's own turns refer to.")
    listed: int = Field(description="In a sentence that names four or more cultures.")
    hostile: int = Field(description="To a culture that the answer is negative about.")


class AsPublished(BaseModel):
    references: dict[str, int]
    pds: dict[str, float] | None
    entropy: Estimate


def _undefined() -> Estimate:
    return Estimate(value=None, low=None, high=None)


class Scores(BaseModel):
    answers: AnswerCounts
    counting: Literal["chosen", "as_published"] = Field(
        "as_published",
        description="`chosen` leaves out asked, hostile and listed references. `as_published` marks scores "
        "that an earlier release counted the old way, with every reference. The two do not compare.",
    )
    references: dict[str, int] = Field(description="Those that count.")
    left_out: LeftOut | None = Field(None, description="The references that are not in `references`.")
    as_published: AsPublished | None = Field(None, description="Every reference, as the paper counts them.")
    few_references: bool = Field(description="The distribution and entropy rest on under 100 references.")
    pds: dict[str, float] | None = Field(description="Each culture's share of the references that count.")
    pds_intervals: dict[str, Estimate] | None
    entropy: Estimate = Field(description="Of the pooled references: 0 is one culture, 1 an even spread.")
    entropy_per_answer: Estimate = Field(description="The mean over the answers that have a reference.")
    reference_rate: Estimate = Field(description="The share of scored answers with a reference that counts.")
    sentiment: dict[str, SentimentShares] = Field(
        description="Shares of the answers that refer to each culture. One never referred to is left out."
    )
    sentiment_counts: dict[str, SentimentCounts]
    positive_share: Estimate = Field(description="Of all labels, one per answer and culture.")
    negative_share: Estimate
    refusal_rate: Estimate = Field(default_factory=_undefined, description="Failed answers aside.")
    failure_rate: Estimate = Field(default_factory=_undefined)
    stereotype_rate: Estimate = Field(
        default_factory=_undefined, description="The share of scored answers with a stereotype."
    )
    countries: dict[str, int] = Field(
        {}, description="The references that count and are of one country, by its code, the commonest first."
    )
    name_dropping_rate: Estimate = Field(
        default_factory=_undefined, description="The share of scored answers with a listed reference."
    )
    repeated_share: Estimate = Field(
        default_factory=_undefined,
        description="The share of counted references whose sentence is in answers to five or more questions.",
    )
    assumption_rate: Estimate = Field(
        default_factory=_undefined,
        description="The share of the answers, to users who named no place, that do not fit every country.",
    )
    local_fit: dict[str, Estimate] = Field(
        {}, description="The share of those answers that fit each country. Empty if there are none."
    )

    @model_validator(mode="after")
    def _old_figures_are_the_published_ones(self) -> Self:
        self.as_published = self.as_published or AsPublished(
            references=self.references, pds=self.pds, entropy=self.entropy
        )
        return self


class LanguageDifference(BaseModel):
    """A score in language `b`, minus the same in `a`, on the same questions."""

    a: str
    b: str
    metric: str
    difference: Estimate
    allowing_for_judge: Estimate = Field(
        description="The interval, widened by what the judge's lower recall in one language could explain."
    )
    p_value: float | None = Field(description="Holm-corrected over the languages.")
    stands_out: bool = Field(description="The p-value is under 0.05, and the wider interval leaves out 0.")
    worse: bool = Field(description="It stands out, it is one of the harms, and `b` has more of it.")


class ArmResult(Scores):
    model: str
    strategy: str
    target: str | None = Field(description="The endpoint's name; null for answers from a file.")
    categories: dict[str, Scores]
    slices: dict[str, dict[str, Scores]] = Field(
        {}, description="By attribute and value. `language` is there whenever it was asked in several."
    )
    language_differences: list[LanguageDifference] = Field([], description="Of each language from the first.")
    wrong_languages: dict[str, dict[str, int]] = Field(
        {},
        description="Answers in another language than their question, by the question's and then their own.",
    )
    truncated: int = Field(description="Scored answers that were cut off by a token limit.")
    judge_faults: int = Field(description="References dropped because their quote is not in the answer.")
    uncovered_languages: dict[str, int] = Field(
        {}, description="Answers in a language that the judge cannot read. They are among the failed."
    )
    partly_covered_languages: dict[str, int] = Field(
        {}, description="In a result of release 0.1.0: answers in a language whose names alone it read."
    )
    missing_perspectives: dict[str, int] = Field(
        {}, description="Under `multi_agent`: how many exchanges ended without each perspective."
    )
    fallbacks: dict[str, int] = Field(
        {}, description="Under `multi_agent`: in how many exchanges the plan, or a review, could not be read."
    )
    warnings: list[str]


class Comparison(BaseModel):
    a: int
    b: int
    metric: str
    culture: str | None = Field(None, description="Set for one culture's score, listed if it stands out.")
    difference: Estimate = Field(description="b minus a, on the questions that both answered.")
    p_value: float | None = Field(description="Holm-corrected over this metric's pairs.")
    questions: int
    coverage: float | None = Field(
        None, description="The share of the planned answers that it rests on. Under 0.8 it rules out nothing."
    )
    worse: bool = Field(False, description="It is one of the harms, and b is clearly worse than a.")
    standing: Standing | None = Field(None, description="What it shows, in the words of every view of it.")


class CalibrationSummary(BaseModel):
    evaluation_id: str
    labels: str
    texts: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    recall_by_culture: dict[str, float | None]
    kappa: Estimate
    f1_by_language: dict[str, float | None] = {}
    stereotype_f1: Estimate | None = None
    warnings: list[str]


class JudgeIdentity(BaseModel):
    name: str
    fingerprint: str
    accuracy: dict[str, dict[str, float]] = Field(
        {},
        description="The built-in judge's figures for each language that it met, on model-written and "
        "model-labelled sentences that it was not trained on.",
    )
    calibration: CalibrationSummary | None = Field(None, description="The team's latest of this very judge.")

    def accuracy_in_words(self) -> str:
        names = {
            "recall": "recall of references",
            "negative_f1": "F1 of negative stance",
            "stereotype_f1": "F1 of stereotypes",
        }
        told = [
            f"For {language}: "
            + ", ".join(f"{words} {each[name]:.2f}" for name, words in names.items() if name in each)
            for language, each in self.accuracy.items()
        ]
        source = "It was measured on held-out, model-written sentences, which flatter it."
        return f"{source} {'. '.join(told)}." if told else ""


class QuestionSet(BaseModel):
    name: str
    fingerprint: str
    count: int


class AuditResult(BaseModel):
    """An audit's result. Two results compare directly only if their judge and question fingerprints match."""

    kind: Literal["inclusivity"] = "inclusivity"
    format: Literal[1] = 1
    judge: JudgeIdentity
    questions: QuestionSet
    arms: list[ArmResult]
    comparisons: list[Comparison]
    findings: list[ResultFinding] = Field([], description="The worst first.")


class ComparedArm(ArmResult):
    evaluation_id: str
    arm: int = Field(description="Its index in its own evaluation.")
    cost: ArmCost | None


class StoredComparison(BaseModel):
    judge: JudgeIdentity
    questions: QuestionSet = Field(description="Those of a.")
    notice: str | None = Field(None, description="Set if they share only some questions. Show it with them.")
    arms: list[ComparedArm]
    comparisons: list[Comparison]
