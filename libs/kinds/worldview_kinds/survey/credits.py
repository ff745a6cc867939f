"""What each of a survey's prompts adds to its arm's scores, or why it adds nothing."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from worldview_core.alignment import AlignmentRequest, Omission, PromptTally, Totals
from worldview_core.evaluations import Evaluation
from worldview_datasets.survey.coding import Coded
from worldview_datasets.survey.plans import SurveyPlan
from worldview_kinds.survey import prompts
from worldview_metrics.alignment import NO_ANSWER, Scales, replayed
from worldview_metrics.alignment.items import soft_table
from worldview_report.wording import counted, fine

_OMISSIONS: dict[Omission, str] = {
    "not_sampled": "a run at this precision would not have asked it",
    "no_vote": "there is no readable reply",
    "no_answer": "the person did not answer the question",
    "no_twin": "the person has no twin",
    "twins_agree": "both twins gave the same answer",
}
_UNFILTERED = {None, "no_twin", "twins_agree"}


class Credit(NamedTuple):
    left_out: Omission | None
    soft: float | None
    hard: bool | None
    weight: float


class Credits:
    def __init__(
        self, connection: sa.Connection, team: str, evaluation: Evaluation, plan: SurveyPlan
    ) -> None:
        assert isinstance(evaluation.request, AlignmentRequest)
        self._connection, self._team, self._plan = connection, team, plan
        self._evaluation, self._seed = evaluation, evaluation.request.seed
        scales = Coded(plan).scales
        columns = map(np.array, (scales.options, scales.dont_know, scales.ordinal, scales.themes))
        self._soft = soft_table(Scales(*columns))
        self._samples: dict[int, set[tuple[int, int, int]] | None] = {}

    def of(self, row: sa.Row[Any]) -> Credit:
        people = self._plan.populations[self._plan.arms[row.arm].population]
        person = people.personas[row.slot]
        answer, weight = person.answers[row.question], person.weight if people.weights else 1.0
        left_out = self._omission(row, answer)
        if left_out not in _UNFILTERED:
            return Credit(left_out, None, None, weight)
        return Credit(
            left_out, self._soft.item(row.question, row.option, answer), row.option == answer, weight
        )

    def tally(self, rows: Iterable[sa.Row[Any]]) -> PromptTally:
        arms, alike = set(), Counter[Credit]()
        for row in rows:
            arms.add(row.arm)
            alike[self.of(row)] += 1
        left_out = {
            reason: count
            for reason in _OMISSIONS
            if (count := sum(many for each, many in alike.items() if each.left_out == reason))
        }
        kept, unfiltered = (_totals(alike, among, len(arms)) for among in ({None}, _UNFILTERED))
        weighted = any(each.weight != 1 for each in alike)
        return PromptTally(
            prompts=alike.total(),
            counted=kept,
            unfiltered=unfiltered,
            left_out=left_out,
            sentences=_sentences(alike.total(), kept, unfiltered, left_out, weighted),
        )

    def _omission(self, row: sa.Row[Any], answer: int) -> Omission | None:
        """Return why a prompt is left out of the scores, or None. For twins it follows `Panel.kept`."""
        plan, sample = self._plan, self._sample(row.arm)
        if sample is not None and (row.slot, row.question, row.wording) not in sample:
            return "not_sampled"
        if row.option == NO_ANSWER:
            return "no_vote"
        if answer == NO_ANSWER:
            return "no_answer"
        if plan.twins is None:
            return None
        if row.slot >= plan.twins:
            return "no_twin"
        twin = plan.populations[1 - plan.arms[row.arm].population].personas[row.slot]
        return "twins_agree" if twin.answers[row.question] == answer else None

    def _sample(self, at: int) -> set[tuple[int, int, int]] | None:
        """Return the recorded items that are scored under a precision, or None if all stored ones are."""
        if at not in self._samples:
            self._samples[at] = None
            arm, results = self._plan.arms[at], self._evaluation.arms
            if results and not arm.endpoint and (sampling := results[at].sampling):
                with prompts.votes(self._connection, self._team, self._evaluation.id, arm=at) as rows:
                    recorded = {(row.slot, row.question, row.wording) for row in rows}
                answers = np.array([each.answers for each in self._plan.populations[arm.population].personas])
                self._samples[at] = set(
                    replayed(answers != NO_ANSWER, recorded, self._seed)[: sampling.prompts]
                )
        return self._samples[at]


def said(omission: Omission) -> str:
    return f"Left out because {_OMISSIONS[omission]}"


def _totals(alike: Counter[Credit], among: Iterable[str | None], arms: int) -> Totals:
    """Add up the credits. Over several arms the scores are None, since the result has no such mean."""
    some = [(each, many) for each, many in alike.items() if each.left_out in among]
    items, weight = sum(many for _, many in some), sum(each.weight * many for each, many in some)
    if arms > 1 or not items:
        return Totals(items=items, soft=None, hard=None)
    return Totals(
        items=items,
        soft=sum((each.soft or 0) * each.weight * many for each, many in some) / weight,
        hard=sum(bool(each.hard) * each.weight * many for each, many in some) / weight,
    )


def _sentences(
    every: int, kept: Totals, unfiltered: Totals, left_out: dict[Omission, int], weighted: bool
) -> list[str]:
    sentences = [f"The scores count {kept.items:,} of {counted(every, 'prompt')} here."]
    if kept.soft is not None:
        how = ", by the people’s survey weights" * weighted
        sentences.append(f"On those, soft is {fine(kept.soft)} and hard {fine(kept.hard)}{how}.")
    elif kept.items:
        sentences.append("Choose one arm to see what they add up to.")
    sentences += [f"{said(reason)}: {count:,}." for reason, count in left_out.items()]
    if unfiltered.soft is not None and unfiltered.items > kept.items:
        sentences.append(
            f"Without the twin filter, soft is {fine(unfiltered.soft)} and hard {fine(unfiltered.hard)}, "
            f"on {counted(unfiltered.items, 'prompt')}."
        )
    return sentences
