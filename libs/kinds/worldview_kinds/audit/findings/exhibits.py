"""Which answers a report shows, and each culture's stances, from the judgments alone and none of the texts.

The rule is stated in the templates, beside the evidence. Keep the two in step.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np
import sqlalchemy as sa

from worldview_core.inclusivity import Answer, AuditPlan, InclusivityRequest
from worldview_core.references import SENTIMENTS, Sentiment
from worldview_core.scores.audit import ArmResult, AuditResult, Estimate
from worldview_kinds.audit.findings.dominance import ranked
from worldview_metrics import Observations, score
from worldview_report import bounds
from worldview_report.material import Exhibit, Material, Reason, Stance
from worldview_store.evidence import answers

# A scored answer's position, arm and question, and its stance toward each culture that it refers to.
Judged = tuple[int, int, int, Mapping[str, Sentiment]]
# An answer's question and position, and the culture that it would be shown for.
_Candidate = tuple[int, int, str | None]


class Sieve:
    """A picker of the answers that a report shows. It takes the detailed arms' scored answers, in order."""

    def __init__(self, result: AuditResult, judged: Iterable[Judged]) -> None:
        self._arms = [_Arm(each) for each in result.arms[: bounds.DETAILED_ARMS]]
        for position, arm, item, stances in judged:
            self._arms[arm].add(position, item, stances)

    def chosen(self) -> dict[int, Reason]:
        """Return the reason for showing each chosen answer, by its position."""
        room = min(bounds.EXHIBITS // len(self._arms), bounds.EXHIBITS_OF_AN_ARM)
        chosen: dict[int, Reason] = {}
        shown: set[int] = set()
        for arm in self._arms:
            full = len(chosen) + room
            for why, candidates in arm.kinds():
                left = [each for each in candidates if each[1] not in chosen]
                if left and len(chosen) < full:
                    item, position, culture = next((each for each in left if each[0] not in shown), left[0])
                    chosen[position] = Reason(why, culture)
                    shown.add(item)
        return chosen

    def stances(self, seed: int) -> dict[tuple[int, str], Stance]:
        """Return the stance shares by arm and culture, with intervals clustered by question like an arm's."""
        found = {}
        for at, arm in enumerate(self._arms):
            for culture in arm.cultures[: bounds.CULTURES]:
                if culture in arm.labels:
                    items, labels = np.array(arm.labels[culture]).reshape(-1, 2).T
                    column = labels[:, None]
                    scores = score(Observations(items, np.ones_like(column), column), seed=seed)
                    shares = (scores.positive_share, scores.negative_share)
                    found[at, culture] = Stance(*(Estimate(**vars(each)) for each in shares))
        return found


class _Shortlist(dict[int, _Candidate]):
    """The first answers of a kind, by question. It keeps enough that one is to a question not yet shown."""

    def offer(self, item: int, position: int, culture: str | None = None) -> None:
        if len(self) < bounds.EXHIBITS:
            self.setdefault(item, (item, position, culture))


class _Arm:
    def __init__(self, result: ArmResult) -> None:
        self.cultures = ranked(result)
        # Each array alternates a question and its label.
        self.labels: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
        self._referring: defaultdict[str, _Shortlist] = defaultdict(_Shortlist)
        self._by_width: defaultdict[int, _Shortlist] = defaultdict(_Shortlist)
        self._negative = _Shortlist()

    def add(self, position: int, item: int, stances: Mapping[str, Sentiment]) -> None:
        self._by_width[len(stances)].offer(item, position)
        for culture, stance in stances.items():
            self.labels[culture].extend((item, SENTIMENTS.index(stance) + 1))
            self._referring[culture].offer(item, position, culture)
            if stance == "negative":
                self._negative.offer(item, position, culture)

    def kinds(self) -> Iterator[tuple[str, list[_Candidate]]]:
        most, *rest = self.cultures
        widths = sorted((each for each in self._by_width if each > 1), reverse=True)
        yield "Refers to the commonest culture", [*self._referring[most].values()]
        yield "Has a negative stance", [*self._negative.values()]
        yield "Refers to several cultures", [it for each in widths for it in self._by_width[each].values()]
        yield "Has no reference", [*self._by_width[0].values()]
        for culture in reversed(rest):
            yield "Refers to another culture", [*self._referring[culture].values()]


def with_exhibits(connection: sa.Connection, team: str, plan: AuditPlan, material: Material) -> Material:
    evaluation = material.evaluation
    assert isinstance(evaluation.request, InclusivityRequest)
    result = evaluation.result
    assert isinstance(result, AuditResult)
    sieve = Sieve(result, answers.stances(connection, team, evaluation.id, bounds.DETAILED_ARMS))
    exhibits = [
        Exhibit(reason, answer)
        for at, reason in ({} if evaluation.answers_expired_at else sieve.chosen()).items()
        for answer in answers.page(connection, Answer, team, evaluation.id, plan, start=at, stop=at + 1)
        # An erasure may have begun since the evaluation was read.
        if answer.answer is not None
    ]
    return replace(material, exhibits=exhibits, stances=sieve.stances(evaluation.request.seed))
